"""Scales, as semitones above the root. A new one is a line in `SCALES`."""

import re
from functools import lru_cache
from itertools import accumulate, count, islice, pairwise
from typing import NamedTuple

from lifemusic.errors import InputError, one_of
from lifemusic.theory.drums import DRUMS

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


class Scale(NamedTuple):
    """A scale's semitones above the root. One with no name is spelled by them, as in 0,3,7."""

    intervals: tuple[int, ...]
    name: str = ""

    def __str__(self) -> str:
        return self.name or ",".join(map(str, self.intervals))


KIT = Scale((), DRUMS)
"""Stands for a scale in a voice whose rows are drums."""


@lru_cache(256)
def parse_scale(text: str) -> Scale:
    """Read a name such as dorian, or semitones such as 0,3,7."""
    if not re.match(r"\s*\d", text):
        tidy = "-".join(text.lower().replace("_", " ").split())
        name = one_of("scale", _OTHER_NAMES.get(tidy, text), [*SCALES, DRUMS])
        return Scale(SCALES.get(name, ()), name)
    words = text.replace(",", " ").split()
    numbers = [int(word) if re.fullmatch("[0-9]{1,3}", word) else 999 for word in words]
    if numbers[0]:  # With no 0 they are the steps of a cycle, or the notes above the root.
        steps = sum(numbers) % 12 == 0
        numbers = [0, *(accumulate(numbers[:-1]) if steps else numbers)]
    if len(numbers) > 1 and numbers[-1] == 12:
        numbers.pop()
    if numbers[-1] > 127 or any(low >= high for low, high in pairwise(numbers)):
        raise InputError(f"{text!r} is not a scale; list rising semitones from the root, as 0,3,7")
    return Scale(tuple(numbers))


def stacked_rows(
    lowest: int, intervals: tuple[int, ...], rows: int, octaves: int | None
) -> tuple[int, ...]:
    """Return each row's pitch: the intervals, repeated upward and folded into range by octaves."""
    period = 12 * (intervals[-1] // 12 + 1)
    pitches = []
    for above in islice((base + each for base in count(0, period) for each in intervals), rows):
        pitch = lowest + (above % (12 * octaves) if octaves else above)
        pitches.append(pitch % 12 if pitch < 0 else min(pitch, 127 - (127 - pitch) % 12))
    return tuple(pitches)
