"""Choosing devices by flags and in the window, and what is remembered. The ports are fakes."""

import sys
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

import lifemusic
from lifemusic import World
from lifemusic.cli import arguments
from lifemusic.cli.live import device_config
from lifemusic.errors import NoAudioError
from lifemusic.midi import messages
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.playback.clocks.clock import ClockSpec
from lifemusic.playback.devices import Devices
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs import table
from lifemusic.playback.outputs.output import OutputSpec, Silent
from lifemusic.playback.outputs.port import Port
from lifemusic.playback.outputs.speaker import Speaker
from lifemusic.playback.outputs.table import output_name, output_named
from lifemusic.studio.devices import remembered
from lifemusic.studio.studio import Studio
from tests.helpers import Recorder, left_on, run_until, settle, struck
from tests.midi.fake_rtmidi import System
from tests.parts import until
from tests.scheduler import ManualScheduler

BAND = lifemusic.style("ensemble", lifemusic.load("acorn").advance(30))
VOICES = resolved_voices(BAND)
DRUMS = next(voice for voice in VOICES if voice.drums)
FOLLOW = ClockSpec("midi", "Keys 24:0", ("start-on-pulse",))


@pytest.fixture
def system(monkeypatch):
    """ALSA with two devices, and a recorder in place of the built-in synth."""
    system, real = System("alsa", is_supriya=False), OutputSpec.open
    system.box, system.keys = system.plug("Drum Box", "20:0"), system.plug("Keys", "24:0")
    system.synths, system.sound_card = [], "Speakers"

    def open_output(spec):
        if spec.kind is not Speaker:
            return real(spec)
        system.synths.append(synth := Recorder(spec))
        synth.name, synth.device = Speaker.label, system.sound_card
        return synth

    monkeypatch.setitem(sys.modules, "rtmidi", system.module())
    monkeypatch.setattr("lifemusic.midi.wiring._ALSA_CLIENTS", system)
    monkeypatch.setattr("lifemusic.midi.port_names.sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr("lifemusic.playback.outputs.port._FLUSH_S", 0)
    monkeypatch.setattr(OutputSpec, "open", open_output)
    yield system
    assert (system.clients, left_on(system.box.heard)) == ([], set())


@contextmanager
def started(line="", piece=BAND):
    """Connect as the window does, or as `play` does if the line starts with that."""
    config = device_config(arguments.parse(line.split()))
    at_once = config.output.kind.is_port or line.startswith("play")
    output = (config.output if at_once else OutputSpec(Silent)).open()
    with closing(Studio(piece, Devices(config, output, ManualScheduler()))) as studio:
        if not line.startswith("play"):
            studio.connections.set_output(config.output)
        settle(studio)
        yield studio


def chosen(studio):
    connections = studio.connections
    names = connections.output_name, connections.input_name, connections.route_name(DRUMS)
    return *names, studio.player.clock.spec


def choose_all():
    with started() as studio:
        studio.connections.set_output(OutputSpec(Port, "keys"))
        studio.connections.set_input("keys")
        studio.connections.set_route(DRUMS, OutputSpec(Port, "box"), VOICES)
        studio.connections.choose_clock(FOLLOW, lambda: None)
        settle(studio)
        assert chosen(studio) == ("Keys 24:0", "Keys 24:0", "Drum Box 20:0", FOLLOW)


def store(text):
    remembered.path().parent.mkdir(exist_ok=True)
    remembered.path().write_bytes(text)


NOTHING = ("built-in synth", None, None, ClockSpec())


def test_two_routes_to_one_device_open_it_once(system):
    routes = "--route drums=box --route 2=Drum --route 3=synth"
    with started(routes) as studio:
        assert (len(system.clients), len(system.synths)) == (1, 1)
        studio.play(Mode.ON)
        run_until(studio, lambda: len({note[0] for note in struck(system.box.heard)}) == 2)
        assert studio.notices.latest.text == ""
    assert {note[0] for note in struck(system.synths[0].messages)} == {1, 3}
    assert not remembered.path().exists()


def test_a_route_that_names_no_voice_says_so(system):
    with started("play glider --route drum=box --route 9=box --route DRUMS=box") as studio:
        studio.play(Mode.ON)
        run_until(studio, lambda: studio.notices.latest.text)
        assert "no voice of this piece: drum, 9;" in studio.notices.latest.text
        assert "4 drums" in studio.notices.latest.text


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--route drums", "needs a voice and an output"),
        ("--route =box", "needs a voice and an output"),
        ("--route 1=box --route 1=keys", "names 1 twice"),
        ("--route 1=box --route 2=piano", "--route 2: no MIDI port matches 'piano'"),
        ("--route 1=none.sf2", "none.sf2"),
        ("--silent --route 1=box", "--silent only animates"),
        ("--send-clock --route 1=synth", "a clock is sent to a MIDI port"),
    ],
)
def test_a_bad_route_is_refused_in_one_line(system, cli, flags, cause):
    _, error = cli(f"play glider {flags}", code=2)
    assert (cause in error, error.count("\n")) == (True, 1)


def test_choices_come_back_although_alsa_has_numbered_the_ports_anew(system):
    choose_all()
    system.box.address, system.keys.address = "28:0", "32:0"
    with started() as studio:
        clock = FOLLOW._replace(source="Keys 32:0")
        assert chosen(studio) == ("Keys 32:0", "Keys 32:0", "Drum Box 28:0", clock)
        assert (studio.notices.latest.text, len(system.clients), system.synths[1:]) == ("", 3, [])


