"""A ready mix: where each part sits, whatever its instrument."""

from dataclasses import replace

from lifemusic import limits
from lifemusic.piece.voice import Voice

MIX_KEYS = ("level", "pan", "reverb")

_LOUDNESS = {
    "electric-piano": 6.4, "glockenspiel": 3.5, "vibraphone": -0.4, "mallet": 2.9, "bell": 5.5,
    "accordion": 1.1, "pluck": 0.9, "guitar": 2.3, "electric-guitar": 3.3, "upright-bass": 3.9,
    "bass": 4.2, "synth-bass": 2.9, "triangle-bass": 9.1, "violin": 4.4, "harp": 2.6,
    "strings": 4.4, "clarinet": 8.9, "flute": 6.2, "lead": 5.0, "saw": 3.4, "pulse": 3.2,
    "pad": -4.0,
}  # fmt: skip
"""In LU over the piano, on one phrase through FluidR3. The built-in synth is tuned to match."""

_PLACES: dict[str, tuple[float, float, float]] = {  # The level on a piano, the pan and the reverb.
    "melody": (4, 0, 0.35),
    "chords": (1, -0.4, 0.35),
    "rhythm": (-1, 0.55, 0.35),
    "bass": (3, 0, 0.05),
    "drums": (0, 0, 0.2),
    "pad": (-1, 0.1, 0.7),
    "counter-line": (2, 0.45, 0.5),
    "harmony": (-1, -0.3, 0.45),
    "doubling": (-1, 0.3, 0.6),
}


def mixed(voice: Voice, part: str | None = None) -> Voice:
    """Return a voice in the place of a part, which is its name unless given."""
    level, pan, reverb = _PLACES[part or voice.name or ""]
    level = limits.LEVEL.clamp(round(2 * (level - _LOUDNESS.get(voice.instrument, 0))) / 2)
    return replace(voice, level=level, pan=pan, reverb=reverb)


def unmixed(voice: Voice) -> Voice:
    return replace(voice, level=None, pan=None, reverb=None)
