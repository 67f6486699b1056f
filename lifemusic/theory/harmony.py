"""Progressions as a piece holds them: which chord holds when. chart.py reads what is typed.

A chord lasts a bar. `C:2` lasts two and `C:1/2` half of one. `[C G]` shares a bar, and `%` holds
the chord before for another bar. Bar lines count only where there are no brackets or lengths.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.theory import chords
from lifemusic.theory.chords import NO_CHORD, ChordSymbol
from lifemusic.theory.key import Key
from lifemusic.theory.scales import Scale
from lifemusic.theory.timing import Context, Meter

ANY_KEY = Key(0, "major")
WORD = re.compile(r"[^\s,|\[\]]+")
_LENGTH = re.compile(r"[0-9]{1,3}(\.[0-9]{1,4}|/[1-9][0-9]?)?")


@dataclass(frozen=True)
class Harmony:
    """A progression in ticks, which goes round and round from a context's origin."""

    chords: tuple[ChordSymbol, ...]
    starts: tuple[int, ...]
    ticks: int

    def index_at(self, context: Context, tick: int) -> int:
        return bisect_right(self.starts, (tick - context.origin_tick) % self.ticks) - 1

    def ticks_into_chord(self, context: Context, tick: int) -> int:
        return (tick - context.origin_tick) % self.ticks - self.starts[self.index_at(context, tick)]

    def next_change(self, context: Context, tick: int) -> int:
        index = self.index_at(context, tick)
        end = self.starts[index + 1] if index + 1 < len(self.starts) else self.ticks
        return tick + max(end - (tick - context.origin_tick) % self.ticks, 1)


class _Span(NamedTuple):
    symbols: tuple[str, ...]
    """The chords that share it."""
    bars: Fraction


@dataclass(frozen=True)
class Progression:
    """Chords as they were written. Numerals and degrees get their notes from a key."""

    text: str
    spans: tuple[_Span, ...] = field(compare=False)

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return bool(self.spans)

    @property
    def symbols(self) -> list[str]:
        """Its chords, without any N.C."""
        return [symbol for span in self.spans for symbol in span.symbols if symbol != NO_CHORD]

    @property
    def is_named(self) -> bool:
        """Whether it has chords, and all are names such as Am, which are the same in any key."""
        return bool(self.symbols) and not any(map(_is_relative, self.symbols))

    def chords_in(self, key: Key) -> list[ChordSymbol]:
        return [chords.read_chord(symbol, key) for symbol in self.symbols]

    def moved(self, old: Key, new: Key) -> "Progression":
        """Return it transposed from one key to another, and written as before."""

        def symbol(text: str) -> str:
            return text if text == "%" else chords.moved_chord(text, old, new)

        def word(match: re.Match[str]) -> str:
            name, colon, length = match[0].partition(":")
            return symbol(name) + colon + length

        if old == new:
            return self
        spans = (_Span(tuple(map(symbol, symbols)), bars) for symbols, bars in self.spans)
        return Progression(WORD.sub(word, self.text), tuple(spans))


NO_CHORDS = Progression("", ())


def _is_relative(symbol: str) -> bool:
    return chords.is_roman(symbol) or chords.is_degree(symbol)


def fits_a_voice(progression: Progression) -> bool:
    """Return whether it can be a voice's own chords: names or degrees, one to a bar."""
    return all(
        bars == 1 and not others and first != NO_CHORD and not chords.is_roman(first)
        for (first, *others), bars in progression.spans
    )


def voice_harmony(
    own: Progression, scale: Scale, tonic: int, meter: Meter, avoid_diminished: bool = False
) -> Harmony:
    """Return a voice's own chords in ticks, or the tonic chord if it has none.

    Degrees come from the voice's scale, and a slash bass is not played.
    """
    symbols = tuple(
        chords.degree_chord(int(symbol), scale, tonic, avoid_diminished)
        if chords.is_degree(symbol)
        else replace(chords.read_chord(symbol, ANY_KEY), bass=None)
        for symbol in own.symbols or ["1"]
    )
    ticks = len(symbols) * meter.bar_ticks
    return Harmony(symbols, tuple(range(0, ticks, meter.bar_ticks)), ticks)


