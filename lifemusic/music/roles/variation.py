"""A variation: the theme's line, with live cells around it put in between or in its place.

The pattern says where a note may stand, and what it costs there to keep the theme's, to take a new
one or to have none. The cheapest path is found by dynamic programming, over whole numbers.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from lifemusic.music.chords import ChordSymbol
from lifemusic.music.playhead import Route
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.step import Step
from lifemusic.music.theme import ThemeNote
from lifemusic.music.timing import Context, Meter
from lifemusic.music.tuning import fitted
from lifemusic.runtime.arrays import Array

_NEVER = 1000
_LEAST_NEW = 0.28  # The share of notes that must not be the theme's.
_REWARDS = (0, 3, 6, 10, 15, 22, 32, 48)  # For a new note, raised until there are enough of them.
_LEAPS = (12, 0, 2, 6, 8, 13, 18, 14)  # By rows.
_STUTTER = 50  # An added note that only repeats the one beside it.
_AUGMENTED_SECOND = 80
_UNRESOLVED = 12  # A note outside the chord that is reached or left by a leap.


class _Slot(NamedTuple):
    """A step where a note may start, with the costs of what may happen there."""

    at: int
    theme: ThemeNote
    """The theme's note that starts or sounds there."""
    end: float
    """The step where that ends."""
    keep: int
    new: int
    skip: int
    reach: int = 2
    """How many rows a new note may be from the theme's."""


class _Pick(NamedTuple):
    row: int
    pitch: int
    is_own: bool
    is_tense: bool
    """Whether it is a new note outside the chord."""
    is_added: bool = False
    """Whether it stands between the theme's notes."""


def figure_steps(usual_gap: int, step_ticks: int, meter: Meter) -> int:
    """Return the steps of an ornament's note: a part of the beat, shorter than the tune's notes."""
    fitting = (n for n in (2, 3, 4, 6, 8) if meter.beat_ticks % (n * step_ticks) == 0)
    return max([1, *(n for n in fitting if 3 * n <= 2 * usual_gap)])


def strong_tick(tick: int, meter: Meter) -> int:
    """Return the last strong beat that is not after a tick."""
    into = tick % meter.bar_ticks
    strong = (each for n, each in enumerate(meter.pulses) if not meter.is_backbeat(n))
    return tick - into + max(each for each in strong if each <= into)


