"""Rows of labelled controls, as the panel has them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from lifemusic.values import parse_real
from lifemusic.window import dialogs
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Button, Entry, Face, Slider

if TYPE_CHECKING:
    from lifemusic.window.app import App

PANEL_WIDTH = 252
LEFT, FIELD, RIGHT = 12, 84, PANEL_WIDTH - 9
ROW, TALL = 34, 28
AS_FIRST = "as voice 1"

ButtonSpec = tuple[
    Face | Callable[[], Face], Callable[[], object], str
]  # A face, an action and a tip.


class Form:
    """Adds rows to a sheet, from the top down."""

    def __init__(self, app: "App") -> None:
        self.app, self.studio = app, app.studio
        self.group, self.y = WidgetGroup(app.screen, (PANEL_WIDTH, 552)), 4

    def row(self, label: str) -> tuple[int, int, int, int]:
        self.group.label(label, (LEFT, self.y, FIELD - LEFT, TALL))
        self.y += ROW
        return FIELD, self.y - ROW, RIGHT - FIELD, TALL

    def buttons(self, choices: Iterable[ButtonSpec]) -> None:
        row, room = list(choices), RIGHT - LEFT + 3
        for i, (face, action, tip) in enumerate(row):
            rect = LEFT + i * room // len(row), self.y, room // len(row) - 3, TALL
            Button(self.group, rect, face, action, tip)
        self.y += ROW - 3

    def number(
        self,
        label: str,
        span: tuple[float, float, float],
        get: Callable[[], float],
        put: Callable[[float, object], object],
        tip: str,
    ) -> None:
        """Add a slider for the usual values, and a field for any."""
        x, y, width, height = self.row(label)
        Slider(self.group, (x, y, width - 58, height), span, get, put, tip)
        field = x + width - 52, y, 52, height
        Entry(
            self.group, field, lambda: f"{get():g}", lambda text: put(parse_real(text), None), tip
        )

    def menu(
        self, label: str, get: Callable[[], str], action: Callable[[], object], tip: str
    ) -> None:
        Button(self.group, self.row(label), lambda: Face(get(), menu=True), action, tip)

    def setting(self, key: str) -> Any:
        return getattr(self.studio.resolved.voice, key)

    def voice_number(
        self, label: str, key: str, span: tuple[float, float, float], tip: str
    ) -> None:
        def put(value: float, gesture: object) -> None:
            self.studio.set_voice(gesture, **{key: value})

        self.number(label, span, partial(self.setting, key), put, tip)

    def voice_menu(
        self,
        label: str,
        key: str,
        values: Iterable[Any],
        tip: str,
        unset: str = "",
        other: str = "",
    ) -> None:
        """`unset` names None, if the setting may be that. `other` asks for a value not listed."""

        def put(value: Any) -> None:
            self.studio.set_voice(**{key: value})

        def name(value: Any) -> str:
            if value is None and unset == AS_FIRST and not self.studio.voice_index:
                return {"scale": "major", "root": "C"}[key]
            return unset if value is None else str(value)

        def choose() -> None:
            inherits = unset and (unset != AS_FIRST or self.studio.voice_index)
            items = [
                (name(each), partial(put, each)) for each in ([None] if inherits else []) + listed
            ]
            more = [("other…", partial(dialogs.prompt, self.app, label, other, "", put))]
            dialogs.menu(self.app, items + (more if other else []), name(self.setting(key)))

        listed = list(values)
        self.menu(label, lambda: name(self.setting(key)), choose, tip)

    def voice_switches(self, **tips: str) -> None:
        def switch(key: str) -> ButtonSpec:
            return (
                lambda: Face(key.title(), lit=self.setting(key)),
                lambda: self.studio.set_voice(**{key: not self.setting(key)}),
                tips[key],
            )

        self.buttons(map(switch, tips))
