"""Voices on ports of their own, over JACK."""

import signal
import subprocess
from contextlib import closing

import pytest

from lifemusic.midi import messages
from tests.helpers import left_on, midi_notes, struck
from tests.parts import LIFEMUSIC, Listener, output_of, running, until
from tests.system.test_jack import CLOCK, START, STOP, command

BAND = "acorn --style ensemble --from 30"


@pytest.fixture
def box(jack):
    with closing(Listener("box")) as listener:
        yield listener


def test_two_routed_ports_get_their_own_voices_and_the_clock_beside_the_synth(ear, box):
    routes = "--route drums=box --route 1=ear --route 2=EAR:in --route tuba=ear"
    played = command(f"play {BAND} -n 2 --bpm 500 --send-clock {routes}")
    assert (played.returncode, played.stderr.count("no voice of this piece: tuba")) == (0, 1)
    command(f"export {BAND} -n 2 -o a.mid")
    exported = [note[2:] for note in sorted(midi_notes("a.mid"), key=lambda note: note[:5])]
    for port, channels in ((ear, {1, 2}), (box, {10})):
        until(lambda port=port: STOP in port.messages)
        assert struck(port.messages) == [note for note in exported if note[0] in channels] != []
        assert {messages.channel(m) for m in port.messages if m[0] < 0xF0} == channels
        assert (left_on(port.messages), port.messages.count(START)) == (set(), 1)
    assert ear.messages.count(CLOCK) == box.messages.count(CLOCK) > 0


def test_a_routed_port_is_taken_up_again_and_a_signal_releases_both(ear, box):
    line = f"play {BAND} --port ear --route 2=box --route 3=box:in".split()
    with running(*LIFEMUSIC, *line, stderr=subprocess.PIPE, text=True) as process:
        until(lambda: struck(box.messages))
        assert output_of("jack_lsp", "-c", "box:in").count(":lifemusic") == 1
        box.close()
        assert any("box:in is gone" in said for said in process.stderr)
        with closing(Listener("box")) as again:
            until(lambda: left_on(again.messages) and left_on(ear.messages))
            assert messages.PROGRAM in map(messages.kind, again.messages)
            process.send_signal(signal.SIGTERM)
            assert process.wait(10) == 143
            until(lambda: not (left_on(again.messages) or left_on(ear.messages)))
