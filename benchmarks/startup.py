"""Start-up beside a bare script, and a first start beside a later one.

python -m benchmarks.startup [TRIALS]. It needs JACK, Xvfb and xdotool.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.common import verdict
from tests.helpers import pitches
from tests.parts import LIFEMUSIC, Listener, jack_server, output_of, running, until, x_server

BARE = """import numba

@numba.njit(cache=True)
def double(n):
    return 2 * n

double(1)
"""
SHOW = ("-m", "lifemusic", "show")


def seconds(*command, env=None):
    start = time.perf_counter()
    subprocess.run([sys.executable, *command], check=True, capture_output=True, env=env)
    return time.perf_counter() - start


def press(key, process):
    """Press a key in a process's window, as soon as that is on screen."""
    search = ("xdotool", "search", "--onlyvisible", "--pid", process.pid)
    window = until(lambda: output_of(*search).split(), 60)[-1]
    output_of("xdotool", "windowfocus", "--sync", window, "key", key)


def to_a_port(key, env):
    """Return the seconds from the command to the first note that a key sends to a JACK port."""
    ear, start = Listener(), time.perf_counter()
    try:
        with running(*LIFEMUSIC, "--midi-api", "jack", "--port", "ear", env=env) as process:
            press(key, process)
            until(lambda: pitches(ear.messages), 120)
            return time.perf_counter() - start
    finally:
        ear.close()


def to_the_speaker(env):
    """Return the seconds from the command to the first sound of M, at the synth's JACK port."""
    start = time.perf_counter()
    with running(*LIFEMUSIC, env=env) as process:
        press("m", process)
        until(lambda: "lifemusic-synth" in output_of("jack_lsp"), 120)
        port = next(line for line in output_of("jack_lsp").split("\n") if "-synth" in line)
        heard = Path(env["XDG_STATE_HOME"], "heard.wav")
        with running("jack_rec", "-f", heard, "-d", 120, "-b", 16, port):
            until(lambda: heard.exists() and heard.read_bytes()[1024:].strip(b"\0"), 120)
        return time.perf_counter() - start


def first_and_later(measure, trials):
    """Return the median with an empty cache and that with a full one. The two take turns."""

    def once(is_first):
        with tempfile.TemporaryDirectory() as home:
            own = ["XDG_CONFIG_HOME", "XDG_STATE_HOME", *["NUMBA_CACHE_DIR"] * is_first]
            return measure(env=os.environ | dict.fromkeys(own, home))

    return map(median, zip(*[(once(True), once(False)) for _ in range(trials)], strict=True))


def beside_a_bare_script():
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, "bare.py")
        script.write_text(BARE)
        commands = [(script,), (*SHOW, "glider"), (*SHOW, "gosper-glider-gun", "--from", "1e12")]
        trials = [[seconds(*command) for command in commands] for _ in range(12)][1:]
    bare, ours, far = map(median, zip(*trials, strict=True))
    figure = f"{ours:.2f} s against {bare:.2f} s, {ours / bare:.2f} times"
    verdict("show glider within 2 times a bare numba script", figure, ours <= 2 * bare)
    print(f"show gosper-glider-gun --from 1e12: {far:.2f} s")


def without_a_window():
    commands = [(*SHOW, "glider"), ("-m", "lifemusic.playback.warmup")]
    first, every = (next(first_and_later(partial(seconds, *each), 3)) for each in commands)
    figure = f"{first:.1f} s against {every:.1f} s"
    verdict("a first show glider in half the time of compiling all", figure, first <= every / 2)


def in_the_window(trials):
    with jack_server() as server, x_server() as display:
        os.environ |= {"JACK_DEFAULT_SERVER": server, "DISPLAY": display}
        os.environ |= {"PULSE_SERVER": "unix:/nonexistent", "ALSA_CONFIG_PATH": os.devnull}
        os.environ.pop("WAYLAND_DISPLAY", None)
        for key in "mj":
            first, later = first_and_later(partial(to_a_port, key), trials)
            figure = f"{first:.1f} s against {later:.1f} s, {first / later:.2f} times"
            what = f"a first {key.upper()} to a port within 2 times a later one"
            verdict(what, figure, first <= 2 * later)
        first, later = first_and_later(to_the_speaker, trials)
        print(f"a first M on the built-in synth: {first:.1f} s against {later:.1f} s")


if __name__ == "__main__":
    seconds("-m", "lifemusic.playback.warmup")
    in_the_window(int(sys.argv[1]) if sys.argv[1:] else 5)
    beside_a_bare_script()
    without_a_window()
