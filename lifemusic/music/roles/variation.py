"""A variation: the theme's line, with live cells around it put in between or in its place.

The pattern says where a note may stand, and what it costs there to keep the theme's, to take a new
one or to have none. The cheapest path is found by dynamic programming, over whole numbers.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lifemusic.music.part import Reading
from lifemusic.music.playhead import Route
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.roles.slots import NEVER, Slot, chord_at, ending_long, slots_of
from lifemusic.music.step import Step
from lifemusic.music.tuning import fitted
from lifemusic.piece.theme import ThemeNote
from lifemusic.runtime.arrays import Array
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.timing import Context

_LEAST_NEW = 0.28  # The share of notes that must not be the theme's.
_REWARDS = (0, 3, 6, 10, 15, 22, 32, 48)  # For a new note, raised until there are enough of them.
_LEAPS = (12, 0, 2, 6, 8, 13, 18, 14)  # By rows.
_STUTTER = 50  # An added note that only repeats the one beside it.
_AUGMENTED_SECOND = 80
_UNRESOLVED = 12  # A note outside the chord that is reached or left by a leap.


class _Pick(NamedTuple):
    row: int
    pitch: int
    is_own: bool
    is_tense: bool
    """Whether it is a new note outside the chord."""
    is_added: bool = False
    """Whether it is a quick note between the theme's."""


def steps(reading: Reading) -> tuple[Step, ...]:
    voice, cells, route, context, *_ = reading
    result = [Step(tick, playhead, (), ()) for tick, playhead in route]
    if not voice.theme:
        return tuple(result)
    own: dict[int, list[ThemeNote]] = {}
    for note in voice.theme.notes:
        if note.track in voice.tracks:
            own.setdefault(note.x, []).append(note)
    line = {
        at: max(own[head.column], key=lambda note: note.y)
        for at, (_, head) in enumerate(route)
        if head.column in own
    }
    if line and voice.pattern == "thinned":
        line = ending_long(voice, line, cells, route, context)
    slots = list(slots_of(voice, line, route, context))
    for reward in _REWARDS:
        path = _cheapest(voice, cells, route, context, slots, reward)
        if sum(not pick.is_own for _, pick in path) >= _LEAST_NEW * len(path):
            break
    pitches, bar = voice.tuning.rows[0], context.meter.bar_ticks / voice.step_ticks
    ends = [slot.at + (slot.theme.offset if slot.at in line else 0) for slot, _ in path[1:]]
    for (slot, pick), end in zip(path, [*ends, len(route)], strict=False):
        if slot.at not in line:
            softer = max(slot.theme.velocity * 9 // 10, 1)
            length = min(max(slot.end - slot.at, 1), slot.theme.length)  # Staccato stays so.
            notes = [ThemeNote(0, pick.row, 0, length, softer)]
        elif pick.is_own:
            notes = own[slot.theme.x] if voice.pattern != "thinned" else [slot.theme]
        else:
            notes = [slot.theme._replace(y=pick.row, accidental=None)]
        sounded = []
        for note in notes:
            length = max(bar, note.length) if voice.pattern == "thinned" else note.length
            length = min(length, max(end - slot.at - note.offset, 0.25))
            sounded.append(voice.sounded(note._replace(length=length), pitches))
        result[slot.at] = result[slot.at].with_notes(sounded)
    return tuple(result)


def _picks(
    voice: ResolvedVoice, live: Sequence[bool], slot: Slot, chord: ChordSymbol, weight: int
) -> Iterator[tuple[_Pick, int]]:
    """Yield the notes that may stand in a slot, with their costs."""
    pitches, row = voice.tuning.rows[0], slot.theme.y
    if slot.keep < NEVER and live[row]:
        yield _Pick(row, voice.sounded(slot.theme, pitches).pitch, True, False), slot.keep
    is_added = slot.keep == NEVER and voice.pattern != "thinned"
    bent = fitted(pitches, chord)
    for y in range(max(row - slot.reach, 0), min(row + slot.reach + 1, len(live))):
        is_taken = y == row and (slot.keep < NEVER or slot.theme.accidental is not None)
        if live[y] and slot.new < NEVER and not is_taken and bent[y] == pitches[y]:
            is_tense = pitches[y] % 12 not in chord.classes
            yield (
                _Pick(y, pitches[y], False, is_tense, is_added),
                slot.new + abs(y - row) // 2 + weight * is_tense,
            )


def _move(before: _Pick | None, pick: _Pick) -> int:
    if before is None or (before.is_own and pick.is_own):
        return 0
    rows = abs(pick.row - before.row)
    if not rows and (before.is_added or pick.is_added):
        return _STUTTER + _UNRESOLVED * (before.is_tense + pick.is_tense)
    semitones = abs(pick.pitch - before.pitch)
    cost = _LEAPS[min(rows, len(_LEAPS) - 1)] + 10 * (semitones == 6)
    cost += _AUGMENTED_SECOND * (rows == 1 and semitones == 3)
    return cost + _UNRESOLVED * (rows != 1) * (before.is_tense + pick.is_tense)


def _cheapest(
    voice: ResolvedVoice,
    cells: Array,
    route: Route,
    context: Context,
    slots: list[Slot],
    reward: int,
) -> list[tuple[Slot, _Pick]]:
    # By the last note: the cost, and the last link of the path.
    best: dict[_Pick | None, tuple[int, int]] = {None: (0, -1)}
    links: list[tuple[int, Slot, _Pick]] = []
    altered = [n for n in voice.theme.notes if n.accidental is not None] if voice.theme else []
    near = context.meter.bar_ticks / voice.step_ticks / 2
    for slot in slots:
        tick, head = route[slot.at]
        # A natural beside the theme's own sharp or flat would be a false relation.
        taken = {n.y % 7 for n in altered if -near <= head.column - n.x < n.length + near}
        index, late = context.meter.pulse_at(context.ticks_into_bar(tick))
        weight = 1 if late else 3 if context.meter.is_backbeat(index) else 10
        weight += 30 * (voice.pattern == "thinned")
        chord = chord_at(voice, route, context, slot.at)
        after = {last: (cost + slot.skip, link) for last, (cost, link) in best.items()}
        for pick, own in _picks(voice, cells[:, head.column].tolist(), slot, chord, weight):
            if not pick.is_own and pick.row % 7 in taken:
                continue
            cost, link = min((total + _move(last, pick), n) for last, (total, n) in best.items())
            cost -= reward * (not pick.is_own)
            if pick not in after or cost + own < after[pick][0]:
                after[pick] = cost + own, len(links)
                links.append((link, slot, pick))
        best = dict(sorted(after.items(), key=lambda item: item[1])[:12])
    path, link = [], min(best.values())[1]
    while link >= 0:
        link, slot, pick = links[link]
        path.append((slot, pick))
    return path[::-1]
