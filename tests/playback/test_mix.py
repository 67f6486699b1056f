"""Level, pan, reverb and swells, as a synth gets them from playback, takes and .mid files."""

import io
from dataclasses import replace
from pathlib import Path

import mido
import pytest

import lifemusic
from lifemusic import Piece, Section, Voice, World
from lifemusic.editing import advice
from lifemusic.formats.exports import midi
from lifemusic.midi import messages
from lifemusic.music import mapping
from lifemusic.music.note import Note
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.song import Song, SongStart
from lifemusic.piece.piece import with_voice
from tests.helpers import clips
from tests.playback.test_controllers import playing, sent, written
from tests.playback.test_router import duet, rig  # noqa: F401
from tests.playback.test_sequencer import ROW, Bench

# ruff: noqa: F811

PLAIN = 100, 64, 40, 127
"""Level, pan, reverb and expression, on a synth that has been sent none."""
BLOCK = World([(0, 0), (0, 1), (1, 0), (1, 1)])
MIXED = Piece(ROW, [Voice(level=-6, pan=-0.5, reverb=1)])
END = 123, 0


def mixes(sent_messages, channel=1):
    """Return the controllers in force on a channel at each of its notes, and then at the end."""
    values, found = dict(zip((7, 10, 91, 11), PLAIN, strict=True)), []
    for message in sent_messages:
        if message[0] == messages.CONTROL + channel - 1 and message[1] in values:
            values[message[1]] = message[2]
        elif message[0] == messages.NOTE_ON + channel - 1:
            found.append(tuple(values.values()))
    return [*found, tuple(values.values())]


def in_file(data, channel=1):
    events = mido.MidiFile(file=io.BytesIO(data))
    return mixes([bytes(each.bytes()) for each in events if not each.is_meta], channel)[:-1]


def opening(data, track):
    return {number: value for tick, number, value in written(data, track=track) if not tick}


def performed(song_clips):
    bench = playing(song_clips[0], song_clips[0].state.tick)
    bench.sequencer.start(song_clips[0].state.tick, bench.now_s)
    for clip in song_clips:
        bench.sequencer.feed(clip, 1, clip is song_clips[-1], bench.now_s)
    return bench.run()


def song(voices, **sections):
    sections = {name: Section(generations=[0], **own) for name, own in sections.items()}
    return Piece(ROW, voices, sections=sections, form=" ".join(sections))


def audition(bench, piece, index=0):
    voice = resolved_voices(piece)[index]
    note = Note(0, 0, voice.channel, 40, 80, voice.program, index)
    bench.sequencer.audition(note, voice, bench.clips[0].context, bench.now_s)


@pytest.fixture
def swelling(monkeypatch):
    """A voice that is named pad swells from 40 to 90 within each step."""
    plain = mapping.steps

    def steps(reading):
        swell = ((0, 40), (0.5, 90)) if reading.voice.name == "pad" else ()
        return tuple(step._replace(expression=swell) for step in plain(reading))

    monkeypatch.setattr(mapping, "steps", steps)


@pytest.mark.parametrize(
    ("key", "number", "values"),
    [
        ("level", 7, {-60: 3, -12: 50, 0: 100, 4: 126}),
        ("pan", 10, {-1: 0, 0: 64, 0.5: 96, 1: 127}),
        ("reverb", 91, {0: 0, 0.315: 40, 1: 127}),
    ],
)
def test_a_setting_writes_its_own_controller_and_no_other(key, number, values):
    for value, expected in values.items():
        data = midi.encoded(clips(Piece(BLOCK, [Voice(instrument="none", **{key: value})]), 3))
        assert [each[1:] for each in written(data)] == [(number, expected), END]


def test_a_piece_that_sets_nothing_sends_nothing():
    bench = Bench(piece := Piece(BLOCK), 3).run()
    audition(bench, piece)
    take, export = bench.run().sequencer.capture.midi(), midi.encoded(bench.clips)
    assert {each[1:] for each in [*sent(bench), *written(take), *written(export)]} == {END}


