"""The table of outputs. Their flags and the window's menu come from it."""

from collections.abc import Mapping

from lifemusic.errors import InputError
from lifemusic.formats.files import expanded
from lifemusic.playback.outputs import port, silent, speaker
from lifemusic.playback.outputs.output import Output, OutputSpec

OUTPUTS: tuple[type[Output], ...] = (
    speaker.Speaker,  # The default.
    port.Port,
    port.VirtualPort,
    speaker.SoundFontSpeaker,
    silent.Silent,
)
_WORDS: dict[str, type[Output]] = {
    "synth": speaker.Speaker,
    "virtual": port.VirtualPort,
    "silent": silent.Silent,
}
_PORT = "port:"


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
    if text.startswith(_PORT):
        return OutputSpec(port.Port, text.removeprefix(_PORT), midi_api)
    if text.lower() in _WORDS:
        return OutputSpec(_WORDS[text.lower()], None, midi_api)
    if text.lower().endswith(speaker.SoundFontSpeaker.suffixes):
        return OutputSpec(speaker.SoundFontSpeaker, str(expanded(text)), midi_api)
    return OutputSpec(port.Port, text, midi_api)


def output_name(spec: OutputSpec) -> str:
    """Return what `output_named` reads as this output, from any folder."""
    if spec.soundfont:
        return str(spec.soundfont.absolute())
    if spec.target is None:
        return next(word for word, kind in _WORDS.items() if kind is spec.kind)
    return spec.target if output_named(spec.target, spec.midi_api) == spec else _PORT + spec.target
