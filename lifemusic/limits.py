"""Limits on sizes and values. Past a limit the work is refused before anything is allocated."""

from dataclasses import dataclass
from typing import TypeVar

from lifemusic.errors import InputError

Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Limit:
    """The range that a number must lie in, both ends included."""

    name: str
    low: float
    high: float

    def check(self, value: Number) -> Number:
        if not self.low <= value <= self.high:
            raise InputError(
                f"{self.name} must be from {_formatted(self.low)} to {_formatted(self.high)}, "
                f"not {_formatted(value)}"
            )
        return value

    def clamp(self, value: Number) -> Number:
        return type(value)(min(max(value, self.low), self.high))


def _formatted(value: float) -> str:
    if abs(value) == 10**18:
        return "10^18" if value > 0 else "-10^18"
    if isinstance(value, int):
        return f"{value:,}" if abs(value) < 10**30 else "a number of over 30 digits"
    return f"{value:,g}"


FILE_BYTES = 64 * 2**20
LISTED_CELLS = 50_000_000
CELLS_PLAYED = 1_000_000
EXPORTED_FILES = 100_000
MIDI_GENERATIONS = 4_000_000
LAST_GENERATION = 10**18

GENERATION = Limit("the generation", 0, LAST_GENERATION)
GENERATIONS = Limit("the number of generations", 1, 10**18)
COORDINATE = Limit("a coordinate", -(10**18), 10**18)
WRAP = Limit("each side of a wrap", 1, 10**18)
LAST_COLUMN = Limit("d, the last column,", 0, 4095)
ROWS = Limit("the number of rows", 1, 128)
SWING = Limit("the swing, as a fraction of a step,", 0, 0.75)
GATE = Limit("the gate, in steps,", 0.05, 16)
LEVEL = Limit("the level, in dB,", -60, 4)  # MIDI's controller 7 goes no higher.
ENERGY = Limit("the energy", 0, 1)
DIAMETER = Limit("the diameter", 0, 2000)
SEED = Limit("the seed", 0, 2**63 - 1)
BPM = Limit("the tempo in bpm", 10, 1000)
CHORDS = Limit("the number of chords in a progression", 0, 4096)
SECTIONS = Limit("the number of sections", 0, 256)
SECTION_BARS = Limit("the number of bars in a section", 1, 4096)
SECTION_GENERATIONS = Limit("the number of generations in a section", 1, 4096)
FORM = Limit("the number of places in a form", 0, 4096)
SONG_BARS = Limit("the number of bars in a song", 0, 100_000)
VOICES = Limit("the number of voices", 1, 16)
TITLE = Limit("the number of characters in a title", 0, 200)
SECONDS = Limit("the length in seconds", 5, 3600)
TAIL = Limit("the tail, in seconds,", 0, 60)
MINUTES = Limit("the length in minutes", 0.25, 60)
TRIES = Limit("the number of tries", 1, 10**9)
TOP = Limit("the number of pieces to keep", 1, 1000)
LATENCY_MS = Limit("the latency, in milliseconds,", 0, 1000)
MEMORY_MB = Limit("the memory limit in MB", 1, 65536)


def check_listed(cells: int, remedy: str) -> None:
    """Refuse to handle more cells one by one than the limit allows."""
    if cells > LISTED_CELLS:
        raise InputError(f"that is over the limit of 50 million cells listed one by one; {remedy}")
