"""Rendering clips faster than real time, for audio files."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from lifemusic.audio.rendering import Events, Renderer, fill
from lifemusic.midi.events import ActiveNotes, in_order
from lifemusic.music.clip import Clip, with_tempo
from lifemusic.runtime.arrays import Array

BLOCK = 1 << 14
_LONGEST_TAIL_S = 15
_JOIN = 512  # The frames at a loop's end that lead into its start.


class Tracks(Protocol):
    """Makes the mix, or the mix and its stems, a block at a time."""

    @property
    def silent(self) -> bool: ...

    def rendered(self, first: int, count: int, events: Events) -> Array:
        """Take the events that are due, and return frames. The last two axes are frame and side."""


class _Mix:
    def __init__(self, source: Renderer) -> None:
        self._source, self._frames = source, np.zeros((BLOCK, 2), np.float32)

    @property
    def silent(self) -> bool:
        return self._source.silent

    def rendered(self, first: int, count: int, events: Events) -> Array:
        fill(self._frames[:count], first, self._source, events)
        return self._frames[:count]


def _timed(clips: Iterable[Clip]) -> Iterator[tuple[float, bytes | None]]:
    """Yield each message with its time in seconds, and None at the end of each clip."""
    timed: list[tuple[float, bytes | None]] = []
    active = ActiveNotes(lambda message, tick: timed.append((tempo.seconds(tick), message)))
    for clip, tempo in with_tempo(clips):
        for event in in_order(clip):
            active.play(event)
        active.end_until(clip.end_tick)
        yield from timed
        yield tempo.seconds(clip.end_tick), None
        timed.clear()
    end_tick = max([clip.end_tick, *(each.end_tick for each in active.sounding.values())])
    active.end_until(end_tick)
    active.end_all(end_tick, end_tick)
    yield from timed


def blocks(
    source: Renderer, clips: Iterable[Clip], rate: int, tail_s: float | None = None
) -> Iterator[Array]:
    """Yield the sound of clips, and then its tail. Each block is valid until the next is taken.

    The tail lasts until all is silent, or else `tail_s`, and then fades over its second half.
    """
    return played(_Mix(source), clips, rate, tail_s)


def played(
    source: Tracks, clips: Iterable[Clip], rate: int, tail_s: float | None
) -> Iterator[Array]:
    events, done, last = Events(), 0, 0

    def rendered(count: int) -> Array:
        nonlocal done
        done += count
        return source.rendered(done - count, count, events)

    for time_s, message in _timed(clips):
        last = round(time_s * rate)
        while done + BLOCK <= last:
            yield rendered(BLOCK)
        if message:
            events.append((last, message))
    yield rendered(last - done + 1)
    if tail_s is not None:
        length = round(tail_s * rate)
        for start in range(0, length, BLOCK):
            left = length - np.arange(start, min(start + BLOCK, length))
            yield rendered(len(left)) * np.minimum(2 * left / length, 1)[:, None] ** 2
    while tail_s is None and not source.silent and done < last + _LONGEST_TAIL_S * rate:
        yield rendered(BLOCK // 8)


def one_round(sound: Iterable[Array], start: int, length: int) -> Iterator[Array]:
    """Yield a loop: `length` frames from `start` on, of music that repeats after so many.

    No two rounds are quite alike, as the instruments vary each note. So its last frames fade into
    those that came before `start`, and its end leads to its start as those did.
    """
    join, end, done = min(_JOIN, length), start + length, 0
    before, last = [], []
    for block in sound:
        edges = np.maximum(np.array([start - join, start, end - join, end]) - done, 0)
        _, early, kept, late, _ = np.split(block, edges, axis=-2)
        before += [early.copy()] if early.size else []
        last += [late.copy()] if late.size else []
        done += block.shape[-2]
        yield kept
    share = np.sin(np.linspace(0, np.pi / 2, join, dtype=np.float32))[:, None] ** 2
    yield np.concatenate(last, axis=-2) * (1 - share) + np.concatenate(before, axis=-2) * share
