"""Timing, frames, dropouts and memory in the real window: python -m benchmarks.live

It starts its own Xvfb and JACK. The load is a soup of a million live cells, fitted to the window
and evolving at top speed. It is filled afresh whenever it has thinned, so that it stays a load.
Dropouts are also counted in a composed song's last chorus, and with no window and no synth.
"""

import argparse
import os
import sys
import tempfile
import threading
import time
from pathlib import Path
from unittest.mock import Mock

import numba
import numpy as np

from benchmarks import jack_probe
from benchmarks.common import in_fresh_process, memory_mb, soup_world, verdict
from benchmarks.strokes import stroke
from lifemusic import Piece, Voice, World, compose, style
from lifemusic.audio import shared_words
from lifemusic.audio.device import Device
from lifemusic.composer.kinds import stem
from lifemusic.formats.sources import Opened
from lifemusic.life.world import universe_of, world_of
from lifemusic.midi import messages
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.output import Output, OutputSpec, Silent
from lifemusic.playback.outputs.speaker import Speaker
from lifemusic.runtime.scheduler import Scheduler
from lifemusic.window.app import App
from lifemusic.window.screen import Screen
from tests.helpers import make_studio
from tests.parts import x_server

SIDE = 2400  # Two million cells at first, and one million after a dozen generations.
STEP_S = 0.125


class Stopwatch(Output):
    def __init__(self):
        super().__init__(OutputSpec(Stopwatch))
        self.onsets = []

    def send(self, message, due_s):
        if messages.kind(message) == messages.NOTE_ON:
            self.onsets.append(time.perf_counter())


def window(piece, output, **devices):
    studio = make_studio(piece, output, Scheduler(), **devices)
    app = App(Screen(), studio, Opened(piece, "benchmark"))
    while not studio.settled:
        app.frame()
    return app


def run(app, seconds, each_frame=lambda: None):
    """Run the window's own loop, and return its frames a second."""
    frame, first, end_s = app.frame, app.view.frames, time.perf_counter() + seconds

    def watched():
        each_frame()
        app.shell.running = time.perf_counter() < end_s
        return frame()

    app.frame, app.shell.running = watched, True
    app.run()
    app.frame = frame
    return (app.view.frames - first) / seconds


