"""The picture of the cells in view. Any thread may make one."""

from typing import NamedTuple

import numpy as np
import pygame

from lifemusic.graphics import palette
from lifemusic.graphics.camera import Camera
from lifemusic.graphics.palette import mixed
from lifemusic.life.geometry import Rect
from lifemusic.life.universe import Universe
from lifemusic.life.world import World, universe_of
from lifemusic.music.mapping import played_columns
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.runtime.arrays import Array
from lifemusic.theory.timing import Context

MASKS = 0xFF0000, 0xFF00, 0xFF, 0
"""The channel masks of a surface whose pixels are 0xRRGGBB."""
_GAPS_FROM = 6  # Pixels to a cell.
_MOST_MARKED = 600  # More births or deaths than this are not marked one by one.


def _packed(colours: list[palette.Colour]) -> Array:
    return np.array([red << 16 | green << 8 | blue for red, green, blue in colours], np.uint32)


# A cell's kind is its ground plus its life, and is an index into the colours. The grounds: outside
# the strips, in a trimmed column, in a played one, there in a row of the root, and in the drawing.
# Life: dead, old, newborn, held.
_TRIMMED, _PLAYED, _ROOT, _DRAWN, _LIFE = 4, 8, 12, 16, 3
_OUTSIDE = mixed(palette.GROUND, palette.STRIP, 0.4)
_GROUNDS = [mixed(_OUTSIDE, palette.LINE, share) for share in (0.0, 0.16, 0.28, 0.42)]
_GROUNDS += [mixed(_GROUNDS[2], palette.ACCENT, 0.13)]


def _colours(outside: float, inside: float) -> Array:
    """Return the colour of each kind, given how strongly live cells show."""
    return _packed(
        [
            mixed(ground, ink or ground, inside if 4 * number >= _PLAYED else outside)
            for number, ground in enumerate(_GROUNDS)
            for ink in (None, palette.OLD, palette.NEWBORN, palette.HELD)
        ]
    )


_PALETTE, _UNDIMMED, _BEHIND_NOTES = _colours(0.6, 1), _colours(1, 1), _colours(0.14, 0.28)
_SHADES = _packed(
    [_OUTSIDE]
    + [mixed(mixed(_OUTSIDE, palette.OLD, 0.75), palette.HEADING, n / 255) for n in range(255)]
)

COLOURS = [*_PALETTE.tolist(), *_BEHIND_NOTES.tolist(), *_SHADES[::32].tolist()]
"""The cells' colours as 0xRRGGBB, for a file with a palette."""


class Scene(NamedTuple):
    """All that a picture of the cells depends on."""

    state: PlayState
    context: Context
    voices: tuple[ResolvedVoice, ...]
    camera: Camera
    has_notes: bool = False
    """Whether a tune's notes are drawn over the cells, which are then faint."""
    drawing: World | None = None
    """What the cells have grown from. It stays faintly behind them."""


class Picture(NamedTuple):
    scene: Scene
    image: pygame.Surface
    corner: tuple[int, int]
    """The cell whose lower-left corner is at the image's top left."""
    kinds: Array | None = None
    """Each cell's kind, from the top row down, where cells are large enough to tell apart."""

    def cell_boxes(self, rows: Array, columns: Array) -> list[pygame.Rect]:
        """Return where cells of `kinds` are in the image, without the gaps around them."""
        wide, tall = self.scene.camera.cell_size
        gap = gap_between(self.scene.camera)
        corners = zip((columns * wide + gap).tolist(), (rows * tall + gap).tolist(), strict=True)
        return [pygame.Rect(corner, (wide - gap, tall - gap)) for corner in corners]

    def colours(self) -> list[pygame.Color]:
        """Return the colour of each kind."""
        words = _BEHIND_NOTES if self.scene.has_notes else _PALETTE
        return [pygame.Color(word << 8 | 255) for word in words.tolist()]


class Change(NamedTuple):
    """A birth or a death, at its place in a picture's image."""

    box: pygame.Rect
    ink: pygame.Color
    ground: pygame.Color | None
    """What hides a birth in the picture until it has grown. A death has none."""


def gap_between(camera: Camera) -> int:
    side = min(camera.cell_size)
    return 1 + side // 26 if side >= _GAPS_FROM else 0


def picture(scene: Scene) -> Picture:
    state, camera = scene.state, scene.camera
    if camera.level:
        covered, counts = universe_of(state.world).density(camera.view, camera.level)
        live = np.flatnonzero(counts)
        shares = counts.ravel()[live].astype(np.float32) / np.float32(max(counts.max(), 1))
        pixels = np.full(counts.shape, _SHADES[0])
        pixels.ravel()[live] = _SHADES[1 + (np.sqrt(shares) * 254).astype(np.uint8)]
        return Picture(scene, _surface(pixels[::-1]), (covered.x, covered.top + 1))
    view, gap, sides = camera.view, gap_between(camera), camera.cell_size
    colours = _BEHIND_NOTES if scene.has_notes else _PALETTE if gap else _UNDIMMED
    kinds = _kinds(scene, view)[::-1]
    image = _surface(colours.take(kinds))
    if sides != (1, 1):
        image = pygame.transform.scale_by(image, sides)
    made = Picture(scene, image, (view.x, view.top + 1), kinds if gap else None)
    if gap:
        for x in range(0, image.width, sides[0]):
            image.fill(palette.GROUND, (x, 0, gap, image.height))
        for y in range(0, image.height, sides[1]):
            image.fill(palette.GROUND, (0, y, image.width, gap))
        _mark_deaths(made, kinds)
    return made


def _mark_deaths(made: Picture, kinds: Array) -> None:
    """Leave a dot where a cell has just died."""
    scene = made.scene
    if scene.state.previous is None or scene.has_notes:
        return
    before = universe_of(scene.state.previous).grid(scene.camera.view)[::-1]
    died = np.nonzero(before & (kinds & _LIFE == 0))
    dot = pygame.Rect(0, 0, side := max(min(scene.camera.cell_size) // 6, 2), side)
    for box in made.cell_boxes(*died) if len(died[0]) <= _MOST_MARKED else ():
        made.image.fill(palette.FAINT, dot.move_to(center=box.center))


def changes(before: Picture, after: Picture) -> list[Change]:
    """Return the births and deaths from one generation's picture to another's in the same view."""
    old, new = before.scene, after.scene
    if before.kinds is None or after.kinds is None or old.camera != new.camera:
        return []
    changed = np.nonzero((before.kinds & _LIFE > 0) != (after.kinds & _LIFE > 0))
    if len(changed[0]) > _MOST_MARKED or old.state.world.generation == new.state.world.generation:
        return []
    old_inks, inks = before.colours(), after.colours()

    def change(box: pygame.Rect, was: int, now: int) -> Change:
        if now & _LIFE:
            return Change(box, inks[now], inks[now & ~_LIFE])
        return Change(box, old_inks[was], None)

    kinds = before.kinds[changed].tolist(), after.kinds[changed].tolist()
    return list(map(change, after.cell_boxes(*changed), *kinds))


def _kinds(scene: Scene, view: Rect) -> Array:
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
    if scene.drawing is not None and gap_between(scene.camera):
        kinds[universe_of(scene.drawing).grid(view) & (kinds > 0)] = _DRAWN
    alive, born = state.cells(view)
    kinds += alive.view(np.uint8) + born.view(np.uint8)
    if universe.held.tile_count:
        kinds |= _LIFE * universe.holding().grid(view).view(np.uint8)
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
    image = pygame.transform.scale_by(image, camera.cell_size)
    image.set_alpha(150)
    return image, camera.pixel(seen.x, seen.top + 1)
