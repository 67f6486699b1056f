"""Keys pressed for real: each documented one under several keyboard layouts, and held ones."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.parts import ROOT, need, output_of, running, until, x_server

# The real window, with each binding replaced by one that writes down its key.
_WINDOW = """
from lifemusic.window import bindings
for key, binding in bindings.BY_KEY.items():
    note = lambda *_, key=key: print(key, file=open("pressed", "a"), flush=True)
    bindings.BY_KEY[key] = binding._replace(run=note, enabled=lambda shell: True)
import lifemusic.__main__
"""
SHIFT, CTRL, ALT_GR = 50, 37, 108
_ROWS = {10: "1234567890-=", 24: "QWERTYUIOP[]", 38: "ASDFGHJKL;", 52: "ZXCVBNM,./"}
_US = {key: [first + i] for first, row in _ROWS.items() for i, key in enumerate(row)}
_US |= {key: [SHIFT, *_US[plain]] for key, plain in zip("<>()+", ",.90=", strict=True)}
_US |= {"Esc": [9], "Backspace": [22], "Tab": [23], "Enter": [36], "Space": [65], "F1": [67]}
_US |= {"Home": [110], "Up": [111], "Left": [113], "Right": [114], "Down": [116]}
_US |= {"PageUp": [112], "PageDown": [117], "Delete": [119], "F2": [68]}
_US |= {"F6": [72], "F10": [76], "F11": [95]}
_US |= {"Ctrl": [CTRL], "Shift": [SHIFT]}
LAYOUTS = {
    "us": _US,
    "de": _US | {
        "Y": [52], "Z": [29], "+": [35], "-": [61], "<": [94], ">": [SHIFT, 94],
        "(": [SHIFT, 17], ")": [SHIFT, 18], "[": [ALT_GR, 17], "]": [ALT_GR, 18],
    },
    "fr": _US | {key: [SHIFT, *_US[key]] for key in "1234567890"} | {
        "A": [24], "Q": [38], "Z": [25], "W": [52], "M": [47], ",": [58], ".": [SHIFT, 59],
        "<": [94], ">": [SHIFT, 94], "(": [14], ")": [20], "-": [15],
        "[": [ALT_GR, 14], "]": [ALT_GR, 20],
    },
    "ru": _US,
    "gr": _US,
}  # fmt: skip
"""The X key codes that a person would hold down for each key."""


def documented_keys():
    manual = (ROOT / "docs" / "window.md").read_text("utf-8")
    return " ".join(re.findall(r"(?m)^\| (`.*?`) \|", manual)).replace("`", "").split()


def focus(process):
    search = "xdotool", "search", "--onlyvisible", "--pid", process.pid
    window = until(lambda: output_of(*search).split(), 60)[-1]
    output_of("xdotool", "windowfocus", "--sync", window)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_documented_key_runs_its_own_command(layout, monkeypatch):
    need("Xvfb", "xdotool", "setxkbmap")
    keys, log = documented_keys(), Path("pressed")
    log.touch()
    with x_server() as display:
        monkeypatch.setenv("DISPLAY", display)
        subprocess.run(["setxkbmap", layout], check=True)
        with running(sys.executable, "-c", _WINDOW, "--silent") as process:
            focus(process)
            for done, key in enumerate(keys, 1):
                codes = [c for part in re.split(r"(?<=\w)\+", key) for c in LAYOUTS[layout][part]]
                # xdotool reads one digit as that character, so the codes are padded.
                downs = [word for code in codes for word in ("keydown", f"{code:02}")]
                ups = [word for code in reversed(codes) for word in ("keyup", f"{code:02}")]
                output_of("xdotool", *downs, *ups)
                until(lambda done=done: len(log.read_text().split()) >= done, 20)
    assert len(keys) > 55
    assert log.read_text().split() == ["H" if key == "F1" else key for key in keys]


_SLOW_UNDO = """
import os, time
from lifemusic.window import bindings
for key, name in ("Ctrl+Z", "undo"), ("Ctrl+Shift+Z", "redo"):
    def run(*_, name=name):
        print(name, file=open("pressed", "a"), flush=True)
        while not os.path.exists("let go"):
            time.sleep(1)
    bindings.BY_KEY[key] = bindings.BY_KEY[key]._replace(run=run)
import lifemusic.__main__
"""


def test_a_key_repeats_while_it_is_held_but_not_once_let_go_in_a_busy_window(display):
    log = Path("pressed")
    log.touch()
    with running(sys.executable, "-c", _SLOW_UNDO, "--silent") as process:
        focus(process)
        output_of("xdotool", "keydown", "ctrl+z")
        until(log.read_text)
        output_of("xdotool", "keyup", "ctrl+z", "keydown", "ctrl+shift+z")
        try:
            Path("let go").touch()
            until(lambda: log.read_text().count("redo") > 3)
        finally:
            output_of("xdotool", "keyup", "ctrl+shift+z")
    assert log.read_text().count("undo") == 1
