"""The table of outputs. Their flags and the window's menu come from it."""

from collections.abc import Mapping

from lifemusic.errors import InputError
from lifemusic.playback.outputs import port, silent, speaker
from lifemusic.playback.outputs.output import Output, OutputSpec

OUTPUTS: tuple[type[Output], ...] = (
    speaker.Speaker,  # The default.
    port.Port,
    port.VirtualPort,
    speaker.SoundFontSpeaker,
    silent.Silent,
)


def chosen_output(
    given: Mapping[type[Output], str | bool | None], midi_api: str | None
) -> OutputSpec:
    """Return the one kind that was given a target or True, or else the default."""
    chosen = [(kind, target) for kind, target in given.items() if target not in (None, False)]
    if len(chosen) > 1:
        flags = " and ".join(kind.flag.split()[0] for kind, _ in chosen)
        raise InputError(f"{flags} do not go together; choose one output")
    kind, target = chosen[0] if chosen else (OUTPUTS[0], None)
    return OutputSpec(kind, target if isinstance(target, str) else None, midi_api)
