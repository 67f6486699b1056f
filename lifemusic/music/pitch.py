"""Note names, scales, chord symbols and the drum kit. Middle C is C4, pitch 60."""

import re
from functools import lru_cache
from itertools import accumulate, count, islice, pairwise

from lifemusic.errors import InputError, one_of

NAMES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
DRUMS = "drums"

SCALES = {
    "major": (0, 2, 4, 5, 7, 9, 11),
    "minor": (0, 2, 3, 5, 7, 8, 10),
    "dorian": (0, 2, 3, 5, 7, 9, 10),
    "phrygian": (0, 1, 3, 5, 7, 8, 10),
    "lydian": (0, 2, 4, 6, 7, 9, 11),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
    "locrian": (0, 1, 3, 5, 6, 8, 10),
    "major-pentatonic": (0, 2, 4, 7, 9),
    "minor-pentatonic": (0, 3, 5, 7, 10),
    "blues": (0, 3, 5, 6, 7, 10),
    "harmonic-minor": (0, 2, 3, 5, 7, 8, 11),
    "whole-tone": (0, 2, 4, 6, 8, 10),
    "chromatic": tuple(range(12)),
    "thirds": (0, 4, 7, 11, 14, 17, 21),
}
_OTHER_NAMES = {
    "ionian": "major",
    "aeolian": "minor",
    "natural-minor": "minor",
    "pentatonic": "major-pentatonic",
    "pentatonic-major": "major-pentatonic",
    "pentatonic-minor": "minor-pentatonic",
    "wholetone": "whole-tone",
    "stacked-thirds": "thirds",
}

KICK, SNARE, HAT = 36, 38, 42
KIT = {
    KICK: "kick",
    SNARE: "snare",
    HAT: "hat",
    46: "open",
    39: "clap",
    37: "rim",
    45: "tom1",
    47: "tom2",
    50: "tom3",
    51: "ride",
    70: "shaker",
    54: "tamb",
    56: "cowbell",
    75: "clave",
    49: "crash",
}
"""The General MIDI drum of each row, from the bottom."""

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
    ("sus2",): (0, 2, 7),
    ("sus4", "sus"): (0, 5, 7),
    ("7sus4",): (0, 5, 7, 10),
    ("dim",): (0, 3, 6),
    ("dim7",): (0, 3, 6, 9),
    ("m7b5",): (0, 3, 6, 10),
    ("aug", "+"): (0, 4, 8),
}
_LETTER = "([A-Ga-g])([#♯b♭]?)"


def note_name(pitch: int, drums: bool = False) -> str:
    return KIT.get(pitch, str(pitch)) if drums else f"{NAMES[pitch % 12]}{pitch // 12 - 1}"


def _semitones(letter: str, sign: str) -> int:
    return NAMES.index(letter.upper()) + (sign in ("#", "♯")) - (sign in ("b", "♭"))


def parse_note(text: str) -> tuple[str, int | None]:
    """Read F#, Bb3 or a MIDI number, as a name from `NAMES` and an octave if one was given."""
    text = text.strip()
    if re.fullmatch("[0-9]{1,3}", text):
        pitch = int(text)
    elif match := re.fullmatch(_LETTER + "(-1|[0-9])?", text):
        pitch = _semitones(match[1], match[2])
        if match[3] is None:
            return NAMES[pitch % 12], None
        pitch += 12 * (int(match[3]) + 1)
    else:
        raise InputError(f"{text!r} is not a note; write it like C, F#4 or Bb3")
    if not 0 <= pitch <= 127:
        raise InputError(f"{text} is outside MIDI's range; use C-1 to G9")
    return NAMES[pitch % 12], pitch // 12 - 1


def pitch_of(name: str, octave: int) -> int:
    return NAMES.index(name) + 12 * (octave + 1)


def scale_name(text: str) -> str:
    """Return a scale's usual name, or its semitones above the root, as in '0,3,7'."""
    if not re.match(r"\s*\d", text):
        tidy = "-".join(text.lower().replace("_", " ").split())
        return one_of("scale", _OTHER_NAMES.get(tidy, text), [*SCALES, DRUMS])
    words = text.replace(",", " ").split()
    numbers = [int(word) if re.fullmatch("[0-9]{1,3}", word) else 999 for word in words]
    if numbers[0]:  # With no 0 they are the steps of a cycle, or the notes above the root.
        steps = sum(numbers) % 12 == 0
        numbers = [0, *(accumulate(numbers[:-1]) if steps else numbers)]
    if len(numbers) > 1 and numbers[-1] == 12:
        numbers.pop()
    if numbers[-1] > 127 or any(low >= high for low, high in pairwise(numbers)):
        raise InputError(f"{text!r} is not a scale; list rising semitones from the root, as 0,3,7")
    return ",".join(map(str, numbers))


def _intervals(scale: str) -> tuple[int, ...]:
    return SCALES.get(scale) or tuple(map(int, scale.split(",")))


def _chord(symbol: str, scale: str, root: int) -> tuple[int, tuple[int, ...]]:
    """Return a chord's root, in semitones above the scale's, and its intervals."""
    if re.fullmatch("[1-7]", symbol):
        notes = sorted({each % 12 for each in _intervals(scale)})
        triad = [notes[(int(symbol) - 1 + third) % len(notes)] for third in (0, 2, 4)]
        return triad[0], tuple(sorted({(each - triad[0]) % 12 for each in triad}))
    if match := re.fullmatch(f"{_LETTER}(.*?)(?:/{_LETTER})?", symbol):
        for spellings, intervals in _QUALITIES.items():
            if match[3] in spellings:
                return (_semitones(match[1], match[2]) - root) % 12, intervals
    raise InputError(
        f"unknown chord {symbol!r}; write it like C, Am, G7, Fmaj7, or a degree 1 to 7"
    )


def progression(text: str) -> str:
    """Return chord symbols, checked and with single spaces between them."""
    symbols = text.replace(",", " ").replace("|", " ").split()
    for symbol in symbols:
        _chord(symbol, "major", 0)
    return " ".join(symbols)


@lru_cache(256)
def pitches_by_bar(
    scale: str, lowest: int, chords: str, rows: int, octaves: int | None
) -> tuple[tuple[int, ...], ...]:
    """Return the pitch of each row, for each bar of a progression, or once if there is none."""
    if scale == DRUMS:
        kit = list(KIT)[: 3 * octaves if octaves else None]
        return (tuple(kit[row % len(kit)] for row in range(rows)),)
    if not chords:
        return (_stacked(lowest, _intervals(scale), rows, octaves),)
    harmony = [_chord(symbol, scale, lowest) for symbol in chords.split()]
    return tuple(
        _stacked(lowest + (root + 6) % 12 - 6, intervals, rows, octaves or 2)
        for root, intervals in harmony
    )


def _stacked(
    lowest: int, intervals: tuple[int, ...], rows: int, octaves: int | None
) -> tuple[int, ...]:
    """Repeat intervals upward. What passes the span, or MIDI's range, moves by whole octaves."""
    period = 12 * (intervals[-1] // 12 + 1)
    pitches = []
    for above in islice((base + each for base in count(0, period) for each in intervals), rows):
        pitch = lowest + (above % (12 * octaves) if octaves else above)
        pitches.append(pitch % 12 if pitch < 0 else min(pitch, 127 - (127 - pitch) % 12))
    return tuple(pitches)
