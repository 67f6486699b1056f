"""Exports that are killed, or that have little memory."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from lifemusic.formats import files
from tests.formats.test_writing import OLD, contents
from tests.parts import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")

KILLED = """
import os, pathlib
from lifemusic.formats import files
pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)
"""
FOLDER = "files.write_folder(pathlib.Path('out'), dict.fromkeys('abc', b'new').items())"
SINGLE = "files.write_bytes(pathlib.Path('out/a'), b'new')"

# The cap is on top of what the libraries take, which differs from machine to machine.
CAPPED = """
import resource, sys
from lifemusic.cli.dispatch import main
main("evolve gosper-glider-gun --to 1e6 -o warm.rle".split())
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 400 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
sys.exit(main(sys.argv[1:]))
"""


def python(script, *words):
    command = [sys.executable, "-c", script, *words]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, capture_output=True, text=True, env=env)


@pytest.mark.parametrize("write", [SINGLE, FOLDER], ids=["a file", "a folder"])
def test_a_write_that_is_killed_before_its_end_changes_no_file(write):
    files.write_folder(Path("out"), OLD.items())
    assert python(KILLED + write).returncode == -9
    assert {name: data for name, data in contents().items() if data} == OLD


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("evolve gosper-glider-gun --to 1e8 -o gun.rle", "limit of 64 MiB; save as macrocell"),
        (
            "export random --diameter 2000 --seed 1 -n 1 -o a.mid "
            "-d 4095 --rows 128 --repeats 64 --direction bounce",
            "limit of a million cells",
        ),
    ],
    ids=["far generation", "long generation"],
)
def test_what_is_too_large_is_refused_in_little_memory(line, limit):
    run = python(CAPPED, *line.split())
    assert (run.returncode, limit in run.stderr) == (2, True), run.stderr
    assert os.listdir() == ["warm.rle"]
