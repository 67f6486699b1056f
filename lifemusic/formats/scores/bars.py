"""Clips cut into bars, each with its signatures, its marks, and every part's notes."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from lifemusic.formats.scores.written import Written, named, one_at_a_time, swings, written_notes
from lifemusic.music.chord_changes import chord_changes
from lifemusic.music.clip import Clip, VoiceKey
from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece
from lifemusic.theory import timing
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.key import Key
from lifemusic.theory.timing import Meter

_LAG = 2 * timing.WHOLE  # Written straight, a clip's first notes may lie before it.


class Mark(NamedTuple):
    """What stands above the top staff. Only one field but the tick is set."""

    tick: int
    rehearsal: str | None = None
    words: str | None = None
    bpm: float | None = None
    chord: ChordSymbol | None = None


class Bar(NamedTuple):
    """A bar, with its marks and notes timed from its start. A note may reach out of it."""

    meter: Meter
    key: Key
    marks: list[Mark]
    notes: dict[VoiceKey, list[Written]]
    is_last: bool


def bars(piece: Piece, clips: Iterable[Clip]) -> Iterator[Bar]:
    """Yield the bars of some clips. As in a .mid file, the first starts with the first clip."""
    waiting: deque[tuple[int, Meter, Key]] = deque()
    notes: dict[VoiceKey, list[Written]] = defaultdict(list)
    marks, marker, line = list[Mark](), _Marker(piece), None

    def next_bar(is_last: bool = False) -> Bar:
        start, meter, key = waiting.popleft()
        end, own = start + meter.bar_ticks, {}
        for part, each in notes.items():
            if is_last:  # Rounding may have made a note end after the song does.
                each[:] = [note._replace(end_tick=min(note.end_tick, end)) for note in each]
            inside = [note for note in each if note.tick < end and note.end_tick > start]
            own[part] = [
                n._replace(tick=n.tick - start, end_tick=n.end_tick - start) for n in inside
            ]
            each[:] = [note for note in each if note.end_tick > end]
        due = [mark._replace(tick=max(mark.tick - start, 0)) for mark in marks if mark.tick < end]
        marks[:] = [mark for mark in marks if mark.tick >= end]
        return Bar(meter, key, sorted(due, key=lambda mark: mark.tick), own, is_last)

    for clip in clips:
        while waiting and waiting[0][0] + waiting[0][1].bar_ticks + _LAG < clip.state.tick:
            yield next_bar()
        key = tonality.key_of(clip.placement.piece if clip.placement else piece).plain
        line, meter = clip.state.tick if line is None else line, clip.context.meter
        chords = list(chord_changes(clip, piece, key))
        for index, part in enumerate(clip.voices):
            new = named(written_notes(clip, index), key, chords)
            notes[part] = one_at_a_time([*notes[part], *new])
        marks += marker.marks(clip, chords)
        ends = (note.end_tick for each in notes.values() for note in each)
        last_tick = clip.end_tick if clip.placement else max([clip.end_tick, *ends])
        while line < last_tick:
            waiting.append((line, meter, key))
            line += meter.bar_ticks
    while waiting:
        yield next_bar(is_last=len(waiting) == 1)


class _Marker:
    """Makes a mark for each change of section, tempo or chord."""

    def __init__(self, piece: Piece) -> None:
        self._piece = piece
        self._bpm: float | None = None
        self._feel = "Straight"
        self._chord: ChordSymbol | None = None

    def marks(self, clip: Clip, chords: Iterable[tuple[int, ChordSymbol]]) -> Iterator[Mark]:
        tick, place = clip.state.tick, clip.placement
        section = place and self._piece.sections[place.entry.name]
        opens = place is None or clip.opens_section
        if opens:
            name = str(place.entry) if place else f"Gen {clip.state.world.generation}"
            yield Mark(tick, rehearsal=name)
            self._chord = None if place else self._chord
        is_steady = not (section and section.end_bpm)
        for (at, bpm), (end, _) in pairwise([*clip.tempos, (clip.end_tick, 0)]):
            holds = is_steady and end - at >= clip.context.meter.bar_ticks
            if (holds or (opens and at == tick)) and bpm != self._bpm:
                self._bpm = bpm
                yield Mark(at, bpm=bpm)
        if opens and section and section.end_bpm not in (None, clip.context.bpm):
            self._bpm = None  # The tempos on the way are left out, as MuseScore prints them all.
            yield Mark(
                tick, words="rit." if (section.end_bpm or 0) < clip.context.bpm else "accel."
            )
        if (feel := _feel(clip)) != self._feel:
            self._feel = feel
            yield Mark(tick, words=feel)
        for at, chord in chords:
            if chord != self._chord:
                self._chord = chord
                yield Mark(at, chord=chord)


def _feel(clip: Clip) -> str:
    for voice in (part.voice for part in clip.parts if swings(part)):
        unit = voice.shared_swing[1] if voice.shared_swing else voice.step_ticks
        return {120: "Swing 16ths", 480: "Swing quarters"}.get(unit, "Swing")
    return "Straight"
