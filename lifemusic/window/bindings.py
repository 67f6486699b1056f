"""Keys and buttons, bound to the studio's actions and to what concerns the view alone.

The key handler, the toolbars, the help screen and the manual's list of keys all follow this table.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import pygame

from lifemusic.studio.actions import ACTIONS
from lifemusic.studio.shapes import turned
from lifemusic.window import banners, dialogs, file_dialogs, learn, pattern_picker
from lifemusic.window.screen import SIZES
from lifemusic.window.share_dialog import DAW, SEND, ShareDialog
from lifemusic.window.shell import Shell

_PAN = 60


class Binding(NamedTuple):
    """A command's keys, and the look of its button."""

    keys: Mapping[str, tuple[Any, ...]]
    """Each key's name, and the values that `run` gets for it."""
    help: str
    run: Callable[..., object]
    """Takes the shell, and then those values."""
    icon: str = ""
    label: str = ""
    enabled: Callable[[Shell], object] = lambda shell: True
    lit: Callable[[Shell], object] = lambda shell: False
    repeats: bool = False
    turn_off: Callable[[Shell], object] | None = None
    """What its button does while it is lit, if not the same as its key."""

    @property
    def key_names(self) -> str:
        return " ".join(self.keys)

    @property
    def tip(self) -> str:
        return f"{self.help}  ({self.key_names})"


Keys = str | Mapping[str, Any]
"""Names with spaces between them, or each name with its value."""


def _view(
    keys: Keys, text: str, run: Callable[..., object], icon: str = "", **more: Any
) -> Binding:
    if isinstance(keys, str):
        return Binding(dict.fromkeys(keys.split(), ()), text, run, icon, **more)
    return Binding({key: (value,) for key, value in keys.items()}, text, run, icon, **more)


def _action(
    keys: Keys, name: str, icon: str = "", ask: Callable[[Shell], object] | None = None, **more: Any
) -> tuple[str, Binding]:
    """Bind keys to an action. `ask` is a dialog that gets the value and then performs it."""
    action = ACTIONS[name]

    def run(shell: Shell, *value: Any) -> None:
        if ask is None:
            shell.perform(name, *value)
        elif action.enabled(shell.studio):
            ask(shell)

    return name, _view(
        keys,
        action.help,
        run,
        icon,
        enabled=lambda shell: action.enabled(shell.studio),
        lit=lambda shell: action.active(shell.studio),
        **more,
    )


def _zoom(shell: Shell, closer: bool) -> None:
    shell.grid.set_camera(shell.grid.camera.zoomed(closer))


def _pan(shell: Shell, way: tuple[int, int]) -> None:
    shell.grid.set_camera(shell.grid.camera.panned(*(shell.screen.px(_PAN) * each for each in way)))


def _turn(shell: Shell, flip: bool) -> None:
    if stamp := shell.grid.stamp:
        shell.studio.workers.files.submit(lambda _: turned(stamp, flip), shell.set_stamp)


def _put_down(shell: Shell) -> None:
    shell.grid.stamp = None


def _toggle_studio(shell: Shell) -> None:
    shell.set_stage(False)
    shell.prefer(studio=not shell.preferences.studio)


def _set_size(shell: Shell, percent: int) -> None:
    shell.prefer(size=percent)
    shell.studio.notices.say(f"Size {percent}%, as far as the window has room")


def _nudge_size(shell: Shell, way: int) -> None:
    _set_size(shell, SIZES[min(max(SIZES.index(shell.screen.size) + way, 0), len(SIZES) - 1)])


def _choose_size(shell: Shell) -> None:
    items = [(f"{each}%", partial(_set_size, shell, each)) for each in SIZES]
    dialogs.menu(shell, items, f"{shell.screen.size}%")


def _menu(shell: Shell) -> None:
    def item(name: str, text: str) -> dialogs.MenuItem:
        binding = BINDINGS[name]
        return f"{text}  ({next(iter(binding.keys))})", partial(binding.run, shell)

    items = [item("open", "Open…"), item("save", "Save…"), item("redo", "Redo")]
    items += [item("output", "Sound output…"), item("home", "Reset the view")]
    items += [item("studio", "Simple window" if shell.preferences.studio else "Studio")]
    items += [item("stage", "Leave full screen" if shell.on_stage else "Full screen")]
    items += [("Size of the controls…", partial(_choose_size, shell)), item("help", "Help")]
    dialogs.menu(shell, [*items, ("Quit  (Ctrl+Q)", partial(_quit, shell))], "")


def _quit(shell: Shell, innermost_first: bool = False) -> None:
    if innermost_first and shell.grid.stamp:
        _put_down(shell)
    elif innermost_first and banners.slow_job(shell.studio):
        shell.perform("cancel")
    elif innermost_first and shell.focus.current:
        shell.focus.set(None)
    elif innermost_first and shell.on_stage:
        shell.set_stage(False)
    else:
        file_dialogs.ask_to_quit(shell)


def _help(shell: Shell) -> None:
    rows = {
        title: [(each.key_names, each.help) for each in group.values()]
        for title, group in GROUPS.items()
    }
    dialogs.show_help(shell, rows)


