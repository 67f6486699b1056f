"""The chord symbols of piece files of versions 1 and 2. This list never grows."""

import re

from lifemusic.theory.pitch import LETTER
from lifemusic.theory.qualities import read_quality

SUFFIXES = (
    "", "maj", "M", "m", "min", "-", "5", "6", "m6", "7", "m7", "min7", "-7", "maj7", "M7", "9",
    "m9", "maj9", "add9", "madd9", "mmaj7", "mM7", "7b9", "sus2", "sus4", "sus", "7sus4", "dim",
    "°", "o", "dim7", "°7", "o7", "m7b5", "ø", "ø7", "aug", "+",
)  # fmt: skip
INTERVALS = frozenset(map(read_quality, SUFFIXES))
_SUFFIX = "|".join(map(re.escape, SUFFIXES))
_NUMERAL = "[#♯b♭]?(?:VII|VI|IV|V|III|II|I|vii|vi|iv|v|iii|ii|i)"
_SLASH = f"(?:/(?:{_NUMERAL}|[#♯b♭]?[1-7]|{LETTER}))?"
_NAME = f"[1-7%]|{LETTER}(?:{_SUFFIX})(?:/{LETTER})?"
_ROMAN = re.compile(f"({_NUMERAL})({_SUFFIX}|(?<=[iv])7b5)({_SLASH})")
_SIXTH = "add6"
RAISED_LEADING_NOTE = "[#♯]vii([°oø]|dim)"
"""How some write a minor key's vii°."""

NEWER = (
    rf"(?<![^\s,|\[\]])(?!(?:default|{_NAME}|{_NUMERAL}(?:{_SUFFIX}|{_SIXTH}|(?<=[iv])7b5){_SLASH})"
    r"(?![^\s,|\[\]:]))[^\s,|\[\]]"
)
"""Finds a symbol that version 2 cannot hold. `default` is a section's word for no change."""


def as_released(symbol: str) -> str | None:
    """Return a symbol in a spelling that means today what it meant then. None if it was unknown."""
    if match := _ROMAN.fullmatch(symbol):
        numeral, suffix, slash = match[1], match[2], match[3]
        if suffix in ("7b9", "maj9"):  # These were major on a lower-case numeral too.
            numeral = numeral.replace("i", "I").replace("v", "V")
        if re.match(RAISED_LEADING_NOTE, symbol):  # This was on the tonic.
            numeral = "i"
        return numeral + (_SIXTH if suffix == "6" else suffix) + slash
    return symbol if re.fullmatch(_NAME, symbol) else None


def for_release(chords: str) -> str:
    """Return chords for a file of version 2, in which I6 is always an added sixth."""
    return chords.replace(_SIXTH, "6")
