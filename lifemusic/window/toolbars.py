"""The rows and the column of buttons around the grid."""

import math
from collections.abc import Callable
from functools import partial

from pygame.typing import RectLike

from lifemusic.control.map_file import target_of
from lifemusic.graphics import palette
from lifemusic.graphics.text import font
from lifemusic.studio.actions import ACTIONS
from lifemusic.studio.evolve_rate import RATES
from lifemusic.studio.sketch import is_composed
from lifemusic.studio.studio import Studio
from lifemusic.window import choices, dialogs, forecast_row
from lifemusic.window.bindings import BINDINGS
from lifemusic.window.form import action_face, tip
from lifemusic.window.look import TEXT_SIZE
from lifemusic.window.shell import Shell
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Button, Face, Readout

TOP, RAIL, HEADING = 48, 108, 38
SIDE, GAP, _BREAK = 30, 3, 9


def width_of(text: str, icon: str) -> int:
    return font(TEXT_SIZE).size(text)[0] + (37 if icon else 18) if text else SIDE


def _button(
    shell: Shell, group: WidgetGroup, rect: RectLike, name: str, label: str, left: bool = False
) -> None:
    binding = BINDINGS[name]

    def face() -> Face:
        enabled, lit = bool(binding.enabled(shell)), bool(binding.lit(shell))
        return Face(label, binding.icon, enabled, lit, left=left, is_next=shell.next_step == name)

    def run() -> None:
        (binding.turn_off if binding.turn_off and binding.lit(shell) else binding.run)(shell)

    Button(group, rect, face, run, binding.tip).target = partial(target_of, name)


class Toolbar:
    """A builder that adds buttons to a widget group, from the left."""

    def __init__(self, shell: Shell, width: int, height: int, x: int = 0, tall: int = SIDE) -> None:
        self._shell, self.group = shell, WidgetGroup(shell.screen, (width, height))
        self._tall = min(tall, height - 6)
        self.x, self._y = x, (height - self._tall) // 2

    def room(self, width: int) -> tuple[int, int, int, int]:
        self.x += width + GAP
        return self.x - width - GAP, self._y, width, self._tall

    def button(
        self, width: int, face: Callable[[], Face | None], run: Callable[[], object], text: str
    ) -> Button:
        return Button(self.group, self.room(width), face, run, text)

    def bindings(self, names: str) -> None:
        """Add a button for each named binding. A | leaves a gap."""
        for name in names.split():
            if name == "|":
                self.x += _BREAK - GAP
            else:
                self.binding(name, BINDINGS[name].label)

    def binding(self, name: str, label: str) -> None:
        room = self.room(width_of(label, BINDINGS[name].icon))
        _button(self._shell, self.group, room, name, label)

    def menu(
        self,
        width: int,
        label: str,
        get: Callable[[Shell], str],
        choose: Callable[[Shell], object],
        text: str,
        address: str = "",
    ) -> None:
        def face() -> Face:
            return Face(label + get(self._shell), menu=True)

        self.button(width, face, partial(choose, self._shell), text).set_address(address)

    def action(self, name: str, text: str, icon: str = "", *keys_of: str) -> None:
        """Add a button for an action that has no key of its own."""
        face = partial(action_face, self._shell, name, text, icon)
        run = partial(self._shell.perform, name)
        self.button(width_of(text, icon), face, run, tip(ACTIONS[name].help, *keys_of))

    def fitted(self) -> WidgetGroup:
        self.group.crop(self.x + GAP)
        return self.group


def _tempo_and_position(studio: Studio) -> str:
    document, heard, clock = studio.document, studio.transport.position, studio.player.clock
    context = heard.clip.context if heard else document.state.context(document.piece)
    tempo = clock.bpm(heard.tick) if heard else studio.performance.as_played(context.bpm)
    bpm = f"{round(tempo, 1):g}"
    if clock.leader:
        bpm = f"ext. {clock.bpm(studio.transport.tick):.0f}"
    bar, beat = context.bar_and_beat(
        min(studio.transport.tick, heard.clip.end_tick - 1) if heard else 0
    )
    cards, place = studio.song.outline.cards, heard and heard.clip.placement
    if place and place.number < len(cards):
        bar += cards[place.number].first_bar
    return f"{bpm} bpm  {context.meter.beats}/{context.meter.unit}" + (
        f"  bar {bar}.{beat}" if heard else ""
    )


