"""Hints for a pattern that lies outside every strip."""

from lifemusic.life.geometry import Cell
from lifemusic.life.world import universe_of
from lifemusic.music.follow import followed
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.piece import Piece


def outside_strips(piece: Piece, state: PlayState) -> str | None:
    """Return a remark on where the cells are, if there are some and no strip holds one."""
    universe = universe_of(state.world)
    strips = [state.strip(voice) for voice in resolved_voices(piece)]
    if universe.bounds is None or any(universe.grid(strip).any() for strip in strips):
        return None
    strip, cells = (f"x {r.x}..{r.right}, y {r.y}..{r.top}" for r in (strips[0], universe.bounds))
    return f"nothing falls in the strip ({strip}): the cells are at {cells}"


def audible_corner(piece: Piece, state: PlayState) -> Cell:
    """Return where the pattern's lower-left corner would have to be for it to be heard."""
    universe, home = universe_of(state.world), resolved_voices(piece)[0].strip
    assert universe.bounds
    if universe.bounds.width <= home.width and universe.bounds.height <= home.height:
        return home.x, home.y
    strip = followed(universe, home)
    return universe.bounds.x + home.x - strip.x, universe.bounds.y + home.y - strip.y
