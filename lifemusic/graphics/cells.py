"""The picture of the cells in view. Any thread may make one."""

from typing import NamedTuple

import numpy as np
import pygame

from lifemusic.graphics import palette
from lifemusic.graphics.camera import Camera
from lifemusic.life.geometry import Rect
from lifemusic.life.universe import Universe
from lifemusic.life.world import universe_of
from lifemusic.music.mapping import played_columns
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.runtime.arrays import Array
from lifemusic.theory.timing import Context

MASKS = 0xFF0000, 0xFF00, 0xFF, 0
"""The channel masks of a surface whose pixels are 0xRRGGBB."""
_GAPS_FROM = 6  # Pixels to a cell.


def _mixed(one: palette.Colour, other: palette.Colour, share: float) -> palette.Colour:
    red, green, blue, _ = pygame.Color(one).lerp(other, share)
    return red, green, blue


def _packed(colours: list[palette.Colour]) -> Array:
    return np.array([red << 16 | green << 8 | blue for red, green, blue in colours], np.uint32)


# A cell's colour is at 4 * its ground + its life. The grounds: outside the strips, in a trimmed
# column, in a played one, and there in a row of the root. Life: dead, old, newborn, held.
_TRIMMED, _PLAYED, _ROOT = 4, 8, 12
_GROUNDS = (0.0, 0.16, 0.4, 0.56)
_OUTSIDE = _mixed(palette.GROUND, palette.STRIP, 0.45)
_PALETTE = _packed(
    [
        colour
        for share in _GROUNDS
        for colour in (
            _mixed(_OUTSIDE, palette.LINE, share),
            *(
                _mixed(palette.CONTROL, ink, 1 if share > _GROUNDS[1] else 0.55)
                for ink in (palette.OLD, palette.NEWBORN, palette.HELD)
            ),
        )
    ]
)
_UNDIMMED = np.where(np.arange(16) % 4, np.tile(_PALETTE[-4:], 4), _PALETTE)  # For small cells.
_BEHIND_NOTES = np.where(
    np.arange(16) % 4,
    _packed(
        [_mixed(palette.CONTROL, palette.OLD, 0.36 if n >= _PLAYED else 0.14) for n in range(16)]
    ),
    _PALETTE,
)
_SHADES = _packed(
    [_OUTSIDE]
    + [_mixed(_mixed(_OUTSIDE, palette.OLD, 0.75), palette.NEWBORN, n / 255) for n in range(255)]
)

COLOURS = [*_PALETTE.tolist(), *_BEHIND_NOTES.tolist(), *_SHADES[::16].tolist()]
"""The cells' colours as 0xRRGGBB, for a file with a palette."""


class Scene(NamedTuple):
    """All that a picture of the cells depends on."""

    state: PlayState
    context: Context
    voices: tuple[ResolvedVoice, ...]
    camera: Camera
    has_notes: bool = False
    """Whether a tune's notes are drawn over the cells, which are then faint."""


class Picture(NamedTuple):
    scene: Scene
    image: pygame.Surface
    corner: tuple[int, int]
    """The cell whose lower-left corner is at the image's top left."""


def picture(scene: Scene) -> Picture:
    state, camera = scene.state, scene.camera
    if camera.level:
        covered, counts = universe_of(state.world).density(camera.view, camera.level)
        live = np.flatnonzero(counts)
        shares = counts.ravel()[live].astype(np.float32) / np.float32(max(counts.max(), 1))
        pixels = np.full(counts.shape, _SHADES[0])
        pixels.ravel()[live] = _SHADES[1 + (np.sqrt(shares) * 254).astype(np.uint8)]
        return Picture(scene, _surface(pixels[::-1]), (covered.x, covered.top + 1))
    view, side = camera.view, int(camera.scale)
    colours = _BEHIND_NOTES if scene.has_notes else _PALETTE if side >= _GAPS_FROM else _UNDIMMED
    image = _surface(colours.take(_kinds(scene, view)[::-1]))
    if side > 1:
        image = pygame.transform.scale_by(image, side)
    if side >= _GAPS_FROM:
        gap = 1 + side // 26
        for x in range(0, image.width, side):
            image.fill(palette.GROUND, (x, 0, gap, image.height))
        for y in range(0, image.height, side):
            image.fill(palette.GROUND, (0, y, image.width, gap))
    return Picture(scene, image, (view.x, view.top + 1))


def _kinds(scene: Scene, view: Rect) -> Array:
    """Return each cell's index in the palette."""
    state, universe = scene.state, universe_of(scene.state.world)
    kinds = np.zeros((view.height, view.width), np.uint8)

    def raise_to(kind: int, rect: Rect) -> None:
        x, y = rect.x - view.x, rect.y - view.y
        part = kinds[max(y, 0) : max(y + rect.height, 0), max(x, 0) : max(x + rect.width, 0)]
        np.maximum(part, kind, out=part)

    for voice in scene.voices:
        strip = state.strip(voice)
        raise_to(_TRIMMED, strip)
        if not voice.settings.mute:
            cells = voice.heard(*state.cells(strip, voice.settings.newborn))
            columns = played_columns(cells, voice.trims)
            heard = strip._replace(x=strip.x + columns.start, width=len(columns))
            raise_to(_PLAYED, heard)
            keys = () if voice.index else voice.row_pitches(scene.context, state.tick)
            for row in (row for row, key in enumerate(keys) if (key - keys[0]) % 12 == 0):
                raise_to(_ROOT, heard._replace(y=strip.y + row, height=1))
    alive, born = state.cells(view)
    kinds += alive.view(np.uint8) + born.view(np.uint8)
    if universe.held.tile_count:
        kinds |= 3 * universe.holding().grid(view).view(np.uint8)
    return kinds


def _surface(pixels: Array) -> pygame.Surface:
    image = pygame.Surface(pixels.shape[::-1], 0, 32, MASKS)
    pygame.surfarray.pixels2d(image).T[:] = pixels
    return image


def thumbnail(grid: Array, size: tuple[int, int], ink: palette.Colour) -> pygame.Surface:
    """Return booleans indexed [y, x] as a small picture, on a clear ground, that fits a size."""
    image = pygame.Surface(grid.shape[::-1], pygame.SRCALPHA)
    image.fill((*ink, 0))
    pygame.surfarray.pixels_alpha(image).T[:] = grid[::-1] * np.uint8(255)
    room = min(size[0] / image.width, size[1] / image.height)
    if room >= 1:
        return pygame.transform.scale_by(image, min(int(room), max(size[1] // 6, 1)))
    return pygame.transform.smoothscale(image, [max(int(side * room), 1) for side in image.size])


def stamp_preview(
    pattern: Universe, camera: Camera
) -> tuple[pygame.Surface, tuple[int, int]] | None:
    """Return the part of a stamp that is in view, and its pixel, unless cells are too small."""
    view, bounds = camera.view, pattern.bounds
    if bounds is None or camera.level:
        return None
    seen = Rect.spanning(
        max(view.x, bounds.x),
        max(view.y, bounds.y),
        min(view.right, bounds.right),
        min(view.top, bounds.top),
    )
    if seen.width < 1 or seen.height < 1:
        return None
    image = thumbnail(pattern.grid(seen), seen[2:], palette.TEXT)
    image = pygame.transform.scale_by(image, int(camera.scale))
    image.set_alpha(150)
    return image, camera.pixel(seen.x, seen.top + 1)
