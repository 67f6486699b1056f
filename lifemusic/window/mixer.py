"""The mixer bar under the grid. It takes no room until a piece has several voices."""

from functools import partial

from lifemusic.graphics import palette
from lifemusic.piece.voice import Voice, voice_name
from lifemusic.window import dialogs
from lifemusic.window.form import TALL
from lifemusic.window.shell import Shell
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Button, Face, Readout, Slider

_ROW, _LINE, _SIDE, _MARGIN = 35, 15, 20, 8
_NARROWEST, _WIDEST = 108, 240
_MENU, _VALUE = 76, 48  # Widths.
_TIPS = {
    "level": "How loud this voice is in the mix",
    "pan": "Where this voice is, from left to right",
    "reverb": "How much of this voice goes to the reverb",
}


def _value_text(key: str, value: float, is_change: bool) -> str:
    if is_change and key != "level":
        return f"{100 * value:+.0f}" if value else "0"
    if key == "level":
        return f"{value:+.3g} dB" if value else "0 dB"
    if key == "pan":
        return f"{100 * abs(value):.0f} {'L' if value < 0 else 'R'}" if value else "centre"
    return f"{value:.0%}"


class MixerBar:
    def __init__(self, shell: Shell) -> None:
        self._shell, self._mixer = shell, shell.studio.mixer
        self.group: WidgetGroup | None = None
        self.key = "level"
        """The setting that the faders show."""

    @property
    def shown(self) -> tuple[int, str, bool]:
        """What it must be laid out again for."""
        return self.count, self.key, self._mixer.over_song

    @property
    def count(self) -> int:
        return len(self._shell.studio.document.piece.voices)

    def lay_out(self, pixels: int) -> int:
        """Build it for a width, and return its height. Both are in pixels."""
        if self.count == 1:
            self.group = None
            return 0
        width = round(pixels / self._shell.screen.density)
        left = _MENU + 2 * _MARGIN
        rows = -(-self.count // max((width - left) // _NARROWEST, 1))
        across = -(-self.count // rows)
        pitch = min((width - left) // across, _WIDEST)
        self.group = WidgetGroup(self._shell.screen, (width, rows * _ROW + 4))
        face, text = (
            Face(self.key.title(), menu=True),
            "What the faders set: level, pan or reverb. Over a song, keep or reset the mix",
        )
        Button(self.group, (_MARGIN, 6, _MENU, TALL), face, self._choose, text)
        for index in range(self.count):
            row, column = divmod(index, across)
            self._channel(self.group, index, left + column * pitch, 4 + row * _ROW, pitch - 8)
        return self.group.rect.height

    def _choose(self) -> None:
        items = [(key.title(), partial(setattr, self, "key", key)) for key in _TIPS]
        if not self._shell.studio.performance.neutral:
            for name, text in ("keep_mix", "Keep mix"), ("reset_mix", "Reset mix"):
                items.append((text, partial(self._shell.perform, name)))
        dialogs.menu(self._shell, items, self.key.title())

    def _channel(self, group: WidgetGroup, index: int, x: int, y: int, width: int) -> None:
        shell, mixer, key = self._shell, self._mixer, self.key

        def voice() -> Voice:  # For one frame, the piece may have fewer voices than the bar.
            return mixer.voice(min(index, self.count - 1))

        def get() -> float:
            return mixer.fader(min(index, self.count - 1), key)

        def put(value: float, gesture: object) -> None:
            if index < self.count:
                mixer.set_fader(index, key, value, gesture)

        room = width - 2 * (_SIDE + 2)
        name, value = (x, y, width - _VALUE, _LINE), (x + width - _VALUE, y, _VALUE, _LINE)
        Readout(group, name, lambda: voice_name(voice()), "", palette.of_voice(index))
        Readout(
            group,
            value,
            lambda: _value_text(key, get(), mixer.over_song),
            "",
            palette.QUIET,
            at_right=True,
        )
        y += _LINE
        slider = Slider(group, (x, y, room, _SIDE), mixer.span(key), get, put, _TIPS[key])
        slider.set_address(mixer.address(index, key))
        slider.ink = palette.of_voice(index)
        Button(
            group,
            (x + width - 2 * _SIDE, y, _SIDE, _SIDE),
            lambda: Face("M", lit=voice().mute),
            partial(shell.perform, "toggle_mute", index),
            "Silence this voice, or bring it back",
        ).set_address(mixer.address(index, "mute"))
        Button(
            group,
            (x + width - _SIDE, y, _SIDE, _SIDE),
            lambda: Face("S", lit=mixer.is_solo(index)),
            partial(shell.perform, "toggle_solo", index),
            "Hear only this voice, or all again",
        ).set_address(mixer.address(index, "solo"))
