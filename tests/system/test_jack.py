"""Playing to real ports and a real audio device, all on JACK's dummy driver."""

import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.midi import messages
from lifemusic.playback.clocks.midi_follower import MidiClockFollower
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.playback.outputs.port import Port, VirtualPort
from lifemusic.runtime import priority
from lifemusic.runtime.scheduler import Scheduler
from tests.helpers import (
    Recorder,
    left_on,
    make_studio,
    midi_notes,
    notes,
    pitches,
    run_until,
    struck,
    tune_in,
)
from tests.parts import (
    FONT,
    LIFEMUSIC,
    PATIENT_LIFEMUSIC,
    Listener,
    need,
    output_of,
    running,
    until,
)
from tests.playback.test_mix import PLAIN, mixes

TUNE = "C5 G5 E6 D5 A5 F5"
PITCHES = [72, 79, 88, 74, 81, 77]
CLOCK, START, CONTINUE, STOP = (bytes([n]) for n in (0xF8, 0xFA, 0xFB, 0xFC))


def command(line, *more):
    return subprocess.run(
        [*PATIENT_LIFEMUSIC, *line.split(), *more], capture_output=True, text=True
    )


@pytest.mark.parametrize("source", ["pentagenarian -n 7", "acorn --style ensemble --from 30 -n 4"])
def test_the_notes_that_arrive_equal_those_exported(ear, source):
    played = command(f"play {source} --bpm 500 --port EAR")
    assert (played.returncode, played.stderr) == (0, "")
    assert played.stdout.count("generation") == int(source[-1])
    command(f"export {source} -o a.mid")
    until(lambda: len(struck(ear.messages)) >= len(midi_notes("a.mid")))
    assert struck(ear.messages) == [
        note[2:] for note in sorted(midi_notes("a.mid"), key=lambda n: n[:5])
    ]
    assert not left_on(ear.messages)


def test_ports_are_listed_and_a_wrong_name_lists_them_too(ear):
    other = Listener("earnest")
    try:
        assert "ear:in" in command("ports").stdout
        for name in ("ear", "nothing"):
            refused = command(f"play glider --port {name}")
            assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
            assert "ear:in, earnest:in" in refused.stderr
    finally:
        other.close()


def test_a_virtual_port_can_be_connected_to(ear):
    with running(*LIFEMUSIC, "play", "pulsar", "--virtual", "--midi-api", "jack"):
        until(lambda: "lifemusic:lifemusic" in output_of("jack_lsp"))
        output_of("jack_connect", "lifemusic:lifemusic", "ear:in")
        assert until(lambda: pitches(ear.messages))


