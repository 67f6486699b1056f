"""A voice with its defaults resolved: its strip, channel, program and the pitch of each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import finalize

import numpy as np

from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.world import universe_of
from lifemusic.music.mix import Mix, channel_mix
from lifemusic.music.note import NO_PROGRAM
from lifemusic.music.step import StepNote
from lifemusic.music.tuning import Tuning, tuning
from lifemusic.piece.piece import Piece, meter_of, named_key, theme_of, tune_voices
from lifemusic.piece.piece_settings import USUAL_ENERGY
from lifemusic.piece.settings import Effect, has
from lifemusic.piece.theme import (
    SHARED_SETTINGS,
    TEMPO,
    ThemeChange,
    ThemeMap,
    ThemeNote,
    theme_map,
)
from lifemusic.piece.voice import KITS, LEADING_ROLES, PATTERNS, PROGRAMS, Voice, voice_name
from lifemusic.runtime.arrays import Array
from lifemusic.theory import pitch, scales, timing
from lifemusic.theory.drums import DRUM_CHANNEL, DRUMS
from lifemusic.theory.grooves import GROOVES, Groove, usual_groove
from lifemusic.theory.timing import Context

_LOUDER = 0.26  # What the whole range of energy adds to a velocity, as a share of it.


@dataclass(frozen=True, eq=False)
class ResolvedVoice:
    settings: Voice
    index: int
    name: str
    strip: Rect
    """Before `follow` moves it."""
    step_ticks: int
    channel: int
    """From 1 to 16."""
    program: int
    mix: Mix
    """That of its channel."""
    drums: bool
    needs_births: bool
    tuning: Tuning
    groove: Groove
    energy: float
    note_names: tuple[str, ...]
    """The spelling of each pitch class."""
    shared_swing: tuple[float, int] | None
    """The piece's swing and its unit in ticks, which take the place of the voice's own."""
    carries_bass: bool
    """Whether it is the one to play the bass of a slash chord."""
    audible: Array | None
    """The cells of the strip that `stray` lets sound, indexed [y, x], or None for all."""
    theme: ThemeMap | None = None
    """The notes of the theme, if the voice plays any."""
    tracks: frozenset[int] = frozenset()
    """Which of the theme's tracks it plays."""
    changes: tuple[ThemeChange, ...] = ()
    """The pedal and swells of the first of those, and for the first voice the tempos."""

    @property
    def is_bass(self) -> bool:
        if self.settings.role or self.drums:  # A kit's program may be that of a bass.
            return self.settings.role == "bass"
        return _is_bass(self.program)

    @property
    def pattern(self) -> str | None:
        """How its role is played."""
        patterns = PATTERNS.get(self.settings.role or "", (None,))
        return self.settings.pattern if self.settings.pattern in patterns else patterns[0]

    @property
    def trims(self) -> bool:
        """Whether empty columns are dropped. A backing role plays through them."""
        return self.settings.trim and self.settings.role in (None, *LEADING_ROLES)

    @property
    def plays_chords(self) -> bool:
        if self.settings.role:
            return self.settings.role in ("chords", "pad")
        return self.settings.max_notes != 1 and not self.is_bass

    def row_pitches(self, context: Context, tick: int) -> tuple[int, ...]:
        harmony = self.tuning.harmony
        return self.tuning.rows[harmony.index_at(context, tick) if harmony else 0]

    def sounded(self, note: ThemeNote, pitches: Sequence[int]) -> StepNote:
        """Return a note of the theme as it sounds on some rows' pitches."""
        number = pitches[note.y]
        if note.accidental is not None and (self.settings.role or not self.tuning.harmony):
            number = min(max(self._major_rows[note.y] + note.accidental, 0), 127)
        return StepNote(number, note.y, note.offset, note.length, note.velocity)

    def accidental(self, row: int, number: int) -> int | None:
        """Return the accidental that makes a row sound a pitch, if it needs one."""
        return None if number == self.tuning.rows[0][row] else number - self._major_rows[row]

    @cached_property
    def _major_rows(self) -> Sequence[int]:
        """The rows in the major scale. Accidentals alter these, and so are the same in any mode."""
        if self.drums or len(self.tuning.scale.intervals) != 7:
            return self.tuning.rows[0]
        major, settings = scales.SCALES["major"], self.settings
        return scales.stacked_rows(self.tuning.lowest, major, settings.rows, settings.octaves)

    def note_name(self, number: int) -> str:
        return pitch.note_name(number, self.drums, self.note_names)

    def onset(self, context: Context, tick: int) -> int:
        """Return when the step at a tick sounds: swing delays every second one."""
        if self.shared_swing:
            return context.swung(tick, *self.shared_swing)
        if not self.settings.swing:
            return tick
        if context.meter != timing.COMMON_TIME:
            return context.swung(tick, self.settings.swing, self.step_ticks)
        if (tick - context.origin_tick) // self.step_ticks % 2:
            return tick + round(self.settings.swing * self.step_ticks)
        return tick

    def heard(self, alive: Array, born: Array) -> Array:
        """Return the cells of the strip that sound."""
        cells = born if self.settings.newborn else alive
        return cells if self.audible is None else cells & self.audible