def test_the_file_of_any_generation_has_the_mix():
    lifemusic.export(replace(MIXED, world=BLOCK), "each", generations=3)
    found = [opening(path.read_bytes(), 1) for path in Path("each").iterdir()]
    assert found == [{7: 71, 10: 32, 91: 127}] * 3


def test_what_one_section_sets_is_undone_in_the_next_wherever_it_starts():
    own = {"voices": {"1": {"pan": 1, "level": "default"}}}
    piece = song([Voice(level=-12)], A={}, B=own, C={"ending": True})
    usual, changed = [(50, 64, 40, 127)], [(100, 127, 40, 127)]
    for start, wanted in enumerate([usual * 4 + changed * 4, changed * 4, []]):
        made = list(Song(piece).clips(SongStart(start)))
        wanted += usual * 8  # With the final chord.
        bench = performed(made)
        assert mixes(bench.output.messages)[:-1] == wanted
        assert in_file(bench.sequencer.capture.midi()) == in_file(midi.encoded(made)) == wanted
    assert in_file(midi.encoded(made[-1:])) == usual * 4


def test_each_track_opens_with_its_own_controllers_unless_it_never_plays():
    voices = [Voice(), Voice(level=-12, pan=1), Voice(level=-6, mute=True)]
    piece = song(voices, A={"mute": [2]}, B={"voices": {"1": {"reverb": 0}, "2": {"level": -24}}})
    data = midi.encoded(Song(piece).clips())
    assert [opening(data, track) for track in (1, 2, 3)] == [{91: 40}, {7: 25, 10: 127}, {}]
    assert in_file(data) == [PLAIN] * 4 + [(100, 64, 0, 127)] * 4


def test_on_one_channel_the_first_voice_that_is_heard_and_sets_a_value_decides():
    voices = [Voice(channel=1, level=-12), Voice(channel=1, octave=3, level=-24, pan=1)]
    piece = song(voices, A={}, B={"mute": [1]})
    data = midi.encoded(Song(piece).clips())
    assert in_file(data) == [(50, 127, 40, 127)] * 8 + [(25, 127, 40, 127)] * 4
    (remark,) = advice.idle_settings(piece, 1, ["level", "pan"])
    assert "level" in remark and "an earlier voice sets it" in remark


def test_a_fader_is_heard_at_once_on_a_held_note_and_so_is_its_undoing():
    plain = Piece(World((x, 0) for x in range(4)), [Voice(tie=True)])
    bench = Bench(plain).run(0.6)
    bench.revise(with_voice(plain, 0, level=-12))
    bench.run(1.1).sequencer.feed(bench.clips[0], 3, True, 1.1)
    assert sent(bench.run()) == [(577, 7, 50), (1057, 7, 100), (1920, *END)]
    assert (bench.onsets, bench.releases) == ([(0, 72)], [(2, 72)])


def test_a_change_that_waits_for_a_bar_line_leaves_the_mix_until_then():
    bench = Bench(MIXED).run(0.1)
    bench.sequencer.feed(clips(Piece(ROW), 1)[0], 2, True, 0.1, since=960)
    assert mixes(bench.run().output.messages) == [(71, 32, 127, 127)] * 2 + [PLAIN] * 3


def test_a_stop_leaves_the_mix_and_the_next_piece_sets_or_undoes_it():
    bench, mixed = Bench(MIXED).run(), (71, 32, 127, 127)
    assert mixes(bench.output.messages)[-1] == mixed
    for piece, wanted in (MIXED, mixed), (Piece(ROW), PLAIN):
        before = len(sent(bench))
        bench.sequencer.start(0, bench.now_s)
        bench.sequencer.feed(clips(piece, 1)[0], 1, True, bench.now_s)
        assert mixes(bench.run().output.messages)[-5:] == [wanted] * 5
        assert [number for _, number, _ in sent(bench)[before:]] == [7, 10, 91, 123]
    assert in_file(bench.sequencer.capture.midi()) == [mixed] * 8 + [PLAIN] * 4


