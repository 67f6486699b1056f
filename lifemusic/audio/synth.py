"""The built-in synth."""

import math

import numpy as np

from lifemusic.audio import instruments
from lifemusic.audio import synth_kernel as sk
from lifemusic.audio.limiter import Limiter
from lifemusic.midi import messages
from lifemusic.runtime.arrays import Array, aligned_zeros
from lifemusic.theory.drums import DRUM_CHANNEL

_LOUDEST = 0.32


def new_arrays(rate: int) -> sk.Arrays:
    return sk.Arrays(
        voices=np.zeros(sk.VOICES_SHAPE),
        z=np.zeros(sk.Z_SHAPE, np.float32),
        powers=aligned_zeros(sk.POWERS_SHAPE, np.float32),
        noise=instruments.noise(rate),
        wave=aligned_zeros(sk.WAVE_SHAPE, np.float32),
        lines=np.zeros(sk.LINES_SHAPE, np.float32),
        delays=(np.array(sk.ROOM_DELAYS_S) * rate).astype(np.int64) % sk.ROOM_FRAMES,
        echoes=np.zeros(sk.LINES_SHAPE[1]),
    )


class Events:
    """Turns MIDI messages into the events that the kernels take."""

    def __init__(self, rate: int) -> None:
        self._rate, self._instruments = float(rate), {DRUM_CHANNEL: "drums"}

    def of(self, message: bytes) -> Array | None:
        """Return the event for a note-on or a note-off. A program change is remembered."""
        kind, channel = messages.kind(message), messages.channel(message)
        if kind == messages.PROGRAM and channel != DRUM_CHANNEL:
            self._instruments[channel] = instruments.family(message[1])
        if kind not in (messages.NOTE_ON, messages.NOTE_OFF):
            return None
        event = np.zeros(sk.EVENT_COLUMNS)
        event[sk.KEY] = 128 * channel + message[1]
        if kind == messages.NOTE_ON:
            self._describe(event, channel, message[1], message[2])
        return event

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


class Synth:
    """A `Renderer` that needs no system package, SoundFont or download."""

    def __init__(self, rate: int, room: bool = True) -> None:
        self._rate, self._room, self._frame, self._sounding = float(rate), room, 0, False
        self._arrays, self._events, self._limiter = new_arrays(rate), Events(rate), Limiter(rate)
        # Load the kernels now, and not at the first note.
        self.handle(messages.note_off(1, 0))
        self.render(np.zeros((0, 2), np.float32))

    @staticmethod
    def level(velocity: int) -> float:
        return _LOUDEST * math.pow(velocity / 127, 1.6)

    @property
    def silent(self) -> bool:
        return not self._sounding and self._limiter.quiet

    def handle(self, message: bytes) -> None:
        if (event := self._events.of(message)) is not None:
            sk.handle(event, self._rate, self._arrays.voices, self._arrays.z, self._arrays.powers)
            self._sounding |= bool(event[sk.LEVEL])

    def render(self, frames: Array) -> None:
        voices, z, powers, noise, wave, lines, delays, echoes = self._arrays
        sounding = sk.mix(frames, voices, z, powers, noise, wave)
        if len(frames):
            self._sounding = bool(sounding)
        if self._room:
            sk.add_room(frames, lines, delays, echoes, self._frame)
        self._limiter.apply(frames)
        self._frame += len(frames)

    def close(self) -> None:
        pass
