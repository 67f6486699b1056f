"""Keys, and the spelling of notes in them. Spelling is counted on the line of fifths, C being 0."""

import re
import warnings
from functools import lru_cache
from typing import NamedTuple

from lifemusic.errors import InputError, LifeMusicWarning
from lifemusic.text import normalised
from lifemusic.theory.pitch import LETTER, check_not_h
from lifemusic.theory.scales import SCALES, Scale, parse_scale

_LETTERS = "FCGDAEB"
_MODES = {"lydian": 1, "major": 0, "mixolydian": -1, "dorian": -2, "minor": -3}
_MODES |= {"phrygian": -4, "locrian": -5}
"""How many more sharps each mode has than the major key on the same tonic."""
_SHORT_MODES = {"": "major", "ma": "major", "maj": "major", "ionian": "major"}
_SHORT_MODES |= {"m": "minor", "mi": "minor", "min": "minor", "aeolian": "minor"}
_PENTATONICS = "major-pentatonic", "minor-pentatonic"
KEYS = [
    *(f"{tonic} major" for tonic in "C Db D Eb E F F# G Ab A Bb B".split()),  # noqa: SIM905
    *(f"{tonic} minor" for tonic in "C C# D Eb E F F# G G# A Bb B".split()),  # noqa: SIM905
]


def fifths_of(letter: str, sign: str = "") -> int:
    accidental = 7 if sign in ("#", "♯") else -7 if sign in ("b", "♭") else 0
    return _LETTERS.index(letter.upper()) - 1 + accidental


def spelled(fifths: int) -> str:
    """Return a note's name. One that would need a double sharp or flat is respelled."""
    while not -8 <= fifths <= 12:
        fifths += 12 if fifths < 0 else -12
    sharps, letter = divmod(fifths + 1, 7)
    return _LETTERS[letter] + ("", "#", "b")[sharps]


class Key(NamedTuple):
    fifths: int
    """The tonic, in fifths above C."""
    mode: str

    def __str__(self) -> str:
        return f"{spelled(self.fifths)} {self.mode}"

    @property
    def tonic(self) -> int:
        """The tonic as a pitch class."""
        return 7 * self.fifths % 12

    @property
    def intervals(self) -> tuple[int, ...]:
        return SCALES[self.mode]

    @property
    def scale(self) -> Scale:
        return Scale(self.intervals, self.mode)

    @property
    def is_minor(self) -> bool:
        return 3 in self.intervals

    @property
    def sharps(self) -> int:
        """The key signature, with flats below 0. One of more than seven is respelled."""
        sharps = self.fifths + _MODES[self.mode]
        return sharps if abs(sharps) <= 7 else (sharps + 6) % 12 - 6

    @property
    def plain(self) -> "Key":
        """The key as its signature spells it."""
        return self._replace(fifths=self.sharps - _MODES[self.mode])

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each pitch class. A minor key has its raised sixth and seventh."""
        first = self.fifths + _MODES[self.mode] - (3 if self.is_minor else 4)
        by_class = {7 * fifths % 12: spelled(fifths) for fifths in range(first, first + 12)}
        return tuple(by_class[each] for each in range(12))


@lru_cache(256)
def parse_key(text: str) -> Key:
    """Read D minor, Dm, D-, Bb, F# dorian or E flat major."""
    words = re.sub("[\u2010-\u2014\u2212]", "-", normalised(text)[:40])
    words = re.sub(r"(?i)[ -]?flat", "b", re.sub(r"(?i)[ -]?sharp", "#", words))
    words = re.sub(f"^({LETTER}) ?-$", r"\1m", words)
    match = re.fullmatch(f"{LETTER}[ _-]*([A-Za-z]*)", words)
    mode = match and ("major" if match[3] == "M" else match[3].lower())
    mode = _SHORT_MODES.get(mode or "", mode)
    if match is None or mode not in _MODES:
        check_not_h(words)
        raise InputError(f"{text[:40]!r} is not a key; write it like C, Bb major, Dm or E dorian")
    return Key(fifths_of(match[1], match[2]), mode)


def typed_key(text: str) -> Key | str:
    """Read a key or none. A lower-case letter alone, which many use for minor, gets a remark."""
    if not text.strip():
        return ""
    key = parse_key(text)
    if re.fullmatch("[a-g]([#♯b♭]|[ -]?flat|[ -]?sharp)?", text.strip()):
        remark = f"the key {text.strip()} is read as {key}; for minor, write {spelled(key.fifths)}m"
        warnings.warn(remark, LifeMusicWarning, 2)
    return key


def key_of_released_file(text: str) -> str:
    """Return the key of a file of version 1 or 2, in which a dash did not make it minor."""
    tonic = text.strip().rstrip("- ")
    if tonic == text.strip() or not re.fullmatch(f"{LETTER}(?i:[ -]?(flat|sharp))?", tonic):
        return text
    key = parse_key(tonic)
    remark = f"the key {text[:40]} is read as {key}, as it was before version 3"
    warnings.warn(f"{remark}; for minor, write {spelled(key.fifths)}m", LifeMusicWarning, 2)
    return str(key)


def key_on(tonic: int, mode: str) -> Key:
    """Return the key on a pitch class, in the spelling with the fewest sharps or flats."""
    sharps = Key(0, mode).sharps
    return Key((7 * tonic + sharps + 5) % 12 - 5 - sharps, mode)


def moved_key(key: Key, old: Key, new: Key) -> Key:
    """Return a key transposed by the interval from `old` to `new`. It keeps its mode."""
    tonic = spelled(key.fifths + new.fifths - old.fifths)
    return Key(fifths_of(tonic[0], tonic[1:]), key.mode)


def mode_of(scale: Scale | None) -> str | None:
    """Return the mode that a scale suggests. The blues scale, for one, suits any."""
    if scale is None or scale.name in _MODES:
        return scale.name if scale else None
    thirds = {n % 12 for n in scale.intervals} & {3, 4}
    if scale.name == "blues" or len(thirds) != 1:
        return None
    return "minor" if 3 in thirds else "major"


def scale_in(key: Key, scale: Scale | None) -> Scale:
    """Return a scale as it is played in a key: with the key's own third, sixth and seventh."""
    if scale is None or scale.name in ("major", "minor"):
        return key.scale
    mode = mode_of(scale)
    if mode is None or Key(0, mode).is_minor == key.is_minor:
        return scale
    if scale.name in _PENTATONICS:
        return parse_scale(_PENTATONICS[key.is_minor])
    if scale.name in (*_MODES, "harmonic-minor"):
        return key.scale
    altered, way = ((4, 9, 11), -1) if key.is_minor else ((3, 8, 10), 1)
    return Scale(tuple(sorted({n + way if n % 12 in altered else n for n in scale.intervals})))
