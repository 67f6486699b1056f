"""Sharing jobs among cores."""

import threading
from functools import partial

import pytest

from lifemusic import Piece, World
from lifemusic.playback.lookahead import Mode
from lifemusic.runtime import cores
from lifemusic.runtime.scheduler import Scheduler
from tests.helpers import GLIDER, Recorder, make_studio, run_until, settle


def test_results_come_in_the_order_of_the_jobs():
    jobs = [partial(pow, n, 2) for n in range(200)]
    assert cores.shared(jobs, 5, lambda: None) == [n * n for n in range(200)]


@pytest.mark.parametrize("trouble", ["stalls", "fails"])
def test_the_caller_does_the_job_of_a_helper_in_trouble(trouble):
    caller, taken, over = threading.current_thread(), threading.Event(), threading.Event()

    def job():
        if threading.current_thread() is caller:
            return taken.wait(10)
        taken.set()
        if trouble == "fails":
            raise MemoryError
        return over.wait() and "late"

    try:
        assert cores.shared([job, job], 2, lambda: None) == [True, True]
    finally:
        over.set()


def test_a_cancel_starts_no_more_jobs():
    started, over = [], threading.Event()
    caller = threading.current_thread()

    def job():
        started.append(1)
        return threading.current_thread() is caller or over.wait()

    def cancel():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cores.shared([job] * 50, 2, cancel)
    over.set()
    cores.shared([over.wait] * 4, 2, lambda: None)
    assert len(started) <= 2


def test_one_core_is_left_free_for_as_long_as_music_plays(monkeypatch):
    monkeypatch.setattr(cores, "count", lambda: 8)
    monkeypatch.setattr(cores, "_playing", set())
    studio = make_studio(Piece(World(GLIDER), bpm=10), Recorder(), Scheduler())
    settle(studio)
    assert cores.usable() == 8
    studio.play(Mode.ON)
    run_until(studio, lambda: cores.usable() == 7)
    studio.transport.stop()
    run_until(studio, lambda: cores.usable() == 8)
    studio.play(Mode.ON)
    run_until(studio, lambda: cores.usable() == 7)
    studio.close()
    assert cores.usable() == 8
