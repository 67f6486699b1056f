"""A song's form: its sections and their bars, chosen to fit its length."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, cycle, islice, product
from typing import Any, NamedTuple

from lifemusic.composer.kinds import INTRO_NAME, is_body, is_ending, kinds_of, stem
from lifemusic.errors import InputError
from lifemusic.piece import form
from lifemusic.piece.form import Entry

DEFAULT_SECONDS = 150
SECTION_BARS = {8: 0.0, 4: 0.6, 2: 1.6, 1: 2.4}
"""The lengths of a drawn tune, and what each costs a form."""
SONG_FORMS = (  # What goes round, and what closes.
    ("A1 B A2 B", "C B"),
    ("A1 A2 B A2 B", "C B"),
    ("A1 B C A2", "B A1"),
    ("A1 B A2 B", "C A2 B"),
    ("A1 A2 B B", "C A1"),
)
_SHORT_FORMS = ("A", "A B", "A1 B A2", "A1 B A2 B")
_USUAL_VARIATIONS, _MOST_VARIATIONS = 6, 48
_LONGEST_INTRO_S = 5.0
_ENDING_STRETCH = 1.13  # How much longer an ending is for slowing down.
_SLOWEST, _QUICKEST = 0.55, 2.2  # As shares of the tempo that the song would have had.


class Layout(NamedTuple):
    entries: tuple[Entry, ...]
    bars: int
    """Of each section's tune."""
    rounds: int
    """How often a section plays that."""
    intro_bars: int
    ending_bars: int
    """Before the final chord, which has one more."""
    cut_bars: int = 0
    """Left off the last section of a loop, so that it fits a fixed tempo."""


class Source(NamedTuple):
    """What a form is planned for."""

    bar_s: float
    bars: Mapping[int, float]
    """The lengths that its tune may have, each with a cost. The first is the usual one."""
    names: Callable[[int], list[str]]
    """Returns a form with so many sections."""
    has_intro: bool
    is_given_tune: bool


def song_names(choice: int, count: int) -> list[str]:
    """Return one of the forms with some number of sections. Later rounds have new verses."""
    if count <= len(_SHORT_FORMS):
        return [*_SHORT_FORMS[count - 1].split(), "end"]
    turn, close = (text.split() for text in SONG_FORMS[choice])
    later = ([{"A1": f"A{n}", "C": "D"}.get(name, name) for name in turn] for n in cycle((3, 4, 5)))
    names = chain(turn, chain.from_iterable(later))
    return [*islice(names, count - len(close)), *close, "end"]


def variation_names(count: int) -> list[str]:
    numbers = range(1, min(count, _MOST_VARIATIONS + 1))
    return ["Theme", *(f"Variation {number}" for number in numbers), "Coda"]


def tail_seconds(seconds: float) -> float:
    """Return the time that a song of a set length leaves for its last chord to die away."""
    return min(0.5 + seconds / 10, 2.0)


def planned(source: Source, choices: Mapping[str, Any], has_fixed_tempo: bool) -> Layout:
    """Return the layout that comes nearest to the chosen length, or refuse one that none can."""
    text, seconds, usual = choices.get("form"), choices.get("seconds"), next(iter(source.bars))
    loops = bool(choices.get("loop"))
    wanted = 60 * choices.get("minutes", 0)
    if seconds:
        wanted = seconds if loops else seconds - tail_seconds(seconds)
    layouts = partial(_loop_layouts if loops else _layouts, source, text)
    if not wanted:
        count = min(max(round(DEFAULT_SECONDS / source.bar_s / usual - 0.6), 5), 24)
        count = _USUAL_VARIATIONS + 1 if source.is_given_tune else count
        return min(layouts(usual, [count], [1]), key=partial(_oddness, source))
    is_strict = bool(seconds) and has_fixed_tempo
    tried = [each for n in source.bars for each in layouts(n, *_repeats(source, text, wanted, n))]
    if is_strict and loops and not (text or source.is_given_tune):
        tried += [each for layout in tried for each in _cut_short(layout)]
    lengths = {layout: source.bar_s * _bars(layout, source, is_strict) for layout in tried}

    def fits(layout: Layout) -> bool:
        if is_strict and loops:
            return abs(wanted - lengths[layout]) < 0.01
        if is_strict:  # What is left over goes into slowing the ending down.
            spare = 1 + 0.35 * source.bar_s * (layout.ending_bars + 1)
            return -0.25 <= wanted - lengths[layout] <= spare
        return not (seconds and text) or _SLOWEST <= lengths[layout] / wanted <= _QUICKEST

    def cost(layout: Layout) -> float:
        ratio = lengths[layout] / wanted
        is_late = layout.intro_bars * source.bar_s / (ratio if seconds else 1) > _LONGEST_INTRO_S
        oddness = _oddness(source, layout) + (_lopsidedness(layout, source) if loops else 0)
        return 10 * abs(math.log(ratio)) + oddness + 5 * is_late

    if fitting := list(filter(fits, lengths)):
        return min(fitting, key=cost)
    given = [f"the form {text}"] * bool(text) + ["this tempo"] * has_fixed_tempo
    nearest = min(lengths.values(), key=lambda length: abs(length - wanted))
    better = (
        f"{round(nearest, 2):g}" if loops else f"{nearest + tail_seconds(1.1 * nearest + 1):.1f}"
    )
    raise InputError(
        f"a {'loop' if loops else 'song'} of {seconds:g} seconds cannot be made with "
        f"{' and '.join(given)}; leave that out, or ask for {better} seconds"
    )


