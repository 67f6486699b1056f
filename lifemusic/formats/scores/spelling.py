"""Enharmonic spelling of notes outside the key, from their chord or from where they resolve."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from lifemusic.formats.scores.written import Written
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.key import Key, fifths_of, spelled

_FIFTHS = 0, -5, 2, -3, 4, -1, -6, 1, 8, 3, -2, 5  # From a chord's root, by the interval above it.
_SEMITONE_UP = -5  # In fifths, as from E to F.


def named(
    notes: Sequence[Written], key: Key, chords: Sequence[tuple[int, ChordSymbol]]
) -> list[Written]:
    """Give each note its name. `chords` has the tick of each change, in order."""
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
                name = _moved(names[chord.root], _FIFTHS[(note.pitch - chord.root) % 12])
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