def takes_menu(shell: Shell, bar: Toolbar) -> None:
    def face() -> Face:
        return Face(choices.take(shell), enabled=bool(shell.studio.compose.takes.all), menu=True)

    choose = partial(choices.choose_take, shell)
    bar.button(82, face, choose, ACTIONS["take"].help).set_address("/take")


def sketch_button(shell: Shell, bar: Toolbar) -> None:
    """Add Sketch, and in the same place for a composed song, Drawing."""

    def face(name: str) -> Face | None:
        is_shown = is_composed(shell.studio.document.song) == (name == "drawing")
        return action_face(shell, name, name.title()) if is_shown else None

    room = bar.room(width_of("Drawing", ""))
    for name in ("sketch", "drawing"):
        text = tip(ACTIONS[name].help, "next_card")
        Button(bar.group, room, partial(face, name), partial(shell.perform, name), text)


def transport(shell: Shell) -> WidgetGroup:
    bar = Toolbar(shell, 800, TOP, x=7)
    bar.bindings("play play_on loop pause")
    bar.action("stop", "", "stop", "play_on")
    bar.bindings("| compose")
    takes_menu(shell, bar)
    bar.bindings("keep |")
    text = partial(_tempo_and_position, shell.studio)
    Readout(
        bar.group, bar.room(160), text, "The tempo, the meter, and the bar and beat", palette.TEXT
    )
    return bar.fitted()


def corner(shell: Shell) -> WidgetGroup:
    bar = Toolbar(shell, 400, TOP)
    bar.bindings("share")
    bar.binding("menu", "")
    return bar.fitted()


def _speed(rate: float) -> str:
    if rate == math.inf:
        return "flat out"
    return f"{rate / 1000:.0f}k a sec." if rate >= 1000 else f"{float(f'{rate:.2g}'):g} a sec."


def generation_buttons(shell: Shell) -> WidgetGroup:
    bar, rate = Toolbar(shell, 500, forecast_row.HEADER), shell.studio.generations.rate
    bar.bindings("restart step_back step play_next go_to | evolve")

    def choose() -> None:
        items = [
            (_speed(each), partial(shell.perform, "speed", n)) for n, each in enumerate(RATES, 1)
        ]
        dialogs.menu(shell, items, _speed(RATES[rate.speed - 1]))

    text = "How many generations a second it evolves  (1 to 9, and 0)"
    bar.button(96, lambda: Face(_speed(rate.rate), menu=True), choose, text).set_address("/speed")
    return bar.fitted()


def rail(shell: Shell) -> WidgetGroup:
    group, y = WidgetGroup(shell.screen, (RAIL, 430)), 2
    tools = ("paint pin stamp", "fill discover clear", "undo redo", "copy paste")
    for names in (*tools, "open save save_take"):
        for name in names.split():
            _button(
                shell, group, (7, y, RAIL - 12, SIDE - 1), name, BINDINGS[name].label, left=True
            )
            y += SIDE + 1
        y += _BREAK - GAP
    return group


def view_buttons(shell: Shell) -> WidgetGroup:
    bar = Toolbar(shell, 400, HEADING)
    bar.bindings("rotate flip | zoom_out zoom_in fit home stage studio")
    return bar.fitted()


def cancel_button(shell: Shell) -> WidgetGroup:
    group = WidgetGroup(shell.screen, (76, 32))
    Button(group, (0, 0, 76, 32), Face("Cancel"), partial(shell.perform, "cancel"), "Cancel  (Esc)")
    return group
