"""Follow: moving the strips so that they keep a pattern inside."""

from dataclasses import replace

import numpy as np

from lifemusic.life.geometry import Rect
from lifemusic.life.universe import Universe
from lifemusic.life.world import universe_of
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.piece import Piece

_REACH = 8  # How far the strip looks around itself.
_WORTH_MOVING = 1.5


def apply_follow(piece: Piece, state: PlayState) -> PlayState:
    """Return a state with the strips where `follow` wants them, or where the voices put them."""
    if not piece.follow or (piece.theme and state.world.generation == 0):
        return state if state.shift == (0, 0) else replace(state, shift=(0, 0))
    first = resolved_voices(piece)[0]
    strip = followed(universe_of(state.world), state.strip(first))
    return replace(state, shift=(strip.x - first.strip.x, strip.y - first.strip.y))


def followed(universe: Universe, strip: Rect) -> Rect:
    """Return where a strip should be: as near to where it is as holds enough of the cells."""
    if universe.bounds is None:
        return strip
    cells = universe.grid(strip.grown(_REACH))
    if not cells.any():
        x, y = _busy_cell(universe, universe.bounds)
        strip = strip._replace(x=x - strip.width // 2, y=y - strip.height // 2)
        cells = universe.grid(strip.grown(_REACH))
    sums = np.pad(cells, ((1, 0), (1, 0))).cumsum(axis=0).cumsum(axis=1)
    rows = sums[strip.height :] - sums[: -strip.height]
    counts = rows[:, strip.width :] - rows[:, : -strip.width]
    best = counts.max()
    if best < cells.sum() and best < _WORTH_MOVING * counts[_REACH, _REACH]:
        return strip
    moves = (np.argwhere(counts == best) - _REACH).tolist()
    dy, dx = min(moves, key=lambda move: abs(move[0]) + abs(move[1]))
    return strip.moved(dx, dy)


def _busy_cell(universe: Universe, rect: Rect) -> tuple[int, int]:
    """Return a live cell, found by zooming in on the fullest block again and again."""
    level = max(rect.width, rect.height).bit_length()
    while level:
        level = max(level - 4, 0)
        covered, counts = universe.density(rect, level)
        y, x = divmod(int(counts.argmax()), counts.shape[1])
        rect = Rect(x, y, 1, 1).cells(level).moved(covered.x, covered.y)
    return rect.x, rect.y
