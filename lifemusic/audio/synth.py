"""The built-in synth."""

import math

import numpy as np

from lifemusic.audio import instruments
from lifemusic.audio import synth_kernel as sk
from lifemusic.audio.limiter import Limiter
from lifemusic.midi import messages
from lifemusic.music.drums import DRUM_CHANNEL
from lifemusic.runtime.arrays import Array, aligned_zeros

_VOICES = 256
_LOUDEST = 0.32


class Synth:
    """A `Renderer` that needs no system package, SoundFont or download."""

    def __init__(self, rate: int, room: bool = True) -> None:
        self._rate, self._room, self._frame, self._sounding = rate, room, 0, 0
        self._voices = np.zeros((_VOICES, sk.VOICE_COLUMNS))
        self._z = np.zeros((_VOICES, instruments.MOST_MODES, 2), np.float32)
        self._powers = aligned_zeros((*self._z.shape, sk.BLOCK), np.float32)
        self._wave = aligned_zeros((3, sk.BLOCK), np.float32)
        self._noise = instruments.noise(rate)
        self._lines = np.zeros((sk.ROOM_FRAMES, 8), np.float32)
        self._delays = (np.array(sk.ROOM_DELAYS_S) * rate).astype(np.int64) % sk.ROOM_FRAMES
        self._echoes = np.zeros(8)
        self._limiter = Limiter(rate)
        self._instruments = {DRUM_CHANNEL: "drums"}
        self._down: dict[int, tuple[int, int]] = {}  # The channel and pitch that hold each voice.
        # Load the kernels now, and not at the first note.
        sk.strike(np.zeros((0, 3)), 0.0, 0.0, 1.0, self._z[0], self._powers[0])
        self.render(np.zeros((0, 2), np.float32))

    @staticmethod
    def level(velocity: int) -> float:
        return _LOUDEST * math.pow(velocity / 127, 1.6)

    @property
    def silent(self) -> bool:
        return not self._sounding and self._limiter.quiet

    def handle(self, message: bytes) -> None:
        kind, channel = messages.kind(message), messages.channel(message)
        if kind == messages.NOTE_ON:
            self._strike(channel, message[1], message[2])
        elif kind == messages.NOTE_OFF:
            for index in [i for i, key in self._down.items() if key == (channel, message[1])]:
                self._voices[index, sk.RELEASED_AT] = self._voices[index, sk.AGE]
                del self._down[index]
        elif kind == messages.PROGRAM and channel != DRUM_CHANNEL:
            self._instruments[channel] = instruments.family(message[1])

    def _strike(self, channel: int, pitch: int, velocity: int) -> None:
        timbre = instruments.timbre(self._instruments.get(channel, "keys"), pitch, velocity)
        index, rate = int(self._voices[:, sk.LEVEL].argmin()), float(self._rate)
        level, angle = self.level(velocity), (timbre.pan + 1) * math.pi / 4
        phase = instruments.phase(pitch) if timbre.release_s else 0.0
        band, hiss, hiss_s = timbre.noise
        self._voices[index] = (
            level,
            0,
            timbre.attack_s * rate,
            max(timbre.release_s * rate, 1),
            sk.HELD,
            sk.strike(timbre.modes, level, phase, rate, self._z[index], self._powers[index]),
            math.cos(angle),
            math.sin(angle),
            level * hiss,
            math.exp(-1 / (hiss_s * rate)),
            band,
        )
        self._sounding += 1
        self._down.pop(index, None)
        if timbre.release_s:
            self._down[index] = channel, pitch

    def render(self, frames: Array) -> None:
        sounding = sk.mix(frames, self._voices, self._z, self._powers, self._noise, self._wave)
        if len(frames):
            self._sounding = sounding
        if self._room:
            sk.add_room(frames, self._lines, self._delays, self._echoes, self._frame)
        self._limiter.apply(frames)
        self._frame += len(frames)

    def close(self) -> None:
        pass
