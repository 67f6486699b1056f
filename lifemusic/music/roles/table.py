"""The table of roles. piece/voice.py lists their patterns."""

from collections.abc import Callable

from lifemusic.music.part import Reading
from lifemusic.music.roles import bass, chords, drums, melody, tune, variation
from lifemusic.music.step import Step

ROLES: dict[str, Callable[[Reading], tuple[Step, ...]]] = {
    "melody": melody.steps,
    "bass": bass.steps,
    "chords": chords.steps,
    "drums": drums.steps,
    "variation": variation.steps,
    "tune": tune.steps,
}
