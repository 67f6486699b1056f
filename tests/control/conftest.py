import pytest

import lifemusic
from lifemusic.control.map_file import KnobMap
from lifemusic.control.remote import Remote
from lifemusic.playback.lookahead import Mode
from tests.helpers import Recorder, left_on, make_studio, pass_time, settle


class Rig:
    """A studio with a remote, on the fake scheduler."""

    def __init__(self, piece, knob_map=None, osc=None):
        self.output, self.said = Recorder(), []
        self.studio = make_studio(piece, self.output)
        settle(self.studio)
        self.remote = Remote(self.studio, knob_map or KnobMap(), osc, say=self.said.append)
        self.document, self.knobs = self.studio.document, self.remote.knobs

    def run(self, seconds=0.1):
        for _ in range(round(seconds / 0.05)):
            self.remote.update()
            pass_time(self.studio.scheduler, 0.05)
        assert not self.studio.notices.latest.error, self.studio.notices.latest.text

    def send(self, address, *values):
        self.remote.requests.send(address, values)
        self.run()

    def cc(self, number, *values):
        for value in values:
            self.knobs.receive(bytes([0xB0, number, value]))
            self.run(0.05)

    def burst(self, *pairs):
        """Send controllers and their values, all within one frame."""
        for number, value in pairs:
            self.knobs.receive(bytes([0xB0, number, value]))
        self.run(0.05)

    def play(self):
        self.studio.play(Mode.ON)
        self.run(0.3)

    @property
    def piece(self):
        return self.document.piece


@pytest.fixture
def rigs():
    made = []

    def make(piece=None, **more):
        made.append(Rig(piece or lifemusic.style("ensemble", lifemusic.load("acorn")), **more))
        return made[-1]

    yield make
    for each in made:
        each.studio.close()
        assert not left_on(each.output.messages)


@pytest.fixture
def rig(rigs):
    return rigs()
