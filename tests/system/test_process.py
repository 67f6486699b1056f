"""The command line as a process of its own."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import lifemusic
from tests.helpers import midi_notes
from tests.parts import LIFEMUSIC, need, running, until
from tests.system.terminal import terminal


def test_midicsv_reads_every_kind_of_file(cli):
    need("midicsv")
    Path("a.toml").write_text(
        'version = 1\n[[voices]]\nname = "笛"\n[world]\ncells = "3o!"', "utf-8"
    )
    for line in (
        "glider -o out --from 52 -n 2",
        "acorn --style blues -o band.mid",
        "a.toml -o a.mid",
    ):
        cli(f"export {line}")
    for path in Path().rglob("*.mid"):
        rows = subprocess.run(["midicsv", path], capture_output=True, encoding="latin-1").stdout
        assert rows.endswith("End_of_file\n")
        assert rows.count("Note_on_c") == rows.count("Note_off_c") == len(midi_notes(path))


def command(line, **options):
    return subprocess.run([*LIFEMUSIC, *line.split()], capture_output=True, text=True, **options)


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
@pytest.mark.parametrize("target", ["out", "out/gen-0000.mid", "out/a.wav"])
def test_a_full_disk_leaves_existing_files_as_they_were(cli, target):
    import resource

    cli("export glider -o out/a.wav -n 1")
    cli("export glider -o out -n 2")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    run = command(
        f"export acorn -n 200 -o {target}",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)),
    )
    assert (run.returncode, run.stderr.count("\n")) == (1, 1), run.stderr
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_with_no_display_terminal_or_sound_card():
    bare = command("")
    assert (bare.returncode, bare.stdout.count("generation")) == (0, 8)
    assert "lifemusic export" in bare.stderr
    piped = command("play glider")
    assert (piped.returncode, piped.stdout, piped.stderr.count("\n")) == (1, "", 1)
    assert "--port" in piped.stderr
    assert command("play glider --silent -n 3").stdout.count("generation") == 3


@pytest.mark.parametrize("line", ["--help", "export glider -o a.mid"])
def test_only_what_is_needed_is_imported(line):
    run = command(line, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {row.split("|")[-1].strip() for row in run.stderr.splitlines()}
    assert "lifemusic.errors" in loaded
    assert not loaded & {"pygame", "miniaudio", "rtmidi", "fluidsynth"}
    assert ("numba" in loaded) == (line != "--help")


@pytest.fixture
def first_run(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")


def cached(name):
    return list(Path("cache").rglob(f"{name}*.nbc"))


def test_a_command_compiles_only_what_it_needs_and_says_so_once(first_run):
    lines = ["show glider", "show glider", "export pulsar -o a.mid"]
    assert [command(line).stderr.count("compiling") for line in lines] == [1, 0, 0]
    assert cached("tile_kernel") and not cached("hash_") and not cached("synth_kernel")


def test_the_rest_is_compiled_while_the_first_music_plays(first_run):
    with terminal("play pulsar") as term:
        until(lambda: term.read() and cached("metrics_kernel"), 200)
    lines = ["evolve acorn --to 1e9", "export glider -o a.wav", "discover -o d --tries 9"]
    assert [command(line).stderr.count("compiling") for line in lines] == [0, 0, 0]


def test_that_compiling_ends_with_its_parent(first_run):
    child = [sys.executable, "-m", "lifemusic.playback.warmup", "--with-parent"]
    subprocess.run(child, input=b"", check=True)
    assert not cached("metrics_kernel")


def test_a_closed_pipe_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with running(*LIFEMUSIC, "show", "pulsar", "-n", "1e9", **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(30), process.stderr.read()) == (0, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_a_search_and_keeps_the_best_so_far():
    with terminal("discover -o found --tries 1e6 --top 2") as term:
        until(lambda: re.search(r"trying.* [1-9][0-9]?%", term.read()), 120)
        term.process.send_signal(signal.SIGINT)
        assert term.wait() == 130
    assert [lifemusic.load(path).population > 0 for path in Path("found").iterdir()] == [True] * 2
