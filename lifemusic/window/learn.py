"""MIDI learn in the window: a control's menu, and the marks on those that have a knob."""

from functools import partial

import pygame

from lifemusic.control.encoders import ENCODERS
from lifemusic.control.map_file import ABSOLUTE, TOGGLE, Target
from lifemusic.graphics import palette
from lifemusic.window import dialogs
from lifemusic.window.shell import Shell

_HINT_DELAY_S = 5


def toggle(shell: Shell) -> None:
    """Start learning for the control under the pointer, or stop."""
    knobs = shell.remote.knobs
    if knobs.learning:
        knobs.learning = None
    elif target := shell.pointed_control():
        knobs.learn(target)
    else:
        shell.studio.notices.say("Point at a slider, a button or a section first")


def menu(shell: Shell, target: Target) -> None:
    knobs = shell.remote.knobs
    items: list[dialogs.MenuItem] = [(f"MIDI learn {target}", partial(knobs.learn, target))]
    for assignment in knobs.assignments(target)[:1]:
        items.append((f"Forget {assignment.source}", partial(knobs.forget, target)))
        modes = {}
        if assignment._replace(mode=ABSOLUTE).is_turned:
            modes = {ABSOLUTE: "an ordinary knob"} | {m: f"an encoder, {m}" for m in ENCODERS}
        elif not assignment.source.is_pad and target.control.is_switch:
            modes = {ABSOLUTE: "on from 64 up", TOGGLE: "a toggle"}
        items += [
            (f"Read it as {text}", partial(knobs.set_mode, assignment, mode))
            for mode, text in modes.items()
            if mode != assignment.mode
        ]
    dialogs.menu(shell, items, "")


def hint(shell: Shell) -> str:
    if not (learning := shell.remote.knobs.learning):
        return ""
    if learning.needs_other_way:
        return f"Now turn it the other way, for {learning.target}. Esc cancels."
    text = f"Turn a knob or hit a pad for {learning.target}. Esc cancels."
    if not learning.heard and shell.studio.now() > learning.since_s + _HINT_DELAY_S:
        text += " Nothing has come in yet; is your controller the MIDI input?"
    return text


def tip(shell: Shell, text: str, target: Target | None) -> str:
    assignments = shell.remote.knobs.assignments(target) if target else []
    return "  ·  ".join(filter(None, [text, *(str(each.source) for each in assignments)]))


def mark(shell: Shell, surface: pygame.Surface, box: pygame.Rect, target: Target | None) -> None:
    """Outline the control that is learning, and put a dot on one that has a knob."""
    knobs, px = shell.remote.knobs, shell.screen.px
    if knobs.learning and knobs.learning.target == target:
        pygame.draw.rect(surface, palette.HELD, box, px(2), border_radius=px(5))
    elif target and knobs.assignments(target):
        pygame.draw.circle(surface, palette.HELD, (box.right - px(5), box.y + px(5)), px(2))
