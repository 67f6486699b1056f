"""Chord symbols: names such as Am7/G, Roman numerals such as V7 and bVII, and degrees."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lifemusic.errors import InputError
from lifemusic.theory import released_chords
from lifemusic.theory.key import Key, fifths_of, spelled
from lifemusic.theory.pitch import LETTER, check_not_h, semitones
from lifemusic.theory.qualities import Intervals, quality_of, read_quality
from lifemusic.theory.scales import SCALES, Scale

NO_CHORD = "N.C."
NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
LONGEST_SYMBOL = 60
FIFTHS = 0, -5, 2, -3, 4, -1, -6, 1, 8, 3, -2, 5
"""How a chord's notes are spelt: in fifths from its root, by the interval above it."""
_NUMERAL = "([#♯b♭]?)(VII|VI|IV|V|III|II|I|vii|vi|iv|v|iii|ii|i)"
_ROMAN = re.compile(f"(?P<root>{_NUMERAL})(?P<suffix>.*?)"
                    f"(?P<slash>/(?:{_NUMERAL}|[#♯b♭]?[1-7]|{LETTER}))?")  # fmt: skip
_NAMED = re.compile(f"(?P<root>{LETTER})(?P<suffix>.*?)(?P<slash>/{LETTER})?")
_FIGURES = {"63": ("", 1), "64": ("", 2), "65": ("7", 1), "43": ("7", 2), "42": ("7", 3)}
"""Each inversion's figures: its chord's top note, and which of its notes is in the bass."""
_MAJOR_FIFTHS = 0, 2, 4, -1, 1, 3, 5
_DIMINISHED = (0, 3, 6)


@dataclass(frozen=True)
class ChordSymbol:
    """A chord: its root as a pitch class, and the intervals above that."""

    root: int
    intervals: Intervals
    bass: int | None = None
    """The note after a slash."""
    is_rest: bool = False
    """Whether it is N.C. Its notes then only guide the tune."""
    spelling: tuple[int, ...] = field(default=(), compare=False)
    """How its root and its bass were written, in fifths above C."""

    @property
    def mode(self) -> str:
        return "minor" if 3 in self.intervals and 4 not in self.intervals else "major"

    @property
    def classes(self) -> frozenset[int]:
        return frozenset((self.root + each) % 12 for each in self.intervals)

    @property
    def voiced(self) -> Intervals:
        """What a hand plays of it: of over five notes, not the fifth, nor a third under an 11th."""
        if len(self.intervals) < 6:
            return self.intervals
        return tuple(n for n in self.intervals if n != 7 and (n != 4 or 5 not in self.intervals))


class Parts(NamedTuple):
    """A name or a numeral, taken apart."""

    root: str
    suffix: str
    slash: str
    intervals: Intervals
    figures: str = ""


def is_degree(symbol: str) -> bool:
    return bool(re.fullmatch("[1-7]", symbol))


def is_roman(symbol: str) -> bool:
    return bool(re.match(_NUMERAL, symbol))


def parts_of(symbol: str) -> Parts | None:
    pattern = _ROMAN if is_roman(symbol) else _NAMED
    if len(symbol) > LONGEST_SYMBOL or not (match := pattern.fullmatch(symbol)):
        return None
    root, suffix = match["root"], match["suffix"]
    figures = suffix[-2:] if pattern is _ROMAN and suffix[-2:] in _FIGURES else ""
    quality = suffix[:-2] + _FIGURES[figures][0] if figures else suffix
    intervals = read_quality(quality, pattern is _ROMAN and root.islower())
    if not intervals or (figures and len(intervals) != 3 + len(_FIGURES[figures][0])):
        return None
    return Parts(root, suffix, match["slash"] or "", intervals, figures)


def checked_parts(symbol: str) -> Parts:
    if parts := parts_of(symbol):
        return parts
    check_not_h(symbol)
    if match := re.fullmatch(f"({LETTER})([24])(/{LETTER})?", symbol):
        sus, added = (match[1] + each + match[4] for each in ("sus", "add"))
        raise InputError(f"the chord {symbol} has two readings; write {sus} or {added}")
    if match := re.fullmatch(rf"({LETTER})\+9", symbol):
        raise InputError(f"{symbol} has two readings; write {match[1]}aug9 or {match[1]}add9")
    raise InputError(
        f"unknown chord {symbol[:40]!r}; write it like C, Am, G7, Fmaj7, C/E, a numeral such as "
        "ii7 or bVII, or a degree 1 to 7"
    )


