"""An excerpt as a loop: its length, and its clips played round and round."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lifemusic.formats.exports.format import Excerpt, Share
from lifemusic.music.clip import Clip, with_tempo

_RINGING_S = 4  # The least that is played before the round that is kept.


class Loop(NamedTuple):
    ticks: int
    seconds: float

    @property
    def rounds_before(self) -> int:
        """How often it is played before the round that is kept."""
        return math.ceil(_RINGING_S / self.seconds)


def measured(excerpt: Excerpt, share: Share) -> Loop:
    if excerpt.piece.form:
        places = list(excerpt.placements())
        return Loop(places[-1].end_tick - places[0].tick, sum(map(excerpt.song.seconds, places)))
    for clip, tempo in with_tempo(excerpt.clips((share[0], share[0]))):
        end_tick, seconds = clip.end_tick, tempo.seconds(clip.end_tick)
    return Loop(end_tick - excerpt.state.tick, seconds)


def repeated(excerpt: Excerpt, loop: Loop, share: Share) -> Iterator[Clip]:
    """Yield the clips of each round, up to the end of the one that is kept."""
    rounds, (start, end) = loop.rounds_before + 1, share
    step = (end - start) / rounds
    for n in range(rounds):
        for clip in excerpt.clips((start + n * step, start + (n + 1) * step)):
            yield _later(clip, n * loop.ticks)


def _later(clip: Clip, ticks: int) -> Clip:
    """Return a clip that sounds some ticks later. Its parts and its placement do not move."""
    return replace(
        clip,
        state=replace(clip.state, tick=clip.state.tick + ticks),
        end_tick=clip.end_tick + ticks,
        notes=tuple(
            n._replace(tick=n.tick + ticks, end_tick=n.end_tick + ticks) for n in clip.notes
        ),
        controls=tuple(each._replace(tick=each.tick + ticks) for each in clip.controls),
        ramp=tuple((tick + ticks, bpm) for tick, bpm in clip.ramp),
    )
