"""Questions, prompts, menus and the help screen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from lifemusic.errors import LifeMusicError
from lifemusic.graphics import palette
from lifemusic.life.rule import NAMED, parse_rule
from lifemusic.life.world import universe_of
from lifemusic.midi import ports
from lifemusic.playback.outputs.table import OutputSpec
from lifemusic.values import parse_whole
from lifemusic.window.dialog import MARGIN, TALL, Dialog
from lifemusic.window.file_browser import browse
from lifemusic.window.widgets import ENTER, Button, Entry, Face

if TYPE_CHECKING:
    from lifemusic.window.app import App
    from lifemusic.window.bindings import Command

MAPPING = (
    "The marked strip of the world is read from left to right, and each column is one chord. "
    "A live cell sounds the key of its row: in the classic style, the white keys from C5 up to C7. "
    "Empty columns at both ends are left out, those in between are rests, "
    "and every generation is a new variation."
)
MOUSE = (
    "Click toggles a cell, and dragging draws or erases. A double click turns painting on and off. "
    "The wheel zooms, and the right or middle button drags the view. "
    "Drag the strip's right edge to change d, and drop a file on the window to open it."
)
_MENU_ROWS = 18


def question(app: "App", title: str, text: str) -> Dialog:
    """Open a dialog that still needs its answers."""
    dialog = Dialog(app, title, (500, 172))
    dialog.label(text, (MARGIN, 48, 460, 60))
    return dialog


def prompt(app: "App", title: str, hint: str, text: str, then: Callable[[str], object]) -> None:
    dialog = Dialog(app, title, (420, 176))
    dialog.label(hint, (MARGIN, 46, 380, 24))
    entry = Entry(dialog, (MARGIN, 76, 380, TALL), lambda: text)
    entry.select()
    dialog.or_cancel("OK", lambda: then(entry.text))


def menu(app: "App", items: Sequence[tuple[str, Callable[[], object]]], current: str) -> None:
    """Offer a list at the pointer. The arrow keys and Enter choose too."""
    items = items[: 2 * _MENU_ROWS]
    names, rows = [name for name, _ in items], min(len(items), _MENU_ROWS)
    width = min(max(160, 7 * max(map(len, names)) + 24), 400)
    dialog = Dialog(app, "", (-(-len(items) // rows) * width + 8, 27 * rows + 7))
    x, y = app.screen.at(app.pointed)
    dialog.anchor, dialog.fleeting = (x - app.screen.px(width // 2), y + app.screen.px(10)), True
    marked = names.index(current) if current in names else 0

    def choose(index: int) -> None:
        dialog.close()
        items[index][1]()

    def mark(change: int) -> None:
        nonlocal marked
        marked = (marked + change) % len(items)

    def face(index: int) -> Face:
        return Face(names[index], lit=index == marked)

    for i in range(len(items)):
        rect = 4 + i // rows * width, 4 + i % rows * 27, width, 26
        Button(dialog, rect, partial(face, i), partial(choose, i))
    dialog.keys |= {pygame.K_UP: partial(mark, -1), pygame.K_DOWN: partial(mark, 1)}
    dialog.keys |= dict.fromkeys(ENTER, lambda: choose(marked))


def go_to(app: "App") -> None:
    hint, now = "Any number up to 10^18, such as 500, 1e12 or 2^40", app.studio.world.generation
    prompt(
        app, "Go to generation", hint, str(now), lambda text: app.studio.go_to(parse_whole(text))
    )


def choose_rule(app: "App") -> None:
    def put(text: str) -> None:
        rule = parse_rule(text)
        app.editor.set_rule(rule.wrapped(rule.wrap or app.studio.world.wrap))

    now = universe_of(app.studio.world).rule
    other = partial(prompt, app, "Rule", "Births and survivals, such as B36/S23", now.notation, put)
    menu(app, [*((name, partial(put, name)) for name in NAMED), ("other…", other)], now.name)


def choose_output(app: "App") -> None:
    studio, plain = app.studio, OutputSpec(midi_api=app.studio.choice.midi_api)

    def use_soundfont(path: Path) -> None:
        studio.set_output(replace(plain, soundfont=path))

    def listed(_: object) -> list[str]:
        try:
            return ports.names(plain.midi_api)
        except LifeMusicError as error:
            studio.say(str(error))
            return []

    def offer(names: list[str]) -> None:
        choices = {
            "built-in synth": plain,
            **{name: replace(plain, port=name) for name in names},
            ports.VIRTUAL: replace(plain, virtual=True),
            "no sound": replace(plain, silent=True),
        }
        items = [(name, partial(studio.set_output, choice)) for name, choice in choices.items()]
        pick = partial(browse, app, "Play a SoundFont", "Use", "", use_soundfont, (".sf2", ".sf3"))
        menu(app, [*items, ("a SoundFont…", pick)], studio.devices.player.output.name)

    studio.device_worker.submit(listed, offer)


def show_help(app: "App", groups: Mapping[str, Mapping[str, "Command"]]) -> None:
    dialog = Dialog(app, "How it works", (860, 580))
    dialog.label(MAPPING, (MARGIN, 42, 820, 58), palette.TEXT)
    x, y = MARGIN, 106
    for name, group in groups.items():
        if y + 19 * len(group) > 490:
            x, y = x + 280, 106
        dialog.label(name, (x, y, 200, 20), palette.NEWBORN, bold=13)
        for command in group.values():
            y += 19
            keys = {"1": "1 to 9, 0", "Left": "Arrows"}.get(command.keys.split()[0], command.keys)
            dialog.label(keys, (x, y, 86, 19), palette.TEXT)
            dialog.label(command.help, (x + 86, y, 192, 19))
        y += 28
    dialog.label(MOUSE, (MARGIN, 508, 690, 60))
    dialog.answers(("Close", pygame.K_ESCAPE, dialog.close))
    dialog.keys |= dict.fromkeys((*ENTER, pygame.K_h, pygame.K_F1), dialog.close)
    dialog.fleeting = True
