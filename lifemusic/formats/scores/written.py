"""Notes as they are notated: without swing, quantised, at their full value, and spelt."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lifemusic.music.clip import Clip
from lifemusic.music.note import Note
from lifemusic.music.part import Part
from lifemusic.theory.chords import FIFTHS, ChordSymbol, note_names
from lifemusic.theory.key import Key, fifths_of, spelled
from lifemusic.theory.timing import Context

_SIXTEENTH, _EXACT = 120, 6
_DETACHED = 0.6  # A gate up to this is written as a staccato.
_SEMITONE_UP = -5  # In fifths, as from E to F.


class Written(NamedTuple):
    """A notated note, before it is split into note values and ties."""

    tick: int
    end_tick: int
    pitch: int
    velocity: int
    staccato: bool = False
    name: str = ""
    """Its spelling, such as F# or Gb, once `named` has chosen one."""


def swings(part: Part) -> bool:
    return bool(part.voice.shared_swing or part.voice.settings.swing)


def written_notes(clip: Clip, index: int) -> list[Written]:
    """Return the notes of one voice."""
    part, context = clip.parts[index], clip.context
    notes = [  # MusicXML has no octave below 0.
        note._replace(pitch=note.pitch + 12) if note.pitch < 12 else note
        for note in clip.notes
        if note.voice == index
    ]
    if notes and swings(part):
        notes = [
            n._replace(
                tick=_straight(n.tick, part, context), end_tick=_straight(n.end_tick, part, context)
            )
            for n in notes
        ]
    if any(step.own_notes for step in part.steps):
        written = _as_played(notes, context.origin_tick)
    else:
        written = _in_steps(notes, part)
    return _to_the_next(written, context) if part.voice.drums else written


def one_at_a_time(notes: Iterable[Written]) -> list[Written]:
    """Sort notes, and end each where its pitch is struck again."""
    found, later = [], dict[int, int]()
    for note in sorted(notes, reverse=True):
        end = min(note.end_tick, later.get(note.pitch, note.end_tick))
        if end > note.tick:
            found.append(note._replace(end_tick=end))
            later[note.pitch] = note.tick
    return found[::-1]


def _straight(tick: int, part: Part, context: Context) -> int:
    """Undo the swing, which stretches and shrinks whole steps."""
    voice, step = part.voice, part.voice.step_ticks
    at = tick - (tick - part.steps[0].tick) % step
    while voice.onset(context, at) > tick:
        at -= step
    start, stop = voice.onset(context, at), voice.onset(context, at + step)
    return at + round(step * (tick - start) / max(stop - start, 1))


def _following(onsets: Sequence[int], tick: int, otherwise: int) -> int:
    index = bisect_right(onsets, tick)
    return onsets[index] if index < len(onsets) else otherwise


def _in_steps(notes: Sequence[Note], part: Part) -> list[Written]:
    """Notate notes as whole steps. A short gate is staccato; a long one lasts to the next note."""
    step, gate = part.voice.step_ticks, part.voice.settings.gate
    onsets, found = sorted({note.tick for note in notes}), []
    for note in notes:
        steps = (note.end_tick - note.tick) / step
        is_tied = part.voice.settings.tie and not part.voice.settings.role
        end = note.tick + max(round(steps + 1 - gate if is_tied else steps / gate), 1) * step
        end = max(
            end, min(note.tick + round(steps) * step, _following(onsets, note.tick, part.end_tick))
        )
        if note.end_tick == part.end_tick and (gate <= 1 or note.tick == onsets[-1]):
            end = part.end_tick  # It was cut there, or holds the last chord.
        end = min(end, max(part.end_tick, note.tick + step * (note.end_tick > part.end_tick)))
        is_short = gate <= _DETACHED and not part.voice.drums and end - note.tick <= 480
        found.append(Written(note.tick, end, note.pitch, note.velocity, is_short))
    return found


def _as_played(notes: Sequence[Note], origin: int) -> list[Written]:
    """Quantise freely played notes to sixteenths, or to finer values if they lie on those."""

    def near(tick: float, unit: int) -> int:
        return origin + round((tick - origin) / unit) * unit

    def exact(tick: int) -> int | None:
        return next((near(tick, n) for n in (60, 80) if abs(near(tick, n) - tick) <= _EXACT), None)

    is_exact = sum(exact(note.tick) is not None for note in notes) >= 0.9 * len(notes)
    starts = [(is_exact and exact(n.tick)) or near(n.tick, _SIXTEENTH) for n in notes]
    onsets, found = sorted(set(starts)), []
    for note, start in zip(notes, starts, strict=True):
        unit = 80 if (start - origin) % 60 else _SIXTEENTH
        end = max(near(note.end_tick + unit / 4, unit), near(start + 0.51 * unit, unit))
        # A little before or after the next note, it ends there.
        later = onsets[bisect_right(onsets, start) : bisect_right(onsets, end + _SIXTEENTH)]
        close = min(later, key=lambda tick: abs(tick - note.end_tick), default=end)
        if abs(close - note.end_tick) <= max((note.end_tick - note.tick) / 4, _SIXTEENTH / 2):
            end = close
        found.append(Written(start, end, note.pitch, note.velocity))
    return found


def _to_the_next(notes: Sequence[Written], context: Context) -> list[Written]:
    """Extend each drum hit to the next hit or pulse, so that no rest is written between."""
    onsets, meter, found = sorted({note.tick for note in notes}), context.meter, []
    for note in notes:
        pulse, late = meter.pulse_at(context.ticks_into_bar(note.tick))
        end = note.tick - late + meter.groups[pulse] * meter.beat_ticks
        found.append(note._replace(end_tick=min(end, _following(onsets, note.tick, end))))
    return found


def named(
    notes: Sequence[Written], key: Key, chords: Sequence[tuple[int, ChordSymbol]]
) -> list[Written]:
    """Spell each note, by its key, chord or resolution. `chords` has each change, in order."""
    struck = defaultdict(set)
    for note in notes:
        struck[note.tick].add(note.pitch)
    onsets, changes, names, found = sorted(struck), [tick for tick, _ in chords], key.names, []
    for note in notes:
        name, degree = names[note.pitch % 12], (note.pitch - key.tonic) % 12
        if degree not in key.intervals:
            index, later = bisect_right(changes, note.tick), bisect_right(onsets, note.tick)
            chord = chords[index - 1][1] if index else None
            if chord and note.pitch % 12 in chord.classes:
                name = _moved(note_names(chord, key)[0], FIFTHS[(note.pitch - chord.root) % 12])
            elif name[1:] and later < len(onsets) and not (key.is_minor and degree in (9, 11)):
                name = _leading(note.pitch, struck[onsets[later]], names) or name
        found.append(note._replace(name=name))
    return found


def _leading(pitch: int, following: set[int], names: Sequence[str]) -> str | None:
    """Spell a black key as a sharp if it rises by a semitone, or as a flat if it falls by one."""
    ways = [way for way in (1, -1) if pitch + way in following]
    if len(ways) != 1 or (goal := names[(pitch + ways[0]) % 12])[1:]:
        return None
    return _moved(goal, -ways[0] * _SEMITONE_UP)


def _moved(name: str, fifths: int) -> str:
    return spelled(fifths_of(name[0], name[1:]) + fifths)
