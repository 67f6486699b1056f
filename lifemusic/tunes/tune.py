"""A tune as plain notes, from text or from a piece."""

import re
import warnings
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from lifemusic.errors import InputError, LifeMusicWarning
from lifemusic.music import theme_changes
from lifemusic.music.clip import make_clip, without_pedal
from lifemusic.music.mix import UNSET_VALUES
from lifemusic.music.play_state import PlayState
from lifemusic.piece.piece import Piece, named_key, tune_voices
from lifemusic.piece.theme import AS_PLAYED, PEDAL, TEMPO, UNCHANGED
from lifemusic.piece.voice import Voice
from lifemusic.theory import pitch, timing
from lifemusic.theory.key import Key
from lifemusic.theory.timing import Meter
from lifemusic.values import FrozenMap

_LENGTH = re.compile(r"[0-9]{1,3}(\.[0-9]{1,4}|/[1-9][0-9]?)?|\.[0-9]{1,4}")
_RESTS = (".", "-", "r", "rest")


class TuneNote(NamedTuple):
    """A note of a tune. Its times are in our ticks, but need not be whole."""

    tick: float
    ticks: float
    pitch: int
    velocity: int = AS_PLAYED
    track: int = 1


class TuneChange(NamedTuple):
    """A `ThemeChange` that is timed in ticks."""

    tick: float
    kind: str
    track: int
    value: float


class Track(NamedTuple):
    name: str | None = None
    instrument: str = "keys"
    mix: Mapping[str, float] = FrozenMap()
    """Its voice's level, pan and reverb, where they are set."""


class Tune(NamedTuple):
    notes: Sequence[TuneNote]
    """In order. Tick 0 is a bar line."""
    ticks: float
    """The length, with any rest at the end."""
    bpm: float = 120
    meter: Meter = timing.COMMON_TIME
    key: Key | None = None
    """Its key signature, if it has one."""
    tracks: Sequence[Track] = (Track(),)
    """The melody's comes first."""
    first_bar: int = 1
    """Where it starts in its file."""
    changes: Sequence[TuneChange] = ()
    """Those of one kind and track are in order."""

    def values(self, kind: str, track: int = 1) -> list[tuple[float, float]]:
        return [(c.tick, c.value) for c in self.changes if (c.kind, c.track) == (kind, track)]

    @property
    def bar_seconds(self) -> float:
        """How long a bar lasts on average."""
        bpms = [(tick, self.bpm * factor) for tick, factor in [(0, 1), *self.values(TEMPO)]]
        bar = self.meter.bar_ticks
        if not bpms[1:]:
            return bar * timing.tick_seconds(self.bpm)
        return theme_changes.seconds_of(bpms, self.ticks) * bar / self.ticks

    def with_changes(self, changes: Sequence[TuneChange], start: float = 0) -> "Tune":
        """Return the tune with those of some changes that matter, counted from a tick."""
        before = {(each.kind, each.track): each for each in changes if each.tick <= start}
        opening = (c._replace(tick=0) for c in before.values() if c.value != UNCHANGED[c.kind])
        later = (
            c._replace(tick=c.tick - start) for c in changes if 0 < c.tick - start < self.ticks
        )
        return self._replace(changes=[*opening, *later])

    def with_pedal_as_lengths(self) -> "Tune":
        pedals = {track: self.values(PEDAL, track) for track in {n.track for n in self.notes}}

        def rung(note: TuneNote) -> TuneNote:
            release = note.tick + note.ticks
            end = theme_changes.rings_until(release, pedals[note.track], self.ticks)
            return note._replace(ticks=note.ticks + (end - release))

        changes = [each for each in self.changes if each.kind != PEDAL]
        return self._replace(notes=list(map(rung, self.notes)), changes=changes)

    def until(self, end: float) -> "Tune":
        kept = (note for note in self.notes if note.tick < end)
        notes = [note._replace(ticks=min(note.ticks, end - note.tick)) for note in kept]
        return self._replace(notes=notes, ticks=min(self.ticks, end)).with_changes(self.changes)


def typed(text: str, step: str = "1/4") -> Tune:
    """Read notes such as 'C5 E5+G5:2 . G5:1/2'.

    A word lasts a step, or as many as follow its colon. + makes a chord, and a dot is a rest.
    """
    notes, octave, tick = [], 5, Fraction(0)
    for word in text.replace(",", " ").replace("|", " ").split():
        names, colon, length = word.partition(":")
        if colon and not (_LENGTH.fullmatch(length) and Fraction(length) >= Fraction(1, 32)):
            raise InputError(
                f"{length[:20]!r} is not a note's length; give steps, as in C5:2 or E5+G5:1/2"
            )
        ticks = Fraction(length or 1) * timing.STEPS[step]
        for name in names.split("+") if names.lower() not in _RESTS else ():
            note, octave = _pitch(name, octave)
            notes.append(TuneNote(float(tick), float(ticks), note))
        tick += ticks
    if not notes:
        raise InputError('there are no notes in --notes; write them like "C5 E5 G5 ."')
    if re.fullmatch("[^-]+( - [^-]+){2,}", text):
        _remark("each dash is a rest; for notes in a row, leave them out")
    if low := re.search(r"(?<![^\s,+|])[0-9](?![^\s,+|:])", text):
        _remark(f"{low[0]} is a MIDI note too low to hear; write a note like C5, a length like 1.5")
    return Tune(notes, float(tick))


def _remark(words: str) -> None:
    warnings.warn(f"in the notes, {words}", LifeMusicWarning, 3)


def _pitch(name: str, octave: int) -> tuple[int, int]:
    """Return a note's pitch and its octave, which goes with the letter: Cb4 is just under C4."""
    if re.fullmatch(pitch.LETTER, name):
        name += str(octave)
    letter, sounding = pitch.parse_note(name)
    assert sounding is not None
    written = sounding if name.isdigit() else int(re.sub(pitch.LETTER, "", name))
    return pitch.pitch_of(letter, sounding), written


def tune_of(piece: Piece) -> Tune:
    """Return what the voices of a piece's tune play in its first generation."""
    clip, indices = make_clip(piece, PlayState(piece.world)), tune_voices(piece)
    notes = [
        TuneNote(n.tick, n.end_tick - n.tick, n.pitch, n.velocity, indices.index(n.voice) + 1)
        for n in without_pedal(clip)
        if n.voice in indices
    ]
    tracks = [_track(piece.voices[index]) for index in indices]
    changes = [
        TuneChange(tick, kind, track, value)
        for track, index in enumerate(indices, 1)
        for kind in UNCHANGED
        for tick, value in theme_changes.passed(clip.parts[index], kind, clip.context)
    ]
    tune = Tune(notes, clip.end_tick, piece.bpm, clip.context.meter, named_key(piece), tracks)
    return tune.with_changes(changes)


def _track(voice: Voice) -> Track:
    mix = {key: value for key in UNSET_VALUES if (value := getattr(voice, key)) is not None}
    return Track(voice.name, voice.instrument, mix)
