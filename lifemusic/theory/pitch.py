"""Pitches and their names. Middle C is C4, pitch 60."""

import re
from collections.abc import Sequence

from lifemusic.errors import InputError
from lifemusic.theory.drums import DRUM_NAMES

NAMES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")

LETTER = "([A-Ga-g])([#♯b♭]?)"


def note_name(pitch: int, drums: bool = False, names: Sequence[str] = NAMES) -> str:
    """Return a name such as F#4, or a drum's. `names` spells each pitch class."""
    if drums:
        return DRUM_NAMES.get(pitch, str(pitch))
    name = names[pitch % 12]
    letter = pitch + {"Cb": 1, "B#": -1}.get(name, 0)  # The octave goes with the letter.
    return f"{name}{letter // 12 - 1}"


def semitones(letter: str, sign: str) -> int:
    return NAMES.index(letter.upper()) + (sign in ("#", "♯")) - (sign in ("b", "♭"))


def check_not_h(text: str) -> None:
    if re.search(r"(?i)(^|/)h(?![a-z])|^hm|^h(dim|sus|add|aug|dur)", text):
        raise InputError(
            f"{text[:40]!r} has a German note name; H is written B here, and its B is Bb"
        )


def parse_note(text: str) -> tuple[str, int | None]:
    """Read F#, Bb3 or a MIDI number, as a name from `NAMES` and an octave if one was given."""
    text = text.strip()
    if re.fullmatch("[0-9]{1,3}", text):
        pitch = int(text)
    elif match := re.fullmatch(LETTER + "(-1|[0-9])?", text):
        pitch = semitones(match[1], match[2])
        if match[3] is None:
            return NAMES[pitch % 12], None
        pitch += 12 * (int(match[3]) + 1)
    else:
        check_not_h(text)
        raise InputError(f"{text[:40]!r} is not a note; write it like C, F#4 or Bb3")
    if not 0 <= pitch <= 127:
        raise InputError(f"{text} is outside MIDI's range; use C-1 to G9")
    return NAMES[pitch % 12], pitch // 12 - 1


def pitch_of(name: str, octave: int) -> int:
    return NAMES.index(name) + 12 * (octave + 1)
