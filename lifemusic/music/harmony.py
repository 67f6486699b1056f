"""Chord symbols and progressions."""

import re

from lifemusic.errors import InputError
from lifemusic.music.pitch import LETTER, semitones
from lifemusic.music.scales import intervals_of, stacked_rows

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


def _chord(symbol: str, scale: str, root: int) -> tuple[int, tuple[int, ...]]:
    """Return a chord's root, in semitones above the scale's, and its intervals."""
    if re.fullmatch("[1-7]", symbol):
        notes = sorted({each % 12 for each in intervals_of(scale)})
        triad = [notes[(int(symbol) - 1 + third) % len(notes)] for third in (0, 2, 4)]
        return triad[0], tuple(sorted({(each - triad[0]) % 12 for each in triad}))
    if match := re.fullmatch(f"{LETTER}(.*?)(?:/{LETTER})?", symbol):
        for spellings, intervals in _QUALITIES.items():
            if match[3] in spellings:
                return (semitones(match[1], match[2]) - root) % 12, intervals
    raise InputError(
        f"unknown chord {symbol!r}; write it like C, Am, G7, Fmaj7, or a degree 1 to 7"
    )


def progression(text: str) -> str:
    """Return chord symbols, checked and with single spaces between them."""
    symbols = text.replace(",", " ").replace("|", " ").split()
    for symbol in symbols:
        _chord(symbol, "major", 0)
    return " ".join(symbols)


def chord_rows(
    chords: str, scale: str, lowest: int, rows: int, octaves: int
) -> tuple[tuple[int, ...], ...]:
    """Return the pitch of each row under each chord, from the root nearest to `lowest`."""
    harmony = (_chord(symbol, scale, lowest) for symbol in chords.split())
    return tuple(
        stacked_rows(lowest + (root + 6) % 12 - 6, intervals, rows, octaves)
        for root, intervals in harmony
    )
