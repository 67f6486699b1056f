"""Ports on ALSA, CoreMIDI and WinMM, through fakes of both bindings."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from lifemusic.errors import LifeMusicError
from lifemusic.midi import messages, ports
from lifemusic.midi.port_thread import thread
from lifemusic.playback.clocks.midi_follower import MidiClockFollower
from lifemusic.playback.devices import DeviceConfig, Devices
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.playback.outputs.port import Port, VirtualPort
from lifemusic.runtime.scheduler import Scheduler
from tests.helpers import Recorder
from tests.midi.fake_rtmidi import System
from tests.parts import until

BELL, NOTE, CLOCK = messages.program_change(1, 14), messages.note_on(1, 60, 90), b"\xf8"
PLATFORMS = {"alsa": "linux", "core": "darwin", "winmm": "win32"}


@pytest.fixture(params=["rtmidi", "supriya_midi"])
def start(request, monkeypatch):
    """Starts a system. Ports are checked only when a test says so."""
    systems = []

    def start(api):
        systems.append(system := System(api, request.param == "supriya_midi"))
        monkeypatch.setitem(sys.modules, "rtmidi", None)
        monkeypatch.setitem(sys.modules, request.param, system.module())
        monkeypatch.setattr("lifemusic.midi.wiring._ALSA_CLIENTS", system)
        monkeypatch.setattr("lifemusic.midi.wiring._core_midi", system.core_midi)
        for name in ("ports", "port_names"):
            platform = SimpleNamespace(platform=PLATFORMS[api])
            monkeypatch.setattr(f"lifemusic.midi.{name}.sys", platform)
        return system

    monkeypatch.setattr(thread, "checks", Unscheduled())
    yield start
    assert [system.clients for system in systems] == [[]]


class Unscheduled(list):
    """Checks that the ports' thread does not get to by itself."""

    def __iter__(self):
        return iter(())


def check():
    thread.call(lambda: [each() for each in thread.checks[:]])


def opened(name):
    return closing(OutputSpec(Port, name).open())


def play(port, *sent):
    for message in sent:
        port.send(message, 0)


@pytest.mark.parametrize("api", PLATFORMS)
def test_a_synth_that_restarts_between_two_checks_is_found_and_set_again(start, api):
    system = start(api)
    system.plug("Synth")
    with opened("synth") as port:
        play(port, BELL, NOTE)
        system.devices.clear()
        again = system.plug("Synth")
        play(port, NOTE)
        check()
        play(port, NOTE)
        check()
        play(port, NOTE)
        assert again.heard == [messages.all_notes_off(1), BELL, NOTE, NOTE]
        assert port.poll_and_reconnect() is None


@pytest.mark.parametrize("api", ["alsa", "core"])
def test_so_is_a_keyboard(start, api):
    system, heard = start(api), []
    system.plug("Keys")
    with closing(ports.Input("keys", None, lambda _, message: heard.append(message))):
        system.devices.clear()
        again = system.plug("Keys")
        check()
        system.play(again, CLOCK)
        assert until(lambda: heard, 5) == [CLOCK]


def test_fluidsynth_is_known_by_name_in_a_new_process_and_not_confused_with_another(start):
    def fluid(process, address):
        return system.plug(f"FLUID Synth ({process}):Synth input port ({process}:0)", address)

    system = start("alsa")
    other, ours = fluid(70, "128:0"), fluid(71, "129:0")
    with opened("(71)") as port:
        system.devices.remove(ours)
        check()
        assert "is gone" in port.poll_and_reconnect()
        again = fluid(95, "131:0")
        check()
        play(port, NOTE)
        assert (other.heard, again.heard, port.poll_and_reconnect()) == ([], [NOTE], None)
        assert port.name.endswith("131:0")


def test_on_a_mac_a_number_is_part_of_the_name(start):
    system = start("core")
    system.plug("IAC Driver Bus 2")
    with opened("Bus 2") as port:
        system.devices.clear()
        other = system.plug("IAC Driver Bus 1")
        check()
        play(port, NOTE)
        assert other.heard == []
        assert "Bus 2 is gone" in port.poll_and_reconnect()


def test_on_windows_a_port_is_followed_when_its_number_changes(start):
    system = start("winmm")
    first, synth = system.plug("Drums"), system.plug("Synth")
    with opened("Synth 1") as port:
        system.devices.remove(first)
        check()
        play(port, NOTE)
        assert (port.poll_and_reconnect(), port.name, synth.heard) == (None, "Synth 0", [NOTE])


@pytest.mark.parametrize("api", PLATFORMS)
def test_names_are_utf8_and_a_device_may_leave_during_the_listing(start, api):
    system = start(api)
    system.plug("Flügel 音")
    system.leaves_during_listing = system.plug("Leaving")
    assert ports.names() == [system.full_name(0)]


def test_a_mac_sees_new_ports_whichever_thread_listed_first(start):
    system = start("core")
    with ThreadPoolExecutor(1) as worker:
        assert worker.submit(ports.names).result() == []
    system.plug("Synth")
    assert ports.names() == ["Synth"]


