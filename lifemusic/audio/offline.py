"""Rendering clips faster than real time, for audio files."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from lifemusic.audio.rendering import Renderer, fill
from lifemusic.midi.events import ActiveNotes, in_order
from lifemusic.music.clip import Clip, with_tempo
from lifemusic.runtime.arrays import Array

_BLOCK = 1 << 14
_LONGEST_TAIL_S = 15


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
    frames, events = np.zeros((_BLOCK, 2), np.float32), deque[tuple[int, bytes]]()
    done = last = 0

    def rendered(count: int) -> Array:
        nonlocal done
        fill(frames[:count], done, source, events)
        done += count
        return frames[:count]

    for time_s, message in _timed(clips):
        last = round(time_s * rate)
        while done + _BLOCK <= last:
            yield rendered(_BLOCK)
        if message:
            events.append((last, message))
    yield rendered(last - done + 1)
    if tail_s is not None:
        length = round(tail_s * rate)
        for start in range(0, length, _BLOCK):
            left = length - np.arange(start, min(start + _BLOCK, length))
            yield rendered(len(left)) * np.minimum(2 * left / length, 1)[:, None] ** 2
    while tail_s is None and not source.silent and done < last + _LONGEST_TAIL_S * rate:
        yield rendered(_BLOCK // 8)