def written(symbols: Sequence[ChordSymbol], bars: Sequence[Fraction], key: Key) -> Progression:
    """Return chords of some lengths, written by name. A chord that comes twice in a row is held."""
    words = []
    for chord, run in groupby(zip(symbols, bars, strict=True), key=lambda each: each[0]):
        length = sum((each for _, each in run), Fraction(0)).limit_denominator(96)
        spelt = str(length) if length.numerator < 1000 else f"{float(length):.4f}"
        words.append(chords.chord_name(chord, key) + (f":{spelt}" if length != 1 else ""))
    return parse_progression(" ".join(words))


def some_bars(
    progression: Progression, first: int, bars: int, key: Key, meter: Meter
) -> Progression:
    """Return some bars of a progression that goes round. They count from 0."""
    whole, start, bar = (
        piece_harmony(progression, key, meter),
        first * meter.bar_ticks,
        meter.bar_ticks,
    )
    rounds = range(-(start % whole.ticks), bars * bar, whole.ticks)
    changes = (at + tick for at in rounds for tick in whole.starts)
    ticks = [0, *(tick for tick in changes if 0 < tick < bars * bar)]
    symbols = [whole.chords[whole.index_at(Context(), start + tick)] for tick in ticks]
    return written(symbols, [Fraction(b - a, bar) for a, b in pairwise([*ticks, bars * bar])], key)


@lru_cache(256)
def piece_harmony(progression: Progression, key: Key, meter: Meter) -> Harmony:
    """Return a piece's chords in ticks."""
    changes, bars = dict[int, ChordSymbol](), Fraction(0)
    for span in progression.spans:
        start, count, pulses = round(bars * meter.bar_ticks), len(span.symbols), meter.pulses
        for i, symbol in enumerate(span.symbols):  # Those that share a bar change on its pulses.
            on_pulses = count <= len(pulses)
            into = (
                pulses[-(-i * len(pulses) // count)] if on_pulses else i * meter.bar_ticks // count
            )
            chord = chords.read_chord(symbol, key)
            if chord.is_rest and changes:  # So that no voice leads into a chord that never comes.
                chord = replace(next(reversed(changes.values())), is_rest=True)
            changes[start + into] = chord
        bars += span.bars
    return Harmony(tuple(changes.values()), tuple(changes), max(round(bars * meter.bar_ticks), 1))


@lru_cache(256)
def parse_progression(text: str) -> Progression:
    """Read a piece's chords."""
    tidy = " ".join(text.split())
    limits.CHORDS.check(len(WORD.findall(text)))
    if "|" in text and not re.search(r"[\[\]:]", text):
        text = "".join(f"[{bar}]" for bar in text.split("|") if WORD.search(bar))
    spans: list[_Span] = []
    for shared, word in re.findall(r"\[([^\[\]]*)\]|([^\s,|\[\]]+|[\[\]])", text):
        symbols, bars = WORD.findall(shared), Fraction(1)
        if word in ("[", "]") or not (word or symbols) or ":" in shared:
            raise InputError("brackets must hold the chords of one bar, as in [C G]")
        if word:
            symbol, colon, length = word.partition(":")
            symbols, bars = [symbol], length_in_bars(length) if colon else bars
        if spans and symbols[0] == "%" and symbols[1:]:
            symbols[0] = spans[-1].symbols[-1]
        if symbols == ["%"] and spans:
            if len(spans[-1].symbols) == 1:
                spans[-1] = spans[-1]._replace(bars=spans[-1].bars + bars)
                continue
            symbols = [spans[-1].symbols[-1]]
        for symbol in symbols:
            if symbol == "%":
                raise InputError("% holds the chord before it; put a chord first, as in C %")
            chords.read_chord(symbol, ANY_KEY)
        spans.append(_Span(tuple(symbols), bars))
    return Progression(tidy, tuple(spans))


def length_in_bars(length: str) -> Fraction:
    if not _LENGTH.fullmatch(length) or Fraction(length) < Fraction(1, 32):
        raise InputError(f"{length[:20]!r} is not a chord's length; give bars, as in C:2 or C:1/2")
    return Fraction(length)
