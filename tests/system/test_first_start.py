"""The window and the terminal with nothing compiled yet."""

import re
import sys
from pathlib import Path

import pytest

import lifemusic
from lifemusic.formats.patterns import library
from tests.helpers import pitches
from tests.parts import PATIENT_LIFEMUSIC, output_of, running, until
from tests.system.terminal import terminal

STUCK_COMPILER = """
import subprocess, sys
from lifemusic.playback import warmup
waits = [sys.executable, "-c", "input()"]
warmup._compiler = lambda: subprocess.Popen(waits, stdin=-1, stdout=-1, stderr=-3, text=True)
"""


@pytest.fixture(autouse=True)
def _empty_cache(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")


@pytest.mark.parametrize("key", "mj")
def test_the_first_window_plays_and_composes_with_no_kernel(key, display, ear):
    script = STUCK_COMPILER + PATIENT_LIFEMUSIC[-1]
    with running(sys.executable, "-c", script, "--port", "ear", "--bpm", 240) as process:
        search = ("xdotool", "search", "--onlyvisible", "--pid", process.pid)
        window = until(lambda: output_of(*search).split(), 60)[-1]
        output_of("xdotool", "windowfocus", "--sync", window, "key", key)
        until(lambda: len(pitches(ear.messages)) >= 8, 60)
    assert not list(Path("cache").rglob("*.nbc"))
    opening = lifemusic.notes(lifemusic.load(library.OPENING), generations=1)
    assert (pitches(ear.messages)[:8] == [note.pitch for note in opening][:8]) == (key == "m")


def test_the_terminal_shows_the_synth_being_compiled_and_then_plays(jack):
    with terminal("play glider") as term:
        until(lambda: re.search(r"built-in synth.* [1-9][0-9]%", term.read()), 120)
        assert not list(Path("cache").rglob("tile_kernel*.nbc"))
        until(lambda: "to built-in synth" in term.read(), 120)
