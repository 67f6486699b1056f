"""Text around and over the grid: the heading, hints, notices and progress."""

import pygame

from lifemusic.graphics import palette
from lifemusic.graphics.text import place, rendered_text, shortened
from lifemusic.piece.section_titles import section_title
from lifemusic.studio.studio import Studio
from lifemusic.studio.worker import Job
from lifemusic.window.hints import Hint
from lifemusic.window.screen import Screen

_PROGRESS_DELAY_S = 0.4


def draw_heading(
    surface: pygame.Surface, screen: Screen, area: pygame.Rect, studio: Studio
) -> None:
    """Write the generation and the population, as fully as there is room for."""
    px, document, title = screen.px, studio.document, None
    generation, population = document.world.generation, document.world.population
    if document.song.form:
        shown = "Your drawing" if document.on_drawing else "Sketch"
        shown = section_title(document.song, document.entry) if document.entry else shown
        shown = f"Section {shown}" if len(shown) < 4 else shown
        title = rendered_text(shortened(shown, px(13), px(110)), px(13), palette.HEADING, "Bold")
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


def _words(screen: Screen, hint: Hint, widest: int) -> pygame.Surface:
    text, size = hint.text[:600], screen.px(13)
    sentence = text[:1].upper() + text[1:] if text.partition(" ")[0].isalpha() else text
    words = rendered_text(sentence, size, hint.ink)
    return words if words.width <= widest else rendered_text(sentence, size, hint.ink, wrap=widest)


def _draw_bar(surface: pygame.Surface, screen: Screen, under: pygame.Rect, hint: Hint) -> None:
    if hint.fraction is not None:
        bar = pygame.Rect(under.bottomleft, (under.width, screen.px(3)))
        surface.fill(palette.LINE, bar)
        surface.fill(palette.HEADING, bar.move_to(width=round(bar.width * hint.fraction)))


def _banner(screen: Screen, hint: Hint, widest: int) -> pygame.Surface:
    px, words = screen.px, _words(screen, hint, widest - screen.px(24))
    image = pygame.Surface((words.width + px(24), words.height + px(14)), pygame.SRCALPHA)
    pygame.draw.rect(image, palette.CONTROL, image.get_rect(), border_radius=px(6))
    pygame.draw.rect(image, palette.LINE, image.get_rect(), px(1), border_radius=px(6))
    _draw_bar(image, screen, place(image, words, center=image.get_rect().center), hint)
    return image


def draw_hint(surface: pygame.Surface, screen: Screen, hint: Hint, line: pygame.Rect) -> None:
    """Write a hint on its line. One that needs more room grows upward, as a banner."""
    words = _words(screen, hint, line.width - screen.px(16))
    if words.height <= line.height:
        box = place(surface, words, midleft=(line.x + screen.px(10), line.centery))
        _draw_bar(surface, screen, box, hint)
    elif hint.text:
        place(surface, _banner(screen, hint, line.width), midbottom=line.midbottom)


def draw_beside(surface: pygame.Surface, screen: Screen, hint: Hint, box: pygame.Rect) -> None:
    """Draw a banner under a box, or over it. With no room for it, it is not shown."""
    image, window = _banner(screen, hint, surface.width - screen.px(24)), surface.get_rect()
    around = box.inflate(0, screen.px(12))
    for spot in image.get_rect(midtop=around.midbottom), image.get_rect(midbottom=around.midtop):
        if hint.text and not spot.clamp(window).colliderect(box):
            surface.blit(image, spot.clamp(window))
            return


def draw_progress(
    surface: pygame.Surface, screen: Screen, job: Job, area: pygame.Rect
) -> pygame.Rect:
    image = _banner(screen, Hint(f"{job.title}…", fraction=job.fraction), area.width)
    return place(surface, image, center=(area.centerx - screen.px(40), area.y + screen.px(28)))
