"""The Studio: every control around the grid, with the panel, the mixer and the forecast."""

from collections.abc import Hashable
from functools import partial

import pygame

from lifemusic.graphics import palette
from lifemusic.piece.section import SECTION_SETTINGS
from lifemusic.window import banners, cards, forecast_row, toolbars
from lifemusic.window.bindings import BINDINGS
from lifemusic.window.cards import Cards
from lifemusic.window.dialog import Dialog
from lifemusic.window.form import PANEL_WIDTH, Form, action_face, tip
from lifemusic.window.layout import HINT_HEIGHT, Layout
from lifemusic.window.mixer import MixerBar
from lifemusic.window.panel import Panel
from lifemusic.window.shell import Shell
from lifemusic.window.toolbars import SIDE, Toolbar
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Entry, Face, Readout

_SONG_BAR = 36
_FORECAST_FROM = 760  # A song's window that is lower than this has no room for the thumbnails.


def _section_dialog(shell: Shell) -> None:
    settings = [each for each in SECTION_SETTINGS.values() if each.page == "Section"]
    dialog = Dialog(shell, "Section", (PANEL_WIDTH + 4, 140 + 34 * len(settings)))
    form, rename = Form(shell, dialog, y=50), partial(shell.perform, "rename")
    name = BINDINGS["rename"].tip
    Entry(dialog, form.row("Name"), lambda: shell.studio.document.section or "", rename, name)
    form.settings(settings)
    dialog.answers(("Done", None, partial(dialog.focus, None)))
    dialog.keys[pygame.K_ESCAPE], dialog.popup = dialog.close, True


def _song_bar(shell: Shell) -> WidgetGroup:
    bar, song = Toolbar(shell, 700, _SONG_BAR, x=8), shell.studio.song
    bar.bindings("play_song")
    text = "The song's length in minutes"
    Readout(bar.group, bar.room(34), lambda: song.minutes, text, palette.TEXT)
    bar.bindings("loop_section record")
    toolbars.sketch_button(shell, bar)
    bar.action("whole_song", "Edit all")
    bar.binding("new_take", "")
    bar.bindings("repeat")
    for sign, way, verb in (("minus", -1, "Shorten"), ("plus", 1, "Lengthen")):
        face = partial(action_face, shell, "lengthen", "", sign)
        run = partial(shell.perform, "lengthen", way)
        bar.button(SIDE - 4, face, run, tip(f"{verb} the section", "lengthen"))
    bar.button(
        56,
        lambda: Face("More…", enabled=song.section is not None),
        partial(_section_dialog, shell),
        "The section's name, bars, fade, change of tempo and ending",
    )
    bar.bindings("delete ending")
    return bar.fitted()


class StudioLayout(Layout):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.panel, self._mixer = Panel(shell), MixerBar(shell)
        self.forecast = forecast_row.ForecastRow(shell.screen, shell.studio)
        self._transport, self._corner = toolbars.transport(shell), toolbars.corner(shell)
        self._rail, self._view = toolbars.rail(shell), toolbars.view_buttons(shell)
        self._generations, self._song_bar = toolbars.generation_buttons(shell), _song_bar(shell)
        self._cards, self._heading = Cards(shell), pygame.Rect()

    def depends_on(self) -> Hashable:
        return self.has_song, self._mixer.shown, self.panel.tab

    def lay_out(self, width: int, height: int) -> pygame.Rect:
        px, top, left = self.px, self.px(toolbars.TOP), self.px(toolbars.RAIL)
        right, bottom = width - px(PANEL_WIDTH), height
        self.panel.group.rect.topleft = right, top
        self._corner.rect.right, self._rail.rect.y = width, top
        self._view.rect.topright = right, top
        self._heading = pygame.Rect(left, top, self._view.rect.x - left, px(toolbars.HEADING))
        self.cards = self._cards if self.has_song else None
        if self.cards:
            self.cards.rect = pygame.Rect(0, height - px(cards.HEIGHT), right, px(cards.HEIGHT))
            bottom = self._song_bar.rect.y = self.cards.rect.y - px(_SONG_BAR)
        is_low = self.has_song and height < px(_FORECAST_FROM)
        row = px(forecast_row.HEADER if is_low else forecast_row.HEIGHT)
        self.forecast.rect = pygame.Rect(left, bottom - row, right - left, row)
        self._generations.rect.topright = self.forecast.rect.topright
        self.forecast.buttons_width = self._generations.rect.width
        bottom = self.forecast.rect.y - self._mixer.lay_out(right - left)
        if mixer := self._mixer.group:
            mixer.rect.topleft = left, bottom
        self.groups = [self._transport, self._corner, self._rail, self._view]
        self.groups += [*filter(None, [mixer]), self._generations]
        self.groups += [*([self._song_bar] if self.cards else []), self.panel.group]
        self.hint_line = pygame.Rect(left, bottom - px(HINT_HEIGHT), right - left, px(HINT_HEIGHT))
        below = self._heading.bottom
        return pygame.Rect(left, below, right - left, self.hint_line.y - below)

    def draw(self, surface: pygame.Surface) -> None:
        self.forecast.draw(surface, self.shell.pointed)
        banners.draw_heading(surface, self.shell.screen, self._heading, self.shell.studio)

    def tip_at(self, pixel: tuple[int, int]) -> str:
        generation = self.forecast.generation_at(pixel)
        return "" if generation is None else f"Go to generation {generation:,} and play it"

    def click(self, pixel: tuple[int, int]) -> None:
        if (generation := self.forecast.generation_at(pixel)) is not None:
            self.shell.perform("play_from", generation)