@pytest.mark.parametrize(("number", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_leaves_no_note_on(ear, number, code):
    slow = ["play", "pulsar", "--port", "ear", "--bpm", "10"]
    with running(*LIFEMUSIC, *slow, stderr=subprocess.PIPE) as process:
        until(lambda: left_on(ear.messages))
        process.send_signal(getattr(signal, number))
        assert (process.wait(10), process.stderr.read()) == (code, b"")
    until(lambda: ear.messages[-1] == messages.all_notes_off(1))
    assert not left_on(ear.messages)


def test_python_plays_in_the_background_and_stops_cleanly(ear):
    before = set(threading.enumerate())
    playback = lifemusic.play(Piece(lifemusic.load("pulsar"), bpm=10), port="ear")
    until(lambda: left_on(ear.messages))
    assert (playback.playing, playback.wait(0)) == (True, False)
    playback.stop()
    assert (playback.playing, playback.wait(10)) == (False, True)
    until(lambda: not left_on(ear.messages) and set(threading.enumerate()) <= before | lasting())


def lasting():
    """The ports' thread, and Python's stand-ins for the threads of C libraries."""
    return {each for each in threading.enumerate() if each.name.startswith(("ports", "Dummy"))}


def recorded(port, player):
    """Record until the player ends, however late it starts."""
    raw, began = Path("recording.wav"), time.monotonic()
    with running("jack_rec", "-f", raw, "-d", 300, "-B", 1 << 20, port):
        assert player.wait(120) == 0
        size = 2 * 48000 * (time.monotonic() - began)
        until(lambda: raw.stat().st_size > size)
    samples = np.fromfile(raw, "<i2", offset=44)  # Stopped early, jack_rec leaves no length there.
    soundfile.write("heard.wav", samples, 48000)
    return tune_in("heard.wav", len(PITCHES), 0.5)


def test_fluidsynth_as_the_receiving_synth_sounds_the_right_pitches(jack):
    need("fluidsynth")
    with running(
        "fluidsynth", "-a", "jack", "-m", "jack", "-r", 48000, "-g", 1, FONT, stdin=subprocess.PIPE
    ) as synth:
        until(lambda: "midi" in output_of("jack_lsp") and "fluidsynth" in output_of("jack_lsp"))
        left = until(lambda: [n for n in output_of("jack_lsp").split() if n.endswith(":left")])[0]
        play = "play", "--notes", f". . {TUNE}", "-n", 1, "--port", "fluid"
        with running(*LIFEMUSIC, *play) as player:
            assert recorded(left, player) == PITCHES
        synth.communicate(b"quit\n", 30)  # Killed, it would stall the shared server for 20 s.


@pytest.mark.parametrize("font", [[], ["--soundfont", FONT]], ids=["built-in", "soundfont"])
def test_our_own_sound_holds_the_right_pitches(jack, font):
    need(*["fluidsynth"] * bool(font))
    play = "play", "--notes", f". . . . {TUNE} . . . . . .", "-n", 1, *font
    with running(*LIFEMUSIC, *play) as player:
        port = until(lambda: [n for n in output_of("jack_lsp").split() if "lifemusic" in n])[0]
        assert recorded(port, player) == PITCHES


def test_our_clock_has_24_pulses_a_beat(ear):
    command("play glider -n 2 --bpm 300 --port ear --send-clock")
    sent = until(lambda: ear.messages[-1] == STOP and ear.messages)
    assert (sent[0], sent.count(CLOCK)) == (START, 6 * 24)
    onsets = {
        sent[:i].count(CLOCK) for i, m in enumerate(sent) if messages.kind(m) == messages.NOTE_ON
    }
    assert onsets == {1 + 24 * beat for beat in range(6)}


def test_a_master_that_changes_tempo_stops_and_loops_gets_every_note_on_its_pulse(
    master, monkeypatch
):
    monkeypatch.setattr("lifemusic.playback.sequencer._LATE_S", 1e9)
    voices = [Voice(step="1/16"), Voice(step="1/8t", chords="C F", max_notes=1)]
    piece, output = Piece(lifemusic.load("acorn"), voices), Recorder()
    studio = make_studio(piece, output, Scheduler(), clock=MidiClockFollower("daw"))
    due = {}
    for note in notes(piece, 40):
        due.setdefault(note.tick // 20, []).append(note.pitch)
    want = []

    def pulses(first, count, gap_s):
        for pulse in range(first, first + count):
            assert pitches(output.messages) == want  # Nothing came early.
            want.extend(due.get(pulse, []))
            master.send_message(CLOCK)
            time.sleep(gap_s)
            until(lambda: len(pitches(output.messages)) >= len(want), 5)

    def stop():
        master.send_message(STOP)
        for _ in range(10):
            master.send_message(CLOCK)
            time.sleep(0.01)
        until(lambda: not left_on(output.messages))

    def locate(sixteenths):
        master.send_message([0xF2, sixteenths & 127, sixteenths >> 7])
        master.send_message(CONTINUE)

    try:
        studio.play(Mode.ON)
        run_until(studio, lambda: studio.transport.position)
        master.send_message(START)
        pulses(0, 50, 0.02)
        pulses(50, 75, 0.008)
        stop()
        master.send_message(CONTINUE)
        pulses(125, 67, 0.012)
        for _ in range(2):
            stop()
            locate(8)
            pulses(48, 48, 0.012)
        locate(200)
        pulses(1200, 48, 0.012)
        assert pitches(output.messages) == want
        assert len(want) > 100
    finally:
        studio.close()


def test_a_keyboard_plants_a_cell_at_the_playhead(master):
    output = Recorder()
    piece = Piece(World([(5, 0), (6, 0)]), bpm=10)
    studio = make_studio(piece, output, Scheduler(), midi_in="daw")
    try:
        studio.play()
        run_until(studio, lambda: studio.transport.position)
        master.send_message(messages.note_on(1, 79, 90))
        until(lambda: 79 in pitches(output.messages))  # It sounds without the main thread.
        run_until(studio, lambda: studio.document.world.population > 2)
        assert studio.document.world.cells() == [(5, 0), (5, 4), (6, 0)]
    finally:
        studio.close()


def test_a_port_that_vanishes_is_missed_and_taken_up_again(jack):
    first = Listener()
    piece = Piece(lifemusic.load("pulsar"), [Voice(instrument="bell")], bpm=600)
    studio = make_studio(piece, OutputSpec(Port, "ear").open(), Scheduler())
    try:
        studio.play(Mode.ON)
        run_until(studio, lambda: pitches(first.messages))
        first.close()
        run_until(studio, lambda: "gone" in (studio.connections.problem or ""))
        second = Listener()
        run_until(studio, lambda: pitches(second.messages) and not studio.connections.problem)
        assert messages.program_change(1, 14) in second.messages
    finally:
        studio.close()
    second.close()


COME_AND_GO = """
import ctypes
from lifemusic.midi import jack
ours, theirs = jack.library(), ctypes.CDLL("libjack.so.0")
theirs.jack_client_open.restype = ctypes.c_void_p
for _ in range(120):
    watcher = jack.Server(ours, "watcher")
    theirs.jack_client_close(ctypes.c_void_p(theirs.jack_client_open(b"other", 1, None)))
    watcher.close()
"""


def test_a_watcher_that_closes_just_after_another_client_does_not_hang(jack):
    with running(sys.executable, "-c", "while True: pass"):  # The race needs a busy machine.
        subprocess.run([sys.executable, "-c", COME_AND_GO], check=True, timeout=60)


def test_the_death_of_the_render_thread_is_reported(jack, monkeypatch):
    need("fluidsynth")
    monkeypatch.setattr("lifemusic.audio.rendering.fill", lambda *_: 1 / 0)
    with pytest.raises(lifemusic.LifeMusicError, match=r"sound has stopped.*ZeroDivision"):
        lifemusic.play(lifemusic.load("pulsar"), soundfont=FONT).wait(60)


def test_a_port_gets_the_mix_before_its_notes_and_the_defaults_at_the_end(ear):
    played = command("play glider -n 2 --bpm 500 --level -6 --pan 1 --reverb 0 --port EAR")
    assert (played.returncode, played.stderr) == (0, "")
    until(lambda: mixes(ear.messages)[-1] == PLAIN)
    assert set(mixes(ear.messages)[:-1]) == {(71, 127, 0, 127)}


def test_a_port_is_deleted_only_after_its_jack_threads_have_been_waited_for(jack, monkeypatch):
    waited, wait = set(), priority.wait_until_asleep
    monkeypatch.setattr(
        priority, "wait_until_asleep", lambda ids, s: (waited.update(ids), wait(ids, s))
    )
    port = OutputSpec(VirtualPort, None, "jack").open()
    port.close()
    assert len(waited) >= 2  # One runs the process callback, and one takes notifications.
    until(lambda: not waited & priority.native_threads())
