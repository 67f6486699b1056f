"""The picture of a video, in each shape."""

import math
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pygame
import pytest

import lifemusic
from lifemusic import Piece, World
from lifemusic.formats.exports.format import Excerpt
from lifemusic.formats.exports.video import SIZES, frames_of
from lifemusic.graphics import palette
from lifemusic.music.timeline import initial_state

pytestmark = pytest.mark.slow


@cache
def song():
    line = World((x, round(7 + 5 * math.sin(x / 5))) for x in range(40))
    return lifemusic.compose(line, form="B A", title="A rather long title, to fill the line with")


def pictures(piece, shape, seconds):
    """Return the frames at some whole seconds, indexed [y, x]."""
    frames = frames_of(Excerpt(piece, initial_state(piece), 30), SIZES[shape], 1, (0, 1))
    wanted = islice(enumerate(frames), max(seconds) + 1)
    return [pygame.surfarray.array3d(each).swapaxes(0, 1) for n, each in wanted if n in seconds]


def where(picture, *colours):
    return np.any([(picture == colour).all(axis=2) for colour in colours], axis=0)


def extent(mask):
    """Return the left, top, right and bottom of a mask, as shares of the frame."""
    ys, xs = np.nonzero(mask)
    height, width = mask.shape
    return xs.min() / width, ys.min() / height, xs.max() / width, ys.max() / height


@pytest.mark.parametrize("shape", SIZES)
def test_a_cover_comes_first_and_then_the_tune_and_the_band_fill_the_frame(shape):
    cover, playing = pictures(song(), shape, (0, 4))
    left, top, right, _ = extent(where(cover, palette.NEWBORN))
    assert right - left > 0.85 and extent(where(cover, palette.TEXT))[3] < top
    assert not where(cover, palette.of_voice(0)).any()
    left, _, right, _ = extent(where(playing, palette.of_voice(0)))
    assert right - left > 0.75
    assert all(where(playing, palette.of_voice(index)).any() for index in range(4))
    assert where(playing, palette.PANEL).mean() < 0.25


def test_an_upright_videos_text_is_clear_of_what_phone_apps_cover():
    for picture in pictures(song(), "upright", (0, 4)):
        left, top, right, bottom = extent(where(picture, palette.TEXT, palette.HEADING))
        assert (left >= 0.06, top >= 0.13, right <= 0.86, bottom <= 0.75) == (True,) * 4


def test_the_heading_follows_the_title_the_section_the_chord_and_the_progress():
    early, late = (each[:68] for each in pictures(song(), "wide", (3, 25)))
    (other,) = (each[:68] for each in pictures(replace(song(), title="Another"), "wide", (3,)))
    assert (where(early, palette.TEXT) == where(late, palette.TEXT)).all()
    assert (where(early, palette.TEXT) != where(other, palette.TEXT)).any()
    assert (where(early, palette.HEADING) != where(late, palette.HEADING)).any()
    assert where(early[:55], palette.ACCENT).any()
    assert 4 * where(early[62:], palette.ACCENT).sum() < where(late[62:], palette.ACCENT).sum()


@pytest.mark.parametrize("shape", SIZES)
def test_a_small_pattern_is_shown_large(shape):
    (picture,) = pictures(Piece(lifemusic.load("r-pentomino").advance(8)), shape, (0,))
    left, top, right, bottom = extent(where(picture, palette.NEWBORN, palette.SOUNDING))
    assert right - left > 0.5 and bottom - top > 0.4


@pytest.mark.parametrize("shape", SIZES)
def test_a_cover_keeps_a_small_drawing_square(shape):
    (cover,) = pictures(Piece(lifemusic.load("glider"), title="Glider"), shape, (0,))
    cells = where(cover, palette.NEWBORN)
    assert 0.75 < np.ptp(cells.nonzero()[0]) / np.ptp(cells.nonzero()[1]) < 1.33
