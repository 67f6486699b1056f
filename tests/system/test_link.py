"""Against LinkHut. The test runs this file again where the only network is loopback."""

import subprocess
import sys

import pytest

from lifemusic import Piece, World
from lifemusic.playback.clocks.link import LinkClock
from lifemusic.playback.lookahead import Mode
from lifemusic.runtime.scheduler import Scheduler
from tests.helpers import GLIDER, Recorder, left_on, make_studio, pitches, run_until
from tests.link_peer import link_hut, private_network
from tests.parts import ROOT


@pytest.mark.slow
def test_tempo_start_and_stop_are_shared_with_link_hut(jack):
    command = [*private_network(), sys.executable, "-m", "tests.system.test_link"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=200)
    assert run.returncode == 0, run.stderr


def play_with(hut, studio, output):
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


if __name__ == "__main__":
    with link_hut() as hut:
        output = Recorder()
        studio = make_studio(Piece(World(GLIDER), bpm=77), output, Scheduler(), clock=LinkClock())
        try:
            play_with(hut, studio, output)
        finally:
            studio.close()
