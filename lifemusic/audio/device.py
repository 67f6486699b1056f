"""The audio device, fed from a ring of frames.

The device's callback is compiled and never takes the GIL, so a busy Python thread cannot make it
miss a period. It is given only the device's address, so the ring lies in one block with the device.
"""

import math
from typing import Any

import numba
import numpy as np
from numba import types

from lifemusic.errors import NoAudioError
from lifemusic.runtime.arrays import Array, aligned_zeros
from lifemusic.runtime.atomics import load_acquire, store_release
from lifemusic.runtime.jit import brief_kernel, callback
from lifemusic.runtime.native_stderr import silence_native_stderr

RING_FRAMES = 1 << 16
_FASTEST_RATE = 96000  # FluidSynth goes no faster. For a device that does, miniaudio resamples.
_DEVICE_WORDS = 1 << 13
_PLAYED, _WRITTEN, _PERIOD = range(_DEVICE_WORDS, _DEVICE_WORDS + 3)
_RING = _DEVICE_WORDS + 8  # A frame is two float32, and so one word.
_WORDS = _RING + RING_FRAMES

# One at a time: given a list, miniaudio stops at the first that starts, even if it has no device.
# The null backend is left out, as it would swallow the sound without a word.
_BACKENDS = ("wasapi", "dsound", "winmm", "coreaudio", "pulseaudio", "alsa", "jack", "sndio", "oss")

_left_to_jack: list["Device"] = []


def _feed(device: Any, output: Any, _: Any, count: int) -> None:
    block, frames = numba.carray(device, _WORDS), numba.carray(output, count)
    played, written = block[_PLAYED], load_acquire(block, _WRITTEN)
    for i in range(count):
        frames[i] = block[_RING + (played + i) % RING_FRAMES] if played + i < written else 0
    block[_PERIOD] = max(block[_PERIOD], count)
    store_release(block, _PLAYED, played + count)


@brief_kernel
def _read_played(block: Array) -> int:
    return load_acquire(block, _PLAYED)


@brief_kernel
def _set_written(block: Array, count: int) -> None:
    store_release(block, _WRITTEN, count)


_WORD = types.CPointer(types.int64)
_callback = callback(types.void(_WORD, _WORD, _WORD, types.uint32), _feed)


def load_kernels() -> None:
    block = np.zeros(_RING, np.int64)
    _set_written(block, _read_played(block))


class Device:
    """The default playback device. One thread writes frames; the device's own thread reads them."""

    capacity = RING_FRAMES

    def __init__(self, backend: str | None = None) -> None:
        """With no `backend`, take the first sound system that has a device."""
        from miniaudio import ffi, lib

        load_kernels()
        assert ffi.sizeof("ma_device") <= 8 * _DEVICE_WORDS
        self._lib, self._block = lib, aligned_zeros((_WORDS,), np.int64)
        self._ring = self._block[_RING:].view(np.float32).reshape(-1, 2)
        self._device = ffi.cast("ma_device *", self._block.ctypes.data)
        self._context, self._name = ffi.new("ma_context *"), ffi.new("char[]", b"lifemusic-synth")
        context = lib.ma_context_config_init()
        context.pulse.pApplicationName = context.jack.pClientName = self._name
        config = lib.ma_device_config_init(lib.ma_device_type_playback)
        config.playback.channels, config.playback.format = 2, lib.ma_format_f32
        config.periodSizeInMilliseconds, config.noFixedSizedCallback = 10, True
        config.dataCallback = ffi.cast(ffi.typeof(config.dataCallback), _callback.address)
        with silence_native_stderr():
            for self.backend in [backend] if backend else _BACKENDS:
                choice = ffi.new("ma_backend[]", [getattr(lib, f"ma_backend_{self.backend}")])
                if lib.ma_context_init(choice, 1, ffi.addressof(context), self._context):
                    continue
                if self._start(ffi.addressof(config)):
                    return
                lib.ma_context_uninit(self._context)
        raise NoAudioError("no audio device was found; play to a synth with --port, or use export")

    def _start(self, config: Any) -> bool:
        config.sampleRate = 0  # The device's own.
        while not self._lib.ma_device_init(self._context, config, self._device):
            self.rate = int(self._device.sampleRate)
            if self.rate <= _FASTEST_RATE and not self._lib.ma_device_start(self._device):
                return True
            self._lib.ma_device_uninit(self._device)
            if self.rate <= _FASTEST_RATE:
                break
            config.sampleRate = self.rate // math.ceil(self.rate / _FASTEST_RATE)
        return False

    @property
    def running(self) -> bool:
        """False once the sound system has said that the device is gone. Not all of them do."""
        return bool(self._lib.ma_device_is_started(self._device))

    @property
    def played(self) -> int:
        """How many frames the device has taken."""
        return _read_played(self._block)

    @property
    def period(self) -> int:
        """The most frames that it has taken at once."""
        return int(self._block[_PERIOD])

    def write(self, first: int, frames: Array) -> None:
        self._ring[(first + np.arange(len(frames))) % RING_FRAMES] = frames
        _set_written(self._block, first + len(frames))

    def close(self) -> None:
        if self.backend == "jack" and not self.running:
            # libjack frees the clients of a dead server when any other opens, and may have by now.
            _left_to_jack.append(self)
            return
        with silence_native_stderr():
            self._lib.ma_device_uninit(self._device)
            self._lib.ma_context_uninit(self._context)
