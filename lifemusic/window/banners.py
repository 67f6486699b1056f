"""Overlays: the heading, notices, progress and tooltips."""

import pygame

from lifemusic.graphics import palette
from lifemusic.graphics.text import place, rendered_text, shortened
from lifemusic.runtime import compiling
from lifemusic.studio.studio import Studio
from lifemusic.studio.worker import Job
from lifemusic.window.screen import Screen

_NOTICE_S, _ERROR_S = 7, 14
_PROGRESS_DELAY_S = 0.4


def draw_heading(
    surface: pygame.Surface, screen: Screen, area: pygame.Rect, studio: Studio
) -> None:
    """Write the generation and the population, as fully as there is room for."""
    px, document, title = screen.px, studio.document, None
    generation, population = document.world.generation, document.world.population
    if document.song.form:
        shown = document.section or ("Your drawing" if document.on_drawing else "Sketch")
        shown = f"Section {shown}" if document.section and len(shown) < 8 else shown
        title = rendered_text(shortened(shown, px(13), px(110)), px(13), palette.NEWBORN, "Bold")
    room = area.width - (title.width + px(16) if title else 0)
    rough = f"{population:,}" if population < 10**6 else f"{population:.1e}".replace("e+", "e")
    for words in (
        ("Generation", f"{generation:,}", "Population", f"{population:,}"),
        ("Generation", f"{generation:,}", "Population", rough),
        ("Gen", f"{generation:,}", "Pop", rough),
        ("Gen", f"…{generation % 10**9:011,}", "Pop", rough),
    ):
        names = [rendered_text(name, px(12), palette.QUIET) for name in words[::2]]
        figures = [rendered_text(figure, px(16), palette.TEXT, "Bold") for figure in words[1::2]]
        if sum(image.width for image in names + figures) + px(44) <= room:
            break
    surface.fill(palette.PANEL, area)
    left = area.x + px(10)
    if title:
        left = place(surface, title, midleft=(left, area.centery)).right + px(16)
    for name, figure in zip(names, figures, strict=True):
        left = place(surface, name, midleft=(left, area.centery + px(1))).right
        place(surface, figure, midleft=(left + px(7), area.centery))
        left += px(20) + max(figure.width, px(40))


def slow_job(studio: Studio) -> Job | None:
    """Return the job that has run long enough to need a progress bar."""
    job = studio.workers.shown
    return job if job and studio.now() > job.started_s + _PROGRESS_DELAY_S else None


def message(studio: Studio) -> tuple[str, palette.Colour] | None:
    """Return the notice that is current, or else what is wrong with a port."""
    if compiling.happened and not studio.warm:
        return compiling.MESSAGE, palette.TEXT
    text, error, time_s = studio.notices.latest
    if text and studio.now() < time_s + (_ERROR_S if error else _NOTICE_S):
        return text, palette.ERROR if error else palette.TEXT
    return (studio.connections.problem, palette.ERROR) if studio.connections.problem else None


def draw_banner(
    surface: pygame.Surface,
    screen: Screen,
    text: str,
    ink: palette.Colour,
    widest: int,
    **where: tuple[int, int],
) -> pygame.Rect:
    px = screen.px
    sentence = text[:1].upper() + text[1:600] if text.partition(" ")[0].isalpha() else text[:600]
    words = rendered_text(sentence, px(13), ink)
    if words.width > widest - px(24):
        words = rendered_text(sentence, px(13), ink, wrap=widest - px(24))
    box = words.get_rect().inflate(px(24), px(14)).move_to(**where).clamp(surface.get_rect())
    pygame.draw.rect(surface, palette.CONTROL, box, border_radius=px(6))
    pygame.draw.rect(surface, palette.LINE, box, px(1), border_radius=px(6))
    place(surface, words, center=box.center)
    return box


def draw_progress(
    surface: pygame.Surface, screen: Screen, job: Job, area: pygame.Rect
) -> pygame.Rect:
    text, middle = f"{job.title}…", (area.centerx - screen.px(40), area.y + screen.px(28))
    box = draw_banner(surface, screen, text, palette.TEXT, area.width, center=middle)
    bar = pygame.Rect(box.x + screen.px(6), box.bottom - screen.px(5), 0, screen.px(3))
    bar.width = max(round((box.width - screen.px(12)) * job.fraction), screen.px(4))
    surface.fill(palette.NEWBORN, bar)
    return box
