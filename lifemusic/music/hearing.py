"""Noticing that a pattern lies outside every strip."""

from lifemusic.life.geometry import Cell
from lifemusic.life.world import layout_of
from lifemusic.music.follow import followed
from lifemusic.music.passage import Cue
from lifemusic.music.piece import Piece
from lifemusic.music.staff import staves


def out_of_earshot(piece: Piece, cue: Cue) -> str | None:
    """Say where the cells and the strip are, if there are cells and no strip holds one."""
    layout = layout_of(cue.world)
    strips = [staff.strip.moved(*cue.shift) for staff in staves(piece)]
    if layout.bounds is None or any(layout.grid(strip).any() for strip in strips):
        return None
    strip, cells = (f"x {r.x}..{r.right}, y {r.y}..{r.top}" for r in (strips[0], layout.bounds))
    return f"nothing falls in the strip ({strip}): the cells are at {cells}"


def audible_corner(piece: Piece, cue: Cue) -> Cell:
    """Return where the pattern's lower-left corner would have to be for it to be heard."""
    layout, home = layout_of(cue.world), staves(piece)[0].strip
    assert layout.bounds
    if layout.bounds.width <= home.width and layout.bounds.height <= home.height:
        return home.x, home.y
    strip = followed(layout, home)
    return layout.bounds.x + home.x - strip.x, layout.bounds.y + home.y - strip.y
