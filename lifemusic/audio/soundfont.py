"""SoundFonts, played by the system's FluidSynth."""

import ctypes
import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from lifemusic.audio.limiter import Limiter
from lifemusic.errors import InputError, LifeMusicError
from lifemusic.midi import messages
from lifemusic.runtime.arrays import Array
from lifemusic.runtime.native_stderr import silence_native_stderr


def check(path: Path) -> Any:
    """Refuse a file that is no SoundFont, or a system with no FluidSynth. Returns the binding."""
    try:
        with path.open("rb") as file:
            head = file.read(12)
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}); check the path") from None
    if head[:4] + head[8:] != b"RIFFsfbk":
        raise InputError(f"{path} is not a SoundFont; give an .sf2 or .sf3 file")
    try:
        with redirect_stdout(io.StringIO()):  # It prints when the variable CI is set.
            import fluidsynth
    except (ImportError, OSError):
        raise LifeMusicError(
            "SoundFonts need the FluidSynth library; install it with `apt install fluidsynth` or "
            "`brew install fluid-synth`, or from fluidsynth.org on Windows"
        ) from None
    return fluidsynth


class SoundFont:
    """A `Renderer`."""

    def __init__(self, path: Path, rate: int) -> None:
        fluidsynth = check(path)
        with silence_native_stderr():
            self._synth = fluidsynth.Synth(gain=0.8, samplerate=rate, channels=16)
            if self._synth.sfload(str(path), update_midi_preset=1) < 0:
                self._synth.delete()
                raise InputError(
                    f"FluidSynth cannot load {path}; it may be damaged, so try another"
                )
        # The binding offers only 16-bit samples, which would clip before they could be limited.
        side = [ctypes.c_void_p, ctypes.c_int, ctypes.c_int]
        kinds = [ctypes.c_void_p, ctypes.c_int, *side, *side]
        self._write = fluidsynth.cfunc(
            "fluid_synth_write_float",
            ctypes.c_int,
            *((f"argument{n}", kind, 1) for n, kind in enumerate(kinds)),
        )
        self._limiter = Limiter(rate)
        self._limiter.apply(np.zeros((0, 2), np.float32))

    @property
    def silent(self) -> bool:
        return self._limiter.quiet and not self._synth.get_active_voice_count()

    def handle(self, message: bytes) -> None:
        kind, channel = messages.kind(message), messages.channel(message) - 1
        if kind == messages.NOTE_ON:
            self._synth.noteon(channel, message[1], message[2])
        elif kind == messages.NOTE_OFF:
            self._synth.noteoff(channel, message[1])
        elif kind == messages.PROGRAM:
            self._synth.program_change(channel, message[1])

    def render(self, frames: Array) -> None:
        address = frames.ctypes.data
        self._write(self._synth.synth, len(frames), address, 0, 2, address, 1, 2)
        self._limiter.apply(frames)

    def close(self) -> None:
        self._synth.delete()
