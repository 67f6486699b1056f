"""The built-in synth, which turns MIDI messages into events for its signal chain."""

import math

import numpy as np

from lifemusic.audio import chain, instruments, shared_words
from lifemusic.audio import synth_kernel as sk
from lifemusic.midi import messages
from lifemusic.runtime.arrays import Array
from lifemusic.theory.drums import DRUM_CHANNEL

_LOUDEST = 0.32


class Synth:
    """A `Renderer` that needs no system package, SoundFont or download. It ignores controllers.

    For live playback, the audio device runs the chain on `state`, in place of `render`.
    """

    def __init__(self, rate: int, reverb: bool = True) -> None:
        self.state = chain.new_state(rate)
        self._chain, self._address = self.state[0], self.state.ctypes.data
        self._queue, self._counts = self._chain["queue"], self._chain["counts"]
        if not reverb:
            self._chain["reverb"]["wet"] = 0
        self._rate, self._frame, self._sent = rate, 0, 0
        self._instruments, self._down = {DRUM_CHANNEL: "drums"}, set[int]()

    @staticmethod
    def level(velocity: int) -> float:
        return _LOUDEST * math.pow(velocity / 127, 1.6)

    @property
    def silent(self) -> bool:
        voices, tail = self._chain["synth"]["sounding"], self._chain["limiter"]["tail_frames"]
        return not (self._queued or voices or tail > 0)

    @property
    def _queued(self) -> int:
        return self._sent - shared_words.acquire(self._counts, chain.TAKEN)

    def handle(self, message: bytes, frame: int = 0) -> None:
        """Queue a message for a frame, or for the next frame rendered if that is later.

        A full queue drops only note-ons: it keeps room for a note-off for each key that is down.
        """
        kind, channel = messages.kind(message), messages.channel(message)
        if kind == messages.PROGRAM and channel != DRUM_CHANNEL:
            self._instruments[channel] = instruments.family(message[1])
        if kind not in (messages.NOTE_ON, messages.NOTE_OFF):
            return
        event = np.zeros(sk.EVENT_COLUMNS)
        event[sk.KEY] = key = 128 * channel + message[1]
        event[sk.FRAME] = frame
        if kind == messages.NOTE_ON and self._queued + len(self._down) + 2 <= chain.QUEUE_EVENTS:
            self._down.add(key)
            self._describe(event, channel, message[1], message[2])
        elif kind == messages.NOTE_OFF and key in self._down:
            self._down.remove(key)
        else:
            return
        self._queue[self._sent % chain.QUEUE_EVENTS] = event
        self._sent += 1
        shared_words.release(self._counts, chain.SENT, self._sent)

    def _describe(self, event: Array, channel: int, pitch: int, velocity: int) -> None:
        timbre = instruments.timbre(self._instruments.get(channel, "keys"), pitch, velocity)
        level, angle, rate = Synth.level(velocity), (timbre.pan + 1) * math.pi / 4, self._rate
        band, hiss, hiss_s = timbre.noise
        event[: sk.KEY] = (
            level,
            0,
            timbre.attack_s * rate,
            max(timbre.release_s * rate, 1),
            sk.HELD,
            len(timbre.modes),
            math.cos(angle),
            math.sin(angle),
            level * hiss,
            math.exp(-1 / (hiss_s * rate)),
            band,
        )
        if timbre.release_s:
            event[sk.PHASE] = instruments.phase(pitch)
        else:
            event[sk.KEY] = sk.NO_KEY
        event[sk.FIRST_MODE :][: timbre.modes.size] = timbre.modes.ravel()

    def render(self, frames: Array) -> None:
        chain.source.ctypes(self._address, frames.ctypes.data, self._frame, len(frames))
        self._frame += len(frames)

    def close(self) -> None:
        pass
