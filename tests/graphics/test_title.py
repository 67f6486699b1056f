"""Titles as images."""

import numpy as np
import pygame
import pytest

from lifemusic.graphics.title import title_image
from tests.parts import PACKAGES, missing

WHITE = 255, 255, 255


def ink(text, widest=2000):
    return pygame.surfarray.array_alpha(title_image(text, 40, WHITE, widest))


def need_font(name):
    pygame.font.init()
    if not pygame.font.match_font(name):
        missing(f"the font {name}: apt install {PACKAGES}")


def lines_in(alpha):
    return np.count_nonzero(np.diff((alpha > 40).any(axis=0).astype(int), prepend=0) == 1)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("one", 1),
        ("one\nmore", 2),
        ("one " * 6, 2),
        ("one " * 50, 3),
        ("a\n" * 9 + "a", 3),
        ("国" * 12, 2),
        ("m" * 200, 1),
    ],
)
def test_it_fits_on_three_lines(text, lines):
    alpha = ink(text, 300)
    assert len(alpha) <= 300 and lines_in(alpha) == lines


def test_a_short_line_is_centred():
    alpha = ink("mmmmmmmm\no")
    columns = np.flatnonzero(alpha[:, alpha.shape[1] // 2 :].any(axis=1))
    assert columns.mean() == pytest.approx(len(alpha) / 2, abs=2)


@pytest.mark.parametrize("letters", ["夜の", "这说", "밤의", "لم", "של", "აბ"])
def test_common_scripts_need_no_font_of_the_system(monkeypatch, letters):
    monkeypatch.setattr(pygame.font, "get_fonts", list)
    assert not np.array_equal(*map(ink, letters))
    assert np.array_equal(ink("\U00050000"), ink("\U00050001")) and ink("\U00050000").any()


def test_hebrew_runs_from_the_right_and_its_numbers_and_english_do_not():
    words = np.concatenate([ink(each) for each in ("my", "song", "3.5", "ב", "א")])
    line = ink("א ב 3.5 my song")
    assert np.array_equal(line[line.any(axis=1)], words[words.any(axis=1)])
    assert np.array_equal(ink("אב")[:15], ink("ב")[:15])


def test_arabic_letters_join():
    assert np.count_nonzero(np.diff(ink("سلسل").any(axis=1).astype(int), prepend=0) == 1) == 1


def test_hindi_is_shaped_in_a_font_of_the_system():
    need_font("lohitdevanagari")
    assert len(ink("क्ष")) < 1.3 * len(ink("क"))
    assert not np.array_equal(ink("क"), ink("ष"))


def test_emoji_are_in_colour_and_as_large_as_letters():
    need_font("notocoloremoji")
    image = title_image("😀", 40, WHITE, 2000)
    red, _, blue, _ = pygame.transform.average_color(image, consider_alpha=True)
    assert 40 <= image.get_width() <= 60 and red > blue + 50
