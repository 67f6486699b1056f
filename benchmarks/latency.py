"""From a key, a click or a pulse to sound, beside FluidSynth: python -m benchmarks.latency

It starts its own Xvfb and JACK. Times are counted in JACK's frames, from the one that a message is
sent on to the first with sound at the synth's port.
"""

import argparse
import ctypes
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager

import numpy as np

from benchmarks import jack_probe, live
from benchmarks.common import verdict
from lifemusic import Piece, Voice, World
from lifemusic.midi import messages
from lifemusic.playback.clocks.midi_follower import MidiClockFollower
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.playback.outputs.speaker import Speaker
from tests.parts import FONT, ROOT, output_of, running, until, x_server

TARGET_MS = 10
CASES = "key", "loaded-key", "click", "pulse"
PULSES_A_NOTE, PULSE_S = 48, 0.5 / 24


def serve(case, real_time):
    """Run the window until it is ended. First print where on the screen a row of the strip is."""
    if not real_time:
        live.refuse_real_time()
    piece = Piece(World([(0, 0)]), [Voice(step="1/2", gate=0.05)])
    inputs = {"clock": MidiClockFollower("probe")} if case == "pulse" else {"midi_in": "probe"}
    app = live.window(piece, OutputSpec(Speaker).open(), **inputs)
    if case == "pulse":
        app.studio.play(Mode.LOOP)
    live.run(app, 1)
    grid, (left, top) = app.shell.grid, app.screen.window.position
    x, rows = grid.rect.centerx, range(grid.rect.top, grid.rect.bottom)
    ys = [y for y in rows if grid.camera.cell(grid.inside((x, y)))[1] == 4]
    print(left + x, top + ys[len(ys) // 2], flush=True)
    (live.loaded if case == "loaded-key" else live.run)(app, 3600)


@contextmanager
def lifemusic(probe, case, real_time):
    code = f"from benchmarks.latency import serve; serve({case!r}, {real_time})"
    with running(sys.executable, "-c", code, stdout=subprocess.PIPE, stderr=None, cwd=ROOT) as app:
        pixel = [int(word) for word in app.stdout.readline().split()]
        probe.connect("lifemusic-synth:playback0", "ear:in")
        time.sleep(4 if case == "loaded-key" else 0.5)
        yield pixel


def port_ending(end):
    return until(lambda: [name for name in output_of("jack_lsp").split() if name.endswith(end)])[0]


@contextmanager
def fluidsynth(probe):
    options = "-q", "-a", "jack", "-m", "jack", "-r", jack_probe.RATE, "-g", 0.8, "-R", 0
    with running("fluidsynth", *options, FONT, stdin=subprocess.PIPE):
        probe.connect("probe:out", port_ending(":midi_00"))
        probe.connect(port_ending(":left"), "ear:in")
        time.sleep(1)
        yield


def delay(probe, act):
    """Return the frames from an act, which returns its own frame, to the sound."""
    until(lambda: probe.silent)
    time.sleep(random.uniform(0, 0.05))  # Out of step with the window's frames.
    probe.listen()
    frame = act()
    return until(lambda: probe.onset, 5) - frame


def keys(probe, count):
    for _ in range(count):
        yield delay(probe, lambda: probe.send(messages.note_on(1, 72, 100)))
        probe.send(messages.note_off(1, 72))


def clicks(probe, count, pixel):
    """A click has no frame of its own, so it takes the one in which X is given it."""
    x11, xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(None))

    def click():
        frame = probe.now()
        for down in (True, False):
            xtest.XTestFakeButtonEvent(display, 1, down, 0)
        x11.XFlush(display)
        return frame

    xtest.XTestFakeMotionEvent(display, -1, *pixel, 0)
    x11.XFlush(display)
    for number in range(count):
        time.sleep(1.1 if number % 2 else 0.4)  # The window rests after a second with no input.
        yield delay(probe, click)
        time.sleep(0.4)  # Sooner would be a double click.
        click()  # This erases the cell, with no sound.
    x11.XCloseDisplay(display)


def pulses(probe, count):
    probe.send(bytes([messages.START]))
    start_s = time.perf_counter() + 0.5
    for note in range(count):
        for pulse in range(PULSES_A_NOTE):
            due_s = start_s + (note * PULSES_A_NOTE + pulse) * PULSE_S
            time.sleep(max(due_s - time.perf_counter(), 0))
            if not pulse:
                probe.listen()
            sent = probe.send(bytes([messages.CLOCK]))
            if not pulse:
                frame = sent
        yield probe.onset - frame


def milliseconds(delays):
    """Return the median and the 95th percentile."""
    return np.percentile(list(delays), (50, 95)) * 1000 / jack_probe.RATE


def main(cases, count, real_time):
    with jack_probe.server(real_time), closing(jack_probe.Probe()) as probe:
        with fluidsynth(probe):
            peer, worst = milliseconds(keys(probe, count))
        print(f"       FluidSynth, key: median {peer:.1f} ms, 95th percentile {worst:.1f}")
        for case in cases:
            with lifemusic(probe, case, real_time) as pixel:
                if case == "click":
                    median, worst = milliseconds(clicks(probe, count, pixel))
                else:
                    median, worst = milliseconds(
                        (pulses if case == "pulse" else keys)(probe, count)
                    )
            figure = f"median {median:.1f} ms, 95th percentile {worst:.1f}"
            verdict(f"{case} within {TARGET_MS} ms of it", figure, median <= peer + TARGET_MS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="8 of each, and not 60")
    parser.add_argument("--no-real-time", action="store_true", help="for JACK and lifemusic alike")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    arguments = parser.parse_args()
    with x_server() as display, tempfile.TemporaryDirectory() as state:
        os.environ |= {"DISPLAY": display, "XDG_STATE_HOME": state, "XDG_CONFIG_HOME": state}
        main(arguments.only, 8 if arguments.short else 60, not arguments.no_real_time)
