"""What is sent and when, on a clock that only moves when it is told to."""

import io
import math
import random
from dataclasses import replace

import mido
import pytest

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.formats.exports import midi as midi_export
from lifemusic.life.universe import tiles_of
from lifemusic.life.world import with_cells
from lifemusic.midi import messages
from lifemusic.midi.events import SoundingNote
from lifemusic.music.clip import make_clip, resume_state, with_tempo
from lifemusic.piece.piece import with_voice
from lifemusic.playback.capture import MidiCapture
from lifemusic.playback.clocks.clock import InternalClock
from lifemusic.playback.clocks.midi_follower import MidiClockFollower
from lifemusic.playback.sequencer import Sequencer
from lifemusic.theory.timing import Context, Meter
from tests.helpers import GLIDER, Recorder, clips, left_on, midi_notes, notes, pitches, struck

ROW = World([(0, 0), (1, 1), (2, 2), (3, 3)])
CLOCK, START, STOP, CONTINUE = (bytes([n]) for n in (0xF8, 0xFA, 0xFC, 0xFB))


class Bench:
    """The first note is due at time 0."""

    def __init__(self, piece, count=1, final=True, clock=None, **options):
        self.output, self.now_s = Recorder(), -0.01
        self.sequencer, self.clips = (
            Sequencer(self.output, clock or InternalClock(), **options),
            clips(piece, count),
        )
        self.sequencer.start(0, self.now_s)
        for each in self.clips:
            self.sequencer.feed(each, 1, final and each is self.clips[-1], self.now_s)

    def run(self, until_s=math.inf, late_s=0.0):
        while (wake_s := self.sequencer.run(self.now_s)) < until_s:
            self.now_s = wake_s + late_s
        self.now_s = self.now_s if until_s == math.inf else until_s
        return self

    def revise(self, piece, world=None):
        self.sequencer.run(self.now_s)
        playing, _, tick = self.sequencer.position(self.now_s)
        state = resume_state(playing, tick, piece)
        state = replace(state, world=world or state.world)
        self.sequencer.feed(make_clip(piece, state), 2, True, self.now_s)

    def times(self, kind):
        return [(t, m[1]) for t, m in self.output.timed if messages.kind(m) == kind]

    onsets = property(lambda self: self.times(messages.NOTE_ON))
    releases = property(lambda self: self.times(messages.NOTE_OFF))


def test_the_whole_list_of_messages():
    assert Bench(Piece(World([(0, 0), (1, 0)]))).run().output.timed == [
        (0.0, bytes([0xC0, 0])),
        (0.0, bytes([0x90, 72, 80])),
        (0.5, bytes([0x80, 72, 64])),
        (0.5, bytes([0x90, 72, 80])),
        (1.0, bytes([0x80, 72, 64])),
        (1.0, bytes([0xB0, 123, 0])),
    ]


def test_generations_follow_with_no_gap_and_late_wakes_do_not_add_up():
    piece = lifemusic.style("ensemble", World(GLIDER))
    bench = Bench(piece, 40).run(late_s=0.004)
    want = [(pytest.approx(n.tick / 480 * 60 / 108, abs=1e-5), n.pitch) for n in notes(piece, 40)]
    assert bench.onsets == want
    assert not left_on(bench.output.messages)
    assert not bench.sequencer.active


def test_after_a_stall_it_skips_what_is_late():
    bench = Bench(Piece(ROW)).run(0.1)
    bench.now_s = 1.3
    assert bench.run().onsets == [(0, 72), (1.5, 77)]
    assert not left_on(bench.output.messages)


def test_it_waits_for_a_slow_engine():
    first, second = clips(Piece(World(GLIDER)), 2)
    bench = Bench(Piece(World(GLIDER)), final=False).run(9)
    assert not left_on(bench.output.messages)
    bench.sequencer.feed(second, 1, True, 9)
    assert bench.run().onsets[len(first.notes)] == (9, 76)


def test_a_change_of_tempo_acts_at_once():
    bench = Bench(Piece(ROW)).run(0.25)
    bench.revise(Piece(ROW, bpm=60))
    assert [time_s for time_s, _ in bench.run().onsets] == [0, 0.75, 1.75, 2.75]


def test_an_edit_is_heard_when_the_playhead_gets_there():
    bench = Bench(Piece(ROW)).run(0.7)
    bench.revise(
        Piece(ROW), with_cells(ROW, tiles_of([(1, 9), (2, 7), (5, 0)]), tiles_of([(0, 0)]))
    )
    assert bench.run().onsets == [(0, 72), (0.5, 74), (1, 76), (1, 84), (1.5, 77), (2.5, 72)]


def test_a_change_of_scale_releases_the_pitch_that_was_sent():
    bench = Bench(Piece(ROW)).run(1.2)
    bench.revise(with_voice(Piece(ROW), 0, root="D"))
    assert pitches(bench.run().output.messages) == [72, 74, 76, 79]
    assert not left_on(bench.output.messages)


def test_a_tied_note_goes_on_through_a_change_unless_it_is_muted():
    piece = Piece(World([(x, 0) for x in range(8)]), [Voice(tie=True)])
    for settings, end_s in (({"volume": 90}, 4), ({"mute": True}, 0.75)):
        bench = Bench(piece).run(0.7)
        bench.revise(with_voice(piece, 0, **settings))
        assert (bench.run().onsets, bench.releases) == ([(0, 72)], [(end_s, 72)])


def test_our_clock_has_24_pulses_a_beat():
    sent = Bench(Piece(World(GLIDER)), 3, send_clock=True).run().output.timed
    assert (sent[0][1], sent[-1][1]) == (START, STOP)
    assert [t for t, m in sent if m == CLOCK] == pytest.approx(
        [n / 48 for n in range(9 * 24)], abs=1e-5
    )


