"""A ready mix: where each part sits, whatever its instrument."""

from dataclasses import replace

from lifemusic import limits
from lifemusic.piece.voice import Voice

MIX_KEYS = ("level", "pan", "reverb")

_LOUDNESS = {
    "keys": -2, "electric-piano": 4.5, "glockenspiel": 3, "vibraphone": -3, "mallet": 2, "bell": 5,
    "accordion": 2.5, "pluck": 1, "guitar": 2.5, "electric-guitar": 2.5, "harp": 0.5, "violin": 5,
    "strings": 4, "clarinet": 9, "flute": 6, "lead": 5, "saw": 3.5, "pulse": 3, "pad": -3.5,
    "bass": 4, "upright-bass": 4, "synth-bass": 3, "triangle-bass": 9,
    "drum-machine": 4.5, "soft-drums": 2, "chip-drums": 1.5,
}  # fmt: skip
"""About how loud each instrument's part is, in LU, in FluidR3 and so on the built-in synth."""

_PLACES: dict[str, tuple[float, float, float]] = {  # The level before that, pan and reverb.
    "melody": (2, 0, 0.35),
    "chords": (-4, -0.4, 0.35),
    "rhythm": (-5, 0.55, 0.35),
    "bass": (-1, 0, 0.05),
    "drums": (-2.5, 0, 0.2),
    "pad": (-5.5, 0.1, 0.7),
    "counter-line": (-2, 0.45, 0.5),
    "harmony": (-5, -0.3, 0.45),
    "doubling": (-5, 0.3, 0.6),
}


def mixed(voice: Voice, part: str | None = None) -> Voice:
    """Return a voice in the place of a part, which is its name unless given."""
    level, pan, reverb = _PLACES[part or voice.name or ""]
    level = limits.LEVEL.clamp(round(2 * (level - _LOUDNESS.get(voice.instrument, 0))) / 2)
    return replace(voice, level=level, pan=pan, reverb=reverb)


def unmixed(voice: Voice) -> Voice:
    return replace(voice, level=None, pan=None, reverb=None)
