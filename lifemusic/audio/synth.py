"""The built-in synth, which turns MIDI messages into events for its signal chain."""

from collections import Counter

from lifemusic.audio import chain, shared_words
from lifemusic.audio import synth_kernel as sk
from lifemusic.audio.bank import Bank, sides
from lifemusic.audio.instruments import kits, table
from lifemusic.midi import messages
from lifemusic.runtime.arrays import Array
from lifemusic.theory.drums import DRUM_CHANNEL, HAT

_VOLUME, _PAN, _EXPRESSION, _REVERB = 7, 10, 11, 91
_CONTROLLERS = {_VOLUME: 100, _PAN: 64, _EXPRESSION: 127, _REVERB: 40}
_ROOM_FOR_CONTROLLERS = 256
_CHANNELS = range(1, 17)


class Synth:
    """A `Renderer` that needs no system package, SoundFont or download.

    For live playback, the audio device runs the chain on `state`, in place of `render`.
    """

    def __init__(self, rate: int, limits: bool = True) -> None:
        self.state = chain.new_state(rate, limits)
        self._chain, self._address = self.state[0], self.state.ctypes.data
        self._queue, self._counts = self._chain["queue"], self._chain["counts"]
        self._frame, self._sent, self._bank = 0, 0, Bank(self._chain["synth"], rate)
        self._instruments = {each: table.instrument(0, each == DRUM_CHANNEL) for each in _CHANNELS}
        self._controllers = {each: dict(_CONTROLLERS) for each in _CHANNELS}
        self._down, self._played = set[int](), Counter[int]()
        self._chain["synth"]["channels"] = self._gains(1)
        for pitch in range(36, 97):  # So that even the first chord on the piano waits for nothing.
            self._bank.note("keys", pitch)

    @property
    def silent(self) -> bool:
        voices, tail = self._chain["synth"]["sounding"], self._chain["limiter"]["tail_frames"]
        return not (self._queued or voices or tail > 0)

    @property
    def _queued(self) -> int:
        return self._sent - shared_words.acquire(self._counts, chain.TAKEN)

    def handle(self, message: bytes, frame: int = 0) -> None:
        """Queue a message for a frame, or for the next frame rendered if that is later.

        A queue that fills drops note-ons first. It keeps room to release each key that is down.
        """
        kind, channel = messages.kind(message), messages.channel(message)
        room = chain.QUEUE_EVENTS - self._queued - len(self._down)
        if kind == messages.PROGRAM:
            self._instruments[channel] = table.instrument(message[1], channel == DRUM_CHANNEL)
        elif kind == messages.NOTE_ON and room > _ROOM_FOR_CONTROLLERS:
            self._start(frame, channel, message[1], message[2])
        elif kind == messages.NOTE_OFF and (key := 128 * channel + message[1]) in self._down:
            self._down.remove(key)
            self._send(frame, channel, key)
        elif kind == messages.CONTROL and message[1] in _CONTROLLERS:
            self._controllers[channel][message[1]] = message[2]
            if room > 0:
                self._send(frame, channel, sk.NO_KEY, 0, 0, 0, 0, 0, *self._gains(channel))

    def _start(self, frame: int, channel: int, pitch: int, velocity: int) -> None:
        if channel == DRUM_CHANNEL:  # A drum rings on, but each hi-hat stops the one before.
            key = 128 * channel + HAT if pitch in kits.HATS else sk.NO_KEY
        else:
            self._down.add(key := 128 * channel + pitch)
        self._played[channel] += 1
        layers = self._bank.note(self._instruments[channel], pitch)
        self._send(frame, channel, key, velocity, *layers, self._played[channel] + channel / 17)

    def _gains(self, channel: int) -> tuple[float, ...]:
        """Return a channel's left and right gains, dry and then to the reverb."""
        values = self._controllers[channel]
        level = (values[_VOLUME] / 100 * values[_EXPRESSION] / 127) ** 2
        left, right = sides(max((values[_PAN] - 64) / 63, -1))
        send = level * values[_REVERB] / 127
        return level * left, level * right, send * left, send * right

    def _send(self, *event: float) -> None:
        unused = (0,) * (sk.EVENT_COLUMNS - len(event))
        self._queue[self._sent % chain.QUEUE_EVENTS] = event + unused
        self._sent += 1
        shared_words.release(self._counts, chain.SENT, self._sent)

    def render(self, frames: Array) -> None:
        chain.source.ctypes(self._address, frames.ctypes.data, self._frame, len(frames))
        self._frame += len(frames)

    def close(self) -> None:
        pass
