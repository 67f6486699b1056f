"""Which output the user asked for."""

from dataclasses import dataclass
from pathlib import Path

from lifemusic.errors import InputError
from lifemusic.playback.outputs.output import Output
from lifemusic.playback.outputs.port import Port


@dataclass(frozen=True)
class OutputSpec:
    """With nothing set, the built-in synth."""

    port: str | None = None
    virtual: bool = False
    midi_api: str | None = None
    soundfont: Path | None = None
    silent: bool = False

    def __post_init__(self) -> None:
        if (self.port is not None) + self.virtual + bool(self.soundfont) + self.silent > 1:
            raise InputError("choose one output: a port, a virtual port, a SoundFont or silence")

    @property
    def is_port(self) -> bool:
        return self.port is not None or self.virtual

    def open(self) -> Output:
        if self.is_port:
            return Port(self.port, self.midi_api)
        if self.silent:
            return Output()
        from lifemusic.audio import soundfont
        from lifemusic.playback.outputs.speaker import Speaker

        if self.soundfont:
            soundfont.check(self.soundfont)
        return Speaker(self.soundfont)
