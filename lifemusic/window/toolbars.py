"""The rows and the column of buttons around the grid."""

import math
from collections.abc import Callable
from functools import partial

import pygame

from lifemusic.graphics import palette
from lifemusic.graphics.text import place, rendered_text
from lifemusic.studio.evolve_rate import RATES
from lifemusic.window.bindings import BINDINGS
from lifemusic.window.shell import Shell
from lifemusic.window.widget_group import Widget, WidgetGroup
from lifemusic.window.widgets import Button, Face, Slider

TOP, RAIL, HEADING = 48, 44, 38
_SIDE, _GAP, _BREAK = 30, 3, 9
_WIDTHS = {"play": 68, "play_next": 68, "play_on": 88, "loop": 70, "evolve": 82}


def _face(shell: Shell, name: str) -> Face:
    binding = BINDINGS[name]
    face = Face(binding.label, binding.icon, bool(binding.enabled(shell)), bool(binding.lit(shell)))
    return (
        face._replace(text="Stop", icon="stop") if name == "play_on" and shell.studio.mode else face
    )


def _buttons(
    shell: Shell, group: WidgetGroup, names: str, x: int, y: int, down: bool = False
) -> int:
    """Add buttons in a row or a column, with a break at each bar. Returns where they end."""
    for name in names.split(", "):
        size = _BREAK - _GAP if name == "|" else _WIDTHS.get(name, _SIDE)
        if name != "|":
            action = partial(BINDINGS[name].run, shell)
            Button(
                group, (x, y, size, _SIDE), partial(_face, shell, name), action, BINDINGS[name].tip
            )
        x, y = (x, y + size + _GAP - 1) if down else (x + size + _GAP, y)
    return y if down else x


class _Readout(Widget):
    def __init__(
        self, group: WidgetGroup, rect: tuple[int, ...], get: Callable[[], str], tip: str
    ) -> None:
        super().__init__(group, rect, tip)
        self._get, self._text = get, ""

    def sync(self) -> None:
        if (text := self._get()) != self._text:
            self._text = text
            self.group.stale = True

    def paint_over(self, surface: pygame.Surface) -> None:
        words = rendered_text(self._text, self.group.screen.px(12), palette.QUIET)
        place(surface, words, midleft=self.rect.midleft)


def _rate(shell: Shell) -> str:
    rate = shell.studio.generations.rate.rate
    if rate == math.inf:
        return "flat out"
    return f"{rate / 1000:.0f}k gen/s" if rate >= 1000 else f"{float(f'{rate:.2g}'):g} gen/s"


def transport(shell: Shell) -> WidgetGroup:
    group, rate, y = (
        WidgetGroup(shell.screen, (790, TOP)),
        shell.studio.generations.rate,
        (TOP - _SIDE) // 2,
    )
    x = _buttons(
        shell, group, "play, play_next, play_on, loop, |, restart, step_back, step, evolve, |", 7, y
    )

    def speed_button(icon: str, tip: str, target: Callable[[], int]) -> None:
        nonlocal x

        def face() -> Face:
            return Face(icon=icon, enabled=rate.speed != min(max(target(), 1), len(RATES)))

        Button(group, (x, y, 26, _SIDE), face, lambda: shell.perform("speed", target()), tip)
        x += 26 + _GAP

    speed_button("slowest", "Slowest  (1)", lambda: 1)
    speed_button("minus", "Slower  (1 to 0)", lambda: rate.speed - 1)
    span, tip = (1, len(RATES), 1), "Speed of evolving  (1 to 9, and 0)"
    Slider(
        group,
        (x + 2, y, 74, _SIDE),
        span,
        lambda: rate.speed,
        lambda n, _: shell.perform("speed", int(n)),
        tip,
    )
    x += 81
    speed_button("plus", "Faster  (1 to 0)", lambda: rate.speed + 1)
    speed_button("fastest", "Fastest  (0)", lambda: len(RATES))
    _Readout(
        group, (x + 5, y, 62, _SIDE), partial(_rate, shell), "Generations a second while evolving"
    )
    return group


def corner(shell: Shell) -> WidgetGroup:
    group = WidgetGroup(shell.screen, (3 * (_SIDE + _GAP) + 6, TOP))
    _buttons(shell, group, "export, help, quit", 0, (TOP - _SIDE) // 2)
    return group


def rail(shell: Shell) -> WidgetGroup:
    group = WidgetGroup(shell.screen, (RAIL, 540))
    names = "paint, pin, stamp, |, fill, wider, narrower, discover, clear, |, undo, redo, |"
    _buttons(shell, group, f"{names}, open, save, copy, paste, save_take", 7, 4, down=True)
    return group


def view_buttons(shell: Shell) -> WidgetGroup:
    group = WidgetGroup(shell.screen, (8 * (_SIDE + _GAP) + 2 * _BREAK + 4, HEADING))
    _buttons(shell, group, "rotate, flip, |, go_to, |, zoom_out, zoom_in, fit, home, panel", 0, 4)
    return group


def cancel_button(shell: Shell) -> WidgetGroup:
    group = WidgetGroup(shell.screen, (76, 32))
    Button(group, (0, 0, 76, 32), Face("Cancel"), partial(shell.perform, "cancel"), "Cancel  (Esc)")
    return group
