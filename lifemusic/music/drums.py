"""The drum kit."""

DRUMS = "drums"
DRUM_CHANNEL = 10

KICK, SNARE, HAT, CRASH = 36, 38, 42, 49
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
    CRASH: "crash",
}
"""The General MIDI drum of each row, from the bottom."""


def kit_rows(rows: int, octaves: int | None) -> tuple[int, ...]:
    """Return the drum of each row. An octave stands for three drums."""
    kit = list(KIT)[: 3 * octaves if octaves else None]
    return tuple(kit[row % len(kit)] for row in range(rows))
