"""What the grid shows, and that it can be seen."""

from itertools import product

import pygame
import pytest

import lifemusic
from lifemusic import Piece, World
from lifemusic.graphics import cells, grid, palette
from lifemusic.graphics.camera import Camera
from lifemusic.life.geometry import Rect
from lifemusic.music import timeline
from lifemusic.music.clip import make_clip
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.form import Entry
from lifemusic.piece.section_titles import section_title

BLINKER = World([(4, 5), (5, 5), (6, 5)])
CAMERA = Camera((800, 600)).filled(Rect(0, 0, 40, 15))


def contrast(one, other):
    """As WCAG 2 defines it."""

    def luminance(colour):
        shares = [each / 255 for each in colour[:3]]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    low, high = sorted(map(luminance, (one, other)))
    return (high + 0.05) / (low + 0.05)


def picture(state, drawing=None):
    piece = Piece(BLINKER)
    scene = cells.Scene(state, state.context(piece), resolved_voices(piece), CAMERA, False, drawing)
    return grid.picture(scene, 1)


def painted(made):
    painter = grid.GridPainter(pygame.Surface((800, 600)), pygame.Rect(0, 0, 800, 600), CAMERA, 1)
    painter.cells(made)
    return painter


def colour(painter, x, y, where="center"):
    box = painter.box(Rect(x, y, 1, 1)).inflate(-4, -4)
    return painter.surface.get_at(getattr(box, where))


def test_text_has_a_contrast_of_four_and_a_half_on_all_that_it_is_written_on():
    grounds = palette.GROUND, palette.PANEL, palette.CONTROL, palette.HOVER, palette.CHOSEN
    pairs = [*product((palette.TEXT, palette.QUIET), grounds), (palette.GROUND, palette.ACCENT)]
    pairs += product((palette.HEADING, palette.ERROR, palette.ACCENT), grounds[:3])
    pairs += product(map(palette.of_voice, range(16)), [palette.PANEL])
    pairs += product([palette.GROUND], grid.KEY_COLOURS[0])
    assert [pair for pair in pairs if contrast(*pair) < 4.5] == []


def test_what_sounds_stands_three_to_one_against_cells_and_notes_and_has_another_shape():
    inks = palette.OLD, palette.NEWBORN, palette.HELD, *map(palette.of_voice, range(16))
    assert min(contrast(palette.SOUNDING, ink) for ink in inks) >= 3
    piece = Piece(BLINKER)
    painter = painted(picture(state := timeline.initial_state(piece)))
    painter.playheads(make_clip(piece, state), 100, 0)
    assert contrast(colour(painter, 4, 5), colour(painter, 6, 5)) >= 3
    assert contrast(colour(painter, 6, 5), colour(painter, 6, 7)) >= 3
    assert colour(painter, 6, 5, "topright") == colour(painter, 6, 5)
    assert colour(painter, 4, 5, "topright") != colour(painter, 4, 5)


def test_births_deaths_and_the_drawing_are_seen():
    first, second = (
        picture(PlayState(BLINKER)),
        picture(PlayState(BLINKER.advance(), BLINKER), BLINKER),
    )
    painter = painted(second)
    born, old, died, empty = (colour(painter, *cell) for cell in ((5, 6), (5, 5), (4, 5), (4, 6)))
    drawn = colour(painter, 4, 5, "topleft")
    assert len({*map(tuple, (born, old, died, empty, drawn))}) == 5
    changes = cells.changes(first, second)
    assert sorted(bool(each.ground) for each in changes) == [False, False, True, True]
    painter.changes(second, changes, 0.3)
    assert colour(painter, 5, 6) == born != colour(painter, 5, 6, "topleft")
    assert colour(painter, 4, 5) == colour(painted(first), 4, 5)


@pytest.mark.parametrize("steps", range(8))
def test_a_stretched_view_keeps_the_cell_under_the_pointer_as_it_zooms(steps):
    camera, spot = CAMERA, (333, 222)
    for _ in range(steps):
        camera = camera.zoomed(False, spot)
    x, y = camera.cell(spot)
    assert abs(x - 16) <= 1 and abs(y - 9) <= 1
    assert pygame.Rect(camera.box(Rect(x, y, 1, 1))).collidepoint(spot)


def test_only_a_composed_songs_sections_read_as_verse_and_chorus():
    song, names = lifemusic.compose(BLINKER), ["intro", "A1", "B", "C", "end", "Solo"]
    titles = [section_title(song, Entry(name)) for name in names]
    assert titles == ["Intro", "Verse 1", "Chorus", "Bridge", "Ending", "Solo"]
    assert section_title(Piece(BLINKER), Entry("A", 1)) == "A'"
