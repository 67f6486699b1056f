"""Rows of labelled widgets, as the panel has them. A setting's row comes from its declaration."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from lifemusic.music.mix import UNSET_VALUES, fader
from lifemusic.piece.piece import PIECE_SETTINGS
from lifemusic.piece.section import SECTION_SETTINGS
from lifemusic.piece.settings import Number, Setting, Switch, Text
from lifemusic.studio.actions import ACTIONS
from lifemusic.values import parse_real
from lifemusic.window import dialogs
from lifemusic.window.bindings import BINDINGS
from lifemusic.window.shell import Shell
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Button, Entry, Face, Slider

PANEL_WIDTH = 252
LEFT, FIELD, RIGHT = 12, 84, PANEL_WIDTH - 9
ROW, TALL = 34, 28
_AS_FIRST = "as voice 1"

ButtonSpec = tuple[Face | Callable[[], Face], Callable[[], object], str]
"""What it shows, what it does, and its tooltip."""
Address = str | Callable[[], str]


def tip(text: str, *bindings: str) -> str:
    """Return a tooltip that names the keys of those bindings that exist."""
    keys = " ".join(BINDINGS[name].key_names for name in bindings if name in BINDINGS)
    return f"{text}  ({keys})" if keys else text


def action_face(shell: Shell, name: str, text: str = "", icon: str = "") -> Face:
    action = ACTIONS[name]
    return Face(text, icon, bool(action.enabled(shell.studio)), bool(action.active(shell.studio)))


def _example(setting: Setting) -> str:
    other = setting.other if isinstance(setting, Text) else ""
    return other and "like " + other.replace('"', "").partition(" or ")[0]


class Form:
    """A builder that adds rows to a widget group, from the top down."""

    def __init__(self, shell: Shell, group: WidgetGroup | None = None, y: int = 4) -> None:
        self.shell, self._studio = shell, shell.studio
        self.group, self.y = group or WidgetGroup(shell.screen, (PANEL_WIDTH, 552)), y

    def row(self, label: str) -> tuple[int, int, int, int]:
        self.group.label(label, (LEFT, self.y, FIELD - LEFT, TALL))
        self.y += ROW
        return FIELD, self.y - ROW, RIGHT - FIELD, TALL

    def buttons(
        self, specs: Iterable[ButtonSpec], across: int = 3, tall: int = TALL
    ) -> list[Button]:
        every, room, made = list(specs), RIGHT - LEFT + 3, []
        for row in (every[start : start + across] for start in range(0, len(every), across)):
            for i, (face, action, text) in enumerate(row):
                rect = LEFT + i * room // len(row), self.y, room // len(row) - 3, tall
                made.append(Button(self.group, rect, face, action, text))
            self.y += tall + 3
        return made

    def number(
        self,
        label: str,
        span: tuple[float, float, float],
        get: Callable[[], float],
        put: Callable[[float, object], object],
        text: str,
        address: Address = "",
    ) -> None:
        """Add a slider for the usual values, and a field for any."""
        x, y, width, height = self.row(label)
        Slider(self.group, (x, y, width - 58, height), span, get, put, text).set_address(address)
        field = x + width - 52, y, 52, height
        Entry(
            self.group, field, lambda: f"{get():g}", lambda new: put(parse_real(new), None), text
        ).set_address(address)

    def menu(
        self,
        label: str,
        get: Callable[[], str],
        action: Callable[[], object],
        text: str,
        address: Address = "",
    ) -> None:
        button = Button(self.group, self.row(label), lambda: Face(get(), menu=True), action, text)
        button.set_address(address)

    def settings(self, settings: Iterable[Setting], *more: ButtonSpec) -> None:
        """Add a row for each setting of the piece, voice or section. Switches come last."""
        switches = {}
        for setting in settings:
            label = setting.label or setting.key.replace("_", " ").capitalize()
            text = tip(setting.panel_help or setting.help, f"nudge_{setting.key}")
            address = partial(self._address, setting)
            if isinstance(setting, Switch):
                switches[address] = self._switch(setting, label, text)
            elif isinstance(setting, Number) and setting.slider:
                self._number(setting, setting.slider, label, text)
            elif setting.choices:
                shown, ask = partial(self._shown, setting), partial(self._ask, setting, label)
                self.menu(label, shown, ask, text, address)
            else:
                self._entry(setting, label, text)
        buttons = self.buttons([*switches.values(), *more])
        for address, button in zip(switches, buttons, strict=False):
            button.set_address(address)

    def _address(self, setting: Setting) -> str:
        if setting is SECTION_SETTINGS.get(setting.key):
            return f"/section/{setting.key}"
        if setting is PIECE_SETTINGS.get(setting.key):
            return f"/{setting.key}"
        return f"/voice/{self._studio.document.voice.index + 1}/{setting.key}"

    def _get(self, setting: Setting) -> Any:
        document, song = self._studio.document, self._studio.song
        if setting is SECTION_SETTINGS.get(setting.key):
            value = getattr(song.section, setting.key, setting.default)
            if setting.key == "bars" and value is None:  # It lists its generations.
                value = next((card.bars for card in song.outline.cards[song.place or 0 :]), 1)
            return value
        if setting.key in UNSET_VALUES:
            return fader(document.voice.settings, setting.key)
        of_piece = setting is PIECE_SETTINGS.get(setting.key)
        return getattr(document.piece if of_piece else document.voice.settings, setting.key)

    def _put(self, setting: Setting, value: Any, gesture: object = None) -> None:
        change = self._studio.settings.set_voice
        if setting is SECTION_SETTINGS.get(setting.key):
            change = self._studio.song.set_section
        elif setting is PIECE_SETTINGS.get(setting.key):
            change = self._studio.settings.set_piece
        change(gesture, **{setting.key: value})

    def _number(
        self, setting: Number, span: tuple[float, float, float], label: str, text: str
    ) -> None:
        plus, (low, high, step) = setting.shown_plus, span
        shown = replace(setting.limit, low=setting.limit.low + plus, high=setting.limit.high + plus)

        def put(value: float, gesture: object) -> None:
            if plus:
                replace(shown, name=label.lower()).check(value)
            self._put(setting, value - plus, gesture)

        span, address = (low + plus, high + plus, step), partial(self._address, setting)
        self.number(label, span, lambda: self._get(setting) + plus, put, text, address)

    def _switch(self, setting: Setting, label: str, text: str) -> ButtonSpec:
        def toggle() -> None:
            self._studio.inbox.apply(lambda: self._put(setting, not self._get(setting)))

        return lambda: Face(label, lit=self._get(setting)), toggle, text

    def _entry(self, setting: Setting, label: str, text: str) -> None:
        entry = Entry(
            self.group,
            self.row(label),
            lambda: "" if (value := self._get(setting)) is None else str(value).removesuffix(".0"),
            lambda new: self._put(setting, setting.parse(new) if new.strip() else setting.default),
            text,
            _example(setting),
        )
        entry.understood = setting.understood if isinstance(setting, Text) else None

    def _unset(self, setting: Setting) -> str:
        """Return the menu's label for None, or '' if None is not a choice."""
        return (
            _AS_FIRST if setting.inherited and self._studio.document.voice.index else setting.unset
        )

    def _shown(self, setting: Setting) -> str:
        value = self._get(setting)
        return self._unset(setting) or setting.inherited if value is None else str(value)

    def _ask(self, setting: Setting, label: str) -> None:
        put = partial(self._put, setting)
        items: list[dialogs.MenuItem] = [
            (str(each), partial(put, each)) for each in setting.choices
        ]
        if unset := self._unset(setting):
            items.insert(0, (unset, partial(put, None)))
        if isinstance(setting, Text) and setting.other:
            hint = setting.other[0].upper() + setting.other[1:]
            items.append(("other…", partial(dialogs.prompt, self.shell, label, hint, "", put)))
        dialogs.menu(self.shell, items, self._shown(setting))