def degree_chord(
    degree: int, scale: Scale, tonic: int, avoid_diminished: bool = False
) -> ChordSymbol:
    """Return the triad of every second note of a scale, from a degree counted from 1."""
    notes = sorted({each % 12 for each in scale.intervals})
    triad = [notes[(degree - 1 + third) % len(notes)] for third in (0, 2, 4)]
    intervals = tuple(sorted({(each - triad[0]) % 12 for each in triad}))
    if avoid_diminished and intervals == _DIMINISHED:
        return degree_chord(degree - 2, scale, tonic)
    return ChordSymbol((tonic + triad[0]) % 12, intervals)


def read_chord(symbol: str, key: Key) -> ChordSymbol:
    if symbol == NO_CHORD:
        return replace(degree_chord(1, key.scale, key.tonic), is_rest=True)
    if is_degree(symbol):
        return degree_chord(int(symbol), key.scale, key.tonic)
    parts = checked_parts(symbol)
    slash = parts.slash[1:]
    bass = [_fifths(slash, key)] if slash and not is_roman(slash) else []
    if is_roman(slash):  # A secondary chord, as in V/V, is read in the key of the other.
        key = Key(_fifths(slash, key), "minor" if slash.islower() else "major")
    root = _fifths(parts.root, key)
    if parts.root == "vii" and _is_diminished(parts.intervals):  # On the leading note.
        root = key.plain.fifths + 5
    if parts.figures and not bass:
        bass = [root + FIFTHS[parts.intervals[_FIGURES[parts.figures][1]]]]
    return ChordSymbol(
        7 * root % 12, parts.intervals, 7 * bass[0] % 12 if bass else None, spelling=(root, *bass)
    )


def _is_diminished(intervals: Intervals) -> bool:
    return {*intervals} & {0, 3, 4, 6, 7} == {*_DIMINISHED}


def _fifths(note: str, key: Key) -> int:
    """Return a letter, numeral or degree in fifths. A sharp or flat alters the major scale's."""
    if re.fullmatch(LETTER, note):
        return fifths_of(note[0], note[1:])
    name = note.lstrip("#♯b♭")
    sign, index = (
        note[: -len(name)],
        int(name) - 1 if is_degree(name) else NUMERALS.index(name.upper()),
    )
    altered = semitones("C", sign) if sign else key.intervals[index] - SCALES["major"][index]
    return key.plain.fifths + _MAJOR_FIFTHS[index] + 7 * altered


def moved_chord(symbol: str, old: Key, new: Key) -> str:
    """Return a symbol in another key. Between modes, a chord of the key stays one of the key."""
    if is_degree(symbol) or symbol == NO_CHORD:
        return symbol
    if old.mode != new.mode:
        return chord_name(_in_mode(read_chord(symbol, old), old, new), new)

    def moved(note: re.Match[str]) -> str:
        return spelled(fifths_of(note[0][0], note[0][1:]) + new.fifths - old.fifths)

    notes = f"(?<=/){LETTER}$" + ("" if is_roman(symbol) else f"|^{LETTER}")
    return re.sub(notes, moved, symbol)


def _in_mode(chord: ChordSymbol, old: Key, new: Key) -> ChordSymbol:
    degrees = {(old.tonic + each) % 12: degree for degree, each in enumerate(old.intervals)}
    usual = released_chords.INTERVALS
    for lower in (0, 2) if chord.classes <= degrees.keys() else ():
        note = {n: (new.tonic + new.intervals[d - lower]) % 12 for n, d in degrees.items()}
        intervals = tuple(sorted((note[each] - note[chord.root]) % 12 for each in chord.classes))
        # A chord that would turn diminished gives way to the one a third below.
        is_usual = intervals in usual or chord.intervals not in usual
        if is_usual and (6 not in intervals or 6 in chord.intervals):
            return ChordSymbol(
                note[chord.root], intervals, None if chord.bass is None else note.get(chord.bass)
            )
    shift = new.tonic - old.tonic
    bass = None if chord.bass is None else (chord.bass + shift) % 12
    return ChordSymbol((chord.root + shift) % 12, chord.intervals, bass)


def note_names(chord: ChordSymbol, key: Key) -> list[str]:
    """Return the names of a chord's root and any bass: the key's, or outside it, as written."""
    written = {7 * fifths % 12: spelled(fifths) for fifths in chord.spelling}
    return [
        key.names[note]
        if (note - key.tonic) % 12 in key.intervals
        else written.get(note, key.names[note])
        for note in (chord.root, chord.bass)
        if note is not None
    ]


def chord_name(chord: ChordSymbol, key: Key) -> str:
    if chord.is_rest:
        return NO_CHORD
    root, *bass = note_names(chord, key)
    return "/".join([f"{root}{quality_of(chord.intervals)}", *bass])
