"""A title as an image, in any script. SDL draws one font and one direction at a time."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

import pygame

from lifemusic.graphics import palette
from lifemusic.graphics.fonts import fonts_for

_MOST_LINES = 3
_LINE_STEP, _BASELINE, _LINE_HEIGHT = 1.4, 1.2, 1.7  # In units of the size.
_WAYS = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N"}
_UNSPACED = "\u3041-\u30fa\u3400-\u9fff"  # Chinese and Japanese, which may break at any letter.
_OPENING = "\u300c\u300e\uff08"  # Their brackets, which must not end a line.
_WORD = re.compile(f" *[{_OPENING}]?[^ ][^ {_UNSPACED}{_OPENING}]*")
_SHAPED = {  # The scripts whose letters join or change places, by the start of a letter's name.
    "ARABIC": "Arab", "HEBREW": "Hebr", "SYRIAC": "Syrc", "THAANA": "Thaa", "DEVANAGARI": "Deva",
    "BENGALI": "Beng", "GURMUKHI": "Guru", "GUJARATI": "Gujr", "ORIYA": "Orya", "TAMIL": "Taml",
    "TELUGU": "Telu", "KANNADA": "Knda", "MALAYALAM": "Mlym", "SINHALA": "Sinh", "THAI": "Thai",
    "LAO": "Laoo", "TIBETAN": "Tibt", "MYANMAR": "Mymr", "KHMER": "Khmr",
}  # fmt: skip


class _Style(NamedTuple):
    font: str
    script: str
    way: str
    """L or R for the way that the text runs, N for a number, and "" for spaces and punctuation."""


def title_image(text: str, size_px: int, colour: palette.Colour, widest_px: int) -> pygame.Surface:
    """Return a title in bold, centred on at most three lines, and made smaller if it must be."""
    text = unicodedata.normalize("NFC", text).replace("\N{COMBINING ENCLOSING KEYCAP}", "")
    pen = _Pen(fonts_for(text.replace("\n", " ") + " "), size_px, colour, _first_way(text))
    *first, rest = text.split("\n", _MOST_LINES - 1)
    paragraphs = [_WORD.findall(each) for each in (*first, rest.replace("\n", " "))]
    widths = {word: pen.line(word).get_width() for words in paragraphs for word in words}
    room = float(widest_px)
    while len(lines := list(_wrapped(paragraphs, widths, room))) > _MOST_LINES:
        room *= 1.05
    images, step = [pen.line(line.strip()) for line in lines], round(_LINE_STEP * size_px)
    width = max(image.get_width() for image in images)
    whole = _clear((width, step * (len(images) - 1) + images[0].get_height()), colour)
    for number, image in enumerate(images):
        whole.blit(image, ((width - image.get_width()) // 2, number * step))
    if width <= widest_px:
        return whole
    return pygame.transform.smoothscale(whole, (widest_px, whole.get_height() * widest_px // width))


def _wrapped(paragraphs: list[list[str]], widths: Mapping[str, int], room: float) -> Iterator[str]:
    for words in paragraphs:
        line, used = "", 0
        for word in words:
            if line and used + widths[word] > room:
                yield line
                line, used = "", 0
            line, used = line + word, used + widths[word]
        yield line


def _clear(size: tuple[int, int], colour: palette.Colour) -> pygame.Surface:
    """Return a transparent surface in the text's colour, so that scaling leaves no dark edges."""
    surface = pygame.Surface(size, pygame.SRCALPHA)
    surface.fill((*colour, 0))
    return surface


def _way(letter: str) -> str:
    return _WAYS.get(unicodedata.bidirectional(letter), "")


def _first_way(text: str) -> str:
    return next((way for way in map(_way, text) if way in ("L", "R")), "L")


class _Pen(NamedTuple):
    """Draws the lines of one title."""

    fonts: Mapping[str, str]
    size_px: int
    colour: palette.Colour
    way: str

    def line(self, text: str) -> pygame.Surface:
        runs = [self._run(style, letters) for style, letters in self._from_the_left(text)]
        width = max(sum(image.get_width() for image, _ in runs), 1)
        line, left = _clear((width, round(_LINE_HEIGHT * self.size_px)), self.colour), 0
        for image, ascent in runs:
            line.blit(image, (left, round(_BASELINE * self.size_px) - ascent))
            left += image.get_width()
        return line

    def _run(self, style: _Style, text: str) -> tuple[pygame.Surface, int]:
        """Return some letters of one style as an image, and the height of that above the line."""
        face = pygame.Font(style.font, self.size_px)
        if style.script:
            face.set_script(style.script)
        if style.way == "R":
            face.set_direction(pygame.DIRECTION_RTL)
        if not face.size(text)[0]:
            return _clear((0, 0), self.colour), 0
        image, ascent, height = (
            face.render(text, True, self.colour),
            face.get_ascent(),
            face.get_height(),
        )
        face.point_size *= 2
        if face.get_height() != height:
            return image, ascent
        scale = 1.2 * self.size_px / height  # Colour emoji come in one size.
        return pygame.transform.smoothscale_by(image, scale), round(ascent * scale)

    def _styles(self, text: str) -> Iterator[_Style]:
        style = None
        for at, letter in enumerate(text):
            kind = unicodedata.category(letter)
            if not (style and (kind[0] == "M" or kind == "Cf")):  # These go with the letter before.
                script = _SHAPED.get(unicodedata.name(letter, "").partition(" ")[0], "")
                in_number = at and re.fullmatch(r"\d[.,:/]\d", text[at - 1 : at + 2])
                style = _Style(self.fonts[letter], script, "N" if in_number else _way(letter))
            yield style

    def _from_the_left(self, text: str) -> list[tuple[_Style, str]]:
        """Return a line's runs in the order that they stand, by Unicode's main rules."""
        styled = groupby(zip(self._styles(text), text, strict=True), lambda each: each[0])
        runs = [(style, "".join(letter for _, letter in group)) for style, group in styled]
        ways, last = [], self.way
        for style, _ in runs:  # A number takes its place as the words before it do.
            last = style.way if style.way in ("L", "R") else last
            ways.append(style.way and last)
        placed = []
        for at, (style, letters) in enumerate(runs):
            before = next(filter(None, reversed(ways[: at + 1])), self.way)
            way = before if before == next(filter(None, ways[at:]), self.way) else self.way
            placed.append((way, (style._replace(way=style.way or way), letters)))
        groups = [
            [run for _, run in group][:: -1 if way == "R" else 1]
            for way, group in groupby(placed, lambda each: each[0])
        ]
        return [run for group in groups[:: -1 if self.way == "R" else 1] for run in group]