def _ending_long(
    voice: ResolvedVoice, line: dict[int, ThemeNote], cells: Array, route: Route, context: Context
) -> dict[int, ThemeNote]:
    """Bring a last note forward to the strong beat before it, if its chord is there already."""
    last, harmony = max(line), voice.tuning.harmony
    assert harmony
    if line[last].accidental is not None:  # It may sound only where the theme has it.
        return line
    into = context.ticks_into_bar(route[last][0])
    at = max(last - (into - strong_tick(into, context.meter)) // voice.step_ticks, 0)
    before, after = (harmony.chords[harmony.index_at(context, route[n][0])] for n in (at, last))
    is_short = (len(route) - last) * voice.step_ticks < context.meter.bar_ticks
    if at < last and is_short and before == after and cells[line[last].y, route[at][1].column]:
        return {n: line[n] for n in line if n < at} | {at: line[last]._replace(offset=0)}
    return line


def steps(voice: ResolvedVoice, cells: Array, route: Route, context: Context) -> tuple[Step, ...]:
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
        line = _ending_long(voice, line, cells, route, context)
    slots = list(_slots(voice, line, route, context))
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
        strokes = []
        for note in notes:
            length = max(bar, note.length) if voice.pattern == "thinned" else note.length
            length = min(length, max(end - slot.at - note.offset, 0.25))
            strokes.append(voice.stroke(note._replace(length=length), pitches))
        result[slot.at] = result[slot.at].struck(strokes)
    return tuple(result)


def _slots(
    voice: ResolvedVoice, line: dict[int, ThemeNote], route: Route, context: Context
) -> Iterator[_Slot]:
    meter, pattern, onsets = context.meter, voice.pattern, list(line)
    gaps = [after - at for at, after in pairwise(onsets)]
    usual = median_low(gaps or [1])
    unit = figure_steps(usual, voice.step_ticks, meter)
    pulse = max(meter.groups[0] * meter.beat_ticks // voice.step_ticks, 1)

    def into_bar(at: int) -> int:
        return context.ticks_into_bar(route[at][0])

    def is_strong(at: int) -> bool:
        index, late = meter.pulse_at(into_bar(at))
        return not late and not meter.is_backbeat(index)

    # Where most notes are on strong beats already, only a bar's first counts as one.
    is_slow = 3 * sum(map(is_strong, onsets)) > 2 * len(onsets)
    kept = 0  # How many notes in a row have been left alone.
    for at, gap in zip(onsets, [*gaps, 0], strict=False):
        note, end = line[at], at + line[at].offset + line[at].length
        slot, anchored = _Slot(at, note, end, 0, _NEVER, _NEVER), is_strong(at)
        anchored = anchored and not (is_slow and into_bar(at))
        closes = gap >= max(3 * usual, 2 * pulse)  # The long note that ends a phrase.
        if not gap:
            yield slot
        elif at == onsets[0] or (closes and pattern != "thinned"):
            yield slot if pattern == "ornamented" else slot._replace(new=24, reach=4)
        elif pattern == "ornamented":
            yield slot if is_strong(at) or unit < usual else slot._replace(keep=4, new=0)
        elif pattern == "running":
            yield slot._replace(keep=0 if anchored else 3, new=8 if anchored else 0, reach=3)
        elif pattern == "free":
            yield slot._replace(keep=10, new=0, reach=4)
        elif pattern == "thinned":
            if anchored or (gap >= 2 * pulse and not is_slow):
                yield slot._replace(keep=6 * (kept := 1 - kept), new=3, skip=60, reach=4)
        elif (anchored and kept < 3) or not kept:
            kept += 1
            yield slot._replace(new=16)
        else:
            kept = 0
            yield slot._replace(keep=8, new=0, reach=3)
        # A short rest counts as part of the note before it.
        end = at + gap if at + gap - end <= pulse / 2 else end
        for between in range(at + 1, at + gap):
            if pattern == "thinned":
                if not into_bar(between) and not closes and at + pulse <= between < end:
                    yield _Slot(between, note, end, _NEVER, 0, 20)
            elif pattern in ("ornamented", "running") and between - at >= unit:
                breathes = closes and at + gap - between > pulse
                is_heard = between < end or at + gap - between <= pulse / 2
                on_grid = into_bar(between) % (unit * voice.step_ticks) == 0
                if on_grid and at + gap - between >= unit and is_heard and not breathes:
                    # Ornaments gather before a strong beat, and leave the note on it its length.
                    wish = (
                        30 if pattern == "running" else 3 if is_strong(at) and gap <= usual else 9
                    )
                    stop = max(end, between + unit)
                    yield _Slot(
                        between, note, stop, _NEVER, 0, wish, 3 if pattern == "running" else 2
                    )


def _picks(
    voice: ResolvedVoice, live: Sequence[bool], slot: _Slot, chord: ChordSymbol, weight: int
) -> Iterator[tuple[_Pick, int]]:
    """Yield the notes that may stand in a slot, with their costs."""
    pitches, row = voice.tuning.rows[0], slot.theme.y
    if slot.keep < _NEVER and live[row]:
        yield _Pick(row, voice.stroke(slot.theme, pitches).pitch, True, False), slot.keep
    bent = fitted(pitches, chord)
    for y in range(max(row - slot.reach, 0), min(row + slot.reach + 1, len(live))):
        is_taken = y == row and (slot.keep < _NEVER or slot.theme.accidental is not None)
        if live[y] and slot.new < _NEVER and not is_taken and bent[y] == pitches[y]:
            is_tense = pitches[y] % 12 not in chord.classes
            yield (
                _Pick(y, pitches[y], False, is_tense, slot.keep == _NEVER),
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
    slots: list[_Slot],
    reward: int,
) -> list[tuple[_Slot, _Pick]]:
    harmony = voice.tuning.harmony
    assert harmony
    # By the last note: the cost, and the last link of the path.
    best: dict[_Pick | None, tuple[int, int]] = {None: (0, -1)}
    links: list[tuple[int, _Slot, _Pick]] = []
    altered = [n for n in voice.theme.notes if n.accidental is not None] if voice.theme else []
    near = context.meter.bar_ticks / voice.step_ticks / 2
    for slot in slots:
        tick, head = route[slot.at]
        # A natural beside the theme's own sharp or flat would be a false relation.
        taken = {n.y % 7 for n in altered if -near <= head.column - n.x < n.length + near}
        index, late = context.meter.pulse_at(context.ticks_into_bar(tick))
        weight = 1 if late else 3 if context.meter.is_backbeat(index) else 10
        weight += 30 * (voice.pattern == "thinned")
        chord = harmony.chords[harmony.index_at(context, tick)]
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
