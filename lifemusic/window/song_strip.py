"""The song strip: a card for each place in the form. It takes no room until there is one."""

from functools import partial

import pygame

from lifemusic.control.addresses import CONTROLS
from lifemusic.control.map_file import Target
from lifemusic.graphics import palette
from lifemusic.graphics.cells import thumbnail
from lifemusic.graphics.text import font, place, rendered_text, shortened
from lifemusic.piece.section import SECTION_SETTINGS
from lifemusic.studio.actions import ACTIONS, can_retake
from lifemusic.studio.outline import Card
from lifemusic.studio.sketch import is_composed
from lifemusic.window import dialogs, learn
from lifemusic.window.bindings import BINDINGS
from lifemusic.window.dialog import Dialog
from lifemusic.window.form import PANEL_WIDTH, Form, action_face, tip
from lifemusic.window.icons import icon
from lifemusic.window.pointer import DOUBLE_CLICK_S
from lifemusic.window.shell import Shell
from lifemusic.window.toolbars import SIDE, Toolbar, width_of
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Button, Entry, Face, Readout

HEIGHT = 110
_HEADER, _MARGIN, _GAP = 36, 8, 4
_WIDEST, _NARROWEST = 96, 48
_DRAG = 6


def _section_dialog(shell: Shell) -> None:
    dialog = Dialog(shell, "Section", (PANEL_WIDTH + 4, 270))
    form, rename = Form(shell, dialog, y=50), partial(shell.perform, "rename")
    name = BINDINGS["rename"].tip
    Entry(dialog, form.row("Name"), lambda: shell.studio.document.section or "", rename, name)
    form.settings(each for each in SECTION_SETTINGS.values() if each.page == "Section")
    dialog.answers(("Done", None, partial(dialog.focus, None)))
    dialog.keys[pygame.K_ESCAPE], dialog.popup = dialog.close, True


def _sketch_button(shell: Shell, bar: Toolbar) -> None:
    """Add Sketch, and in the same place for a composed song, Drawing."""

    def face(name: str) -> Face | None:
        is_shown = is_composed(shell.studio.document.song) == (name == "drawing")
        return action_face(shell, name, name.title()) if is_shown else None

    room = bar.room(width_of("Drawing", ""))
    for name in ("sketch", "drawing"):
        text = tip(ACTIONS[name].help, "next_card")
        Button(bar.group, room, partial(face, name), partial(shell.perform, name), text)


def _fitted_name(name: str, size: int, width: int) -> str:
    """Return a name that fits a width, and still ends in its number."""
    stem = name.rstrip("0123456789'")
    return shortened(stem, size, width - font(size).size(name[len(stem) :])[0]) + name[len(stem) :]


def _toolbar(shell: Shell) -> WidgetGroup:
    bar, song = Toolbar(shell, 700, _HEADER, x=_MARGIN), shell.studio.song
    bar.bindings("play_song")
    text = "The song's length in minutes"
    Readout(bar.group, bar.room(40), lambda: f" {song.outline.minutes}", text, palette.TEXT)
    _sketch_button(shell, bar)
    bar.action("whole_song", "Edit all")
    bar.bindings("| new_take repeat")
    for sign, way, verb in (("minus", -1, "Shorten"), ("plus", 1, "Lengthen")):
        face = partial(action_face, shell, "lengthen", "", sign)
        run = partial(shell.perform, "lengthen", way)
        bar.button(SIDE, face, run, tip(f"{verb} the section", "lengthen"))
    bar.button(
        66,
        lambda: Face("More…", enabled=song.section is not None),
        partial(_section_dialog, shell),
        "The section's name, bars, fade, change of tempo and ending",
    )
    bar.bindings("delete | ending")
    return bar.fitted()


