"""Chord charts as musicians type them, turned into the plain form that harmony.py holds.

Text that means the same in both forms stays as it was typed.
"""

import re
import warnings
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from lifemusic.errors import InputError, LifeMusicWarning
from lifemusic.theory import chords, harmony
from lifemusic.theory.chart_bars import Layout
from lifemusic.theory.chart_symbols import Symbols
from lifemusic.theory.chart_tokens import tokens_of, without_labels
from lifemusic.theory.harmony import WORD, Progression, parse_progression
from lifemusic.theory.released_chords import as_released
from lifemusic.theory.timing import COMMON_TIME

_SHOWN_SPANS = 32
_LABELS = "a letter in brackets is a label; for a chord, leave them off"


class Chart(NamedTuple):
    progression: Progression
    remarks: tuple[str, ...]
    """Which reading was taken, wherever two are common."""

    def __str__(self) -> str:
        return ". ".join([_described(self.progression), *self.remarks])


@lru_cache(256)
def read_chart(text: str) -> Chart:
    tokens = without_labels(labelled := tokens_of(text))
    symbols = Symbols(name for each in tokens for name in each.names if name != "%")
    has_repeat = any(each.kind == "close" for each in tokens)
    if has_repeat and symbols.names and symbols.of.keys() >= {"1", "2"}:
        raise InputError("first and second endings need a dot, as in |: C |1. F :|2. G |; add it")
    layout = Layout(tokens, symbols.of)
    plain = parse_progression(" ".join(layout.words))
    remarks = symbols.remarks + [_LABELS] * (tokens != labelled) + layout.remarks
    typed = None if remarks or len(text.strip().splitlines()) > 1 else _as_held(text)
    is_same = typed is not None and typed.spans == plain.spans
    return Chart(typed if typed and is_same else plain, tuple(dict.fromkeys(remarks))[:4])


def _as_held(text: str) -> Progression | None:
    try:
        return parse_progression(text)
    except InputError:
        return None


def _remark(*remarks: str) -> None:
    for each in remarks:
        warnings.warn(f"in the chords, {each}", LifeMusicWarning, 3)


def piece_chords(text: str) -> Progression:
    chart = read_chart(text)
    _remark(*chart.remarks)
    return chart.progression


def voice_chart(text: str) -> Chart:
    """Read a voice's own chords: names or degrees, one to a bar wherever the bar lines are."""
    progression, remarks = read_chart(text)
    if "|" in text and not harmony.fits_a_voice(progression) and _as_held(text):
        progression, remarks = read_chart(text.replace("|", " "))
        remarks += (
            "each has a whole bar, as they are a voice's; in the piece's they can share one",
        )
    if not harmony.fits_a_voice(progression):
        raise InputError(
            f"{text.strip()[:40]!r} works only in the chords of the piece, as a voice has one name "
            "or degree to a bar; move it there"
        )
    return Chart(parse_progression(" ".join(progression.symbols)), remarks)


def voice_chords(text: str) -> Progression:
    chart = voice_chart(text)
    _remark(*chart.remarks)
    return chart.progression


def from_released_file(text: str, of_voice: bool = False) -> str:
    """Return the chords of a file of version 1 or 2, spelt so that they keep their meaning.

    Text that those versions refused is returned as it is.
    """

    def respelt(word: re.Match[str]) -> str:
        symbol, colon, length = word[0].partition(":")
        symbol = as_released(symbol) or "?"
        return (
            (symbol if chords.is_roman(symbol) else symbol[0].upper() + symbol[1:]) + colon + length
        )

    spelt = WORD.sub(respelt, text.replace("|", " ") if of_voice else text)
    if not (held := _as_held(spelt)):
        return text
    if "|" in spelt and not re.search(r"[\[\]:]", spelt):
        bars = filter(None, map(WORD.findall, spelt.split("|")))
        spelt = " ".join(f"[{' '.join(bar)}]" if bar[1:] else bar[0] for bar in bars)
    spelt = " ".join(spelt.replace("|", " ").split())
    try:
        today = read_chart(text.replace("|", " ") if of_voice else text)
    except InputError:
        return spelt
    if _meaning(today.progression) != _meaning(held):
        _remark(
            f"{' '.join(text.split())[:40]} is read as {spelt[:60]}, as it was before version 3; "
            "for today's reading, write version = 3"
        )
        return spelt
    return spelt if today.remarks or of_voice else text


def _meaning(progression: Progression) -> object:
    return harmony.piece_harmony(progression, harmony.ANY_KEY, COMMON_TIME)


def _described(progression: Progression) -> str:
    """Return a progression's length and its first bars, as in `2 bars: | C | F G |`."""
    bars, cells, at = sum(span.bars for span in progression.spans), list[str](), Fraction(0)
    for symbols, length in progression.spans[:_SHOWN_SPANS]:
        end, words = at + length, " ".join(symbols)
        while at < end and len(cells) < 2 * _SHOWN_SPANS:
            share = min(end - at, 1 - at % 1)
            cells += ["|"] * (at % 1 == 0) + [words if share == 1 else f"{words}:{share}"]
            at, words = at + share, "%"
    return (
        f"{float(bars):.4g} bar{'s' * (bars != 1)}: {' '.join(cells)} {'|' if at == bars else '…'}"
    )