def test_following_counts_only_pulses_that_come_while_running():
    bench = Bench(Piece(ROW), clock=MidiClockFollower())

    def hear(*sent, gap_s=0.02):
        for message in sent:
            bench.sequencer.receive(message, bench.now_s)
            bench.run(bench.now_s + gap_s)
        return pitches(bench.output.messages)

    assert hear(*[CLOCK] * 30, START) == []
    assert hear(*[CLOCK] * 24) == [72]
    assert hear(CLOCK, STOP, *[CLOCK] * 50) == [72, 74]
    assert not left_on(bench.output.messages)
    assert hear(CONTINUE, *[CLOCK] * 23, gap_s=0.1) == [72, 74]
    assert hear(CLOCK) == [72, 74, 76]


def test_a_take_keeps_what_was_sent_and_cuts_out_pauses():
    bench = Bench(Piece(ROW)).run(0.75)
    bench.sequencer.run(0.75)
    bench.sequencer.stop(0.75)
    bench.sequencer.start(0, 1000)
    bench.sequencer.feed(bench.clips[0], 2, True, 1000)
    bench.now_s = 1000
    bench.run()
    taped = midi_notes(bench.sequencer.capture.midi())
    assert [(tick, end) for tick, end, *_ in taped[:3]] == [(0, 480), (480, 721), (1920, 2400)]
    assert [note[2:] for note in taped] == struck(bench.output.messages)


@pytest.mark.parametrize("change", [{"instrument": "bell"}, {"channel": 5}])
def test_a_take_keeps_a_voice_on_one_track_when_its_instrument_or_channel_changes(change):
    bench = Bench(Piece(ROW)).run(0.7)
    bench.revise(with_voice(Piece(ROW), 0, **change))
    _, track = mido.MidiFile(file=io.BytesIO(bench.run().sequencer.capture.midi())).tracks
    played = [each for each in bench.output.messages if each[0] & 0xF0 in (0x90, 0xC0)]
    assert [e.bin() for e in track if e.type in ("note_on", "program_change")] == played


def test_a_take_holds_ten_minutes():
    capture, (clip,) = MidiCapture(), clips(Piece(World([(0, 0)])), 1)
    for beat in range(5000):
        sounding = SoundingNote(clip.notes[0]._replace(tick=480 * beat), 480 * beat + 9)
        capture.record(sounding, clip.parts[0].voice, beat / 2, Context())
    assert len(midi_notes(capture.midi())) == 1201


def test_a_clip_brings_its_own_tempo_and_meter_to_playback_and_exports():
    first, second = clips(Piece(World([(0, 0), (1, 0), (0, 1), (1, 1)])), 2)
    second = replace(second, context=Context(60, Meter((1, 1, 1)), second.state.tick))
    bench = Bench(Piece(ROW), 1, final=False)
    for clip in (first, second):
        bench.sequencer.feed(clip, 2, clip is second, bench.now_s)
    assert sorted({time_s for time_s, _ in bench.run().onsets}) == [0, 0.5, 1, 2]
    file = mido.MidiFile(file=io.BytesIO(midi_export.encoded([first, second])))
    assert [e.numerator for e in file.tracks[0] if e.type == "time_signature"] == [4, 3]
    *_, (_, tempo) = with_tempo([first, second])
    assert file.length == tempo.seconds(second.end_tick) == pytest.approx(3)


def pulse(bench, count, gap_s, jitter_s=0.0):
    rng = random.Random(1)
    start_s = bench.now_s
    for number in range(count):
        bench.run(max(start_s + number * gap_s + rng.uniform(0, jitter_s), bench.now_s))
        bench.sequencer.receive(CLOCK, bench.now_s)
    bench.run(max(start_s + count * gap_s, bench.now_s))


def test_a_clock_that_ceases_releases_its_notes_and_is_taken_up_again():
    bench = Bench(Piece(ROW), clock=(clock := MidiClockFollower("daw")))
    bench.sequencer.receive(START, 0)
    pulse(bench, 30, 0.25)  # The slowest tempo is not mistaken for it.
    assert (left_on(bench.output.messages), clock.problem) == ({(1, 74)}, None)
    bench.run(bench.now_s + 1.5)
    assert not left_on(bench.output.messages)
    assert "daw has gone" in clock.problem
    pulse(bench, 24, 0.02)
    assert (pitches(bench.output.messages), clock.problem) == ([72, 74, 76], None)


def tempos(bench):
    track = mido.MidiFile(file=io.BytesIO(bench.sequencer.capture.midi())).tracks[0]
    return [mido.tempo2bpm(event.tempo) for event in track if event.type == "set_tempo"]


@pytest.mark.slow
@pytest.mark.parametrize("jitter_s", [0.005, 0.021, 0.05])
@pytest.mark.parametrize("bpms", [[120], [97, 97], [120, 90, 126]])
def test_a_take_under_a_clock_has_its_tempos_and_none_of_its_jitter(bpms, jitter_s):
    piece = lifemusic.style("ensemble", World(GLIDER))
    bench = Bench(piece, 30, clock=MidiClockFollower())
    bench.sequencer.receive(START, 0)
    for bpm in bpms:
        pulse(bench, 24 * 48, 60 / bpm / 24, jitter_s)
        if bpm == 97:
            bench.sequencer.receive(STOP, bench.now_s)
            bench.sequencer.receive(CONTINUE, bench.run(bench.now_s + 5).now_s)
    assert tempos(bench) == pytest.approx(list(dict.fromkeys(bpms)), rel=0.01)
