"""The song's timeline: a ruler to click on, over a card for each section, as wide as it is long."""

from itertools import accumulate

import pygame

from lifemusic.control.addresses import CONTROLS
from lifemusic.control.map_file import Target
from lifemusic.graphics import palette
from lifemusic.graphics.cells import thumbnail
from lifemusic.graphics.text import font, place, rendered_text, shortened
from lifemusic.piece.section_titles import section_title
from lifemusic.studio.actions import can_retake
from lifemusic.studio.outline import Card
from lifemusic.window import dialogs, learn
from lifemusic.window.focus import ARROWS, ENTER, Focusable
from lifemusic.window.icons import icon
from lifemusic.window.pointer import DOUBLE_CLICK_S
from lifemusic.window.shell import Shell

HEIGHT = 84
_RULER, _MARGIN, _GAP = 18, 8, 3
_NARROWEST, _WIDEST_BAR = 52, 64
_DRAG = 6


def widths(lengths: list[float], room: float, least: float, most_each: float) -> list[float]:
    """Share out room in proportion to lengths, with at least some for the shortest."""
    each = most_each
    for short in range(len(ordered := sorted(lengths))):
        each = min((room - short * least) / sum(ordered[short:]), most_each)
        if ordered[short] * each >= least:
            break
    else:
        each = min(least / min(lengths), most_each)  # They do not all fit, and will scroll.
    return [max(length * each, least) for length in lengths]


def _fitted_name(name: str, size: int, width: int) -> str:
    """Return a name that fits a width, and still ends in its number."""
    stem = name.rstrip("0123456789'")
    return shortened(stem, size, width - font(size).size(name[len(stem) :])[0]) + name[len(stem) :]


