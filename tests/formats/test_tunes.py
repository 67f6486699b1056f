"""Tunes as generation 0, from text and from MIDI files."""

import random
from pathlib import Path

import mido
import pytest

import lifemusic
from lifemusic.errors import InputError
from lifemusic.formats.sources import Options, open_source
from tests.helpers import clips, notes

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


def tune_of(piece):
    return sorted((note.tick / 480, note.pitch) for note in notes(piece, 1))


@pytest.mark.parametrize("resolution", [24, 96, 384, 960])
@pytest.mark.parametrize("kind", [0, 1])
@pytest.mark.parametrize("slop", [0, 0.06])
def test_generation_0_plays_the_tune(resolution, kind, slop):
    drums = ("Kit", 9, [(0.25, 36), (1, 38)])
    opened = open_source(write_midi([("Fiddle", 0, JIG), drums], resolution, kind, slop=slop))
    assert tune_of(opened.piece) == sorted(JIG)
    assert opened.piece.bpm == 100
    assert "major from D4" in opened.remarks[0]
    assert ("quantised" in opened.remarks[0]) == bool(slop)
    assert "left out the drums" in opened.remarks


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
    heard = tune_of(lifemusic.load_piece(write_midi([("", 0, tune)], slop=0.05)))
    assert [beat for beat, _ in heard] == pytest.approx([beat for beat, _ in tune])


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


def test_a_tune_too_long_for_a_strip_names_the_way_out():
    with pytest.raises(InputError, match="--bars"):
        open_source(write_midi([("", 0, [(0, 60), (5000, 62)])]))


def test_typed_notes():
    piece = open_source(None, Options(notes="C5 E+G . Bb4 .")).piece
    assert tune_of(piece) == [(0, 72), (1, 76), (1, 79), (3, 70)]
    assert clips(piece, 1)[0].end_tick == 5 * 480
