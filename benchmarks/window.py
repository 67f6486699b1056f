"""The window's frames and its idle processor time, beside 73dfce0's: python -m benchmarks.window

It starts its own Xvfb and JACK. Each case runs in a fresh process, in turn under both versions. A
frame is timed by the main thread's processor time, and the least of three runs counts.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import jack_probe
from benchmarks.common import verdict
from benchmarks.release import ROOT, unpacked
from tests.parts import output_of, running, until, x_server

SETUP = """
import math, time
import numpy as np
from lifemusic import *
from lifemusic.formats.sources import Opened
from lifemusic.playback.devices import DeviceConfig, Devices
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.playback.outputs.table import OUTPUTS
from lifemusic.runtime.scheduler import Scheduler
from lifemusic.studio.studio import Studio
from lifemusic.window.app import App
from lifemusic.window.screen import Screen
line = World((x, round(7 + 5 * math.sin(x / 4))) for x in range(40))
soup = World(np.argwhere(np.random.default_rng(1).random((128, 128)) < 0.35) - 40)
Silent = next(each for each in OUTPUTS if each.__name__ == "Silent")
piece, spec = {piece}, OutputSpec(Silent)
studio = Studio(piece, Devices(DeviceConfig(spec), Silent(spec), Scheduler()))
app, times = App(Screen(), studio, Opened(piece, "benchmark")), []
app.screen.window.size = 1280, 800
while not studio.settled:
    app.frame()
{start}
while len(times) < 240:
    before = time.thread_time()
    times += [time.thread_time() - before] if app.frame() else []
    time.sleep(0.012)
print(1000 * np.mean(times[30:]))
app.close()
"""
CASES = {
    "a generation playing": ("Piece(line)", "studio.play(Mode.ON)"),
    "a song playing": ("compose(line)", "studio.play_song(2)"),
    "a soup evolving": ("Piece(soup)", "studio.generations.toggle_evolving()"),
}
IDLE_S = 8


def environment(source, in_studio=False):
    config = Path(os.environ["XDG_CONFIG_HOME"], "lifemusic")
    config.mkdir(exist_ok=True)
    (config / "window.toml").write_text(f"studio = {str(in_studio).lower()}")
    return os.environ | {"PYTHONPATH": str(source)}


def frame_ms(source, in_studio, piece, start):
    command = [sys.executable, "-P", "-c", SETUP.format(piece=piece, start=start)]
    printed = subprocess.check_output(command, env=environment(source, in_studio), text=True)
    return float(printed.split()[-1])


def processor_s(pid):
    """Return the time that all of a process's threads have run for."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e9


def idle_shares(source):
    """Return the share of a core from 2 s after the pointer last moved, and from 12 s after."""
    command = sys.executable, "-P", "-m", "lifemusic", "glider"
    with running(*command, env=environment(source)) as app:
        search = "xdotool", "search", "--onlyvisible", "--pid", app.pid
        window, shares = until(lambda: output_of(*search).split(), 60)[-1], []
        time.sleep(8)
        for x in (400, 420):
            output_of("xdotool", "mousemove", "--window", window, x, 300)
        for _ in range(2):
            time.sleep(2)
            before = processor_s(app.pid)
            time.sleep(IDLE_S)
            shares.append((processor_s(app.pid) - before) / IDLE_S)
    return shares


def frames(release):
    versions = (release, False), (ROOT, False), (ROOT, True)
    for name, case in CASES.items():
        runs = [[frame_ms(*version, *case) for version in versions] for _ in range(3)]
        then, *now = map(min, zip(*runs, strict=True))
        for layout, ms in zip(("simple window", "Studio"), now, strict=True):
            figure = f"{ms:.2f} ms against {then:.2f}, {ms / then:.2f} times"
            verdict(f"{name}, no slower in the {layout}", figure, ms <= then)


def idle(release):
    with jack_probe.server(real_time=True):
        shares = [idle_shares(source) for source in (release, ROOT)]
    for when, then, now in zip(("from 2 s", "from 12 s"), *shares, strict=True):
        figure = f"{now:.2%} of a core against {then:.2%}, {now / then:.2f} times"
        verdict(f"idle {when} after the last input, a third", figure, now <= then / 3)


if __name__ == "__main__":
    with x_server() as display, tempfile.TemporaryDirectory() as state, unpacked() as folder:
        os.environ |= {"DISPLAY": display, "XDG_STATE_HOME": state, "XDG_CONFIG_HOME": state}
        for each in (folder, ROOT):
            warm_up = [sys.executable, "-P", "-m", "lifemusic.playback.warmup"]
            subprocess.run(warm_up, env=environment(each), check=True)
        for part in (frames, idle):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(folder)