class SongStrip:
    def __init__(self, shell: Shell) -> None:
        self._shell, self._song, self._px = shell, shell.studio.song, shell.screen.px
        self.toolbar = _toolbar(shell)
        self.rect = pygame.Rect(0, 0, 0, 0)
        self._first = 0  # The leftmost card, where they do not all fit.
        self._followed: int | None = None
        self._held: tuple[int, int] | None = None  # A card, and the x that it was pressed at.
        self._dragged_x: int | None = None
        self._clicked: tuple[int, float] | None = None
        self._thumbnails: dict[tuple[int, tuple[int, int]], tuple[Card, pygame.Surface]] = {}

    @property
    def shown(self) -> bool:
        return bool(self._shell.studio.document.song.form)

    def _fit(self) -> tuple[int, int]:
        """Return the distance from one card to the next, and how many there is room for."""
        room = self.rect.width - self._px(2 * _MARGIN - _GAP)
        pitch = room // max(len(self._song.entries), 1)
        pitch = min(max(pitch, self._px(_NARROWEST)), self._px(_WIDEST))
        return pitch, max(room // pitch, 1)

    def box(self, number: int) -> pygame.Rect:
        px, (pitch, _) = self._px, self._fit()
        x = self.rect.x + px(_MARGIN) + (number - self._first) * pitch
        return pygame.Rect(x, self.rect.y + px(_HEADER), pitch - px(_GAP), px(HEIGHT - _HEADER - 6))

    def _slot(self, x: int) -> int:
        return self._first + (x - self.rect.x - self._px(_MARGIN)) // self._fit()[0]

    def card_at(self, pixel: tuple[int, int]) -> int | None:
        number = self._slot(pixel[0])
        is_card = self.rect.collidepoint(pixel) and 0 <= number < len(self._song.entries)
        return number if is_card and self.box(number).collidepoint(pixel) else None

    def _retake_box(self, card: pygame.Rect) -> pygame.Rect:
        return self._shell.screen.rect((0, 0, 20, 16)).move_to(bottomright=card.bottomright)

    def retake_at(self, pixel: tuple[int, int]) -> int | None:
        """Return the card whose button for a new take is at a pixel."""
        number = self.card_at(pixel)
        is_on = number is not None and self._retake_box(self.box(number)).collidepoint(pixel)
        return number if is_on and can_retake(self._shell.studio, number) else None

    def control(self, number: int) -> Target:
        """Return what a pad learns on a card: its name, or its place if another has that name."""
        entries = self._song.entries
        is_first = entries.index(entries[number]) == number
        return Target(CONTROLS["/section"], str(entries[number] if is_first else number + 1))

    def _target(self, x: int) -> int:
        return min(max(self._slot(x), 0), len(self._song.entries) - 1)

    def handle(self, event: pygame.Event, pixel: tuple[int, int], on_widget: bool) -> None:
        left = getattr(event, "button", None) == pygame.BUTTON_LEFT
        if event.type == pygame.MOUSEBUTTONDOWN and left and not on_widget:
            number = self.card_at(pixel)
            self._held, self._dragged_x = None if number is None else (number, pixel[0]), None
        elif event.type == pygame.MOUSEMOTION and self._held:
            if self._dragged_x is not None or abs(pixel[0] - self._held[1]) > self._px(_DRAG):
                self._dragged_x = pixel[0]
        elif event.type == pygame.MOUSEBUTTONUP and left and self._held:
            (number, _), x = self._held, self._dragged_x
            self._held = self._dragged_x = None
            if x is None and self.retake_at(pixel) == number:
                self._shell.perform("retake_card", number)
            elif x is None:
                self._click(number)
            else:
                self._shell.perform("drop_card", number, self._target(x))
        elif event.type == pygame.MOUSEWHEEL and self.rect.collidepoint(pixel):
            self._first += event.x - event.y

    def _click(self, number: int) -> None:
        before, now_s = self._clicked, self._shell.studio.now()
        self._clicked = number, now_s
        is_double = before and before[0] == number and now_s < before[1] + DOUBLE_CLICK_S
        if is_double and self._song.section:
            dialogs.rename_section(self._shell)
        else:
            self._shell.perform("card", number)

    def draw(self, surface: pygame.Surface) -> None:
        entries, selected, (_, room) = self._song.entries, self._song.place, self._fit()
        if selected is not None and selected != self._followed:
            self._first = min(max(self._first, selected - room + 1), selected)
        self._first, self._followed = max(min(self._first, len(entries) - room), 0), selected
        surface.fill(palette.PANEL, self.rect)
        surface.fill(palette.LINE, (*self.rect.topleft, self.rect.width, 1))
        surface.set_clip(self.rect)
        order = list(range(len(entries)))
        dragged = self._held[0] if self._held and self._held[0] in order else None
        if dragged is not None and self._dragged_x is not None:
            order.insert(self._target(self._dragged_x), order.pop(dragged))
        for slot in range(self._first, min(self._first + room + 1, len(order))):
            number = order[slot]
            lit = number == selected or (number == dragged and self._dragged_x is not None)
            self._draw_card(surface, self.box(slot), number, lit)
            learn.mark(self._shell, surface, self.box(slot), self.control(number))
        surface.set_clip(None)

    def _draw_card(self, surface: pygame.Surface, box: pygame.Rect, number: int, lit: bool) -> None:
        px, entry, cards = self._px, self._song.entries[number], self._song.outline.cards
        pygame.draw.rect(
            surface, palette.CHOSEN if lit else palette.CONTROL, box, border_radius=px(5)
        )
        name = _fitted_name(str(entry), px(12), box.width - px(10))
        label = rendered_text(name, px(12), palette.TEXT, "Bold")
        place(surface, label, topleft=(box.x + px(5), box.y + px(1)))
        if number < len(cards) and cards[number].place.entry == entry:
            card = cards[number]
            area = pygame.Rect(box.x + px(4), box.y + px(19), box.width - px(8), px(33))
            surface.fill(palette.GROUND, area)
            place(surface, self._thumbnail(card, area.size), center=area.center)
            bars = rendered_text(
                f"{card.bars} bar{'s' if card.bars > 1 else ''}", px(10), palette.QUIET
            )
            place(surface, bars, bottomleft=(box.x + px(5), box.bottom - px(1)))
        if can_retake(self._shell.studio, number):
            place(surface, icon("loop", px(13), palette.TEXT), center=self._retake_box(box).center)
        if number == self._shell.studio.launcher.place:
            pygame.draw.rect(surface, palette.ACCENT, box, px(2), border_radius=px(5))
        heard = self._shell.studio.transport.position
        if heard and (playing := heard.clip.placement) and playing.number == number:
            share = (heard.tick - playing.tick) / (playing.end_tick - playing.tick)
            surface.fill(
                palette.ACCENT, (box.x + share * (box.width - px(2)), box.y, px(2), box.height)
            )

    def _picture(self, card: Card, size: tuple[int, int]) -> pygame.Surface:
        """Return a card's cells, or its tune as a piano roll that fills the size."""
        if card.place.piece.voices[0].role != "tune":
            return thumbnail(card.cells, size, palette.NEWBORN)
        if not card.cells.any():
            return rendered_text("no tune", self._px(10), palette.FAINT)
        roll = thumbnail(card.cells, card.cells.shape[::-1], palette.TUNE)
        return pygame.transform.scale(roll, (size[0] - self._px(4), size[1] - self._px(3)))

    def _thumbnail(self, card: Card, size: tuple[int, int]) -> pygame.Surface:
        key = card.place.number, size
        if key not in self._thumbnails or self._thumbnails[key][0] is not card:
            self._thumbnails[key] = card, self._picture(card, size)
        return self._thumbnails[key][1]
