"""Against LinkHut. The test runs this file again where the only network is loopback."""

import subprocess
import sys
from contextlib import closing

import pytest

from lifemusic import Piece, Section, World
from lifemusic.playback.clocks.clock import ClockSpec
from lifemusic.playback.clocks.link import LinkClock
from lifemusic.playback.lookahead import Mode
from lifemusic.runtime.scheduler import Scheduler
from tests.helpers import GLIDER, Recorder, left_on, make_studio, pitches, run_for, run_until
from tests.link_peer import link_hut, private_network
from tests.parts import ROOT, until

SONG = Piece(
    World([(0, 0), (1, 0), (0, 1), (1, 1)]),
    bpm=200,
    sections={"A": Section(bars=1), "B": Section(bars=1, bpm=240, end_bpm=150)},
    form="A B",
)


@pytest.mark.slow
@pytest.mark.parametrize("scene", ["share_both_ways", "play_whole_songs", "join_and_leave"])
def test_with_link_hut(jack, scene):
    command = [*private_network(), sys.executable, "-m", "tests.system.test_link", scene]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=200)
    assert run.returncode == 0, run.stderr


def share_both_ways(hut, studio, output):
    studio.player.set_clock(LinkClock(), False)
    theirs = hut.status.bpm
    run_until(studio, lambda: studio.player.clock.peers and hut.status.peers)
    assert studio.sync.bpm == hut.status.bpm == theirs
    studio.settings.set_piece(bpm=300)
    run_until(studio, lambda: hut.status.bpm == 300)
    hut.press(" ")
    run_until(studio, lambda: pitches(output.messages))
    hut.press("e")
    run_until(studio, lambda: studio.sync.bpm == 301)
    studio.settings.set_piece(bpm=240)
    run_until(studio, lambda: hut.status.bpm == 240)
    hut.press(" ")
    run_until(studio, lambda: not studio.mode and not left_on(output.messages))
    studio.play(Mode.ON)
    run_until(studio, lambda: hut.status.playing)
    studio.transport.stop()
    run_until(studio, lambda: not hut.status.playing)
    assert not studio.notices.latest.error


def play_whole_songs(hut, studio, output):
    studio.player.set_clock(LinkClock(), False)
    for options, playing in ((("tempo-only",), False), ((), True)):
        hut.press(" " * playing)
        until(lambda playing=playing: hut.status.playing == playing)
        hut.seen.clear()
        before = hut.status.bpm, playing
        studio.connections.adjust_clock(options, False, lambda: None)
        studio.play_song(0)
        run_until(studio, lambda: studio.mode is None)
        run_for(studio, 0.5)
        assert studio.player.clock.peers == 1
        assert {(each.bpm, each.playing) for each in hut.seen} == {before}
    assert len(pitches(output.messages)) == 2 * 2 * 8


def join_and_leave(hut, studio, output):
    """The peer plays throughout, and is heard when it stops."""
    hut.press(" ")
    until(lambda: hut.status.playing)
    hut.seen.clear()
    theirs = hut.status.bpm
    studio.play(Mode.ON)
    run_until(studio, lambda: pitches(output.messages))
    for kind in ("link", "internal", "link"):
        studio.connections.choose_clock(ClockSpec(kind), lambda: pytest.fail("it stopped"))
        shared = theirs if kind == "link" else None
        run_until(studio, lambda shared=shared: studio.sync.shared_bpm == shared)
        run_for(studio, 0.5)
        assert studio.mode is Mode.ON and not studio.transport.waiting
    assert {(each.bpm, each.playing) for each in hut.seen} == {(theirs, True)}
    hut.press(" ")
    run_until(studio, lambda: not studio.mode and not left_on(output.messages))


if __name__ == "__main__":
    scene, output = globals()[sys.argv[1]], Recorder()
    piece = SONG if scene is play_whole_songs else Piece(World(GLIDER), bpm=77)
    with link_hut() as hut, closing(make_studio(piece, output, Scheduler())) as studio:
        scene(hut, studio, output)