_resolved: dict[int, tuple[ResolvedVoice, ...]] = {}  # By id: to compare worlds can take seconds.


def resolved_voices(piece: Piece) -> tuple[ResolvedVoice, ...]:
    """Return a piece's resolved voices, which are cached for as long as the piece lives."""
    if (voices := _resolved.get(id(piece))) is None:
        voices = _resolved[id(piece)] = tuple(_resolve(piece))
        finalize(piece, _resolved.pop, id(piece), None)
    return voices


def _resolve(piece: Piece) -> Iterator[ResolvedVoice]:
    taken = {DRUM_CHANNEL, *(voice.channel for voice in piece.voices)}
    free = (channel for channel in range(1, 17) if channel not in taken)
    programs: dict[int, int] = {}  # A channel has one instrument: that of its first voice.
    tracks = _tracks(piece)
    groove = GROOVES[usual_groove(meter_of(piece)) if piece.groove == "auto" else piece.groove]
    shared = {key: getattr(piece.voices[0], key) for key in SHARED_SETTINGS}
    voices = [replace(v, **shared) if i and i in tracks else v for i, v in enumerate(piece.voices)]
    voices = [_at_energy(voice, piece.energy) for voice in voices]
    tunings = [tuning(piece, voice, is_tune=i in tracks) for i, voice in enumerate(voices)]
    lowest_voice = _lowest_voice(piece, tunings)
    channels = [
        DRUM_CHANNEL if tuned.scale == scales.KIT else voice.channel or next(free, 16)
        for voice, tuned in zip(voices, tunings, strict=True)
    ]
    for index, (voice, tuned) in enumerate(zip(voices, tunings, strict=True)):
        strip, drums = (
            Rect(voice.x, voice.y, voice.last_column + 1, voice.rows),
            tuned.scale == scales.KIT,
        )
        channel = channels[index]
        notes = theme_map(theme_of(piece), strip) if index in tracks else None
        yield ResolvedVoice(
            # Drums have no pitches to make a tune, a bass or chords of.
            settings=replace(voice, role=DRUMS) if drums and voice.role else voice,
            index=index,
            name=voice_name(voice),
            strip=strip,
            step_ticks=timing.STEPS[voice.step],
            channel=channel,
            program=programs.setdefault(channel, _program(voice.instrument, channel)),
            mix=channel_mix(v for v, on in zip(voices, channels, strict=True) if on == channel),
            drums=drums,
            needs_births=has(Effect.BIRTHS, voice),
            tuning=tuned,
            groove=groove,
            energy=piece.energy,
            note_names=key.names if (key := named_key(piece)) else pitch.NAMES,
            shared_swing=(piece.swing, _swing_unit(piece)) if piece.swing else None,
            carries_bass=index == lowest_voice,
            audible=_audible(piece, voice, strip, notes, tracks.get(index, frozenset())),
            theme=notes,
            tracks=tracks.get(index, frozenset()),
            changes=_changes(piece, index, min(tracks.get(index, ()), default=None)),
        )


