"""The table of roles. piece/voice.py lists their patterns."""

from collections.abc import Callable

from lifemusic.music.band import bass_line, comping, counter, harmony, kit, pad
from lifemusic.music.part import Reading
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.roles import bass, chords, drums, melody, tune, variation
from lifemusic.music.step import Step
from lifemusic.piece.voice import Voice

Player = Callable[[Reading], tuple[Step, ...]]

ROLES: dict[str, Player] = {
    "melody": melody.steps,
    "bass": bass.steps,
    "chords": chords.steps,
    "drums": drums.steps,
    "variation": variation.steps,
    "tune": tune.steps,
    "pad": pad.steps,
    "counter": counter.steps,
    "harmony": harmony.steps,
}
_IN_THE_GROOVE: dict[tuple[str | None, str | None], Player] = {
    ("bass", "groove"): bass_line.steps,
    ("drums", "groove"): kit.steps,
    **{("chords", pattern): comping.steps for pattern in ("pushed", "strummed", "broken")},
}


def player(voice: ResolvedVoice) -> Player:
    role = voice.settings.role or ""
    return _IN_THE_GROOVE.get((role, voice.pattern), ROLES[role])


def follows_groove(voice: Voice) -> bool:
    """Return whether a voice is played from band/."""
    is_own = voice.role in ("pad", "counter", "harmony")
    return is_own or (voice.role, voice.pattern) in _IN_THE_GROOVE
