"""Noticing that a pattern lies outside every strip."""

from lifemusic.life.world import layout_of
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
