"""Progressions: which chord holds when.

A chord lasts a bar. `C:2` lasts two and `C:1/2` half of one. `[C G]` shares a bar, as do chords
between bar lines, and `%` holds the chord before for another bar.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.theory import chords
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.key import Key
from lifemusic.theory.timing import Context, Meter

_ANY_KEY = Key(0, "major")
_WORD = re.compile(r"[^\s,|\[\]]+")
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


class _Span(NamedTuple):
    symbols: tuple[str, ...]
    """The chords that share it."""
    bars: Fraction


def voice_progression(text: str) -> str:
    """Return a voice's own chords, checked: names or degrees, one to a bar."""
    symbols = text.replace(",", " ").replace("|", " ").split()
    for symbol in symbols:
        if chords.is_roman(symbol) or re.search(r"[:\[\]%]", symbol):
            raise InputError(
                f"{symbol[:40]!r} works only in the chords of the piece; move it there"
            )
        chords.read_chord(symbol, _ANY_KEY)
    return " ".join(symbols)


def voice_harmony(text: str, scale: str, tonic: int, meter: Meter, recoloured: bool) -> Harmony:
    """Degrees come from the voice's scale, and a slash bass is not played.

    `recoloured` says that a key has changed that scale's mode.
    """
    symbols = tuple(
        chords.degree_chord(int(symbol), scale, tonic, avoid_diminished=recoloured)
        if chords.is_degree(symbol)
        else chords.read_chord(symbol, _ANY_KEY)._replace(bass=None)
        for symbol in text.split()
    )
    ticks = len(symbols) * meter.bar_ticks
    return Harmony(symbols, tuple(range(0, ticks, meter.bar_ticks)), ticks)


def progression(text: str) -> str:
    """Return a piece's chords, checked and with single spaces."""
    _spans(text)
    return " ".join(text.split())


def symbols_of(text: str) -> list[str]:
    return [symbol for span in _spans(text) for symbol in span.symbols]


def moved(text: str, old: Key, new: Key) -> str:
    def word(match: re.Match[str]) -> str:
        symbol, colon, length = match[0].partition(":")
        return match[0] if symbol == "%" else chords.moved_chord(symbol, old, new) + colon + length

    return text if old == new else _WORD.sub(word, text)


def written(symbols: Sequence[ChordSymbol], bars: Sequence[Fraction], key: Key) -> str:
    """Return chords of some lengths as text. A chord that comes twice in a row is held."""
    words = []
    for chord, run in groupby(zip(symbols, bars, strict=True), key=lambda each: each[0]):
        length = sum((each for _, each in run), Fraction(0)).limit_denominator(96)
        spelt = str(length) if length.numerator < 1000 else f"{float(length):.4f}"
        words.append(chords.chord_name(chord, key) + (f":{spelt}" if length != 1 else ""))
    return " ".join(words)


def from_bar(text: str, bar: int, key: Key, meter: Meter) -> str:
    """Return a progression as it goes round from a bar, counted from 0."""
    whole, start = piece_harmony(text, key, meter), bar * meter.bar_ticks
    ticks = sorted({0, *((tick - start) % whole.ticks for tick in whole.starts)})
    symbols = [whole.chords[whole.index_at(Context(), start + tick)] for tick in ticks]
    lengths = (end - tick for tick, end in pairwise([*ticks, whole.ticks]))
    return written(symbols, [Fraction(each, meter.bar_ticks) for each in lengths], key)


@lru_cache(256)
def piece_harmony(text: str, key: Key, meter: Meter) -> Harmony:
    changes, bars = dict[int, ChordSymbol](), Fraction(0)
    for span in _spans(text):
        start, count, pulses = round(bars * meter.bar_ticks), len(span.symbols), meter.pulses
        for i, symbol in enumerate(span.symbols):  # Those that share a bar change on its pulses.
            on_pulses = count <= len(pulses)
            into = (
                pulses[-(-i * len(pulses) // count)] if on_pulses else i * meter.bar_ticks // count
            )
            changes[start + into] = chords.read_chord(symbol, key)
        bars += span.bars
    return Harmony(tuple(changes.values()), tuple(changes), max(round(bars * meter.bar_ticks), 1))


@lru_cache(256)
def _spans(text: str) -> tuple[_Span, ...]:
    limits.CHORDS.check(len(_WORD.findall(text)))
    if "|" in text and not re.search(r"[\[\]:]", text):
        text = "".join(f"[{bar}]" for bar in text.split("|") if _WORD.search(bar))
    spans: list[_Span] = []
    for shared, word in re.findall(r"\[([^\[\]]*)\]|([^\s,|\[\]]+|[\[\]])", text):
        symbols, bars = _WORD.findall(shared), Fraction(1)
        if word in ("[", "]") or not (word or symbols) or ":" in shared:
            raise InputError("brackets must hold the chords of one bar, as in [C G]")
        if word:
            symbol, colon, length = word.partition(":")
            symbols, bars = [symbol], _bars(length) if colon else bars
        if spans and symbols[0] == "%" and symbols[1:]:
            symbols[0] = spans[-1].symbols[-1]
        if symbols == ["%"] and spans:
            if len(spans[-1].symbols) == 1:
                spans[-1] = spans[-1]._replace(bars=spans[-1].bars + bars)
                continue
            symbols = [spans[-1].symbols[-1]]
        for symbol in symbols:
            chords.read_chord(symbol, _ANY_KEY)
        spans.append(_Span(tuple(symbols), bars))
    return tuple(spans)


def _bars(length: str) -> Fraction:
    if not _LENGTH.fullmatch(length) or Fraction(length) < Fraction(1, 32):
        raise InputError(f"{length[:20]!r} is not a chord's length; give bars, as in C:2 or C:1/2")
    return Fraction(length)
