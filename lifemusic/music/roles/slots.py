"""Where a variation may have a note, and what each choice costs there, by its pattern."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from lifemusic.music.playhead import Route
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.piece.theme import ThemeNote
from lifemusic.runtime.arrays import Array
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.timing import Context, Meter

NEVER = 1000


class Slot(NamedTuple):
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


def figure_steps(usual_gap: int, step_ticks: int, meter: Meter) -> int:
    """Return the steps of an ornament's note: a part of the beat, shorter than the tune's notes."""
    fitting = (n for n in (2, 3, 4, 6, 8) if meter.beat_ticks % (n * step_ticks) == 0)
    return max([1, *(n for n in fitting if 3 * n <= 2 * usual_gap)])


def strong_tick(tick: int, meter: Meter) -> int:
    """Return the last strong beat that is not after a tick."""
    into = tick % meter.bar_ticks
    strong = (each for n, each in enumerate(meter.pulses) if not meter.is_backbeat(n))
    return tick - into + max(each for each in strong if each <= into)


def chord_at(voice: ResolvedVoice, route: Route, context: Context, at: int) -> ChordSymbol:
    harmony = voice.tuning.harmony
    assert harmony
    return harmony.chords[harmony.index_at(context, route[at][0])]


def ending_long(
    voice: ResolvedVoice, line: dict[int, ThemeNote], cells: Array, route: Route, context: Context
) -> dict[int, ThemeNote]:
    """Bring a last note forward to the strong beat before it, if its chord is there already."""
    last = max(line)
    if line[last].accidental is not None:  # It may sound only where the theme has it.
        return line
    into = context.ticks_into_bar(route[last][0])
    at = max(last - (into - strong_tick(into, context.meter)) // voice.step_ticks, 0)
    before, after = (chord_at(voice, route, context, n) for n in (at, last))
    is_short = (len(route) - last) * voice.step_ticks < context.meter.bar_ticks
    if at < last and is_short and before == after and cells[line[last].y, route[at][1].column]:
        return {n: line[n] for n in line if n < at} | {at: line[last]._replace(offset=0)}
    return line


def slots_of(
    voice: ResolvedVoice, line: dict[int, ThemeNote], route: Route, context: Context
) -> Iterator[Slot]:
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
    free_from = pulse + onsets[0] if onsets else 0  # A thinned note lasts at least a beat.
    for at, gap in zip(onsets, [*gaps, 0], strict=False):
        note, end = line[at], at + line[at].offset + line[at].length
        slot, anchored = Slot(at, note, end, 0, NEVER, NEVER), is_strong(at)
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
            # A note held across a change of chord might clash with the new one.
            changes = chord_at(voice, route, context, at - 1) != chord_at(voice, route, context, at)
            if anchored or changes or (gap >= 2 * pulse and not is_slow):
                free_from = at + pulse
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
                if not into_bar(between) and not closes and free_from <= between < end:
                    yield Slot(between, note, end, NEVER, 0, 38, reach=4)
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
                    yield Slot(
                        between, note, stop, NEVER, 0, wish, 3 if pattern == "running" else 2
                    )
