"""The one table of commands. The keys, the buttons, the help and the docs all come from it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import pygame

from lifemusic import limits
from lifemusic.life.world import universe_of
from lifemusic.music.styles import STYLES, style_of
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.cell_editor import turned
from lifemusic.window import dialogs, file_dialogs, pattern_picker

if TYPE_CHECKING:
    from lifemusic.window.app import App

_PAN = 60
_ARROWS = {"Left": (1, 0), "Right": (-1, 0), "Up": (0, 1), "Down": (0, -1)}
_ALIASES = {"=": "+", "F1": "H", "?": "H", "Ctrl+Y": "Ctrl+Shift+Z", "Ctrl+Q": "Esc"}
_KEY_NAMES = {"Return": "Enter", "Escape": "Esc"}


class Command(NamedTuple):
    keys: str
    """As the help shows them, separated by spaces."""
    help: str
    run: Callable[["App", str], object]
    """It is told which key was pressed."""
    icon: str = ""
    label: str = ""
    enabled: Callable[["App"], object] = lambda app: True
    lit: Callable[["App"], object] = lambda app: False
    repeats: bool = False

    @property
    def tip(self) -> str:
        return f"{self.help}  ({self.keys})"


def key_name(event: pygame.Event) -> str:
    """Return a key as the table spells it. Symbols go by what they type, as layouts differ."""
    name = pygame.key.name(event.key).title()
    if not name.isascii() and pygame.KSCAN_A <= getattr(event, "scancode", 0) <= pygame.KSCAN_Z:
        name = chr(ord("A") + event.scancode - pygame.KSCAN_A)
    typed = event.unicode
    if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI) and not event.mod & pygame.KMOD_ALT:
        name = "Ctrl+" + "Shift+" * bool(event.mod & pygame.KMOD_SHIFT) + name
    elif typed.strip() and typed.isprintable() and not typed.isalpha():
        name = typed
    return _ALIASES.get(name) or _KEY_NAMES.get(name, name)


def _speed(app: "App", speed: int) -> None:
    app.studio.rate.set_speed(speed)


def _diameter(app: "App", change: int) -> None:
    now = app.editor.diameter
    app.set_diameter(now + change * max(now // 20, 1))


def _zoom(app: "App", closer: bool) -> None:
    app.grid.aim(app.grid.camera.zoomed(closer))


def _pan(app: "App", key: str) -> None:
    app.grid.aim(app.grid.camera.panned(*(app.screen.px(_PAN) * way for way in _ARROWS[key])))


def _turn(app: "App", flip: bool) -> None:
    if stamp := app.grid.stamp:
        app.studio.file_worker.submit(lambda _: turned(stamp, flip), app.carry)


def _tempo(app: "App", key: str) -> None:
    app.studio.set_piece(
        "tempo", bpm=limits.BPM.clamp(app.studio.piece.bpm + (2 if key == "." else -2))
    )


def _last_column(app: "App", key: str) -> None:
    column = app.studio.resolved.voice.last_column + (1 if key == ">" else -1)
    app.studio.set_voice("d", last_column=limits.LAST_COLUMN.clamp(column))


def _next_style(app: "App", _: str) -> None:
    names, now = list(STYLES), style_of(app.studio.piece)
    app.studio.set_style(names[(names.index(now) + 1) % len(names)] if now else names[0])


def _next_voice(app: "App", _: str) -> None:
    app.studio.voice_index = (app.studio.voice_index + 1) % len(app.studio.piece.voices)


def _wrap(app: "App", _: str) -> None:
    strip, rule = app.studio.resolved.strip, universe_of(app.studio.world).rule
    app.editor.set_rule(rule.wrapped(None if rule.wrap else (strip.width, strip.height)))


def _alive(app: "App") -> bool:
    return app.studio.world.population > 0


def _past(app: "App") -> bool:
    return app.studio.world.generation > 0


# fmt: off
GROUPS: dict[str, dict[str, Command]] = {
    "Play": {
        "play": Command("M", "Play this generation", lambda a, _: a.studio.play(), "play", "Play",
                        lit=lambda a: a.studio.mode is Mode.ONCE),
        "next": Command("N", "Step and play the next", lambda a, _: a.studio.play_next(),
                        "next", "Next"),
        "on": Command("Space", "Play on, or stop", lambda a, _: a.studio.play_on_or_stop(),
                      "on", "Play on", lit=lambda a: a.studio.mode is Mode.ON),
        "loop": Command("L", "Loop this generation", lambda a, _: a.studio.loop_or_stop(),
                        "loop", "Loop", lit=lambda a: a.studio.mode is Mode.LOOP),
    },
    "Evolve": {
        "restart": Command("T", "Restart from generation 0", lambda a, _: a.studio.restart(),
                           "restart", enabled=_past),
        "back": Command("Backspace", "Step back", lambda a, _: a.studio.step_back(), "back",
                        enabled=_past, repeats=True),
        "step": Command("Enter", "Step", lambda a, _: a.studio.step(), "step", repeats=True),
        "evolve": Command("A", "Evolve automatically", lambda a, _: a.studio.toggle_evolving(),
                          "evolve", "Evolve", lit=lambda a: a.studio.evolving),
        "speed": Command("1 2 3 4 5 6 7 8 9 0", "Speed of evolving",
                         lambda a, key: _speed(a, int(key) or 10)),
        "go": Command("G", "Go to any generation", lambda a, _: dialogs.go_to(a), "go"),
    },
    "Cells": {
        "paint": Command("P", "Paint by moving the pointer",
                         lambda a, _: a.pointer.toggle_painting(), "paint",
                         lit=lambda a: a.pointer.painting),
        "pin": Command("K", "Pin or free cells", lambda a, _: a.pointer.toggle_pinning(), "pin",
                       lit=lambda a: a.pointer.pinning),
        "stamp": Command("S", "Stamp a pattern", lambda a, _: pattern_picker.pick(a), "stamp",
                         lit=lambda a: a.grid.stamp),
        "rotate": Command("Z", "Rotate the stamp", lambda a, _: _turn(a, flip=False), "rotate",
                          enabled=lambda a: a.grid.stamp),
        "flip": Command("X", "Flip the stamp", lambda a, _: _turn(a, flip=True), "flip",
                        enabled=lambda a: a.grid.stamp),
        "random": Command("R", "Random fill", lambda a, _: a.editor.fill(), "random"),
        "wider": Command("+", "Larger diameter", lambda a, _: _diameter(a, 1), "wider",
                         enabled=lambda a: a.editor.diameter < limits.DIAMETER.high, repeats=True),
        "narrower": Command("-", "Smaller diameter", lambda a, _: _diameter(a, -1), "narrower",
                            enabled=lambda a: a.editor.diameter, repeats=True),
        "discover": Command("D", "Discover a good seed", lambda a, _: a.file_actions.discover(),
                            "discover", enabled=lambda a: not a.studio.file_worker.shown),
        "clear": Command("C", "Clear", lambda a, _: a.editor.clear(), "clear", enabled=_alive),
        "undo": Command("Ctrl+Z", "Undo", lambda a, _: a.studio.undo(), "undo",
                        enabled=lambda a: a.studio.document.can_undo, repeats=True),
        "redo": Command("Ctrl+Shift+Z", "Redo", lambda a, _: a.studio.redo(), "redo",
                        enabled=lambda a: a.studio.document.can_redo, repeats=True),
    },
    "View": {
        "zoom out": Command("[", "Zoom out", lambda a, _: _zoom(a, False), "zoom out",
                            repeats=True),
        "zoom in": Command("]", "Zoom in", lambda a, _: _zoom(a, True), "zoom in", repeats=True),
        "pan": Command("Left Right Up Down", "Pan", _pan, repeats=True),
        "fit": Command("F", "Fit the pattern", lambda a, _: a.grid.fit(), "fit", enabled=_alive),
        "home": Command("Home", "Back to the strip", lambda a, _: a.grid.go_home(), "home"),
        "panel": Command("V", "Show or hide the panel", lambda a, _: a.toggle_panel(), "panel",
                         lit=lambda a: a.panel.shown),
    },
    "Music": {
        "style": Command("Y", "Next style", _next_style),
        "voice": Command("Tab", "Next voice", _next_voice),
        "tempo": Command(", .", "Slower or faster tempo", _tempo, repeats=True),
        "d": Command("< >", "Shorter or longer strip (d)", _last_column, repeats=True),
        "volume": Command("( )", "Softer or louder", lambda a, key: a.studio.set_volume(
                          a.studio.volume + (0.05 if key == ")" else -0.05)), repeats=True),
        "output": Command("O", "Choose the output", lambda a, _: dialogs.choose_output(a)),
        "rule": Command("U", "Choose the rule", lambda a, _: dialogs.choose_rule(a)),
        "wrap": Command("W", "Wrap round the strip, or not", _wrap),
    },
    "Files": {
        "open": Command("Ctrl+O", "Open", lambda a, _: file_dialogs.open_file(a), "open"),
        "save": Command("Ctrl+S", "Save", lambda a, _: file_dialogs.save(a), "save"),
        "copy": Command("Ctrl+C", "Copy as RLE",
                        lambda a, _: a.file_actions.copy(pygame.scrap.put_text),
                        "copy", enabled=_alive),
        "paste": Command("Ctrl+V", "Paste RLE as a stamp",
                         lambda a, _: a.file_actions.paste(pygame.scrap.get_text(), a.carry),
                         "paste"),
        "tape": Command("B", "Save the last ten minutes",
                        lambda a, _: a.file_actions.save_take(a.folder), "tape",
                        enabled=lambda a: a.studio.devices.player.capture),
        "export": Command("E", "Export", lambda a, _: file_dialogs.export(a), "export"),
        "help": Command("H F1", "Help", lambda a, _: dialogs.show_help(a, GROUPS), "help"),
        "quit": Command("Esc", "Quit", lambda a, key: a.escape() if key else a.ask_to_quit(),
                        "quit"),
    },
}
# fmt: on

COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}
BY_KEY = {key: command for command in COMMANDS.values() for key in command.keys.split()}