def test_flags_win_and_are_not_remembered_and_play_remembers_nothing(system):
    choose_all()
    before = remembered.path().read_text()
    with started("--port box --midi-in box --route 4=synth --send-clock") as studio:
        assert chosen(studio) == ("Drum Box 20:0", "Drum Box 20:0", "built-in synth", ClockSpec())
        studio.connections.adjust_clock(["keep-pulsing"], True, lambda: None)
        settle(studio)
        assert studio.player.clock.options == ("keep-pulsing",)
    with started("play glider") as studio:
        assert chosen(studio) == NOTHING
    assert remembered.path().read_text() == before


def test_missing_devices_give_one_remark_and_the_synth_and_stay_remembered(system):
    choose_all()
    system.devices.clear()
    with started() as studio:
        assert (chosen(studio), studio.connections.problem) == (NOTHING, None)
        assert studio.notices.latest.text.count("Keys 24:0") == 1
        assert "Drum Box 20:0" in studio.notices.latest.text
        studio.connections.set_route(VOICES[0], OutputSpec(Silent), VOICES)
        settle(studio)
    assert remembered.load().routes == {"drums": "Drum Box 20:0", VOICES[0].name: "silent"}


@pytest.mark.parametrize(
    "text",
    [b"output = ", b"\xff\xfe\0", b"output = 3", b"routes = [1]", b"ouput = 'x'",
     b"clock = 'sundial'", b"clock = 'midi'", b"clock_options = [[]]", b"output = 'gone.sf2'"],
)  # fmt: skip
def test_a_damaged_file_gives_a_remark_and_the_synth(system, text):
    store(text)
    with started() as studio:
        assert chosen(studio) == NOTHING
        assert studio.notices.latest.text
        assert not studio.notices.latest.error
        studio.connections.set_input("keys")
        settle(studio)
    assert remembered.load().midi_in == "Keys 24:0"


def test_a_choice_that_fails_changes_nothing(system):
    choose_all()
    with started() as studio:
        before = chosen(studio), remembered.load()
        studio.connections.set_output(OutputSpec(Port, "gone"))
        studio.connections.set_input("gone")
        studio.connections.set_route(DRUMS, OutputSpec(Port, "gone"), VOICES)
        studio.connections.choose_clock(ClockSpec("midi", "gone"), lambda: None)
        settle(studio)
        assert (chosen(studio), remembered.load()) == before
        assert "no MIDI port matches 'gone'" in studio.notices.latest.text


def test_a_choice_that_cannot_be_remembered_is_still_used(system):
    remembered.path().parent.write_text("a file in the folder's place")
    with started() as studio:
        studio.connections.set_output(OutputSpec(Port, "box"))
        settle(studio)
        assert studio.connections.output_name == "Drum Box 20:0"
        assert "is not remembered" in studio.notices.latest.text


def test_a_route_to_the_synth_with_no_audio_device_is_left_out(system, monkeypatch):
    def open_output(spec):
        if spec.kind is Speaker:
            raise NoAudioError("none")
        return spec.kind(spec)

    monkeypatch.setattr(OutputSpec, "open", open_output)
    with started("--port box --route drums=synth") as studio:
        assert studio.connections.route_name(DRUMS) is None
        assert "no audio device" in studio.notices.latest.text


def test_keys_and_knobs_follow_the_input_and_held_keys_are_let_go(system):
    config, keys, knobs = device_config(arguments.parse(["--midi-in", "keys"])), [], []
    note, knob = messages.note_on(1, 60, 90), b"\xb0\x07\x40"
    with closing(Devices(config, Recorder(), ManualScheduler())) as devices:
        devices.on_key = keys.append
        devices.on_control = lambda message: message == knob and not knobs.append(message)
        system.play(system.keys, note)
        until(lambda: keys)
        devices.set_keyboard("box")
        system.play(system.box, knob)
        system.play(system.box, note)
        until(lambda: keys[2:])
        assert (keys, knobs) == ([note, messages.note_off(1, 60), note], [knob])


def test_a_voice_with_no_name_of_its_own_is_routed_by_number(system):
    piece = lifemusic.Piece(World(), voices=[lifemusic.Voice(), lifemusic.Voice()])
    voices = resolved_voices(piece)
    with started(piece=piece) as studio:
        studio.connections.set_route(voices[1], OutputSpec(Port, "box"), voices)
        settle(studio)
        assert [*map(studio.connections.route_name, voices)] == [None, "Drum Box 20:0"]
        assert remembered.load().routes == {"2": "Drum Box 20:0"}
        studio.connections.set_route(voices[1], None, voices)
        settle(studio)
        assert (system.clients, remembered.load().routes) == ([], {})


@pytest.mark.parametrize("name", ["synth", "Virtual", "port:1", "a.sf2", "TR-8"])
def test_a_port_is_not_taken_for_a_plain_word(name):
    assert output_named(output_name(OutputSpec(Port, name)), None) == OutputSpec(Port, name)


@pytest.mark.parametrize(
    "flag, target, name", [("--log", None, "log"), ("--log FILE", "a.txt", "log:a.txt")]
)
def test_a_new_kind_of_output_is_named_by_its_flag(flag, target, name, monkeypatch):
    kind = type("Log", (Silent,), {"flag": flag})
    monkeypatch.setattr(table, "OUTPUTS", (*table.OUTPUTS, kind))
    assert output_name(OutputSpec(kind, target)) == name
    assert output_named(name, None) == OutputSpec(kind, target)
