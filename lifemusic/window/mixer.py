"""The mixer bar under the grid. It takes no room until a piece has several voices."""

from functools import partial

from lifemusic.graphics import palette
from lifemusic.piece.voice import Voice, voice_name
from lifemusic.window.shell import Shell
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Button, Face, Readout, Slider

_ROW, _SIDE, _MARGIN = 30, 24, 8
_NARROWEST, _WIDEST = 156, 240


class MixerBar:
    def __init__(self, shell: Shell) -> None:
        self._shell, self._mixer = shell, shell.studio.mixer
        self.group: WidgetGroup | None = None

    @property
    def count(self) -> int:
        return len(self._shell.studio.document.piece.voices)

    def lay_out(self, pixels: int) -> int:
        """Build it for a width, and return its height. Both are in pixels."""
        if self.count == 1:
            self.group = None
            return 0
        width = round(pixels / self._shell.screen.density)
        rows = -(-self.count // max((width - _MARGIN) // _NARROWEST, 1))
        across = -(-self.count // rows)
        pitch = min((width - _MARGIN) // across, _WIDEST)
        self.group = WidgetGroup(self._shell.screen, (width, rows * _ROW + 4))
        for index in range(self.count):
            row, column = divmod(index, across)
            self._channel(self.group, index, _MARGIN + column * pitch, 6 + row * _ROW, pitch - 12)
        return self.group.rect.height

    def _channel(self, group: WidgetGroup, index: int, x: int, y: int, width: int) -> None:
        shell, mixer = self._shell, self._mixer

        def voice() -> Voice:  # For one frame, the piece may have fewer voices than the bar.
            return mixer.voice(min(index, self.count - 1))

        def set_level(level: float, gesture: object) -> None:
            if index < self.count:
                mixer.set_level(index, int(level), gesture)

        room = width - 2 * (_SIDE + 2) - 2
        name = min(room * 9 // 20 + 2, 70)
        Readout(group, (x, y, name, _SIDE), lambda: voice_name(voice()), "", palette.TEXT)
        slider = x + name + 2, y, room - name - 2, _SIDE
        text = "This voice's level"
        level = Slider(group, slider, (0, 127, 1), lambda: voice().volume, set_level, text)
        level.set_address(f"/voice/{index + 1}/volume")
        Button(
            group,
            (x + width - 2 * _SIDE - 2, y, _SIDE, _SIDE),
            lambda: Face("M", lit=voice().mute),
            partial(shell.perform, "toggle_mute", index),
            "Silence this voice, or bring it back",
        )
        Button(
            group,
            (x + width - _SIDE, y, _SIDE, _SIDE),
            lambda: Face("S", lit=mixer.is_solo(index)),
            partial(shell.perform, "toggle_solo", index),
            "Hear only this voice, or all again",
        )
