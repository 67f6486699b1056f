"""The audio device, fed from a ring of frames.

The device's callback is compiled and never takes the GIL, so a busy Python thread cannot make it
miss a period. It is given only the device's address, so the ring lies in one block with the device.
"""

from functools import partial
from typing import Any

import numba
import numpy as np
from numba import types

from lifemusic.errors import NoAudioError
from lifemusic.runtime.arrays import Array, aligned_zeros
from lifemusic.runtime.jit import cached
from lifemusic.runtime.native_stderr import silence_native_stderr

RING_FRAMES = 1 << 16
_DEVICE_WORDS = 1 << 13
_PLAYED, _WRITTEN, _PERIOD = range(_DEVICE_WORDS, _DEVICE_WORDS + 3)
_RING = _DEVICE_WORDS + 8  # A frame is two float32, and so one word.
_WORDS = _RING + RING_FRAMES

# One at a time: given a list, miniaudio stops at the first that starts, even if it has no device.
# The null backend is left out, as it would swallow the sound without a word.
_BACKENDS = ("wasapi", "dsound", "winmm", "coreaudio", "pulseaudio", "alsa", "jack", "sndio", "oss")


def _feed(device: Any, output: Any, _: Any, count: int) -> None:
    block, frames = numba.carray(device, _WORDS), numba.carray(output, count)
    played, written = block[_PLAYED], block[_WRITTEN]
    for i in range(count):
        frames[i] = block[_RING + (played + i) % RING_FRAMES] if played + i < written else 0
    block[_PERIOD] = max(block[_PERIOD], count)
    block[_PLAYED] = played + count


_WORD = types.CPointer(types.int64)
_callback = cached(partial(numba.cfunc, types.void(_WORD, _WORD, _WORD, types.uint32)), _feed)


class Device:
    """The default playback device. One thread writes frames; the device's own thread reads them."""

    capacity = RING_FRAMES

    def __init__(self) -> None:
        from miniaudio import ffi, lib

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
            for name in _BACKENDS:
                backend = ffi.new("ma_backend[]", [getattr(lib, f"ma_backend_{name}")])
                if lib.ma_context_init(backend, 1, ffi.addressof(context), self._context):
                    continue
                if not lib.ma_device_init(self._context, ffi.addressof(config), self._device):
                    if not lib.ma_device_start(self._device):
                        self.rate = int(self._device.sampleRate)
                        return
                    lib.ma_device_uninit(self._device)
                lib.ma_context_uninit(self._context)
        raise NoAudioError("no audio device was found; play to a synth with --port, or use export")

    @property
    def played(self) -> int:
        """How many frames the device has taken."""
        return int(self._block[_PLAYED])

    @property
    def period(self) -> int:
        """The most frames that it has taken at once."""
        return int(self._block[_PERIOD])

    def write(self, first: int, frames: Array) -> None:
        self._ring[(first + np.arange(len(frames))) % RING_FRAMES] = frames
        self._block[_WRITTEN] = first + len(frames)

    def close(self) -> None:
        with silence_native_stderr():
            self._lib.ma_device_uninit(self._device)
            self._lib.ma_context_uninit(self._context)
