"""From the chords of a typed chart to symbols that have one meaning. The chart is their context."""

import re
from collections.abc import Iterable

from lifemusic.errors import InputError
from lifemusic.theory import chords
from lifemusic.theory.chords import NO_CHORD, NUMERALS, Parts
from lifemusic.theory.qualities import quality_of, read_quality
from lifemusic.theory.released_chords import RAISED_LEADING_NOTE, as_released
from lifemusic.theory.timing import METERS

_NO_CHORD = re.compile(r"(?i)n\.?c\.?|n/c|tacet")
_NUMBER = re.compile(r"([#b]?)([1-7])(.*?)(/[#b]?[1-7])?")
_FIGURES = re.compile(
    r"([#b]?[IViv]+(?:[°oø+]|dim|aug)?)(6/?4|6/?5|4/?3|4/?2|63|2|6)(/[#b]?[IViv]+)?"
)


def is_symbol(word: str) -> bool:
    """Return whether a word is one chord, in any chart."""
    if len(word) > chords.LONGEST_SYMBOL:
        return False
    return bool(_as_number(word) or _NO_CHORD.fullmatch(word) or chords.parts_of(word))


def _as_number(word: str) -> re.Match[str] | None:
    number = _NUMBER.fullmatch(word)
    return number if number and read_quality(number[3]) else None


class Symbols:
    """The symbol for each of a chart's words, and remarks on those that have two readings."""

    def __init__(self, words: Iterable[str]) -> None:
        words = list(dict.fromkeys(words))
        for word in words:
            if len(word) > chords.LONGEST_SYMBOL:
                chords.checked_parts(word)
            is_meter = word in METERS and word not in ("2/4", "3/4", "5/4")  # Or 5 over 4.
            if is_meter or (word == words[0] in METERS and any(map(chords.parts_of, words))):
                raise InputError(f"{word} is a time signature, not a chord; give it as the meter")
        names = [w for w in words if chords.parts_of(w) and not chords.is_roman(w)]
        sure = [word for word in names if not _as_number(word)]
        others = [w for w in {*words} - {*names} if not _NO_CHORD.fullmatch(w)]
        self.names = {*(sure if others and not sure else names)}  # Among numbers, b7 is a number.
        numbers = [m for w in words if w not in self.names and (m := _as_number(w))]
        lower = [word for word in self.names if word[0].islower()]
        self._has_capitals = len(lower) < len(self.names)
        self._case_counts = not any(map(_says_minor, lower))
        self._numbers_say_minor = any(re.match("m(?!a)|-", each[3]) for each in numbers)
        self._has_figures = any(m[2] != "6" for w in words if (m := _FIGURES.fullmatch(w)))
        self._read: dict[str, list[tuple[str, str]]] = {}
        self.of = {word: self._symbol(word) for word in words}

    @property
    def remarks(self) -> list[str]:
        found = []
        for way_out, pairs in self._read.items():
            words, readings = (" ".join(each) for each in zip(*pairs[:4], strict=True))
            found.append(f"{words} is read as {readings}; {way_out}")
        return found

    def _remark(self, word: str, symbol: str, way_out: str) -> str:
        self._read.setdefault(way_out, []).append((word, symbol))
        return symbol

    def _symbol(self, word: str) -> str:
        if _NO_CHORD.fullmatch(word):
            return NO_CHORD
        if word not in self.names and (number := _as_number(word)):
            return self._number(number)
        if re.match(RAISED_LEADING_NOTE, word):
            return self._symbol(word[1:])
        if over := re.fullmatch("(IV?)(/[IViv]+)", word):
            chords.checked_parts(word)
            way_out = "that is in the second numeral's key, and for a bass note write IV/5"
            return self._remark(word, f"{over[1]}maj{over[2]}", way_out)
        if figured := _FIGURES.fullmatch(word):
            return self._figured(figured)
        parts = chords.checked_parts(word)
        if word in self.names and word[0].islower() and self._has_capitals:
            return self._lower_case(word, parts)
        if as_released(word) not in (word, None):
            way_out = "a lower-case numeral is minor, so for a major chord write it in capitals"
            return self._remark(word, _spelt(parts), way_out)
        return _usual(word, parts)

    def _lower_case(self, word: str, parts: Parts) -> str:
        parts = parts._replace(root=parts.root.capitalize())
        if parts.suffix.startswith(("m", "M", "-", "dim", "°", "ø", "aug", "+", "sus")):
            return _spelt(parts)
        if self._case_counts:
            parts = parts._replace(intervals=read_quality(parts.suffix, True) or ())
        return self._remark(word, _spelt(parts), "write D for a major chord and Dm for a minor one")

    def _number(self, number: re.Match[str]) -> str:
        word, (sign, degree, suffix, slash) = number[0], number.groups("")
        if word == degree and not self._numbers_say_minor:
            return word
        intervals = read_quality(suffix) or ()
        if not (suffix or sign or self._numbers_say_minor) and degree in "236":
            intervals = 0, 3, 7  # A degree over a bass, which has the quality of a major key's.
        symbol = _spelt(Parts(sign + NUMERALS[int(degree) - 1], "", slash, intervals))
        if not (suffix or sign) and degree in "2367":
            return self._remark(word, symbol, "write 6m for a minor chord and VI for a major one")
        if re.fullmatch("-[67]", suffix):
            return self._remark(word, symbol, "for two chords, put a space between them")
        return symbol

    def _figured(self, figured: re.Match[str]) -> str:
        word, (chord, figures, slash) = figured[0], figured.groups("")
        if figures != "6":
            symbol = chord + {"2": "42"}.get(figures, figures.replace("/", "")) + slash
            way_out = "that is an inversion, and Iadd2 adds a second" if figures == "2" else ""
            if re.fullmatch("(I|III|IV|VI)(65|4[23])", symbol):
                symbol = f"{chord}maj{symbol[-2:]}"
                way_out = way_out or "that has the key's seventh, and Idom42 has a dominant one"
            chords.checked_parts(symbol)
            return self._remark(word, symbol, way_out) if way_out else symbol
        if self._has_figures or not re.search("[IViv]$", chord):
            symbol, way_out = (
                f"{chord}63{slash}",
                "that is a first inversion, and Iadd6 adds a sixth",
            )
        else:
            symbol, way_out = (
                f"{chord}add6{slash}",
                "that adds a sixth, and I63 is a first inversion",
            )
        chords.checked_parts(symbol)
        return self._remark(word, symbol, way_out)


def _says_minor(name: str) -> bool:
    return bool(re.match("m(?!aj)|-", chords.checked_parts(name).suffix))


def _usual(word: str, parts: Parts) -> str:
    """Return a symbol as it was typed, if every release reads that alike, or else as usual."""
    return word if as_released(word) == word or parts.figures else _spelt(parts)


def _spelt(parts: Parts) -> str:
    root, suffix = parts.root, str(quality_of(parts.intervals))
    if not chords.is_roman(root):
        return root + suffix + parts.slash
    is_minor = bool(re.match("m(?!aj)|dim", suffix))
    root = root.lower() if is_minor and (root != "VII" or not parts.suffix) else root
    root = root if is_minor else root.replace("i", "I").replace("v", "V")
    short = suffix[1:] if root.islower() and suffix in ("m", "m6", "m7", "m9") else suffix
    symbol = root + ("add6" if short == "6" else short) + parts.slash
    return symbol[1:] if re.match(RAISED_LEADING_NOTE, symbol) else symbol
