"""A device's latency: what it does to the timing, the flag, and what is remembered."""

import pytest

from lifemusic import Piece, Voice, World
from lifemusic.errors import InputError
from lifemusic.midi import messages
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.table import output_named
from lifemusic.studio.devices import remembered
from tests.helpers import left_on, run_for, run_until, settle
from tests.studio.test_connections import started, system

__all__ = ["system"]

TWO = Piece(World([(0, 0), (1, 0), (0, 1), (1, 1)]), voices=[Voice(), Voice(channel=2)])


@pytest.mark.parametrize(
    ("flags", "synth_s", "port_s"),
    [("200", 0.2, 0), ("drum=30ms", 0, 0.03), ("synth=200 --latency port:Box=30", 0.2, 0.03)],
)
def test_each_device_is_sent_its_notes_early_by_its_latency(
    system, monkeypatch, flags, synth_s, port_s
):
    with started(f"play --route 2=Drum --latency {flags}", TWO) as studio:
        port, sent = studio.player.output.routes["2"], []
        monkeypatch.setattr(port, "send", lambda message, _: sent.append((studio.now(), message)))
        studio.play(Mode.ON)
        run_for(studio, 1.3)
        beats = [studio.player.clock.seconds(0) + beat / 2 for beat in range(3)]
        for timed, early_s in ((system.synths[0].timed, synth_s), (sent, port_s)):
            times = sorted({round(t, 4) for t, m in timed if messages.kind(m) == messages.NOTE_ON})
            assert [t + early_s for t in times] == pytest.approx(beats, abs=0.001)
        assert studio.player.position().tick == studio.player.clock.tick(studio.now())


def test_changing_it_while_playing_loses_no_note_and_leaves_none_on(system):
    with started("--route 2=Drum", TWO) as studio:
        studio.transport.last_generation = 3
        studio.play(Mode.ON)
        for milliseconds in (1000, 0, 300):
            run_for(studio, 0.6)
            studio.connections.set_latency("Speakers", milliseconds)
        run_until(studio, lambda: not studio.mode)
        run_for(studio, 0.5)
        for heard in (system.synths[0].messages, system.box.heard):
            assert sum(messages.kind(each) == messages.NOTE_ON for each in heard) == 16
            assert not left_on(heard)


def test_it_is_remembered_for_each_device_and_a_flag_wins_but_is_not_kept(system):
    with started("--route 2=Drum") as studio:
        studio.connections.set_latency("Speakers", 20)
        studio.connections.set_latency("Drum Box", 7)
        settle(studio)
    system.sound_card = "Kopfhörer (2)"
    with started() as studio:
        assert studio.connections.latencies_ms == {"Kopfhörer (2)": 0}
        studio.connections.set_latency("Kopfhörer (2)", 180)
        settle(studio)
    for line, expected in [
        ("--route 2=Drum", {"Kopfhörer (2)": 180, "Drum Box": 7}),
        ("--latency 0", {"Kopfhörer (2)": 0}),
        ("--port Drum --latency 9", {"Drum Box": 9}),
        ("play", {"Kopfhörer (2)": 0}),
    ]:
        with started(line) as studio:
            assert studio.connections.latencies_ms == expected
    assert remembered.load().latency_ms == {"Speakers": 20, "Drum Box": 7, "Kopfhörer (2)": 180}


def test_a_flags_latency_stays_with_its_device(system):
    with started("--latency 200") as studio:
        studio.connections.set_output(output_named("Drum", None))
        settle(studio)
        assert studio.connections.latencies_ms == {"Drum Box": 0}


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("0.15", "whole milliseconds"),
        ("synth=", "whole milliseconds"),
        ("-5", "from 0 to 1,000"),
        ("1001", "from 0 to 1,000"),
        ("Drum=5", "Drum Box 20:0 is not in use; name one of: synth"),
        ("Moog=5", "no MIDI port matches"),
    ],
)
def test_a_bad_flag_is_refused(system, value, cause):
    with pytest.raises(InputError, match=f"--latency.*{cause}"), started(f"--latency {value}"):
        pass


@pytest.mark.parametrize("text", ["5", "{ a = 1.5 }", "{ a = true }", "{ a = -1 }", '{ a = "5" }'])
def test_a_bad_value_in_the_file_is_named(text):
    remembered.path().parent.mkdir(parents=True)
    remembered.path().write_text(f"latency_ms = {text}")
    with pytest.raises(InputError, match="latency_ms must be a table"):
        remembered.load()
