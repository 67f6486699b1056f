"""The mix as MIDI controllers: each channel's level, pan and reverb, and the swells of its part."""

import math
from collections.abc import Iterable, Mapping

from lifemusic import limits
from lifemusic.piece.voice import Voice

LEVEL, PAN, EXPRESSION, REVERB = 7, 10, 11, 91
DEFAULTS = {LEVEL: 100, PAN: 64, REVERB: 40, EXPRESSION: 127}
"""Where a General MIDI synth starts."""
UNSET_VALUES = {"level": 0.0, "pan": 0.0, "reverb": 0.315}
"""The settings of the mix, each with the value that gives its controller's default."""

Mix = Mapping[int, int]
"""The values that are set, by controller."""


def fader(voice: Voice, key: str) -> float:
    """Return where the fader of a voice's level, pan or reverb stands."""
    value: float | None = getattr(voice, key)
    return UNSET_VALUES[key] if value is None else value


def _own_mix(voice: Voice) -> Mix:
    values = {
        LEVEL: None if voice.level is None else DEFAULTS[LEVEL] * 10 ** (voice.level / 40),
        PAN: None if voice.pan is None else DEFAULTS[PAN] * (1 + voice.pan),
        REVERB: None if voice.reverb is None else 127 * voice.reverb,
    }
    return {number: min(round(value), 127) for number, value in values.items() if value is not None}


def settings_for(mix: Mix) -> dict[str, float]:
    """Return the settings of a voice that give a mix."""
    settings = {}
    if LEVEL in mix:
        level = 40 * math.log10(mix[LEVEL] / DEFAULTS[LEVEL])
        settings["level"] = limits.LEVEL.clamp(round(level, 1))
    if PAN in mix:
        settings["pan"] = round(mix[PAN] / DEFAULTS[PAN] - 1, 2)
    if REVERB in mix:
        settings["reverb"] = round(mix[REVERB] / 127, 3)
    return settings


def channel_mix(voices: Iterable[Voice]) -> Mix:
    """Return the mix of voices on one channel. Of those heard, the first to set a value decides."""
    voices = list(voices)
    mix: dict[int, int] = {}
    for voice in [each for each in voices if each.volume and not each.mute] or voices:
        mix = {**_own_mix(voice), **mix}
    return mix