# fmt: off
GROUPS: dict[str, dict[str, Binding]] = {title: dict(group) for title, group in {
    "Play": [
        _action("M", "play", "play", label="Play"),
        _action("N", "play_next", "next"),
        _action("Space", "play_on", "on", label="Play on"),
        _action("L", "loop", "loop", label="Loop"),
        _action("Ctrl+P", "pause", "pause"),
    ],
    "Song": [
        _action("J", "compose", "compose", label="Make a song"),
        _action("Ctrl+J", "new_take", "random", label="New take"),
        _action("I", "keep", "keep", label="Keep"),
        _action("Q", "play_song", "play", label="Song"),
        _action({"PageUp": -1, "PageDown": 1}, "next_card", repeats=True),
        _action({"Ctrl+Left": -1, "Ctrl+Right": 1}, "move_card", repeats=True),
        _action({"Ctrl+Down": -1, "Ctrl+Up": 1}, "lengthen", repeats=True),
        _action("Ctrl+Shift+L", "loop_section", "loop"),
        _action("Ctrl+R", "record", "record"),
        _action("Ctrl+D", "repeat", label="Repeat"),
        _action("F2", "rename", ask=dialogs.rename_section),
        _action("Delete", "delete", "clear"),
        _action("Ctrl+E", "ending", label="Ending"),
    ],
    "Evolve": [
        _action("T", "restart", "restart"),
        _action("Backspace", "step_back", "back", repeats=True),
        _action("Enter", "step", "step", repeats=True),
        _action("A", "evolve", "evolve", label="Evolve"),
        _action({str(speed % 10): speed for speed in range(1, 11)}, "speed"),
        _action("G", "go_to", "go", dialogs.go_to),
    ],
    "Cells": [
        ("paint", _view("P", "Paint by moving the pointer", lambda s: s.pointer.toggle_painting(),
                        "paint", label="Paint", lit=lambda s: s.pointer.painting)),
        ("pin", _view("K", "Pin or free cells", lambda s: s.pointer.toggle_pinning(), "pin",
                      label="Pin", lit=lambda s: s.pointer.pinning)),
        ("stamp", _view("S", "Stamp a pattern", pattern_picker.pick, "stamp",
                        label="Stamp", lit=lambda s: s.grid.stamp, turn_off=_put_down)),
        ("rotate", _view("Z", "Rotate the stamp", lambda s: _turn(s, flip=False), "rotate",
                         enabled=lambda s: s.grid.stamp)),
        ("flip", _view("X", "Flip the stamp", lambda s: _turn(s, flip=True), "flip",
                       enabled=lambda s: s.grid.stamp)),
        _action("R", "fill", "random", label="Random"),
        _action("+", "wider", repeats=True),
        _action("-", "narrower", repeats=True),
        _action("D", "discover", "discover", label="Discover"),
        _action("C", "clear", "clear", label="Clear"),
        _action("Ctrl+Z", "undo", "undo", label="Undo", repeats=True),
        _action("Ctrl+Shift+Z", "redo", "redo", label="Redo", repeats=True),
    ],
    "View": [
        ("zoom_out", _view("[", "Zoom out", lambda s: _zoom(s, False), "zoom out", repeats=True)),
        ("zoom_in", _view("]", "Zoom in", lambda s: _zoom(s, True), "zoom in", repeats=True)),
        ("pan", _view({"Left": (1, 0), "Right": (-1, 0), "Up": (0, 1), "Down": (0, -1)}, "Pan",
                      _pan, repeats=True)),
        ("fit", _view("F", "Fit the pattern", lambda s: s.grid.fit(), "fit",
                      enabled=lambda s: s.studio.document.world.population)),
        ("home", _view("Home", "Back to the strip", lambda s: s.grid.go_home(), "home")),
        ("studio", _view("V", "Open or close the Studio", _toggle_studio, "panel",
                         lit=lambda s: s.preferences.studio)),
        ("stage", _view("F11", "Full screen, with the grid alone",
                        lambda s: s.set_stage(not s.on_stage), "stage", lit=lambda s: s.on_stage)),
        ("size", _view({"Ctrl+-": -1, "Ctrl++": 1}, "Smaller or larger controls", _nudge_size)),
        ("focus", _view("F6", "Draw and press with the keys",
                        lambda s: s.focus.set(None) if s.focus.current else s.focus.move(1))),
        ("menu", _view("F10", "Menu", _menu, "lines", label="Menu")),
    ],
    "Music": [
        _action("Y", "next_style"),
        _action("Tab", "next_voice"),
        _action({",": -2, ".": 2}, "nudge_bpm", repeats=True),
        _action({"<": -1, ">": 1}, "nudge_last_column", repeats=True),
        _action({"(": -0.05, ")": 0.05}, "nudge_master_volume", repeats=True),
        _action("O", "output", ask=dialogs.choose_output),
        _action("U", "rule", ask=dialogs.choose_rule),
        _action("W", "toggle_wrap"),
        ("learn", _view("Ctrl+L", "MIDI learn, at the pointer", learn.toggle)),
    ],
    "Files": [
        _action("Ctrl+O", "open", "open", file_dialogs.open_file, label="Open"),
        _action("Ctrl+S", "save", "save", file_dialogs.save, label="Save"),
        _action("Ctrl+C", "copy", "copy", lambda s: s.perform("copy", pygame.scrap.put_text),
                label="Copy"),
        _action("Ctrl+V", "paste", "paste",
                lambda s: s.perform("paste", pygame.scrap.get_text(), s.set_stamp), label="Paste"),
        _action("B", "save_take", "take", label="Save take"),
        ("share", _view("Ctrl+Shift+E", "Share", lambda s: ShareDialog(s, SEND), "export",
                        label="Share")),
        _action("E", "export", ask=lambda s: ShareDialog(s, DAW)),
        ("help", _view("H F1", "Help", _help)),
        ("quit", _view({"Esc": True, "Ctrl+Q": False}, "Quit", _quit)),
    ],
}.items()}
# fmt: on

BINDINGS = {name: binding for group in GROUPS.values() for name, binding in group.items()}
BY_KEY = {key: binding for binding in BINDINGS.values() for key in binding.keys}
