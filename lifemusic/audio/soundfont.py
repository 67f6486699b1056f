"""SoundFonts, played by the system's FluidSynth."""

import io
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from ctypes import c_int, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lifemusic.audio import limiter
from lifemusic.errors import InputError, LifeMusicError
from lifemusic.midi import messages
from lifemusic.runtime.arrays import Array
from lifemusic.runtime.native_stderr import silence_native_stderr
from lifemusic.theory.drums import DRUM_CHANNEL

DRUM_BANK = 128
_FAMILY = 8  # General MIDI groups its programs in eights: pianos, organs, guitars and so on.
_REVERB, _USUAL_SEND = 91, 40  # The default of General MIDI 2, where FluidSynth's is 0.
# FluidSynth 2.3's chorus makes FluidR3's synth leads up to 17 dB louder, and out of phase.
_SETTINGS = {"synth.chorus.active": 0}


class Preset(NamedTuple):
    bank: int
    program: int

    def __str__(self) -> str:
        if self.bank == DRUM_BANK:
            return f"drum kit {self.program}"
        return f"program {self.program}" + (f" of bank {self.bank}" if self.bank else "")


_STANDARD_KIT = Preset(DRUM_BANK, 0)


def nearest(wanted: Preset, presets: Iterable[Preset]) -> Preset:
    """Return the closest preset: by drums or pitched, then by family, then by number."""
    return min(
        presets,
        key=lambda each: (
            (each.bank == DRUM_BANK) != (wanted.bank == DRUM_BANK),
            each.program // _FAMILY != wanted.program // _FAMILY,
            abs(each.program - wanted.program),
            each,
        ),
    )


def check(path: Path) -> Any:
    """Check that a file is a SoundFont and FluidSynth is installed. Returns its module."""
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


def _function(fluidsynth: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Return a function of the library that the binding lacks."""
    named = ((f"argument{n}", kind, 1) for n, kind in enumerate(arguments))
    return fluidsynth.cfunc(f"fluid_{name}", result, *named)


def _presets(fluidsynth: Any, font: int) -> dict[Preset, str]:
    """Return the name of each preset in a loaded SoundFont."""
    following = _function(fluidsynth, "sfont_iteration_next", c_void_p, c_void_p)
    bank = _function(fluidsynth, "preset_get_banknum", c_int, c_void_p)
    program = _function(fluidsynth, "preset_get_num", c_int, c_void_p)
    _function(fluidsynth, "sfont_iteration_start", None, c_void_p)(font)
    names = {}
    while each := following(font):
        name = fluidsynth.fluid_preset_get_name(each).decode("latin-1").strip()
        names[Preset(bank(each), program(each))] = name
    return names


class SoundFont:
    """A `Renderer` for a SoundFont. It has FluidSynth's reverb, and then the chain's limiter.

    The standard kit stands in for a missing kit. Otherwise the nearest preset does, with a remark.
    """

    def __init__(
        self, path: Path, rate: int, remark: Callable[[str], object], limits: bool = True
    ) -> None:
        fluidsynth = check(path)
        self._path, self._remark = path, remark
        with silence_native_stderr():
            self._synth = fluidsynth.Synth(gain=0.8, samplerate=rate, channels=16, **_SETTINGS)
            self._id = self._synth.sfload(str(path))
            font = fluidsynth.fluid_synth_get_sfont_by_id(self._synth.synth, self._id)
            self._names = _presets(fluidsynth, font) if font else {}
            if not self._names:
                self._synth.delete()
                raise InputError(
                    f"FluidSynth cannot load {path}; it may be damaged, so try another"
                )
        self._synth.set_reverb(roomsize=0.7, damping=0.3, width=0.8, level=0.7)
        for channel in range(16):
            self._synth.cc(channel, _REVERB, _USUAL_SEND)
        self._programs: dict[int, int] = {}  # What each channel was last asked for.
        self._played_by = {preset: preset for preset in self._names}
        # The binding offers only 16-bit samples, which would clip before they could be limited.
        side = c_void_p, c_int, c_int
        self._write = _function(
            fluidsynth, "synth_write_float", c_int, c_void_p, c_int, *side, *side
        )
        self._limiter = np.zeros(1, limiter.STATE)[0]
        limiter.prepare(self._limiter, rate, limits)
        limiter.apply(np.zeros((0, 2), np.float32), self._limiter)  # Loads it before any note.

    @property
    def silent(self) -> bool:
        return not (self._limiter["tail_frames"] > 0 or self._synth.get_active_voice_count())

    def handle(self, message: bytes) -> None:
        kind, channel = messages.kind(message), messages.channel(message)
        if kind == messages.NOTE_ON:
            self._synth.program_select(channel - 1, self._id, *self._preset(channel))
            self._synth.noteon(channel - 1, message[1], message[2])
        elif kind == messages.NOTE_OFF:
            self._synth.noteoff(channel - 1, message[1])
        elif kind == messages.PROGRAM:
            self._programs[channel] = message[1]
        elif messages.is_control_change(message):
            self._synth.cc(channel - 1, message[1], message[2])

    def _preset(self, channel: int) -> Preset:
        wanted = Preset(DRUM_BANK if channel == DRUM_CHANNEL else 0, self._programs.get(channel, 0))
        if channel == DRUM_CHANNEL and wanted not in self._names and _STANDARD_KIT in self._names:
            return _STANDARD_KIT
        if wanted not in self._played_by:
            self._played_by[wanted] = found = nearest(wanted, self._names)
            self._remark(
                f"{self._path.name} has no {wanted}, so its nearest plays: "
                f"{found}, {self._names[found]!r}"
            )
        return self._played_by[wanted]

    def render(self, frames: Array) -> None:
        address = frames.ctypes.data
        self._write(self._synth.synth, len(frames), address, 0, 2, address, 1, 2)
        limiter.apply(frames, self._limiter)

    def close(self) -> None:
        self._synth.delete()
