"""The audio output device, through miniaudio."""

import math
import time
from typing import Any

import numpy as np

from lifemusic.audio import device_kernel as dk
from lifemusic.audio import shared_words
from lifemusic.errors import NoAudioError
from lifemusic.runtime import priority
from lifemusic.runtime.arrays import Array, aligned_zeros
from lifemusic.runtime.native_stderr import silence_native_stderr

_FASTEST_RATE = 96000  # FluidSynth goes no faster. For a device that does, miniaudio resamples.
_PERIODS = 3
_SHORTEST_PERIOD_MS, _LONGEST_PERIOD_MS = 5, 80
_FIRST_PERIOD_S = 0.5  # How long to wait for it.

# One at a time: given a list, miniaudio stops at the first that starts, even if it has no device.
# The null backend is left out, as it would swallow the sound without a word.
_BACKENDS = ("wasapi", "dsound", "winmm", "coreaudio", "pulseaudio", "alsa", "jack", "sndio", "oss")

_left_to_jack: list["Device"] = []


class Device:
    """The default playback device. One thread opens, grows and closes it, and any may read."""

    def __init__(self, backend: str | None = None) -> None:
        """Open and start it. With no `backend`, use the first sound system that has a device."""
        from miniaudio import ffi, lib

        shared_words.load_kernels()
        assert ffi.sizeof("ma_device") <= 8 * dk.DEVICE_WORDS
        self._lib, self._block = lib, aligned_zeros((dk.WORDS,), np.int64)
        self._clock = self._block[dk.CLOCK :].view(np.float64)
        self._device = ffi.cast("ma_device *", self._block.ctypes.data)
        self._context, self._name = ffi.new("ma_context *"), ffi.new("char[]", b"lifemusic-synth")
        context = lib.ma_context_config_init()
        context.pulse.pApplicationName = context.jack.pClientName = self._name
        self._config = config = ffi.new(
            "ma_device_config *", lib.ma_device_config_init(lib.ma_device_type_playback)
        )
        config.playback.channels, config.playback.format = 2, lib.ma_format_f32
        config.periodSizeInMilliseconds, config.periods = _SHORTEST_PERIOD_MS, _PERIODS
        config.noFixedSizedCallback = True
        config.dataCallback = ffi.cast(ffi.typeof(config.dataCallback), dk.feed.address)
        with silence_native_stderr():
            for self.backend in [backend] if backend else _BACKENDS:
                choice = ffi.new("ma_backend[]", [getattr(lib, f"ma_backend_{self.backend}")])
                if lib.ma_context_init(choice, 1, ffi.addressof(context), self._context):
                    continue
                config.sampleRate = 0  # The device's own.
                self.name = self._default_name()
                if self._start():
                    return
                lib.ma_context_uninit(self._context)
        raise NoAudioError("no audio device was found; play to a synth with --port, or use export")

    def _default_name(self) -> str:
        """Return what the sound system calls its default playback device."""
        from miniaudio import ffi

        infos, count = ffi.new("ma_device_info **"), ffi.new("ma_uint32 *")
        self._lib.ma_context_get_devices(self._context, infos, count, ffi.NULL, ffi.NULL)
        names = (ffi.string(infos[0][i].name) for i in range(count[0]) if infos[0][i].isDefault)
        return next(names, b"").decode(errors="replace").strip() or "Default Playback Device"

    def _start(self) -> bool:
        self._block[dk.PERIOD] = self._clock[dk.STRETCH_END] = 0  # The next callback sets both.
        others = priority.native_threads()
        while not self._lib.ma_device_init(self._context, self._config, self._device):
            self._block[dk.RATE] = self.rate = int(self._device.sampleRate)
            played = self.played
            if self.rate <= _FASTEST_RATE and not self._lib.ma_device_start(self._device):
                deadline_s = time.perf_counter() + _FIRST_PERIOD_S
                while self.played == played and time.perf_counter() < deadline_s:
                    time.sleep(0.002)
                self._prioritise(priority.native_threads() - others)
                return True
            self._lib.ma_device_uninit(self._device)
            if self.rate <= _FASTEST_RATE:
                break
            self._config.sampleRate = self.rate // math.ceil(self.rate / _FASTEST_RATE)
        return False

    def _prioritise(self, threads: set[int]) -> None:
        """See that the device's threads get a core in time, even if they are not real-time."""
        for thread in threads:
            priority.shorten_slice(thread)
        if self.backend == "jack" and threads and not any(map(priority.is_realtime, threads)):
            priority.yield_to(self)

    def play(self, source: Any, state: Array, owner: object) -> None:
        """Play a `SOURCE` from now on. `owner` is kept alive, as it holds the source's memory."""
        self._owner, self._block[dk.STATE] = owner, state.ctypes.data
        shared_words.release(self._block, dk.FUNCTION, source.address)

    @property
    def running(self) -> bool:
        """Whether the device is started. Not every sound system reports its loss."""
        return bool(self._lib.ma_device_is_started(self._device))

    @property
    def played(self) -> int:
        """The number of frames delivered to the device."""
        return shared_words.acquire(self._block, dk.PLAYED)

    @property
    def period(self) -> int:
        """The most frames that one callback has asked for."""
        return int(self._block[dk.PERIOD])

    @property
    def dropouts(self) -> int:
        """The number of buffer underruns while something sounded."""
        return int(self._block[dk.DROPOUTS])

    @property
    def latency_s(self) -> float:
        """How long a frame spends in the buffer. Under JACK, that is until it reaches our port."""
        if self.backend == "jack":
            return self.period / self.rate
        return max(_PERIODS * self._config.periodSizeInMilliseconds / 1000, self.period / self.rate)

    def frame(self, time_s: float) -> int:
        """Return the frame that is heard at a time on `perf_counter`."""
        return round((time_s - self.latency_s + float(self._clock[dk.OFFSET])) * self.rate)

    def grow(self) -> None:
        """Double the buffer, and go on from the same frame. Under JACK, do nothing."""
        if self.backend != "jack" and self._config.periodSizeInMilliseconds < _LONGEST_PERIOD_MS:
            self._config.periodSizeInMilliseconds *= 2
            self._config.sampleRate = self.rate
            with silence_native_stderr():
                self._lib.ma_device_uninit(self._device)
                self._start()  # If it fails, the device is no longer `running`.

    def close(self) -> None:
        """Fade out what still sounds, and close the device."""
        priority.stop_yielding_to(self)
        if self.backend == "jack" and not self.running:
            # libjack frees the clients of a dead server when any other opens, and may have by now.
            _left_to_jack.append(self)
            return
        if self._block[dk.SOUNDING]:
            self._block[dk.FADE_END] = self.played + self.period + round(dk.FADE_S * self.rate)
            time.sleep(dk.FADE_S + 3 * self.latency_s)
        with silence_native_stderr():
            self._lib.ma_device_uninit(self._device)
            self._lib.ma_context_uninit(self._context)
        self._owner = None
