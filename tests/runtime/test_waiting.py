"""Waiting, against fakes of how macOS and Windows do it, and across a pause."""

import _thread
import queue
import threading
import time
from types import SimpleNamespace

import pytest

from lifemusic import Piece, World
from lifemusic.control.background import Playback
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.runtime import halting, scheduler
from tests.helpers import GLIDER, Recorder, left_on, make_studio, notes, pitches, run_until

LATENESS = {
    "darwin": lambda wait_s: min(wait_s / 4, 0.005),  # XNU's leeway for an ordinary timer.
    "win32": lambda wait_s: 0.0156 if wait_s else 0,
    "linux": lambda wait_s: 0,
}


@pytest.mark.parametrize("wait_s", [0.001, 0.02, 0.1])
@pytest.mark.parametrize("platform", LATENESS)
def test_a_loop_wakes_on_time_where_timers_are_late(monkeypatch, platform, wait_s):
    now_s, waits = 0.0, 0

    def sleep(seconds):
        nonlocal now_s, waits
        now_s, waits = now_s + seconds + 1e-6, waits + 1

    def get(timeout):
        sleep(timeout + LATENESS[platform](timeout))
        raise queue.Empty

    monkeypatch.setattr(scheduler, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(scheduler, "time", SimpleNamespace(perf_counter=lambda: now_s, sleep=sleep))
    scheduler.Loop._sleep(SimpleNamespace(_wakes=SimpleNamespace(get=get)), wait_s)
    assert 0 <= now_s - wait_s < 0.00015
    assert waits < 25


def test_ctrl_c_is_heard_while_waiting_for_playback():
    """As on Windows, `interrupt_main` leaves a thread that waits on a lock asleep."""
    with Playback(Piece(World(GLIDER), bpm=10), 0, 1000, OutputSpec(Recorder)) as playback:
        began_s = time.monotonic()
        threading.Timer(0.1, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            playback.wait(10)
        assert time.monotonic() - began_s < 5


def test_a_pause_releases_the_notes_and_skips_none(monkeypatch):
    class Skipping(scheduler.Scheduler):
        skipped_s = 0

        def now(self):
            return super().now() + self.skipped_s

        def loop(self, name, step, *more, **options):
            return super().loop(name, lambda: step() - self.skipped_s, *more, **options)

    monkeypatch.setattr("lifemusic.playback.sequencer._LATE_S", 30)
    piece, clock = Piece(World(GLIDER), bpm=240), Skipping()
    studio = make_studio(piece, output := Recorder(), clock)
    try:
        studio.play(Mode.ON)
        run_until(studio, lambda: left_on(output.messages))
        with halting.paused():
            assert not left_on(output.messages)
            clock.skipped_s = 60
        run_until(studio, lambda: len(pitches(output.messages)) >= 10)
    finally:
        studio.close()
    assert pitches(output.messages)[:10] == [note.pitch for note in notes(piece, 2)]
