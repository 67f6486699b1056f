"""The forecast: the strips of the coming generations, and whether they repeat or fall silent."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from lifemusic import limits
from lifemusic.life.geometry import Rect
from lifemusic.life.universe import Universe
from lifemusic.life.world import Progress, universe_of
from lifemusic.music import timeline
from lifemusic.music.mapping import played_columns
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.piece.piece import Piece
from lifemusic.piece.settings import Effect, has
from lifemusic.runtime.arrays import Array

HORIZON = 1000
_PLAYED_HORIZON = 128  # Under revive or follow, each generation must be played to be known.
_THUMBNAILS = 128
_BATCH = 100  # Generations recorded between chances to cancel.
_SMALL_WORLD = 2048  # Tiles. Of a larger world, only what can reach the strips in time is run.
_LEAST_EVIDENCE = 50
_COMMON_PERIODS = (120, 28, 10, 1)  # Multiples of those of usual oscillators and spaceships.


@dataclass(frozen=True, eq=False)
class Forecast:
    generation: int
    strips: list[Array]
    """The first voice's cells, from `generation` on."""
    summary: str
    """What happens and how sure that is, as `show` prints it."""
    sentence: str
    """What happens, in plainer words for the window."""


def forecast(piece: Piece, state: PlayState, progress: Progress | None = None) -> Forecast:
    first, universe = state.world.generation, universe_of(state.world)
    steered = has(Effect.STEERS, piece)
    horizon = min(_PLAYED_HORIZON if steered else HORIZON, limits.LAST_GENERATION - first)
    if steered and universe.body.tile_count > _SMALL_WORLD:
        horizon = min(horizon, 16)
    strips: list[Array] = []
    variations: list[tuple[bytes, ...]] = []
    read_strips = _strips_as_played if steered else _strips_by_rule
    for grids in read_strips(piece, state, horizon):
        if progress:
            progress(len(variations) / (horizon + 1))
        if len(strips) < _THUMBNAILS:
            strips.append(grids[0])
        variations.append(tuple(map(_variation_key, resolved_voices(piece), grids)))

    last = first + horizon
    period, start = _cycle(variations)
    if not period and last == limits.LAST_GENERATION:
        return Forecast(
            first, strips, "ends at 10^18, the last generation", "These are the last generations"
        )
    if not period:
        return Forecast(first, strips, f"still changing after {last:,}", "The music keeps changing")
    silent = period == 1 and not any(variations[-1])
    settled = universe.body.tile_count <= _SMALL_WORLD and not steered
    settled = settled and _is_proved(piece, universe, start, period, horizon, silent)
    if silent:
        what = f"falls silent at {first + start:,}" if start else "silent"
        plain = (
            f"Falls silent at generation {first + start:,}"
            if start
            else "Nothing sounds; draw in the strip"
        )
    else:
        # Chords, thinning and loops of other lengths can make the same cells sound otherwise.
        varies = piece.voices[1:] or has(Effect.HISTORY | Effect.RESHAPES, piece.voices[0])
        verb = "cells repeat" if varies else "repeats"
        what = f"{verb} every {period:,} from {first + start:,}"
        plain = f"Stops changing at generation {first + start:,}" if start else "Stays the same"
        if period > 1:
            since = f" from generation {first + start:,}" if start else ""
            plain = f"Loops every {period:,} generations{since}"
    sure = ", for good" if settled else f", as far as {last:,}"
    return Forecast(first, strips, what + sure, plain)


def _strips_as_played(piece: Piece, state: PlayState, horizon: int) -> Iterator[list[Array]]:
    for clip in timeline.clips(piece, state, horizon + 1):
        yield [part.voice.heard(*clip.state.cells(part.strip)) for part in clip.parts]


def _strips_by_rule(piece: Piece, state: PlayState, horizon: int) -> Iterator[list[Array]]:
    """Yield each voice's cells in each generation, without making clips."""
    universe, voices = universe_of(state.world), resolved_voices(piece)
    rects = [voice.strip for voice in voices]
    if universe.body.tile_count > _SMALL_WORLD and not universe.rule.wrap:
        universe = universe.cropped(reduce(Rect.joined, rects).grown(horizon))
    yield [voice.heard(*state.cells(voice.strip)) for voice in voices]
    for done in range(0, horizon, _BATCH):
        histories, universe = universe.recorded(rects, min(_BATCH, horizon - done))
        heard = [
            voice.heard(history[1:], history[1:] & ~history[:-1])
            for voice, history in zip(voices, histories, strict=True)
        ]
        yield from map(list, zip(*heard, strict=True))


def _variation_key(voice: ResolvedVoice, grid: Array) -> bytes:
    """Return bytes that are equal for equal variations, and empty for silence."""
    columns = played_columns(grid, trim=True)
    if not columns or voice.settings.mute:
        return b""
    kept = grid[:, columns.start : columns.stop] if voice.trims else grid
    return np.packbits(kept, axis=0).tobytes()


def _cycle(variations: list[tuple[bytes, ...]]) -> tuple[int, int]:
    """Return the period that explains the longest ending, and where it starts, or 0 and 0."""
    numbers: dict[tuple[bytes, ...], int] = {}
    ids = np.array([numbers.setdefault(variation, len(numbers)) for variation in variations])
    best = 0, len(ids) - _LEAST_EVIDENCE + 1
    for period in (np.flatnonzero(ids[-2::-1] == ids[-1]) + 1).tolist():
        (differ,) = (ids[period:] != ids[:-period]).nonzero()
        start = int(differ[-1]) + 1 if len(differ) else 0
        if start < best[1] and len(ids) - start >= 2 * period:
            best = period, start
    return best if best[0] else (0, 0)


def _is_proved(
    piece: Piece, universe: Universe, start: int, period: int, horizon: int, silent: bool
) -> bool:
    """Return whether the whole world provably cycles, or is a spaceship leaving the strips."""
    for cycle in (math.lcm(period, common) for common in _COMMON_PERIODS):
        if horizon - cycle < start:
            continue
        before = universe.advanced(horizon - cycle, lambda _: None) if horizon > cycle else universe
        after = before.advanced(cycle, lambda _: None)
        if before.same(after):
            return True
        if silent and _is_leaving(before, after, cycle, resolved_voices(piece)):
            return True
    return False


def _is_leaving(
    before: Universe, after: Universe, cycle: int, voices: tuple[ResolvedVoice, ...]
) -> bool:
    if not before.bounds or not after.bounds or before.rule.wrap or before.held.tile_count:
        return False
    dx, dy = after.bounds.x - before.bounds.x, after.bounds.y - before.bounds.y
    # Nothing moves faster than a cell a generation, so `reach` holds every phase of the cycle.
    reach, strips = before.bounds.grown(cycle), reduce(Rect.joined, (each.strip for each in voices))
    gone = (
        (dx > 0 and reach.x > strips.right)
        or (dx < 0 and reach.right < strips.x)
        or (dy > 0 and reach.y > strips.top)
        or (dy < 0 and reach.top < strips.y)
    )
    return gone and Universe(before.body, before.x + dx, before.y + dy, before.rule).same(after)