class Cards(Focusable):
    """With the keyboard's focus, the arrows move along the ruler by bars, and Enter goes there."""

    def __init__(self, shell: Shell) -> None:
        self._shell, self._song, self._px = shell, shell.studio.song, shell.screen.px
        self.rect = pygame.Rect(0, 0, 0, 0)
        self._scrolled = 0
        self._followed: int | None = None
        self._held: tuple[int, int] | None = None  # A card, and the x that it was pressed at.
        self._dragged_x: int | None = None
        self._clicked: tuple[int, float] | None = None
        self._marked = 0  # The bar that the keyboard is on.
        self._thumbnails: dict[int, tuple[Card, tuple[int, int], pygame.Surface]] = {}
        self._laid_out: tuple[object, list[int]] = None, []

    def _bars(self) -> list[int]:
        known = {card.place.entry: card.bars for card in self._song.outline.cards}
        return [max(known.get(entry, 1), 1) for entry in self._song.entries]

    def _edges(self) -> list[int]:
        """Return the x at which each card starts, and that at which the last ends."""
        px, bars = self._px, self._bars()
        if self._laid_out[0] != (key := (bars, self.rect.width)):
            room = self.rect.width - px(2 * _MARGIN - _GAP)
            each = widths([*bars], room, px(_NARROWEST), px(_WIDEST_BAR)) if bars else []
            self._laid_out = key, [round(x) for x in accumulate(each, initial=px(_MARGIN))]
        return [self.rect.x + x - self._scrolled for x in self._laid_out[1]]

    def card(self, number: int) -> pygame.Rect:
        left, right = self._edges()[number : number + 2]
        return self._card_between(left, right)

    def _card_between(self, left: int, right: int) -> pygame.Rect:
        px = self._px
        width, height = right - left - px(_GAP), self.rect.height - px(_RULER + 6)
        return pygame.Rect(left, self.rect.y + px(_RULER), width, height)

    def _nearest(self, x: int) -> int:
        return sum(edge <= x for edge in self._edges()[1:-1])

    def card_at(self, pixel: tuple[int, int]) -> int | None:
        if not (self.rect.collidepoint(pixel) and self._song.entries):
            return None
        number = self._nearest(pixel[0])
        return number if self.card(number).collidepoint(pixel) else None

    def ruler_at(self, pixel: tuple[int, int]) -> tuple[int, float] | None:
        """Return the place in the form under a pixel of the ruler, and how far through it."""
        ruler = self.rect.move_to(height=self._px(_RULER))
        if not (ruler.collidepoint(pixel) and self._song.entries and pixel[0] < self._edges()[-1]):
            return None
        box = self.card(number := self._nearest(pixel[0]))
        return number, min(max((pixel[0] - box.x) / box.width, 0), 0.999)

    def retake_box(self, card: pygame.Rect) -> pygame.Rect:
        return self._shell.screen.rect((0, 0, 24, 22)).move_to(topright=card.topright)

    def _has_retake(self, number: int, card: pygame.Rect) -> bool:
        return card.width > self._px(76) and can_retake(self._shell.studio, number)

    def retake_at(self, pixel: tuple[int, int]) -> int | None:
        """Return the card whose button for a new take is at a pixel."""
        if (number := self.card_at(pixel)) is None:
            return None
        box = self.card(number)
        return (
            number
            if self.retake_box(box).collidepoint(pixel) and self._has_retake(number, box)
            else None
        )

    def control(self, number: int) -> Target:
        """Return what a pad learns on a card: its name, or its place if another has that name."""
        entries = self._song.entries
        is_first = entries.index(entries[number]) == number
        return Target(CONTROLS["/section"], str(entries[number] if is_first else number + 1))

    def handle(self, event: pygame.Event, pixel: tuple[int, int]) -> None:
        left = getattr(event, "button", None) == pygame.BUTTON_LEFT
        if event.type == pygame.MOUSEBUTTONDOWN and left:
            number = self.card_at(pixel)
            self._held, self._dragged_x = None if number is None else (number, pixel[0]), None
            if spot := self.ruler_at(pixel):
                self._shell.perform("seek", *spot)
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
                self._shell.perform("drop_card", number, self._nearest(x))
        elif event.type == pygame.MOUSEWHEEL and self.rect.collidepoint(pixel):
            self._scrolled += (event.x - event.y) * self._px(_NARROWEST)

    def _click(self, number: int) -> None:
        before, now_s = self._clicked, self._shell.studio.now()
        self._clicked = number, now_s
        is_double = before and before[0] == number and now_s < before[1] + DOUBLE_CLICK_S
        if is_double and self._song.place == number and self._shell.preferences.studio:
            dialogs.rename_section(self._shell)
        else:
            self._shell.perform("card", number)

    def _marked_spot(self) -> tuple[int, float]:
        spots = [(n, bar / bars) for n, bars in enumerate(self._bars()) for bar in range(bars)]
        self._marked = min(max(self._marked, 0), len(spots) - 1)
        return spots[self._marked]

    @property
    def box(self) -> pygame.Rect:
        number, share = self._marked_spot()
        card = self.card(number)
        width = card.width / self._bars()[number]
        return pygame.Rect(
            card.x + share * card.width, self.rect.y + self._px(4), width, self._px(10)
        )

    def uses(self, key: pygame.Event) -> bool:
        if key.key in ENTER:
            self._shell.perform("seek", *self._marked_spot())
        elif key.key in ARROWS and ARROWS[key.key][0]:
            self._marked += ARROWS[key.key][0]
            self._bring_into_view(self._marked_spot()[0])
        else:
            return False
        return True

    def _bring_into_view(self, number: int) -> None:
        box = self.card(number)
        self._scrolled += box.x - box.clamp(self.rect.inflate(-self._px(2 * _MARGIN), 0)).x

    def draw(self, surface: pygame.Surface) -> None:
        selected, count = self._song.place, len(self._song.entries)
        if selected is not None and selected != self._followed:
            self._bring_into_view(selected)
        hidden = self._edges()[-1] + self._scrolled + self._px(_MARGIN - _GAP) - self.rect.right
        self._scrolled, self._followed = max(min(self._scrolled, hidden), 0), selected
        surface.fill(palette.PANEL, self.rect)
        surface.set_clip(self.rect)
        edges, order = self._edges(), list(range(count))
        dragged = self._held[0] if self._held and self._held[0] < count else None
        if dragged is not None and self._dragged_x is not None:
            order.insert(self._nearest(self._dragged_x), order.pop(dragged))
        left, heard = edges[0], self._shell.studio.transport.song_position
        for number in order:
            box = self._card_between(left, left := left + edges[number + 1] - edges[number])
            if box.colliderect(self.rect):
                lit = number == selected or (number == dragged and self._dragged_x is not None)
                self._draw_card(surface, box, number, lit)
                self._draw_progress(surface, box, heard[0] + heard[1] - number if heard else -1)
        surface.set_clip(None)

    def _draw_progress(self, surface: pygame.Surface, box: pygame.Rect, share: float) -> None:
        px = self._px
        track = pygame.Rect(box.x, self.rect.y + px(_RULER / 2 - 2), box.width, px(4))
        surface.fill(palette.FAINT, track)
        x = box.x + round(min(max(share, 0), 1) * box.width)
        surface.fill(palette.ACCENT, track.move_to(width=x - box.x))
        if 0 <= share < 1:
            surface.fill(palette.ACCENT, (x - px(1), track.y, px(2), box.bottom - track.y))
            pygame.draw.aacircle(surface, palette.ACCENT, (x, track.centery), px(6))

    def _draw_card(self, surface: pygame.Surface, box: pygame.Rect, number: int, lit: bool) -> None:
        studio, px, cards = self._shell.studio, self._px, self._song.outline.cards
        entry, has_retake = self._song.entries[number], self._has_retake(number, box)
        paint = palette.CHOSEN if lit else palette.CONTROL
        pygame.draw.rect(surface, paint, box, border_radius=px(5))
        title = section_title(studio.document.song, entry)
        name = _fitted_name(title, px(12), box.width - px(30 if has_retake else 7))
        label = rendered_text(name, px(12), palette.TEXT, "Bold")
        place(surface, label, topleft=(box.x + px(4), box.y + px(2)))
        if number < len(cards) and cards[number].place.entry == entry:
            area = pygame.Rect(box.x + px(3), box.y + px(22), box.w - px(6), box.h - px(25))
            surface.fill(palette.GROUND, area)
            place(surface, self._thumbnail(cards[number], area.size), center=area.center)
        if has_retake:
            place(surface, icon("random", px(15), palette.TEXT), center=self.retake_box(box).center)
        if number == studio.launcher.place:
            pygame.draw.rect(surface, palette.ACCENT, box, px(2), border_radius=px(5))
        elif lit and studio.transport.loops_section:
            spot = box.right - px(14), box.bottom - px(14)
            pygame.draw.aacircle(surface, palette.ACCENT, spot, px(11))
            place(surface, icon("loop", px(16), palette.GROUND), center=spot)
        learn.mark(self._shell, surface, box, self.control(number))

    def _picture(self, card: Card, size: tuple[int, int]) -> pygame.Surface:
        """Return a card's cells, or its tune as a piano roll that fills the size."""
        if card.place.piece.voices[0].role != "tune":
            return thumbnail(card.cells, size, palette.NEWBORN)
        roll = thumbnail(card.cells, card.cells.shape[::-1], palette.of_voice(0))
        return pygame.transform.scale(roll, (size[0] - self._px(2), size[1] - self._px(3)))

    def _thumbnail(self, card: Card, size: tuple[int, int]) -> pygame.Surface:
        known = self._thumbnails.get(card.place.number)
        if not (known and known[0] is card and known[1] == size):
            known = self._thumbnails[card.place.number] = card, size, self._picture(card, size)
        return known[2]
