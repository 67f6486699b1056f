"""The table of roles. piece/voice.py lists their patterns."""

from collections.abc import Callable

from lifemusic.music.playhead import Route
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.roles import bass, chords, drums, melody, variation
from lifemusic.music.step import Step
from lifemusic.runtime.arrays import Array
from lifemusic.theory.timing import Context

ROLES: dict[str, Callable[[ResolvedVoice, Array, Route, Context], tuple[Step, ...]]] = {
    "melody": melody.steps,
    "bass": bass.steps,
    "chords": chords.steps,
    "drums": drums.steps,
    "variation": variation.steps,
}