def test_an_audition_has_its_voices_mix_unless_the_music_has_the_channel():
    bench = Bench(Piece(ROW)).run(0.1)
    audition(bench, MIXED)
    bench.run()
    for piece in MIXED, Piece(ROW):
        audition(bench, piece)
        bench.run()
    wanted = [PLAIN] * 5 + [(71, 32, 127, 127), PLAIN]
    assert mixes(bench.output.messages)[:-1] == in_file(bench.sequencer.capture.midi()) == wanted


def test_a_take_has_no_track_for_a_voice_that_a_solo_kept_silent():
    bench = Bench(Piece(ROW, [Voice(level=-6), Voice(level=-12)]))
    bench.sequencer.solo(frozenset([1]), bench.now_s)
    take = bench.run().sequencer.capture.midi()
    assert len(mido.MidiFile(file=io.BytesIO(take)).tracks) == 2
    assert opening(take, 1) == {7: 50}


def test_an_output_that_comes_in_while_playing_gets_the_mix_before_its_first_note(rig):
    rig.play(duet(level=-12), 0.8)
    rig.router.assign(rig.synth, {"bass": rig.a})
    rig.scheduler.advance(3)
    assert mixes(rig.a.messages, 2) == [(50, 64, 40, 127)] * 3
    rig.play(duet(), 3)
    assert mixes(rig.a.messages, 2)[2:] == [PLAIN] * 5
    assert mixes(rig.synth.messages, 2)[-1] == PLAIN


def test_a_swell_is_controller_11_and_ends_with_its_part(swelling):
    pad = {"voices": [Voice(name="pad")]}
    made = list(Song(song([Voice()], A=pad, B={}, C=pad | {"ending": True})).clips())
    assert [(c.tick, c.number, c.value) for c in made[0].controls[:3]] == [
        (0, 11, 40), (240, 11, 90), (480, 11, 40),
    ]  # fmt: skip
    bench = performed(made)
    for heard in mixes(bench.output.messages)[:-1], in_file(midi.encoded(made)):
        assert [each[3] for each in heard] == [40] * 4 + [127] * 4 + [40] * 4 + [127] * 4


def test_a_change_of_part_in_mid_swell_ends_it(swelling):
    bench = Bench(Piece(ROW, [Voice(name="pad")])).run(0.3)
    bench.revise(Piece(ROW))
    assert [each[3] for each in mixes(bench.run().output.messages)] == [40, 127, 127, 127, 127]


def test_after_a_stop_a_swell_ends_once_its_notes_have_died_away(swelling, rig):
    rig.play(Piece(ROW, [Voice(name="pad")]), 0.7)
    rig.player.stop()
    rig.scheduler.advance(0.5)
    assert mixes(rig.synth.messages)[-1][3] == 40
    rig.scheduler.advance(1)
    assert mixes(rig.synth.messages)[-1] == PLAIN


def test_the_mix_changes_no_note_and_sections_that_differ_only_in_it_share_their_cells():
    own = {"voices": {"1": {"level": -9, "pan": 1, "reverb": 0}}}
    plain, mixed = (replace(song([Voice()], A={}, B=b), revive=True) for b in ({}, own))
    assert lifemusic.notes(plain) == lifemusic.notes(mixed)
    list((made := Song(mixed)).clips())
    assert len(made._cells) == 1


def test_a_file_turns_off_a_soundfonts_chorus_once_for_a_synth_lead_that_is_mixed():
    def parameters(**settings):
        data = midi.encoded(clips(Piece(BLOCK, [Voice(**settings)]), 2))
        return [(number, value) for _, number, value in written(data) if number in (99, 98, 6)]

    assert parameters(instrument="saw", level=-3) == [(99, 120), (98, 15), (6, 56)]
    assert parameters(instrument="lead") == parameters(instrument="keys", level=-3) == []
