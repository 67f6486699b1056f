"""The example scripts."""

import subprocess
import sys
from pathlib import Path

import lifemusic
from tests.helpers import midi_notes
from tests.parts import ROOT


def run_example(name):
    command = [sys.executable, ROOT / "examples" / name]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_example_scripts_that_write_files():
    assert "4 ((79,), (76, 79), (77, 79))" in run_example("variations.py")
    assert len(midi_notes("glider.mid")) == 25
    run_example("duet.py")
    assert len(lifemusic.load_piece("duet.toml").voices) == 2
    assert Path("duet.wav").stat().st_size > 10**6


def test_the_example_script_that_plays(jack):
    assert "166,666,666,713" in run_example("play_and_compute.py")
