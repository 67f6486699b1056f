"""Rows of labelled widgets, as the panel has them. A setting's row comes from its declaration."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from lifemusic.music.piece import PIECE_SETTINGS
from lifemusic.music.settings import Number, Setting, Switch, Text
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


def tip(text: str, *bindings: str) -> str:
    """Return a tooltip that names the keys of those bindings that exist."""
    keys = " ".join(BINDINGS[name].key_names for name in bindings if name in BINDINGS)
    return f"{text}  ({keys})" if keys else text


def action_face(shell: Shell, name: str, text: str = "", icon: str = "") -> Face:
    action = ACTIONS[name]
    return Face(text, icon, bool(action.enabled(shell.studio)), bool(action.active(shell.studio)))


class Form:
    """Adds rows to a group, from the top down."""

    def __init__(self, shell: Shell) -> None:
        self.shell, self._studio = shell, shell.studio
        self.group, self.y = WidgetGroup(shell.screen, (PANEL_WIDTH, 552)), 4

    def title(self, text: str) -> None:
        self.group.label(text, (LEFT, self.y + 4, 200, 22), bold=12)
        self.y += 30

    def row(self, label: str) -> tuple[int, int, int, int]:
        self.group.label(label, (LEFT, self.y, FIELD - LEFT, TALL))
        self.y += ROW
        return FIELD, self.y - ROW, RIGHT - FIELD, TALL

    def buttons(self, specs: Iterable[ButtonSpec]) -> None:
        """Add buttons, three to a row."""
        every, room = list(specs), RIGHT - LEFT + 3
        for row in (every[start : start + 3] for start in range(0, len(every), 3)):
            for i, (face, action, text) in enumerate(row):
                rect = LEFT + i * room // len(row), self.y, room // len(row) - 3, TALL
                Button(self.group, rect, face, action, text)
            self.y += ROW - 3

    def number(
        self,
        label: str,
        span: tuple[float, float, float],
        get: Callable[[], float],
        put: Callable[[float, object], object],
        text: str,
    ) -> None:
        """Add a slider for the usual values, and a field for any."""
        x, y, width, height = self.row(label)
        Slider(self.group, (x, y, width - 58, height), span, get, put, text)
        field = x + width - 52, y, 52, height
        Entry(self.group, field, lambda: f"{get():g}", lambda new: put(parse_real(new), None), text)

    def menu(
        self, label: str, get: Callable[[], str], action: Callable[[], object], text: str
    ) -> None:
        Button(self.group, self.row(label), lambda: Face(get(), menu=True), action, text)

    def settings(self, settings: Iterable[Setting], *more: ButtonSpec) -> None:
        """Add a row for each setting of the piece or the selected voice. Switches come last."""
        switches = []
        for setting in settings:
            label = setting.label or setting.key.replace("_", " ").capitalize()
            get, put = partial(self._get, setting), partial(self._put, setting)
            text = tip(setting.help, f"nudge_{setting.key}")
            if isinstance(setting, Switch):
                switches.append(self._switch(setting, label, text))
            elif isinstance(setting, Number) and setting.slider:
                self.number(label, setting.slider, get, put, text)
            elif setting.choices:
                self.menu(
                    label, partial(self._shown, setting), partial(self._ask, setting, label), text
                )
            else:
                self._entry(setting, label, text)
        self.buttons([*switches, *more])

    def _get(self, setting: Setting) -> Any:
        document = self._studio.document
        of_piece = setting is PIECE_SETTINGS.get(setting.key)
        return getattr(document.piece if of_piece else document.voice.settings, setting.key)

    def _put(self, setting: Setting, value: Any, gesture: object = None) -> None:
        editor = self._studio.settings
        change = (
            editor.set_piece if setting is PIECE_SETTINGS.get(setting.key) else editor.set_voice
        )
        change(gesture, **{setting.key: value})

    def _switch(self, setting: Setting, label: str, text: str) -> ButtonSpec:
        return (
            lambda: Face(label, lit=self._get(setting)),
            lambda: self._put(setting, not self._get(setting)),
            text,
        )

    def _entry(self, setting: Setting, label: str, text: str) -> None:
        Entry(
            self.group,
            self.row(label),
            lambda: "" if (value := self._get(setting)) is None else str(value),
            lambda new: self._put(setting, setting.parse(new) if new.strip() else setting.default),
            text,
            setting.other.replace('"', "") if isinstance(setting, Text) else "",
        )

    def _unset(self, setting: Setting) -> str:
        """Return what None is called, or '' where it is not on offer."""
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
