"""A keyboard's sustain pedal: what is heard, what is recorded, and what lifts it."""

from types import SimpleNamespace

import pytest

from lifemusic import Piece, Voice, World
from lifemusic.midi import messages
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.actions import perform
from tests.helpers import left_on, midi_notes, pitches, run_for, run_until
from tests.studio.stage import SONG, begin, composed
from tests.studio.test_step_input import TICKS_A_SECOND


@pytest.fixture(autouse=True)
def _keyboard(monkeypatch):
    """Stand in for an input port, with no thread."""

    class Keyboard(SimpleNamespace):
        __hash__, problem = object.__hash__, None
        close = poll_and_reconnect = lambda self: None

    monkeypatch.setattr("lifemusic.midi.ports.names", lambda *_, **__: ["Keys"])
    monkeypatch.setattr(
        "lifemusic.midi.ports.Input", lambda name, _, receive: Keyboard(name=name, receive=receive)
    )


def play(studio, *sent, seconds=0.01):
    devices = studio.connections._devices
    devices.set_keyboard("Keys")
    for message in sent:
        devices.keyboard.receive(devices.keyboard, message)
    run_for(studio, seconds)


def pedal(value):
    return messages.control_change(3, messages.SUSTAIN, value)


def tap(pitch):
    return messages.note_on(3, pitch, 90), messages.note_off(3, pitch)


@pytest.mark.parametrize("mode", [None, Mode.LOOP])
@pytest.mark.parametrize(("down", "up"), [(127, 0), (64, 63)])
def test_keys_ring_until_the_pedal_lifts_in_the_output_and_the_take(studio, output, mode, down, up):
    studio.cells.clear()
    if mode:
        studio.play(mode)
    play(studio, seconds=0.1)
    play(studio, pedal(down), *tap(96), seconds=0.5)
    play(studio, *tap(95), pedal(100), messages.note_on(3, 93, 90), seconds=0.5)
    assert left_on(output.messages) >= {(1, 96), (1, 95), (1, 93)}
    play(studio, pedal(up), seconds=0.5)
    assert mode or left_on(output.messages) == {(1, 93)}
    play(studio, messages.note_off(3, 93))
    taken = midi_notes(studio.player.capture.midi())
    for pitch, seconds in (96, 1), (95, 0.5), (93, 0.5 if mode else 1):
        own = [note for note in taken if note[3] == pitch]
        end = own[0][0]
        for tick, end_tick, *_ in own:  # Its new cell strikes it again.
            end = end_tick if tick - end <= 1 else end
        assert (end - own[0][0]) / TICKS_A_SECOND >= seconds - 0.03
        assert mode or (end - own[0][0]) / TICKS_A_SECOND == pytest.approx(seconds, abs=0.03)


def test_a_note_of_the_music_keeps_its_length_when_the_pedal_lifts(stage, output):
    voice = Voice(step="1/4", trim=False, last_column=3, gate=1)
    studio = stage(Piece(World([(1, 7)]), [voice], bpm=60))
    begin(studio, "loop")
    play(studio, pedal(127), *tap(84), seconds=1.2)
    play(studio, pedal(0), seconds=0.5)
    assert left_on(output.messages) == {(1, 84)}
    play(studio, seconds=0.5)
    assert not left_on(output.messages)
    assert midi_notes(studio.player.capture.midi())[-1][1] == 960


def test_a_key_that_is_struck_again_sounds_again_and_outlasts_the_pedal(studio, output):
    play(studio, pedal(127), *tap(84), messages.note_on(3, 84, 90), pedal(0))
    assert pitches(output.messages) == [84, 84] and left_on(output.messages) == {(1, 84)}
    play(studio, messages.note_off(3, 84))
    assert not left_on(output.messages)


@pytest.mark.parametrize("mode", [None, Mode.SONG])
@pytest.mark.parametrize("way", ["stop", "unplug", 120, 121, 123])
def test_stopping_releases_the_pedal_until_it_is_pressed_again(stage, output, mode, way):
    studio = stage(SONG)
    if mode:
        begin(studio)
    play(studio, pedal(127), *tap(96))
    assert (1, 96) in left_on(output.messages)
    if way == "stop":
        perform(studio, "stop")
    elif way == "unplug":
        studio.connections._devices.set_keyboard(None)
    else:
        play(studio, messages.control_change(3, way, 0))
    play(studio, *tap(95))
    assert not left_on(output.messages) & {(1, 96), (1, 95)}
    play(studio, pedal(0), pedal(127), *tap(93))
    assert (1, 93) in left_on(output.messages)


def test_a_pedal_that_is_learnt_as_a_knob_holds_nothing(studio, output):
    studio.connections._devices.on_control = messages.is_control_change
    play(studio, pedal(127), *tap(84))
    assert pitches(output.messages) == [84] and not left_on(output.messages)


def test_a_recorded_tune_has_the_lengths_that_the_pedal_gave(stage):
    studio = stage(song := composed())
    perform(studio, "seek", 1, 0)
    perform(studio, "record")
    run_until(studio, lambda: studio.transport.position)
    name, voice = studio.document.section, studio.document.voice
    (*_, below, top), step_s = voice.tuning.rows[0], voice.step_ticks / 960
    play(studio, pedal(127), *tap(top), seconds=2 * step_s)
    play(studio, *tap(top), seconds=step_s)
    play(studio, *tap(below), seconds=3 * step_s)
    play(studio, pedal(0), seconds=step_s)
    play(studio, pedal(127), *tap(top), seconds=step_s)
    perform(studio, "stop")
    play(studio)
    play(studio, pedal(0))
    new = set(studio.document.song.sections[name].tune) - set(song.sections[name].tune)
    assert sorted((note.x, note.length) for note in new) == [(0, 2), (2, 4), (3, 3), (7, 1)]