def loaded(app, seconds):
    studio, full = app.studio, universe_of(soup_world(SIDE, -SIDE // 2))

    def refill():
        if studio.document.world.population < 10**6:
            studio.document.show(
                type(studio.document.state)(world_of(full, studio.document.world.generation + 1))
            )

    refill()
    app.shell.grid.fit()
    studio.generations.rate.set_speed(10)
    studio.generations.toggle_evolving()
    return run(app, seconds, refill)


def melody():
    """One note a step, which loops as it is while the world evolves."""
    return Piece(World([(x, x % 15) for x in range(40)]), [Voice(step="1/16")])


def errors(onsets):
    """Return the 50th and 99th percentiles of the error, and the drift, all in ms.

    The error is measured from the perfect grid that fits the median onset.
    """
    late = (np.array(onsets) - onsets[0] - STEP_S * np.arange(len(onsets))) * 1000
    ends = len(late) // 10
    drift = np.median(late[-ends:]) - np.median(late[:ends])
    return [*np.percentile(np.abs(late - np.median(late)), (50, 99)), drift]


def refuse_real_time():
    os.sched_setscheduler = Mock(side_effect=PermissionError)


def our_timing(seconds, real_time):
    if not real_time:
        refuse_real_time()
    app = window(melody(), stopwatch := Stopwatch())
    app.studio.play(Mode.LOOP)
    frames = loaded(app, seconds)
    app.close()
    return *errors(stopwatch.onsets), frames


def isobar_timing(seconds):
    import isobar

    onsets, interval_s = [], sys.getswitchinterval()

    class Device(isobar.OutputDevice):
        def note_on(self, note=60, velocity=64, channel=0):
            onsets.append(time.perf_counter())

    app = window(melody(), Silent(OutputSpec(Silent)))
    sys.setswitchinterval(interval_s)  # The short one is our player's own doing.
    timeline = isobar.Timeline(120, output_device=Device())
    timeline.schedule({"note": isobar.PSequence([72, 74, 76]), "duration": 0.25})
    threading.Thread(target=timeline.run, daemon=True).start()
    loaded(app, seconds)
    app.close()
    return errors(onsets[1:])


def empty_frames(seconds):
    app = window(Piece(World()), Silent(OutputSpec(Silent)))
    app.studio.play(Mode.LOOP)
    frames = run(app, seconds)
    app.close()
    return frames


def play_chorus(speaker, seconds):
    app = window(compose(World(stroke(0)), style="pop"), speaker)
    names = [stem(entry.name) for entry in app.studio.song.entries]
    app.studio.song.select(max(place for place, name in enumerate(names) if name == "b"))
    while not app.studio.settled:
        app.frame()
    app.studio.play(Mode.LOOP)
    return app, run(app, seconds)


def play_soup(speaker, seconds):
    app = window(style("ensemble", soup_world(64)), speaker)
    app.studio.play(Mode.LOOP)
    return app, loaded(app, seconds)


PLAYS = {"the last chorus": play_chorus, "a million cells": play_soup}


def dropouts(what, seconds, real_time):
    if not real_time:
        refuse_real_time()
    speaker = OutputSpec(Speaker).open()
    app, frames = PLAYS[what](speaker, seconds)
    count, lead_s = speaker.stream.device.dropouts, speaker.lead_s
    assert speaker.stream.sounding
    app.close()
    return count, lead_s * 1000, frames


def dropouts_of_silence(seconds):
    """The machine's own: those of a device that has nothing to compute, with no window."""
    source = numba.cfunc(shared_words.SOURCE)(lambda state, output, first, count: 1)
    device = Device()
    device.play(source, np.zeros(1), source)
    time.sleep(seconds)
    count = device.dropouts
    device.close()
    return count


def with_steal(function, *arguments):
    """Run in a fresh process. Also return the ms for which a virtual machine's host held a core."""

    def stolen_ms():
        return 10 * int(Path("/proc/stat").read_text().split()[8])

    before = stolen_ms()
    return in_fresh_process(function, *arguments), stolen_ms() - before


def memory_on_a_torus(last):
    """Every generation goes through the window, as it does when playing on."""
    app, sizes = (
        window(Piece(World(soup_world(64).cells(), wrap=(64, 64))), Silent(OutputSpec(Silent))),
        [],
    )
    for generation in range(last + 1):
        app.studio.generations.step()
        while app.studio.document.world.generation <= generation:
            app.studio.update()
            time.sleep(0)
        if generation % 100 == 0:
            app.frame()
        if generation in (last // 10, last):
            sizes.append(memory_mb("VmRSS"))
    app.close()
    return sizes


def timing(seconds):
    peer = in_fresh_process(isobar_timing, seconds)
    for real_time, how in ((True, "where real time is allowed"), (False, "where it is refused")):
        median, worst, drift, frames = in_fresh_process(our_timing, seconds, real_time)
        figure = f"99th percentile {worst:.2f} ms (median {median:.2f}) against {peer[1]:.2f} ms"
        verdict(f"half of isobar's onset error {how}", figure, worst <= peer[1] / 2)
        verdict(f"no drift over {seconds} s", f"{drift:+.3f} ms", abs(drift) < 0.5)
    empty = in_fresh_process(empty_frames, min(seconds, 10))
    figure = f"{frames:.1f} frames a second against {empty:.1f}"
    verdict("90% of the empty grid's frame rate", figure, frames >= 0.9 * empty)


def sound(seconds, real_time=False):
    how, seconds = "with real time" if real_time else "without real time", min(seconds, 60)
    with jack_probe.server(real_time):
        count, stolen_ms = with_steal(dropouts_of_silence, seconds)
        print(f"       dropouts of silence {how}: {count}, {stolen_ms} ms stolen", flush=True)
        for what in PLAYS:
            (count, lead_ms, frames), stolen_ms = with_steal(dropouts, what, seconds, real_time)
            figure = f"{count}, {stolen_ms} ms stolen, lead {lead_ms:.1f} ms, {frames:.1f} frames/s"
            verdict(f"{what} for {seconds} s with no dropout, {how}", figure, count == 0)


def real_time_sound(seconds):
    sound(seconds, real_time=True)


def memory(seconds):
    last = 100_000 if seconds >= 60 else 5_000
    early, late = in_fresh_process(memory_on_a_torus, last)
    figure = f"{early:.0f} MB at generation {last // 10:,} and {late:.0f} MB at {last:,}"
    verdict("flat memory on a torus", figure, late < early + 5)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (timing, sound, real_time_sound, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", nargs="?", type=int, default=300, help="of each timing")
    parser.add_argument("--short", action="store_true", help="the same as 5 seconds")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    with x_server() as display, tempfile.TemporaryDirectory() as state:
        os.environ |= {"DISPLAY": display, "XDG_STATE_HOME": state}
        for name in [arguments.only] if arguments.only else parts:
            parts[name](5 if arguments.short else arguments.seconds)
