"""Chord symbols: names such as Am7/G, Roman numerals such as V7 and bVII, and degrees."""

import re
from typing import NamedTuple

from lifemusic.errors import InputError
from lifemusic.theory.key import Key, fifths_of, spelled
from lifemusic.theory.pitch import LETTER, semitones
from lifemusic.theory.scales import SCALES, Scale

_QUALITIES = {
    ("", "maj", "M"): (0, 4, 7),
    ("m", "min", "-"): (0, 3, 7),
    ("5",): (0, 7),
    ("6",): (0, 4, 7, 9),
    ("m6",): (0, 3, 7, 9),
    ("7",): (0, 4, 7, 10),
    ("m7", "min7", "-7"): (0, 3, 7, 10),
    ("maj7", "M7"): (0, 4, 7, 11),
    ("9",): (0, 2, 4, 7, 10),
    ("m9",): (0, 2, 3, 7, 10),
    ("maj9",): (0, 2, 4, 7, 11),
    ("add9",): (0, 2, 4, 7),
    ("madd9",): (0, 2, 3, 7),
    ("mmaj7", "mM7"): (0, 3, 7, 11),
    ("7b9",): (0, 1, 4, 7, 10),
    ("sus2",): (0, 2, 7),
    ("sus4", "sus"): (0, 5, 7),
    ("7sus4",): (0, 5, 7, 10),
    ("dim", "°", "o"): (0, 3, 6),
    ("dim7", "°7", "o7"): (0, 3, 6, 9),
    ("m7b5", "ø", "ø7"): (0, 3, 6, 10),
    ("aug", "+"): (0, 4, 8),
}
_INTERVALS = {name: intervals for names, intervals in _QUALITIES.items() for name in names}
_SPELLINGS = {intervals: names[0] for names, intervals in _QUALITIES.items()}
_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
_NUMERAL = "([#♯b♭]?)(VII|VI|IV|V|III|II|I|vii|vi|iv|v|iii|ii|i)"
_ROMAN = re.compile(f"{_NUMERAL}([^/]*)(?:/(?:{_NUMERAL}|([#♯b♭]?)([1-7])|{LETTER}))?")
_NAMED = re.compile(f"{LETTER}(.*?)(?:/{LETTER})?")
_DIMINISHED = (0, 3, 6)


class ChordSymbol(NamedTuple):
    """A chord: its root as a pitch class, and the intervals above that."""

    root: int
    intervals: tuple[int, ...]
    bass: int | None = None
    """The note after a slash."""

    @property
    def mode(self) -> str:
        return "minor" if 3 in self.intervals else "major"

    @property
    def classes(self) -> frozenset[int]:
        return frozenset((self.root + each) % 12 for each in self.intervals)


def is_degree(symbol: str) -> bool:
    return bool(re.fullmatch("[1-7]", symbol))


def is_roman(symbol: str) -> bool:
    return bool(_ROMAN.fullmatch(symbol))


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
    if is_degree(symbol):
        return degree_chord(int(symbol), key.scale, key.tonic)
    if (match := _ROMAN.fullmatch(symbol)) and (chord := _roman(match, key)):
        return chord
    if (match := _NAMED.fullmatch(symbol)) and match[3] in _INTERVALS:
        bass = semitones(match[4], match[5]) % 12 if match[4] else None
        return ChordSymbol(semitones(match[1], match[2]) % 12, _INTERVALS[match[3]], bass)
    raise InputError(
        f"unknown chord {symbol[:40]!r}; write it like C, Am, G7, Fmaj7, C/E, a numeral such as "
        "ii7 or bVII, or a degree 1 to 7"
    )


def _note_of(key: Key, sign: str, index: int) -> int:
    """Return a degree's pitch class. A sharp or flat alters that of the major scale."""
    above = SCALES["major"][index] + semitones("C", sign) if sign else key.intervals[index]
    return (key.tonic + above) % 12


def _roman(match: re.Match[str], key: Key) -> ChordSymbol | None:
    sign, numeral, quality, of_sign, of_numeral, bass_sign, bass_degree, *named_bass = (
        match.groups()
    )
    intervals = _INTERVALS.get(quality)
    if numeral.islower():
        intervals = _INTERVALS.get(f"m{quality}", intervals)
    if intervals is None:
        return None
    bass = semitones(*named_bass) % 12 if named_bass[0] else None
    if bass_degree:
        bass = _note_of(key, bass_sign, int(bass_degree) - 1)
    if of_numeral:  # A secondary chord, as in V/V, is read in the key of the other.
        tonic = _note_of(key, of_sign, _NUMERALS.index(of_numeral.upper()))
        key = Key(7 * tonic % 12, "minor" if of_numeral.islower() else "major")
    if numeral == "vii" and not sign and intervals[:3] == _DIMINISHED:  # On the leading note.
        return ChordSymbol((key.tonic - 1) % 12, intervals, bass)
    return ChordSymbol(_note_of(key, sign, _NUMERALS.index(numeral.upper())), intervals, bass)


def moved_chord(symbol: str, old: Key, new: Key) -> str:
    """Return a symbol in another key. Between modes, a chord of the key stays one of the key."""
    if is_degree(symbol):
        return symbol
    if old.mode != new.mode:
        return chord_name(_in_mode(read_chord(symbol, old), old, new), new)

    def moved(note: re.Match[str]) -> str:
        return spelled(fifths_of(note[1], note[2]) + new.fifths - old.fifths)

    notes = f"(?<=/){LETTER}$" if is_roman(symbol) else f"(?:^|(?<=/)){LETTER}"
    return re.sub(notes, moved, symbol)


def _in_mode(chord: ChordSymbol, old: Key, new: Key) -> ChordSymbol:
    degrees = {(old.tonic + each) % 12: degree for degree, each in enumerate(old.intervals)}
    for lower in (0, 2) if chord.classes <= degrees.keys() else ():
        note = {n: (new.tonic + new.intervals[d - lower]) % 12 for n, d in degrees.items()}
        intervals = tuple(sorted((note[each] - note[chord.root]) % 12 for each in chord.classes))
        # A chord that would turn diminished gives way to the one a third below.
        if intervals in _SPELLINGS and (6 not in intervals or 6 in chord.intervals):
            return ChordSymbol(
                note[chord.root], intervals, None if chord.bass is None else note.get(chord.bass)
            )
    shift = new.tonic - old.tonic
    bass = None if chord.bass is None else (chord.bass + shift) % 12
    return ChordSymbol((chord.root + shift) % 12, chord.intervals, bass)


def quality_name(chord: ChordSymbol) -> str | None:
    """Return a chord's suffix, such as m7. A triad of an unusual scale may have none."""
    return _SPELLINGS.get(chord.intervals)


def chord_name(chord: ChordSymbol, key: Key) -> str:
    slash = "" if chord.bass is None else f"/{key.names[chord.bass]}"
    return key.names[chord.root] + _SPELLINGS[chord.intervals] + slash
