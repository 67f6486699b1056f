"""A clip's controller changes, in playback, takes, .mid files and rendered sound."""

import io
from dataclasses import replace
from itertools import accumulate

import mido
import numpy as np
import pytest

from lifemusic import Piece, Voice, World
from lifemusic.audio import offline, rendering
from lifemusic.formats.exports import midi
from lifemusic.midi import messages
from lifemusic.music.note import ControlChange
from tests.helpers import clips
from tests.parts import FONT, need
from tests.playback.test_sequencer import ROW, Bench

LEVEL, PAN, PEDAL = 7, 10, 64
CHANGES = (0, LEVEL, 100), (240, PEDAL, 127), (480, LEVEL, 50), (1440, LEVEL, 20)
AT_THE_END = (1920, PEDAL, 0), (1920, 123, 0)


def clip_with(*changes):
    controls = tuple(ControlChange(tick, 1, number, value, 0) for tick, number, value in changes)
    return replace(clips(Piece(ROW), 1)[0], controls=controls)


def playing(clip, tick=0):
    bench = Bench(Piece(ROW))
    bench.sequencer.start(tick, bench.now_s)
    bench.sequencer.feed(clip, 1, True, bench.now_s)
    return bench


def sent(bench):
    return [(round(t * 960), m[1], m[2]) for t, m in bench.output.timed if m[0] == messages.CONTROL]


def written(data, kind="control_change", track=1):
    events = mido.MidiFile(file=io.BytesIO(data)).tracks[track]
    ticks = accumulate(event.time for event in events)
    return [(t, *e.bytes()[1:]) for t, e in zip(ticks, events, strict=True) if e.type == kind]


def test_playback_a_take_and_an_export_agree_and_lift_the_pedal_at_the_end():
    bench = playing(clip := clip_with(*CHANGES)).run()
    take, export = bench.sequencer.capture.midi(), midi.encoded([clip])
    assert sent(bench) == written(take) == written(export) == [*CHANGES, *AT_THE_END]
    at_480 = [messages.kind(message) for t, message in bench.output.timed if t == 0.5]
    assert at_480 == [messages.NOTE_OFF, messages.CONTROL, messages.NOTE_ON]


def test_a_start_in_mid_clip_sends_the_values_in_force():
    bench = playing(clip_with(*CHANGES), 960).run()
    assert sent(bench)[:3] == [(0, LEVEL, 50), (0, PEDAL, 127), (480, LEVEL, 20)]


def test_a_change_in_mid_clip_sends_the_values_that_differ():
    bench = playing(clip_with(*CHANGES)).run(0.75)
    bench.sequencer.feed(clip_with((0, PAN, 9), *CHANGES[:3]), 2, True, 0.75)
    assert sent(bench.run())[3:] == [(721, PAN, 9), *AT_THE_END]


def test_the_pedal_is_lifted_for_a_pause_and_put_down_after_it():
    bench = playing(clip_with(*CHANGES)).run(0.75)
    bench.sequencer.pause(0.75)
    bench.sequencer.resume(0.75)
    assert [value for _, number, value in sent(bench.run()) if number == PEDAL] == [127, 0, 127, 0]


def test_voices_that_share_a_channel_undo_each_others_values_in_a_file():
    (clip,) = clips(Piece(ROW, [Voice(channel=1), Voice(channel=1, octave=3)]), 1)
    controls = tuple(ControlChange(tick, 1, LEVEL, 50 + tick % 2, tick % 2) for tick in range(3))
    assert written(midi.encoded([replace(clip, controls=controls)]))[:2] == [(0, 7, 50), (2, 7, 50)]


def test_a_track_follows_its_voice_to_another_channel_and_instrument():
    voices = Voice(), Voice(channel=3, instrument="40"), Voice(instrument="41"), Voice()
    block = World([(0, 0), (0, 1), (1, 0), (1, 1)])
    data = midi.encoded(clips(Piece(block, [v]), 4)[n] for n, v in enumerate(voices))
    _, track = mido.MidiFile(file=io.BytesIO(data)).tracks
    assert written(data, "program_change") == [(0, 0), (960, 40), (1920, 41), (2880, 0)]
    assert [e.channel for e in track if e.type == "note_off"][::4] == [0, 2, 0, 0]


def rendered(font, clip):
    blocks = offline.blocks(rendering.renderer(font, 44100), [clip], 44100)
    return np.concatenate([block.copy() for block in blocks])


@pytest.mark.parametrize("font", [None, FONT])
def test_the_sound_follows_the_level(font):
    if font:
        need("fluidsynth")
    loud, soft = (rendered(font, clip_with((0, LEVEL, value)))[:44100].std() for value in (50, 25))
    assert soft == pytest.approx(loud / 4, rel=0.1)


def test_the_built_in_synth_ignores_the_pedal():
    plain, pedalled = (rendered(None, clip_with(*each)) for each in ((), [(240, PEDAL, 127)]))
    assert np.abs(plain - pedalled).max() < 1e-4
