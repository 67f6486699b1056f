"""Tunes as generation 0, from text and from MIDI files."""

import json
import pickle
import random
from dataclasses import replace
from functools import partial
from pathlib import Path

import mido
import pytest

import lifemusic
from lifemusic.cli.dispatch import main
from lifemusic.errors import InputError
from lifemusic.formats.sources import Options, open_source
from tests.helpers import clips, notes
from tests.parts import ROOT

SAMPLES = ROOT / "tests" / "samples"

JIG = [(0, 62), (1, 66), (1.5, 69), (2, 74), (2, 66), (3.5, 73), (4, 71), (6, 62)]  # Beat, pitch.


def write_midi(tracks, resolution=480, kind=1, tempo=600_000, slop=0.0, metre=4):
    """Each track is a name, a channel and its notes, which end with a note-on of no velocity."""
    file, loose = mido.MidiFile(type=1, ticks_per_beat=resolution), random.Random(1)
    file.add_track().extend(
        [
            mido.MetaMessage("set_tempo", tempo=tempo),
            mido.MetaMessage("time_signature", numerator=metre),
        ]
    )
    for name, channel, tune in tracks:
        events = []
        for beat, pitch in tune:
            start = max(round((beat + loose.uniform(-slop, slop)) * resolution), 0)
            events += [(start, pitch, 90), (start + resolution // 4, pitch, 0)]
        track, now = file.add_track(name), 0
        for tick, pitch, velocity in sorted(events):
            track.append(
                mido.Message(
                    "note_on", channel=channel, note=pitch, velocity=velocity, time=tick - now
                )
            )
            now = tick
    if kind == 0:
        file = mido.MidiFile(type=0, ticks_per_beat=resolution, tracks=[file.merged_track])
    file.save("tune.mid")
    return "tune.mid"


def source_notes(path, resolution=480):
    """Return the beat, pitch, length and velocity of each pitched note, as mido reads them."""
    found, down, now = [], {}, 0
    for message in mido.MidiFile(path).merged_track:
        now += message.time * 480 / resolution
        if message.type.startswith("note") and message.channel != 9:
            key = message.channel, message.note
            if message.type == "note_on" and message.velocity:
                down.setdefault(key, []).append((round(now), message.velocity))
            else:
                start, velocity = down[key].pop(0)
                found.append((start / 480, message.note, (round(now) - start) / 480, velocity))
    return sorted(found)


def written(*events, path="tune.mid"):
    """Each event is a tick and a message, or a tick, a pitch, a length and a velocity."""
    timed = [each for each in events if len(each) == 2]
    for tick, pitch, ticks, velocity in (each for each in events if len(each) == 4):
        timed.append((tick, mido.Message("note_on", note=pitch, velocity=velocity)))
        timed.append((tick + ticks - 0.1, mido.Message("note_off", note=pitch)))
    track, now = mido.MidiTrack(), 0
    for tick, message in sorted(timed, key=lambda each: each[0]):
        track.append(message.copy(time=round(tick) - now))
        now = round(tick)
    mido.MidiFile(tracks=[track]).save(path)
    return path


def back(path, **options):
    lifemusic.export(open_source(path, Options(**options)).piece, "back.mid", generations=1)
    return "back.mid"


def first(path, kind):
    return next(each for each in mido.MidiFile(path).merged_track if each.type == kind)


def tune_of(piece):
    return sorted((note.tick / 480, note.pitch) for note in notes(piece, 1))


@pytest.mark.parametrize("resolution", [24, 96, 384, 960])
@pytest.mark.parametrize("kind", [0, 1])
@pytest.mark.parametrize("slop", [0, 0.06])
def test_generation_0_plays_the_tune(resolution, kind, slop):
    drums = ("Kit", 9, [(0.25, 36), (1, 38)])
    opened = open_source(write_midi([("Fiddle", 0, JIG), drums], resolution, kind, slop=slop))
    assert tune_of(opened.piece) == sorted(n[:2] for n in source_notes("tune.mid", resolution))
    assert opened.piece.voices[0].step == "1/8"
    assert opened.piece.bpm == 100
    assert "major from D4" in opened.remarks[0]
    assert ("between the steps" in opened.remarks[0]) == bool(slop)
    assert "left out the drums" in opened.remarks
    snapped = open_source("tune.mid", Options(voice={"step": "1/8"}))
    assert tune_of(snapped.piece) == sorted(JIG)
    assert any("quantised" in each for each in snapped.remarks) == bool(slop)


@pytest.mark.parametrize(
    "tune",
    [
        [(n / 3, 60 + n) for n in range(12)],
        [(0, 0), (0.25, 127), (0.75, 1), (1, 2)],
        [(3, 57), (4, 68), (5, 60), (6, 65)],
        [(0, 60), (1 / 3, 62), (2 / 3, 64), (1.5, 65)],
    ],
    ids=["chromatic triplets", "the whole range", "a leading rest", "triplets and eighths"],
)
def test_awkward_tunes_are_kept_exactly(tune):
    assert tune_of(lifemusic.load_piece(write_midi([("", 0, tune)]))) == sorted(tune)


def test_loose_eighths_and_triplets_keep_their_rhythm():
    tune = [
        (beat + part, 60) for beat in range(8) for part in ((0, 0.5), (0, 1 / 3, 2 / 3))[beat % 2]
    ]
    path = write_midi([("", 0, tune)], slop=0.05)
    assert tune_of(lifemusic.load_piece(path)) == [note[:2] for note in source_notes(path)]


def test_faults_in_what_is_not_used_do_not_spoil_a_file():
    eight_sharps, sysex, running = b"\0\xff\x59\2\x08\0", b"\0\xf0\2\1\xf7", b"\x60\x3c\0\0\x40\x50"
    track = eight_sharps + sysex + b"\0\xc0\5\0\x90\x3c\x50" + running
    head = b"MThd\0\0\0\6\0\0\0\1\0\x60" + b"XFIH\0\0\0\2hi"
    Path("a.mid").write_bytes(head + b"MTrk" + len(track).to_bytes(4) + track)
    assert tune_of(lifemusic.load_piece("a.mid")) == [(0, 60), (1, 64)]


def test_following_leaves_a_themes_first_generation_alone():
    piece = open_source(None, Options(notes="C5 E5 G5", hold=True, piece={"follow": True})).piece
    assert tune_of(piece) == [(0, 72), (1, 76), (2, 79)]


def test_tracks_and_bars_pick_a_part():
    late = [(beat + 30, pitch) for beat, pitch in JIG]
    path = write_midi([("Bass", 1, [(0, 38)]), ("Fiddle", 0, late), ("Kit", 9, [(0, 36)])], metre=3)
    for track in ("2", "fid"):
        assert tune_of(open_source(path, Options(track=track)).piece) == sorted(JIG)
    assert tune_of(open_source(path, Options(bars=(12, 12))).piece) == [(0.5, 73), (1, 71)]
    assert notes(open_source(path, Options(track="drums")).piece, 1)[0][2:4] == (10, 36)
    for wrong, message in (
        (Options(track="9"), "1 Bass, 2 Fiddle"),
        (Options(bars=(3, 4)), "bar 13"),
    ):
        with pytest.raises(InputError, match=message):
            open_source(path, wrong)


def test_a_tune_too_long_for_a_strip_opens_in_part_and_names_the_rest():
    path = write_midi([("", 0, [(0, 60), (5000, 62)])])
    opened = open_source(path)
    assert tune_of(opened.piece) == [(0, 60)]
    assert "--bars 1025-1251" in opened.remarks[-1]
    assert tune_of(open_source(path, Options(bars=(1025, 1251))).piece) == [(5000 - 4096, 62)]


@pytest.mark.slow
def test_a_long_quick_tune_gets_a_coarser_grid_and_loses_nothing():
    path = written(*((n * 120, 60 + n % 5, 100, 90) for n in range(5000)))
    assert source_notes(back(path)) == source_notes(path)


@pytest.mark.parametrize(
    ("name", "step", "steps"),
    [
        ("sixteenths-become-triplets", "1/32", 32),
        ("one-triplet-long", "1/8", 696),
        ("waltz", "1/4", 6),
        ("long-and-short", "1/8", 16),
        ("melody-over-chords", "1/8", 8),
        ("count-in-tempo", "1/4", 32),
        ("clip-with-silent-bar", "1/4", 16),
    ],
)
def test_a_sample_comes_back_whole_and_survives_saving(name, step, steps):
    path = SAMPLES / f"{name}.mid"
    piece = lifemusic.load_piece(path)
    assert (piece.voices[0].step, piece.voices[0].last_column + 1, piece.bpm) == (step, steps, 120)
    assert source_notes(back(path)) == source_notes(path)
    assert first("back.mid", "time_signature").numerator == first(path, "time_signature").numerator
    lifemusic.save(piece, "a.toml")
    assert lifemusic.load_piece("a.toml") == piece
    assert pickle.loads(pickle.dumps(piece.theme)).notes == piece.theme.notes


def test_the_saved_sample_of_a_tune_opens():
    lifemusic.export(lifemusic.load_piece(SAMPLES / "tune-v2.toml"), "a.mid", generations=1)
    assert source_notes("a.mid") == source_notes(SAMPLES / "melody-over-chords.mid")


@pytest.mark.parametrize("jitter", [0, 12])
def test_even_notes_at_another_tempo_become_even_steps(jitter):
    loose = random.Random(3)
    path = written(*((50 + n * 288 + loose.randint(0, jitter), 60, 200, 90) for n in range(16)))
    piece = lifemusic.load_piece(path)
    assert [x for x, _ in piece.theme] == list(range(16))
    assert lifemusic.notes(piece, generations=1)[-1].start_s == pytest.approx(4.5, abs=0.02)


def test_free_playing_keeps_its_timing_lengths_and_velocities():
    free, tick, events = random.Random(5), 0, []
    for n in range(200):
        tick += free.randint(3, 400)
        events.append((tick, 40 + n * 7 % 48, free.randint(20, 900), free.randint(1, 127)))
    path = written(*events)
    assert source_notes(back(path))[:-3] == source_notes(path)[:-3]


def test_key_meter_pickup_and_instrument_are_kept():
    signature = partial(mido.MetaMessage, "time_signature")
    path = written(
        (0, signature(numerator=1)),
        (480, signature(numerator=3)),
        (0, mido.MetaMessage("key_signature", key="Dm")),
        (0, mido.Message("program_change", program=40)),
        (0, mido.Message("control_change", control=67, value=127)),
        *((n * 480, pitch, 400, 70) for n, pitch in enumerate([57, 62, 64, 65, 61, 64, 57, 62])),
    )
    opened = open_source(path)
    assert "a pickup of 1 beat" in opened.remarks[0]
    assert opened.remarks[1:] == ("left out the soft pedal",)
    assert source_notes(back(path))[1][:2] == (3, 62)
    assert first("back.mid", "key_signature").key == "Dm"
    assert first("back.mid", "time_signature").numerator == 3
    assert first("back.mid", "program_change").program == 40
    assert source_notes(back(path, piece={"key": "Em"}))[4][1] == 63
    assert source_notes(back(path, voice={"root": "E"}))[1][1] == 64


def test_a_default_key_signature_gives_way_to_the_notes():
    tune = ((n * 480, pitch, 400, 70) for n, pitch in enumerate([64, 66, 68, 69, 71, 63, 64]))
    path = written((0, mido.MetaMessage("key_signature", key="C")), *tune)
    assert lifemusic.load_piece(path).key == "E major"


def test_every_drum_is_kept():
    path = write_midi([("", 9, [(n // 3 / 2, 27 + n) for n in range(61)])])
    assert sorted(note.pitch for note in notes(lifemusic.load_piece(path), 1)) == [*range(27, 88)]


def test_of_separate_sequences_the_first_opens():
    opened = open_source(SAMPLES / "type2-two-songs.mid")
    assert [pitch for _, pitch in tune_of(opened.piece)] == [60, 62, 64, 65]
    assert "--track" in opened.remarks[1]
    second = open_source(SAMPLES / "type2-two-songs.mid", Options(track="2"))
    assert [pitch for _, pitch in tune_of(second.piece)] == [61, 63, 65, 66]


def test_the_theme_keeps_its_accidentals_and_new_notes_stay_in_the_key():
    text = "C5 D5 E5 F5 F#5 G5 Ab5 G5 E5 Eb5 D5 C5"
    piece = open_source(None, Options(notes=text, hold=True)).piece
    theme = {(n.tick, n.pitch) for n in notes(piece, 1)}
    assert {pitch for _, pitch in theme} >= {75, 78, 80}
    later = {(n.tick % (12 * 480), n.pitch) for n in notes(piece, 16)}
    assert theme < later
    assert {pitch % 12 for _, pitch in later - theme} <= {0, 2, 4, 5, 7, 9, 11}


def test_a_newborn_cell_takes_after_its_neighbours():
    soft = ((n * 480, 60, 120, 30) for n in range(3))
    loud = ((n * 480, 72, 900, 120) for n in range(8, 11))
    piece = lifemusic.load_piece(written(*soft, *loud))
    born = [n for n in lifemusic.notes(piece, start=1, generations=1) if n.cell not in piece.theme]
    kinds = [(n.pitch, n.velocity, n.end_tick - n.tick) for n in born]
    assert kinds == [(62, 30, 120), (71, 120, 900), (74, 120, 900)]


def test_tracks_are_voices_whose_notes_are_all_under_chords(capsys):
    path = SAMPLES / "melody-over-chords.mid"
    assert main(["show", str(path), "-n", "1", "--json"]) == 0
    assert sum(map(len, json.loads(capsys.readouterr().out)["chords"])) == 18
    piece = open_source(path, Options(voice={"instrument": "bell", "octave": 3})).piece
    assert [(v.name, v.instrument) for v in piece.voices] == [("Tune", "bell"), ("Chords", "bell")]
    assert tune_of(piece) == [(beat, pitch + 12) for beat, pitch, *_ in source_notes(path)]
    assert tune_of(replace(piece, voices=piece.voices[:1])) == tune_of(piece)


def test_the_summary_is_of_the_piece_with_its_options():
    options = Options(piece={"bpm": 90}, voice={"last_column": 3})
    said = open_source(SAMPLES / "waltz.mid", options).remarks[0]
    assert "4 notes in 4 steps" in said and "90 bpm" in said and "2 lost outside the strip" in said


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (Options(notes="C5"), "1 note in 1 step of"),
        (Options(notes="C5 D E", voice={"repeats": 2}), "3 notes in 3 steps"),
        (Options(notes="C5 D E", voice={"direction": "bounce"}), "3 notes in 3 steps"),
        (Options(notes="C5 D E F G A B C6 " * 2, wrap=(8, 8)), "8 lost to the wrap"),
        (Options(notes="C5 D E", piece={"chords": "C F"}), "chords take the place of its pitches"),
    ],
)
def test_the_summary_counts_each_note_once_and_names_the_cause(options, words):
    assert words in open_source(None, options).remarks[0]


def test_typed_lengths():
    piece = open_source(None, Options(notes="C5:2 D:1/2 .:0.5 E+G:1.5")).piece
    spans = [(n.tick, n.end_tick, n.pitch) for n in notes(piece, 1)]
    assert spans == [(0, 960, 72), (960, 1200, 74), (1440, 2160, 76), (1440, 2160, 79)]
    for wrong in ("C5:", "C5:0", "C5:x", "C5:1/0"):
        with pytest.raises(InputError, match="length"):
            open_source(None, Options(notes=wrong))


@pytest.mark.parametrize("line", ["0 0", "0 0 0 1 200 1", "0 0 nan 1 80 1", "0 0 0 1 80 1 x"])
def test_a_bad_note_in_a_piece_file_is_named(line):
    Path("a.toml").write_text(f"version = 2\n[world]\ncells = 'O'\n[theme]\nnotes = '{line}'")
    with pytest.raises(InputError, match=line):
        lifemusic.load_piece("a.toml")


def test_typed_notes():
    piece = open_source(None, Options(notes="C5 E+G . Bb4 .")).piece
    assert tune_of(piece) == [(0, 72), (1, 76), (1, 79), (3, 70)]
    assert clips(piece, 1)[0].end_tick == 5 * 480
