"""Keys, and the spelling of notes in them. Spelling is counted on the line of fifths, C being 0."""

import re
from functools import lru_cache
from typing import NamedTuple

from lifemusic.errors import InputError
from lifemusic.theory import scales
from lifemusic.theory.drums import DRUMS

_LETTERS = "FCGDAEB"
_MODES = {"lydian": 1, "major": 0, "mixolydian": -1, "dorian": -2, "minor": -3}
_MODES |= {"phrygian": -4, "locrian": -5}
"""How many more sharps each mode has than the major key on the same tonic."""
_SHORT_MODES = {"": "major", "maj": "major", "ionian": "major"}
_SHORT_MODES |= {"m": "minor", "min": "minor", "aeolian": "minor"}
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
    """Its tonic."""
    mode: str

    def __str__(self) -> str:
        return f"{spelled(self.fifths)} {self.mode}"

    @property
    def tonic(self) -> int:
        """As a pitch class."""
        return 7 * self.fifths % 12

    @property
    def intervals(self) -> tuple[int, ...]:
        return scales.SCALES[self.mode]

    @property
    def is_minor(self) -> bool:
        return 3 in self.intervals

    @property
    def sharps(self) -> int:
        """The key signature, with flats below 0. One of more than seven is respelled."""
        sharps = self.fifths + _MODES[self.mode]
        return sharps if abs(sharps) <= 7 else (sharps + 6) % 12 - 6

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each pitch class. A minor key has its raised sixth and seventh."""
        first = self.fifths + _MODES[self.mode] - (3 if self.is_minor else 4)
        by_class = {7 * fifths % 12: spelled(fifths) for fifths in range(first, first + 12)}
        return tuple(by_class[each] for each in range(12))


@lru_cache(256)
def parse_key(text: str) -> Key:
    """Read D minor, Dm, Bb, F# dorian or E flat major."""
    words = re.sub(r"(?i)[ -]?flat", "b", re.sub(r"(?i)[ -]?sharp", "#", text.strip()[:40]))
    match = re.fullmatch(r"([A-Ga-g])([#♯b♭]?)[ _-]*([A-Za-z]*)", words)
    mode = match and ("major" if match[3] == "M" else match[3].lower())
    mode = _SHORT_MODES.get(mode or "", mode)
    if match is None or mode not in _MODES:
        raise InputError(f"{text[:40]!r} is not a key; write it like C, Bb major, Dm or E dorian")
    return Key(fifths_of(match[1], match[2]), mode)


def key_name(text: str) -> str:
    return str(parse_key(text)) if text.strip() else ""


def mode_of(scale: str | None) -> str | None:
    """Return the mode that a scale suggests. The blues scale, for one, suits any."""
    if scale is None or scale in _MODES:
        return scale
    thirds = set() if scale == DRUMS else {n % 12 for n in scales.intervals_of(scale)} & {3, 4}
    if scale == "blues" or len(thirds) != 1:
        return None
    return "minor" if 3 in thirds else "major"


def scale_in(key: Key, scale: str | None) -> str:
    """Return a scale as it is played in a key: with the key's own third, sixth and seventh."""
    if scale in (None, "major", "minor"):
        return key.mode
    mode = mode_of(scale)
    if mode is None or Key(0, mode).is_minor == key.is_minor:
        return scale or key.mode
    if scale in _PENTATONICS:
        return _PENTATONICS[key.is_minor]
    if scale is None or scale in _MODES or scale == "harmonic-minor":
        return key.mode
    altered, way = ((4, 9, 11), -1) if key.is_minor else ((3, 8, 10), 1)
    notes = {n + way if n % 12 in altered else n for n in scales.intervals_of(scale)}
    return ",".join(map(str, sorted(notes)))
