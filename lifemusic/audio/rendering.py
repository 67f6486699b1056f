"""From timed messages to frames, for the speaker and for .wav files alike."""

import heapq
import wave
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, Protocol

import numpy as np

from lifemusic.errors import InputError
from lifemusic.midi import messages
from lifemusic.music import timing
from lifemusic.music.part import Note
from lifemusic.music.voice import NO_PROGRAM
from lifemusic.runtime.arrays import Array

WAV_RATE = 44100
_CHUNK = 1 << 14
_LONGEST_TAIL_S = 15
_WAV_FRAMES = 2**30 - 2**20  # A .wav file counts its bytes in 32 bits.


class Renderer(Protocol):
    """Turns MIDI messages into stereo samples. One thread uses it at a time."""

    @property
    def silent(self) -> bool:
        """Whether nothing more will be heard until the next message."""

    def handle(self, message: bytes) -> None: ...

    def render(self, frames: Array) -> None:
        """Fill an array of float32, indexed [frame, side]."""

    def close(self) -> None: ...


def renderer(soundfont: Path | None, rate: int) -> Renderer:
    from lifemusic.audio.soundfont import SoundFont
    from lifemusic.audio.synth import Synth

    return SoundFont(soundfont, rate) if soundfont else Synth(rate)


def fill(frames: Array, first: int, source: Renderer, events: deque[tuple[int, bytes]]) -> None:
    """Render from frame number `first` on, taking each event at its frame, or at once if late."""
    done = 0
    while events and events[0][0] < first + len(frames):
        frame, message = events.popleft()
        if frame - first > done:
            source.render(frames[done : frame - first])
            done = frame - first
        source.handle(message)
    source.render(frames[done:])


def fits(ticks: int, bpm: float) -> bool:
    return ticks * timing.tick_seconds(bpm) * WAV_RATE <= _WAV_FRAMES


def check_length(ticks: int, bpm: float) -> None:
    if not fits(ticks, bpm):
        raise InputError("a .wav file holds at most 6 hours (4 GiB); export fewer generations")


def _timed(stretches: Iterable[tuple[Iterable[Note], int]]) -> Iterator[tuple[int, bytes | None]]:
    """Yield each message with its tick, and None at the end of each stretch."""
    waiting: list[tuple[int, bool, int, Note]] = []  # Offs come before ons on one tick.
    programs: dict[int, int] = {}

    def until(end_tick: float) -> Iterator[tuple[int, bytes]]:
        while waiting and waiting[0][0] < end_tick:
            tick, on, _, note = heapq.heappop(waiting)
            if on and note.program not in (programs.get(note.channel), NO_PROGRAM):
                programs[note.channel] = note.program
                yield tick, messages.program_change(note.channel, note.program)
            if on:
                yield tick, messages.note_on(note.channel, note.pitch, note.velocity)
            else:
                yield tick, messages.note_off(note.channel, note.pitch)

    for notes, end_tick in stretches:
        for note in notes:
            heapq.heappush(waiting, (note.tick, True, note.channel, note))
            heapq.heappush(waiting, (note.end_tick, False, note.channel, note))
        yield from until(end_tick)
        yield end_tick, None
    yield from until(float("inf"))


def write_wav(
    file: BinaryIO,
    source: Renderer,
    stretches: Iterable[tuple[Iterable[Note], int]],
    origin_tick: int,
    bpm: float,
    pause: Callable[[], object],
) -> None:
    """Render stretches of notes, each given with the tick that it ends on, and then their tail."""
    frames, events = np.zeros((_CHUNK, 2), np.float32), deque[tuple[int, bytes]]()
    written = last = 0
    with wave.open(file, "wb") as out:
        out.setparams((2, 2, WAV_RATE, 0, "NONE", ""))

        def write(count: int) -> int:
            fill(frames[:count], written, source, events)
            out.writeframesraw(np.rint(frames[:count] * 32767).astype(np.int16).tobytes())
            pause()
            return count

        for tick, message in _timed(stretches):
            last = round((tick - origin_tick) * timing.tick_seconds(bpm) * WAV_RATE)
            while written + _CHUNK <= last:
                written += write(_CHUNK)
            if message:
                events.append((last, message))
        written += write(last - written + 1)
        while not source.silent and written < last + _LONGEST_TAIL_S * WAV_RATE:
            written += write(_CHUNK // 8)
