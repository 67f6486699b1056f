"""A song's key and tempo, from what anyone can see in its drawing and from the seed.

Each measure is an average over the whole line, so one more cell seldom changes what it decides.
"""

import math
from typing import NamedTuple

import numpy as np

from lifemusic import limits
from lifemusic.composer.chance import noise
from lifemusic.composer.choices import Mood
from lifemusic.composer.outline import Outline, filled
from lifemusic.theory.key import Key, key_on

TUNE_CENTRE = 70
_TONICS = {  # The keys with at most four sharps or flats.
    False: (0, 2, 3, 4, 5, 7, 8, 9, 10),
    True: (0, 1, 2, 4, 5, 6, 7, 9, 11),
}


class Features(NamedTuple):
    height: float
    """The line's mean row."""
    pace: int
    """How steeply it moves, from -4 to 4."""
    shape: int
    """Falling, a hill, rising or a valley, as 0 to 3."""
    breadth: int
    """Its width, in a few classes."""


def features_of(outline: Outline) -> Features:
    line = filled(outline.top)
    eighths = np.repeat(line, 8).reshape(8, -1).mean(axis=1)
    steepness = np.abs(np.diff(eighths)).sum() / len(line)
    pace = min(max(round(2.5 * (math.log2(steepness + 0.05) + 1)), -4), 4)
    along, centred = np.pi * (np.arange(8) + 0.5) / 8, eighths - eighths.mean()
    falls, arches = (round(centred @ wave, 6) for wave in (np.cos(along), -np.cos(2 * along)))
    shape = round(math.atan2(arches, falls) / (math.pi / 2)) % 4
    return Features(float(line.mean()), pace, shape, min(len(line) // 12, 4))


def whim(seed: int, name: str) -> float:
    """Return how far a take leans from what the drawing says, from -1 to 1. Seed 0 does not."""
    return 2 * float(noise(seed, name, 1)[0]) - 1 if seed else 0.0


def tempo(usual_bpm: float, features: Features, mood: Mood, seed: int) -> float:
    """Return a tempo near the style's own. A steeper line is quicker."""
    pace = features.pace + round(2 * whim(seed, "tempo"))
    return limits.BPM.clamp(round(usual_bpm * mood.tempo * (1 + 0.03 * pace)))


def centre(features: Features, mood: Mood, seed: int) -> float:
    """Return the pitch that the line should lie around. A higher drawing sounds higher."""
    lift = min(max(0.9 * (features.height - 7), -4), 4)
    return TUNE_CENTRE + lift + mood.register + 3 * whim(seed, "key")


def key_near(tonic: float, mode: str) -> Key:
    """Return the usual key whose tonic is nearest to a pitch."""
    tonics = _TONICS[Key(0, mode).is_minor]
    return key_on(min(tonics, key=lambda each: abs((each - tonic + 6) % 12 - 6)), mode)
