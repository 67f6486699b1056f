"""The table of outputs. Their flags and the window's menu come from it."""

from collections.abc import Mapping

from lifemusic.errors import InputError
from lifemusic.formats.files import expanded
from lifemusic.playback.outputs import port, speaker
from lifemusic.playback.outputs.output import Output, OutputSpec, Silent

OUTPUTS: tuple[type[Output], ...] = (
    speaker.Speaker,  # The default.
    port.Port,
    port.VirtualPort,
    speaker.SoundFontSpeaker,
    Silent,
)


def _word(kind: type[Output]) -> str:
    """Return what a route calls a kind: its flag's name, with a colon if a target follows."""
    name, *target = kind.flag.removeprefix("--").split() or ["synth"]
    return f"{name}:" if target else name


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


def output_named(text: str, midi_api: str | None) -> OutputSpec:
    """Read a plain word, a SoundFont's path, or a port's name, which `port:` may stand before."""
    for kind in OUTPUTS:
        word = _word(kind)
        if word.endswith(":") and text.startswith(word):
            return OutputSpec(kind, text.removeprefix(word), midi_api)
        if not word.endswith(":") and text.lower() == word:
            return OutputSpec(kind, None, midi_api)
    if text.lower().endswith(speaker.SoundFontSpeaker.suffixes):
        return OutputSpec(speaker.SoundFontSpeaker, str(expanded(text)), midi_api)
    return OutputSpec(port.Port, text, midi_api)


def output_name(spec: OutputSpec) -> str:
    """Return what `output_named` reads as this output, from any folder."""
    if spec.soundfont:
        return str(spec.soundfont.absolute())
    if spec.target is None:
        return _word(spec.kind)
    is_plain = output_named(spec.target, spec.midi_api) == spec
    return spec.target if is_plain else _word(spec.kind) + spec.target