def _at_energy(voice: Voice, energy: float) -> Voice:
    if energy == USUAL_ENERGY >= voice.min_energy:
        return voice
    volume = min(round(voice.volume * (1 + _LOUDER * (energy - USUAL_ENERGY))), 127)
    return replace(voice, volume=volume, mute=voice.mute or energy < voice.min_energy)


def _tracks(piece: Piece) -> dict[int, frozenset[int]]:
    """Return the theme's tracks by voice. A first voice that names none has all that are left."""
    if not theme_of(piece).notes:
        return {}
    named = {index: piece.voices[index].track for index in tune_voices(piece)}
    left = frozenset(range(1, 17)).difference(named.values())
    return {index: frozenset([track]) if track else left for index, track in named.items()}


def _changes(piece: Piece, index: int, track: int | None) -> tuple[ThemeChange, ...]:
    changes = theme_of(piece).changes
    return tuple(c for c in changes if (not index if c.kind == TEMPO else c.track == track))


def _audible(
    piece: Piece, voice: Voice, strip: Rect, notes: ThemeMap | None, tracks: frozenset[int]
) -> Array | None:
    if voice.stray is None:
        return None
    if notes and not voice.stray:
        return notes.cells_of(tracks, new_too=False)
    return _near(_line(piece, strip), voice.stray)


def _is_bass(program: int) -> bool:
    return 32 <= program < 40


def _lowest_voice(piece: Piece, tunings: list[Tuning]) -> int | None:
    """Return the bass, or else the lowest voice that follows the chords and is heard."""
    heights = {
        index: (voice.mute, not _is_bass(_program(voice.instrument, 1)), tuned.lowest)
        for index, (voice, tuned) in enumerate(zip(piece.voices, tunings, strict=True))
        if tuned.harmony
    }
    return min(heights, key=heights.__getitem__, default=None)


def _swing_unit(piece: Piece) -> int:
    """Return the first voice's step, or an eighth if that is longer and another voice has them."""
    steps, eighth = [timing.STEPS[voice.step] for voice in piece.voices], timing.QUARTER // 2
    return min(steps[0], eighth) if min(steps) <= eighth else steps[0]


def _program(instrument: str, channel: int) -> int:
    if instrument == "none":
        return NO_PROGRAM
    if channel == DRUM_CHANNEL:
        return KITS.get(instrument, 0)
    return int(instrument) if instrument.isdigit() else PROGRAMS[instrument]


def _line(piece: Piece, strip: Rect) -> Array:
    """Return the theme's cells in a strip. A rest keeps the line of the note before it."""
    line = drawn(piece.theme, strip) if piece.theme else universe_of(piece.world).grid(strip)
    sounding = np.flatnonzero(line.any(axis=0))
    if not len(sounding):
        return ~line
    before = np.searchsorted(sounding, np.arange(strip.width), side="right") - 1
    return line[:, sounding[np.maximum(before, 0)]]


def drawn(cells: Sequence[Cell], strip: Rect) -> Array:
    """Return which places of a strip some cells are in, indexed [y, x]."""
    grid = np.zeros((strip.height, strip.width), bool)
    for x, y in cells:
        if strip.holds(x, y):
            grid[y - strip.y, x - strip.x] = True
    return grid


def _near(line: Array, rows: int) -> Array:
    y = np.arange(len(line))
    return (np.abs(y[:, None] - y) <= rows).astype(np.float32) @ line > 0