def test_one_port_gives_both_clock_and_keys(start):
    system, output, keys, pulses = start("winmm"), Recorder(), [], []
    daw = system.plug("loopMIDI Port")
    config = DeviceConfig(output.spec, MidiClockFollower("loop"), midi_in="MIDI Port")
    with closing(Devices(config, output, Scheduler())) as devices:
        devices.on_key, devices.player.receive = keys.append, lambda m, _: pulses.append(m)
        system.play(daw, CLOCK)
        system.play(daw, NOTE)
        assert (until(lambda: keys, 5), pulses) == ([NOTE], [CLOCK])


def test_a_port_that_is_held_says_by_whom(start):
    system = start("winmm")
    synth = system.plug("Synth", held=True)
    with pytest.raises(LifeMusicError, match="Synth 0: another program, such as a DAW"):
        opened("synth")
    synth.held = False
    with opened("synth") as port:
        with pytest.raises(LifeMusicError, match="lifemusic has it open already"):
            opened("Synth 0")
        system.devices.clear()
        synth = system.plug("Synth", held=True)
        play(port, NOTE)
        for _ in range(2):
            check()
            assert "such as a DAW" in port.poll_and_reconnect()
        synth.held = False
        check()
        assert port.poll_and_reconnect() is None


@pytest.mark.parametrize("api", PLATFORMS)
def test_virtual_ports_are_offered_where_there_are_any(start, api):
    start(api)
    if api == "winmm":
        assert VirtualPort.targets(None) == []
        with pytest.raises(LifeMusicError, match="loopMIDI"):
            OutputSpec(VirtualPort).open()
    else:
        assert VirtualPort.targets(None) == [None]
        OutputSpec(VirtualPort).open().close()


def test_a_synth_that_connects_to_the_virtual_port_is_told_the_instruments(start):
    system = start("alsa")
    with closing(OutputSpec(VirtualPort).open()) as port:
        play(
            port, BELL, messages.control_change(1, 7, 50), level := messages.control_change(1, 7, 9)
        )
        system.clients[0].device = synth = system.plug("Synth")
        check()
        play(port, NOTE)
        assert synth.heard == [BELL, level, NOTE]


@pytest.mark.parametrize(("api", "word"), [("alsa", "JACK"), ("core", "IAC"), ("winmm", "loop")])
def test_advice_fits_the_platform(start, api, word):
    start(api)
    with pytest.raises(LifeMusicError, match=word) as refusal:
        opened("synth")
    assert ("JACK" in str(refusal.value)) == (api == "alsa")


def test_our_inputs_are_not_offered_as_outputs(start):
    system = start("alsa")
    system.plug("lifemusic:lifemusic in", "129:0")
    system.plug("lifemusic-like:in", "130:0")
    assert Port.targets(None) == ["lifemusic-like:in 130:0"]


def test_neither_sending_nor_polling_waits_for_a_slow_listing(start):
    system, listing, done = start("winmm"), threading.Event(), threading.Event()
    synth = system.plug("Synth")
    with opened("synth") as port, ThreadPoolExecutor(2) as others:
        system.before_listing = lambda: (listing.set(), done.wait())
        try:
            others.submit(check)
            assert listing.wait(5)
            others.submit(lambda: (play(port, NOTE), port.poll_and_reconnect())).result(5)
            assert synth.heard == [NOTE]
        finally:
            done.set()


def test_a_driver_that_hangs_gets_one_line_and_lets_us_quit(start, monkeypatch):
    system, done = start("alsa"), threading.Event()
    system.plug("Synth")
    try:
        with opened("synth"):
            monkeypatch.setattr("lifemusic.midi.port_thread._TIMEOUT_S", 0.05)
            system.before_listing = done.wait
            with pytest.raises(LifeMusicError, match="does not answer"):
                ports.names()
    finally:
        done.set()
    until(lambda: not system.clients, 5)


def test_an_error_in_taking_a_message_is_told_and_the_next_still_comes(start):
    def receive(_, message):
        if message == CLOCK:
            raise LifeMusicError("no good")
        heard.append(message)

    system, heard = start("alsa"), []
    keys = system.plug("Keys")
    with closing(ports.Input("keys", None, receive)) as port:
        system.play(keys, CLOCK)
        system.play(keys, NOTE)
        assert (until(lambda: heard, 5), port.poll_and_reconnect()) == ([NOTE], "no good")


def test_a_missing_alsa_library_is_named(monkeypatch, tmp_path):
    (tmp_path / "rtmidi.py").write_text("raise ImportError('libasound.so.2: cannot open')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "rtmidi", raising=False)
    monkeypatch.setitem(sys.modules, "supriya_midi", None)
    with pytest.raises(LifeMusicError, match="apt install libasound2"):
        ports.names()


def test_a_synth_that_comes_back_gets_the_mix_and_is_left_at_its_defaults(start):
    system, quiet = start("alsa"), messages.control_change(1, 7, 50)
    system.plug("Synth")
    with opened("synth") as port:
        play(port, quiet, messages.control_change(1, 10, 64))
        system.devices.clear()
        again = system.plug("Synth")
        check()
        play(port, NOTE)
    changes = [tuple(each[1:]) for each in again.heard]
    assert changes == [(7, 50), (10, 64), (60, 90), (120, 0), (7, 100)]