def _ending_bars(source: Source) -> int:
    usual = next(iter(source.bars))
    return min(4 if usual >= 12 else 2, usual)


def _oddness(source: Source, layout: Layout) -> float:
    """Return how far a layout is from the usual, as a cost beside that of a change of tempo."""
    usual_intro = min(int(_LONGEST_INTRO_S / source.bar_s), 2) * source.has_intro
    return (
        source.bars[layout.bars]
        + 0.8 * (sum(is_body(entry.name) for entry in layout.entries) == 1)
        + 0.1 * (layout.rounds - 1)
        + 0.15 * abs(layout.intro_bars - usual_intro)
        + 0.1 * abs(layout.ending_bars - _ending_bars(source))
    )


def _lopsidedness(layout: Layout, source: Source) -> float:
    """Return the cost of a loop that is not whole phrases of four bars, or changes every bar."""
    bars = layout.bars * layout.rounds * len(layout.entries) - layout.cut_bars
    cut = 0.5 + 0.2 * layout.cut_bars if layout.cut_bars else 0
    return 0 if source.is_given_tune else 2 * bool(bars % 4) + 4 * (layout.bars == 1) + cut


def _cut_short(layout: Layout) -> list[Layout]:
    """Return a loop with each shorter last section. That gets a name of its own."""
    *others, last = layout.entries
    if not others or layout.rounds > 1:
        return []
    names = chain([last.name], (f"{last.name[0]}{n}" for n in range(2, 9)))
    entries = (*others, next(each for each in map(Entry, names) if each not in others))
    return [layout._replace(entries=entries, cut_bars=n) for n in range(1, layout.bars)]


def _repeats(
    source: Source, text: str | None, wanted_s: float, bars: int
) -> tuple[Sequence[int], Sequence[int]]:
    """Return the numbers of sections, and of rounds in each, that are worth trying."""
    sections = wanted_s / source.bar_s / bars
    if text:
        count = max(sum(is_body(each.name) for each in form.entries(text)), 1)
        rounds = min(int(sections / count), 2000)
        return [count], range(max(rounds - 1, 1), rounds + 2)
    most = _MOST_VARIATIONS if source.is_given_tune else 1000
    rounds = math.ceil(sections / most)
    count = int(sections / rounds)
    return range(max(count - 3, 1), count + 2), [rounds]


def _layouts(
    source: Source,
    text: str | None,
    bars: int,
    counts: Sequence[int],
    rounds: Sequence[int],
) -> Iterator[Layout]:
    for count, each in product(counts, rounds):
        entries = form.entries(text) if text else tuple(map(Entry, source.names(count)))
        if not is_ending(entries[-1].name):
            entries = (*entries, Entry(source.names(1)[-1]))
        has_intro = any(stem(entry.name) == INTRO_NAME for entry in entries)
        intros = (1, 2) if has_intro else (0,) if text or source.is_given_tune else (0, 1, 2)
        for intro, ending in product(intros, range(min(_ending_bars(source), bars) + 1)):
            first = (Entry(INTRO_NAME),) if intro and not has_intro else ()
            yield Layout((*first, *entries), bars, each, intro, ending)


def _loop_layouts(
    source: Source, text: str | None, bars: int, counts: Sequence[int], rounds: Sequence[int]
) -> Iterator[Layout]:
    """Yield layouts with no intro or ending, even if the form names them."""
    for count, each in product(counts, rounds):
        entries = form.entries(text) if text else map(Entry, source.names(count))
        yield Layout(tuple(entry for entry in entries if is_body(entry.name)), bars, each, 0, 0)


def _bars(layout: Layout, source: Source, at_one_tempo: bool) -> float:
    """Return a layout's length, in bars at the song's own tempo."""
    kinds = kinds_of((entry.name for entry in layout.entries), source.is_given_tune)

    def bars(name: str) -> float:
        if is_ending(name):
            return (layout.ending_bars + 1) * (1 if at_one_tempo else _ENDING_STRETCH)
        if not is_body(name):
            return layout.intro_bars
        return layout.bars * layout.rounds / (1 if at_one_tempo else kinds[name].tempo)

    return sum(bars(entry.name) for entry in layout.entries) - layout.cut_bars
