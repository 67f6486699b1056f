"""Questions, prompts, menus and the help screen."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import pygame

from lifemusic.errors import LifeMusicError
from lifemusic.graphics import palette
from lifemusic.life.rule import NAMED, parse_rule
from lifemusic.life.world import universe_of
from lifemusic.playback.outputs.output import Output, OutputSpec
from lifemusic.playback.outputs.table import OUTPUTS
from lifemusic.values import parse_whole
from lifemusic.window.dialog import MARGIN, TALL, Dialog
from lifemusic.window.file_browser import browse
from lifemusic.window.focus import ENTER
from lifemusic.window.shell import Shell
from lifemusic.window.widgets import Button, Entry, Face

MAPPING = (
    "Draw a line, press Make a song, and Share it. The framed strip is a piano roll: each column "
    "is a chord, and each square, or cell, sounds the key of its row (in the classic style, the "
    "white keys from C5 to C7). Empty columns at its ends are skipped. After each pass, cells with "
    "too few or too many neighbours die and others are born, so each generation is a variation."
)
MOUSE = (
    "Click toggles a cell, and dragging draws or erases. A double click turns painting on and off. "
    "In a composed tune, drag a note to move it, and click to add or remove one. "
    "The wheel zooms, and the right or middle button drags the view. "
    "Drag the strip's right edge to change its length, and drop a file on the window to open it."
)
_MENU_ROWS = 18
_SHORT_KEYS = {"1": "1 to 9, 0", "Left": "Arrows", "PageUp": "PgUp PgDn"}
_SHORT_KEYS |= {"Ctrl+Left": "Ctrl+L/R arrow", "Ctrl+Down": "Ctrl+Down/Up"}

MenuItem = tuple[str, Callable[[], object]]


def question(shell: Shell, title: str, text: str) -> Dialog:
    """Open a dialog with a question. The caller adds its answers."""
    dialog = Dialog(shell, title, (500, 172))
    dialog.label(text, (MARGIN, 48, 460, 60))
    return dialog


def prompt(shell: Shell, title: str, hint: str, text: str, then: Callable[[str], object]) -> None:
    dialog = Dialog(shell, title, (420, 176))
    dialog.label(hint, (MARGIN, 46, 380, 24))
    entry = Entry(dialog, (MARGIN, 76, 380, TALL), lambda: text)
    entry.select()
    dialog.or_cancel("OK", lambda: then(entry.text))


def menu(shell: Shell, items: Sequence[MenuItem], current: str) -> None:
    """Offer a list at the pointer. The arrow keys and Enter choose too."""
    items = items[: 2 * _MENU_ROWS]
    names, rows = [name for name, _ in items], min(len(items), _MENU_ROWS)
    width = min(max(160, 7 * max(map(len, names)) + 24), 400)
    dialog = Dialog(shell, "", (-(-len(items) // rows) * width + 8, 27 * rows + 7))
    x, y = shell.pointed
    dialog.anchor, dialog.popup = (x - shell.screen.px(width // 2), y + shell.screen.px(10)), True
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


def go_to(shell: Shell) -> None:
    def put(text: str) -> None:
        shell.perform("go_to", parse_whole(text))

    hint = "Any number up to 10^18, such as 500, 1e12 or 2^40"
    prompt(shell, "Go to generation", hint, str(shell.studio.document.world.generation), put)


def rename_section(shell: Shell) -> None:
    hint, now = "Letters, digits and -, such as verse-2", shell.studio.document.section or ""
    prompt(shell, "Rename the section", hint, now, partial(shell.perform, "rename"))


def choose_rule(shell: Shell) -> None:
    def put(text: str) -> None:
        shell.perform("rule", parse_rule(text))

    now = universe_of(shell.studio.document.world).rule
    hint = "Births and survivals, such as B36/S23 or B3/S2-i34q"
    other = partial(prompt, shell, "Rule", hint, now.notation, put)
    menu(shell, [*((name, partial(put, name)) for name in NAMED), ("other…", other)], now.name)


def device_menu(shell: Shell, lists: Sequence[Callable[[], list[MenuItem]]], current: str) -> None:
    """Offer the items of several lists. A worker makes them, as listing ports can be slow."""

    def items(listing: Callable[[], list[MenuItem]]) -> list[MenuItem]:
        try:
            return listing()
        except LifeMusicError as error:
            shell.studio.notices.say(str(error))
            return []

    shell.studio.workers.devices.submit(
        lambda _: [item for listing in lists for item in items(listing)],
        lambda found: menu(shell, found, current),
    )


def output_menu(
    shell: Shell, then: Callable[[OutputSpec], object], current: str, *first: MenuItem
) -> None:
    api = shell.studio.connections.output.midi_api

    def use(kind: type[Output], target: str | Path | None) -> None:
        then(OutputSpec(kind, None if target is None else str(target), api))

    def items(kind: type[Output]) -> list[MenuItem]:
        if kind.suffixes:
            title, chosen = f"Play {kind.label}", partial(use, kind)
            return [
                (f"{kind.label}…", partial(browse, shell, title, "Use", "", chosen, kind.suffixes))
            ]
        return [(each or kind.label, partial(use, kind, each)) for each in kind.targets(api)]

    device_menu(shell, [lambda: [*first], *(partial(items, kind) for kind in OUTPUTS)], current)


def choose_output(shell: Shell) -> None:
    output_menu(shell, partial(shell.perform, "output"), shell.studio.player.output.name)


def show_help(shell: Shell, groups: Mapping[str, Sequence[tuple[str, str]]]) -> None:
    dialog = Dialog(shell, "How it works", (880, 590))
    dialog.label(MAPPING, (MARGIN, 42, 820, 58), palette.TEXT)
    lines = [line for name, group in groups.items() for line in ((name, ""), *group)]
    rows = -(-len(lines) // 3)
    for number, (keys, text) in enumerate(lines):
        x, y = MARGIN + 284 * (number // rows), 101 + 17 * (number % rows)
        if text:
            dialog.label(_SHORT_KEYS.get(keys.split()[0], keys), (x, y, 92, 17), palette.TEXT)
            dialog.label(text, (x + 92, y, 192, 17))
        else:
            dialog.label(keys, (x, y, 200, 17), palette.HEADING, bold=13)
    dialog.label(MOUSE, (MARGIN, 522, 710, 60))
    dialog.answers(("Close", pygame.K_ESCAPE, dialog.close))
    dialog.keys |= dict.fromkeys((*ENTER, pygame.K_h, pygame.K_F1), dialog.close)
    dialog.popup = True
