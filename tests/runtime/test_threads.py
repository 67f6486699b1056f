"""Real threads: whichever of them fails, the user is told."""

import re
from pathlib import Path

import pytest

import lifemusic
from lifemusic import Piece, World
from lifemusic.playback.lookahead import Mode
from lifemusic.runtime.scheduler import Scheduler
from tests.helpers import GLIDER, Recorder, left_on, make_studio, run_until, settle


@pytest.mark.parametrize("error", [KeyError, SystemExit])
@pytest.mark.parametrize(
    "place",
    [
        "lifemusic.playback.lookahead.make_clip",
        "lifemusic.playback.sequencer.Sequencer._next_tick",
        "lifemusic.music.timeline.seek_with_births",
    ],
    ids=["lookahead", "player", "worker"],
)
def test_a_failing_thread_is_reported_and_the_studio_goes_on(monkeypatch, place, error):
    def fail(*_):
        raise error("broken")

    studio = make_studio(Piece(World(GLIDER), bpm=10), output := Recorder(), Scheduler())
    settle(studio)
    with monkeypatch.context() as patch:
        patch.setattr(place, fail)
        studio.generations.step()
        studio.play(Mode.ON)
        run_until(studio, lambda: studio.notices.latest.error and not studio.mode)
    assert "in fail" in Path(studio.notices.latest.text.split()[-1]).read_text()
    studio.play()
    run_until(studio, lambda: left_on(output.messages))
    studio.close()
    assert not left_on(output.messages)


def test_a_jump_is_cancelled_in_the_middle():
    world = World(lifemusic.load("acorn").cells(), rule="seeds")
    studio = make_studio(Piece(world), Recorder(), Scheduler())
    studio.generations.go_to(10**15)
    run_until(studio, lambda: studio.workers.shown.fraction)
    studio.cancel()
    studio.generations.step()
    settle(studio)
    studio.close()
    assert studio.document.world == world.advance()


def test_numba_itself_is_imported_before_any_part_of_it():
    """Or two threads that load kernels at once can each get half of it."""
    for path in Path(lifemusic.__file__).parent.rglob("*.py"):
        first = re.search(r"^(?:from|import) (numba\S*)", path.read_text(), re.MULTILINE)
        assert not first or first[1] == "numba", path
