"""The rows and the column of buttons around the grid."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import pygame

from lifemusic import look
from lifemusic.player.pace import RATES
from lifemusic.window.commands import COMMANDS
from lifemusic.window.controls import Button, Control, Face, Slider
from lifemusic.window.lettering import lettered, place
from lifemusic.window.sheet import Sheet

if TYPE_CHECKING:
    from lifemusic.window.app import App

TOP, RAIL, HEADING = 48, 44, 38
_SIDE, _GAP, _BREAK = 30, 3, 9
_WIDTHS = {"play": 68, "next": 68, "on": 88, "loop": 70, "evolve": 82}


def _face(app: "App", name: str) -> Face:
    command = COMMANDS[name]
    face = Face(command.label, command.icon, bool(command.enabled(app)), bool(command.lit(app)))
    return face._replace(text="Stop", icon="stop") if name == "on" and app.studio.mode else face


def _buttons(app: "App", sheet: Sheet, names: str, x: int, y: int, down: bool = False) -> int:
    """Add buttons in a row or a column, with a break at each bar. Returns where they end."""
    for name in names.split(", "):
        size = _BREAK - _GAP if name == "|" else _WIDTHS.get(name, _SIDE)
        if name != "|":
            action = partial(COMMANDS[name].run, app, "")
            Button(
                sheet, (x, y, size, _SIDE), partial(_face, app, name), action, COMMANDS[name].tip
            )
        x, y = (x, y + size + _GAP - 1) if down else (x + size + _GAP, y)
    return y if down else x


class _Readout(Control):
    def __init__(
        self, sheet: Sheet, rect: tuple[int, ...], get: Callable[[], str], tip: str
    ) -> None:
        super().__init__(sheet, rect, tip)
        self._get, self._text = get, ""

    def sync(self) -> None:
        if (text := self._get()) != self._text:
            self._text = text
            self.sheet.stale = True

    def paint_over(self, surface: pygame.Surface) -> None:
        words = lettered(self._text, self.sheet.screen.px(12), look.QUIET)
        place(surface, words, midleft=self.rect.midleft)


def _rate(app: "App") -> str:
    rate = app.studio.pace.rate
    if rate == math.inf:
        return "flat out"
    return f"{rate / 1000:.0f}k gen/s" if rate >= 1000 else f"{float(f'{rate:.2g}'):g} gen/s"


def transport(app: "App") -> Sheet:
    sheet, pace, y = Sheet(app.screen, (790, TOP)), app.studio.pace, (TOP - _SIDE) // 2
    x = _buttons(app, sheet, "play, next, on, loop, |, restart, back, step, evolve, |", 7, y)

    def speed_button(icon: str, tip: str, target: Callable[[], int]) -> None:
        nonlocal x

        def face() -> Face:
            return Face(icon=icon, enabled=pace.speed != min(max(target(), 1), len(RATES)))

        Button(sheet, (x, y, 26, _SIDE), face, lambda: pace.set_speed(target()), tip)
        x += 26 + _GAP

    speed_button("slowest", "Slowest  (1)", lambda: 1)
    speed_button("minus", "Slower  (1 to 0)", lambda: pace.speed - 1)
    span, tip = (1, len(RATES), 1), "Speed of evolving  (1 to 9, and 0)"
    Slider(
        sheet,
        (x + 2, y, 74, _SIDE),
        span,
        lambda: pace.speed,
        lambda n, _: pace.set_speed(int(n)),
        tip,
    )
    x += 81
    speed_button("plus", "Faster  (1 to 0)", lambda: pace.speed + 1)
    speed_button("fastest", "Fastest  (0)", lambda: len(RATES))
    _Readout(
        sheet, (x + 5, y, 62, _SIDE), partial(_rate, app), "Generations a second while evolving"
    )
    return sheet


def corner(app: "App") -> Sheet:
    sheet = Sheet(app.screen, (3 * (_SIDE + _GAP) + 6, TOP))
    _buttons(app, sheet, "export, help, quit", 0, (TOP - _SIDE) // 2)
    return sheet


def rail(app: "App") -> Sheet:
    sheet = Sheet(app.screen, (RAIL, 540))
    names = "paint, pin, stamp, |, random, wider, narrower, discover, clear, |, undo, redo, |"
    _buttons(app, sheet, f"{names}, open, save, copy, paste, tape", 7, 4, down=True)
    return sheet


def view_buttons(app: "App") -> Sheet:
    sheet = Sheet(app.screen, (8 * (_SIDE + _GAP) + 2 * _BREAK + 4, HEADING))
    _buttons(app, sheet, "rotate, flip, |, go, |, zoom out, zoom in, fit, home, panel", 0, 4)
    return sheet


def cancel_button(app: "App") -> Sheet:
    sheet = Sheet(app.screen, (76, 32))
    Button(sheet, (0, 0, 76, 32), Face("Cancel"), app.studio.cancel, "Cancel  (Esc)")
    return sheet
