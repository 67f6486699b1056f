"""A .mid as it was played: its pedal, levels, pans, swells, tempos and drums."""

import random
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import mido
import numpy as np
import pytest

import lifemusic
from lifemusic.errors import InputError
from lifemusic.formats.sources import Options, open_source
from lifemusic.playback.lookahead import Mode
from tests.helpers import Recorder, finish, left_on, make_studio, settle, wav_frames
from tests.parts import ROOT
from tests.studio.stage import timed_file

CASES = ROOT / "tests" / "samples" / "played"
LEVEL, PAN, SWELL, PEDAL = 7, 10, 11, 64
SCALE = [72, 74, 76, 77, 79, 81, 83, 84]
GS_RESET, XG_ON = "41 10 42 12 40 00 7f 00 41", "43 10 4c 00 00 7e 00"


def keys(pitches, ticks=100, channel=0, start=0):
    """Return a note for each beat."""
    return [
        (start + 480 * n + after, mido.Message(kind, channel=channel, note=pitch, velocity=90))
        for n, pitch in enumerate(pitches)
        for after, kind in ((0, "note_on"), (ticks, "note_off"))
    ]


def moves(number, values, channel=0):
    change = mido.Message("control_change", channel=channel, control=number)
    return [(tick, change.copy(value=value)) for tick, value in dict(values).items()]


def tempos(bpms):
    return [(t, mido.MetaMessage("set_tempo", tempo=round(60e6 / b))) for t, b in bpms.items()]


def sysex(*texts):
    return [(0, mido.Message("sysex", data=bytes.fromhex(text))) for text in texts]


def saved(*tracks, kind=1, division=480):
    file = mido.MidiFile(type=kind, ticks_per_beat=division)
    for events in tracks if kind else [[each for track in tracks for each in track]]:
        track, now = file.add_track(), 0
        for tick, message in sorted(events, key=lambda each: each[0]):
            track.append(message.copy(time=tick - now))
            now = tick
    file.save("tune.mid")
    return "tune.mid"


def heard(timed):
    """Return each note's start, pitch, end, level, pan and expression, as a synth plays them."""
    found, ringing, up, values = [], {}, set(), {}
    for time_s, (status, *data) in timed:
        kind, channel = status & 0xF0, status & 0x0F
        key, ended = (channel, *data[:1]), set()
        if kind == 0xB0:
            values[key] = data[1]
        elif kind in (0x80, 0x90):
            (ended if kind == 0x90 else up).add(key)
        ended |= {each for each in up if values.get((each[0], PEDAL), 0) < 64}
        up -= ended
        for each in ended & ringing.keys():
            ringing.pop(each)[2] = time_s
        if kind == 0x90:
            found.append([time_s, data[0], None, channel])
            ringing[key] = found[-1]
        for note in ringing.values():
            if note[0] > time_s - 1e-5:
                usual = (LEVEL, 100), (PAN, 64), (SWELL, 127)
                note[4:] = [values.get((note[3], number), value) for number, value in usual]
    first_s = found[0][0]
    notes = [(n[0] - first_s, n[1], (n[2] or time_s) - first_s, *n[4:]) for n in found]
    return np.array(sorted(notes, key=lambda note: (round(note[0], 3), note[1])))


def heard_in(path):
    return heard(timed_file(Path(path).read_bytes()))


def exported(piece, generations=1):
    lifemusic.export(piece, "back.mid", generations=generations)
    return heard_in("back.mid")


def played_live(piece):
    studio = make_studio(piece, output := Recorder())
    settle(studio)
    studio.play(Mode.ONCE)
    finish(studio)
    take = studio.player.capture.midi()
    studio.close()
    assert not left_on(output.messages)
    return heard(output.timed), heard(timed_file(take))


def everywhere(path, **options):
    """Return what is heard, which an export, a saved piece, live playing and its take agree on."""
    piece = open_source(str(path), Options(**options)).piece
    lifemusic.export(piece, "piece.toml")
    assert lifemusic.load_piece("piece.toml") == piece
    notes = exported(lifemusic.load_piece("piece.toml"))
    for other in played_live(piece):
        assert other == pytest.approx(notes, abs=0.002)
    return notes


def assert_as_played(path):
    assert everywhere(path) == pytest.approx(heard_in(path), abs=0.002)


def end_ticks(path, **options):
    return [round(960 * end_s) for end_s in everywhere(path, **options)[:, 2]]


def remarks(path, **options):
    return [each for each in open_source(path, Options(**options)).remarks if "left out" in each]


def sound(path):
    lifemusic.export(open_source(str(path)).piece, "back.wav", generations=1)
    frames, rate = wav_frames("back.wav")

    def db(start_s, end_s, side=slice(None)):
        return 10 * np.log10(
            np.mean(frames[round(start_s * rate) : round(end_s * rate), side] ** 2)
        )

    return db


@pytest.mark.parametrize("name", ["pedalled-arpeggio", "quiet-backing", "swell", "two-tempos"])
def test_a_file_comes_back_as_it_was_played(name):
    assert_as_played(CASES / f"{name}.mid")
    assert not remarks(str(CASES / f"{name}.mid"))


def test_the_cases_have_their_right_values():
    assert end_ticks(CASES / "pedalled-arpeggio.mid") == [950] * 4 + [1920] * 4
    assert set(everywhere(CASES / "quiet-backing.mid")[:, 3]) == {30, 120}
    assert list(everywhere(CASES / "swell.mid")[:, 5]) == list(range(15, 128, 16))
    assert everywhere(CASES / "two-tempos.mid")[-1, 2] == pytest.approx(10)


def test_sound_has_the_pedal_the_swell_the_mix_and_the_tempos():
    dry = sound(saved(keys(SCALE[:4])))(1.8, 2)
    assert sound(saved(keys(SCALE[:4]), moves(PEDAL, {0: 127})))(1.8, 2) > dry + 6
    swell = sound(CASES / "swell.mid")
    assert swell(3.5, 4) > swell(0, 0.5) + 25
    left = moves(LEVEL, {0: 120}) + moves(PAN, {0: 0}) + keys([72] * 4, 400)
    right = moves(LEVEL, {0: 30}, 1) + moves(PAN, {0: 127}, 1) + keys([72] * 4, 400, 1, 1920)
    db = sound(saved(left, right))
    assert db(0, 2, 0) > db(0, 2, 1) + 6 and db(3, 4, 1) > db(3, 4, 0) + 3
    assert db(0, 2) - db(3, 4) == pytest.approx(24, abs=4)
    db = sound(CASES / "two-tempos.mid")
    assert db(9.6, 10) > db(10.5, 10.7) + 10 and db(9.6, 10) > db(6, 6.4) - 6


@pytest.mark.parametrize("kind", [0, 1])
@pytest.mark.parametrize(
    ("pedal", "ends"),
    [
        ({0: 127, 1000: 0}, [1000, 1000, 1060, 1540]),
        ({0: 20, 50: 64, 300: 90, 700: 63, 900: 30}, [700, 700, 1060, 1540]),
        ({0: 63}, [100, 580, 1060, 1540]),
        ({200: 127}, [100, 1920, 1920, 1920]),
        ({0: 127, 990: 0, 1030: 127, 1900: 0}, [990, 990, 1900, 1900]),
        ({0: 127, 3000: 0}, [3000] * 4),
    ],
)
def test_notes_ring_until_a_pedal_on_another_track_lifts(pedal, ends, kind):
    assert end_ticks(saved(keys(SCALE[:4]), moves(PEDAL, pedal), kind=kind)) == ends


def test_a_pedal_that_is_changed_within_one_tick_damps_the_notes():
    pedal = moves(PEDAL, {0: 127, 960: 0}) + moves(PEDAL, {960: 127})
    assert end_ticks(saved(keys(SCALE[:4], 480), pedal)) == [960, 960, 1920, 1920]


def test_a_reset_lifts_the_pedal():
    path = saved(moves(PEDAL, {0: 127}), keys(SCALE[:4]) + moves(121, {0: 0, 700: 0}))
    assert end_ticks(path) == [700, 700, 1060, 1540]


def test_a_note_that_is_struck_again_under_the_pedal_sounds_again():
    path = saved(keys([72, 76, 72, 72]) + moves(PEDAL, {0: 127, 1800: 0}))
    assert end_ticks(path) == [960, 1800, 1440, 1800]


@pytest.mark.parametrize(("channel", "port", "end"), [(0, 0, 1800), (1, 0, 100), (0, 1, 100)])
def test_the_pedal_holds_the_other_hand_only_on_its_channel(channel, port, end):
    right = moves(PEDAL, {0: 0}, channel) + keys(SCALE[:4], channel=channel)
    left = keys([48]) + moves(PEDAL, {10: 127, 1800: 0})
    path = saved([(0, mido.MetaMessage("midi_port", port=port)), *right], left)
    assert end_ticks(path)[:2] == [1800, end]


def test_bars_from_the_middle_start_with_the_pedal_swell_and_tempo_in_force():
    changes = moves(PEDAL, {0: 127, 2880: 0}) + moves(SWELL, {500: 40}) + tempos({0: 90, 900: 60})
    notes = everywhere(saved(keys(SCALE), changes), bars=(2, 2))
    assert notes[:2] == pytest.approx(np.array([[0, 79, 2, 100, 64, 40], [1, 81, 2, 100, 64, 40]]))


def test_every_level_and_pan_comes_back():
    for value in range(3, 128):
        path = saved(moves(LEVEL, {0: value}) + moves(PAN, {0: 130 - value}) + keys([72]))
        level, pan = exported(lifemusic.load_piece(path))[0, 3:5]
        assert (level, pan) == (min(value, 126), 130 - value)


def test_tracks_on_one_channel_keep_their_own_levels_and_share_a_swell():
    tune = moves(LEVEL, {0: 110}) + moves(SWELL, {0: 30, 480: 90}) + keys(SCALE[:2])
    under = moves(LEVEL, {0: 40}) + moves(SWELL, {0: 30}) + keys([48, 50])
    assert everywhere(saved(tune, under))[:, [3, 5]].tolist() == [
        [40, 30], [110, 30], [40, 90], [110, 90],
    ]  # fmt: skip


@pytest.mark.parametrize("swell", [{}, {0: 100, 1000: 50}])
def test_a_level_that_moves_is_a_swell(swell):
    fade = moves(LEVEL, {n * 240: 120 - 8 * n for n in range(16)})
    path = saved(fade + moves(SWELL, swell), keys(SCALE))
    ours, theirs = everywhere(path), heard_in(path)
    assert ours[:, 3] * ours[:, 5] == pytest.approx(theirs[:, 3] * theirs[:, 5], abs=60)


@pytest.mark.parametrize("kind", [0, 1])
@pytest.mark.parametrize("seed", range(4))
def test_free_playing_with_a_ramp_of_tempos_comes_back(seed, kind):
    rng = random.Random(seed)
    ramp = tempos({tick: 140 - tick / 60 + rng.random() for tick in range(0, 3840, 37)})
    tracks = [
        [(t + 3 * (t // 480 % 5), m) for t, m in keys(rng.choices(pitches, k=8), 300, channel)]
        + moves(PEDAL, {t: rng.randrange(128) for t in range(1, 3600, 190)} | {3800: 0}, channel)
        + moves(SWELL, {t: rng.randrange(128) for t in range(0, 3800, 71)}, channel)
        + moves(PAN, {0: rng.randrange(128)}, channel)
        for channel, pitches in enumerate([SCALE[:3], [48, 52, 55]])
    ]
    assert_as_played(saved(ramp, *tracks, kind=kind))


@pytest.mark.parametrize(("frames", "a_second"), [(24, 24), (25, 25), (29, 29.97), (30, 30)])
def test_time_code_counts_seconds_whatever_the_tempos(frames, a_second):
    events = keys(SCALE[:4]) + moves(PEDAL, {0: 127, 1800: 0}) + tempos({0: 60, 480: 200})
    notes = everywhere(saved(events, division=-frames * 256 + 40))
    assert notes[:, 0] == pytest.approx(np.arange(4) * 12 / a_second, abs=0.001)
    assert notes[:, 2] == pytest.approx([45 / a_second] * 4, abs=0.001)


def test_another_tempo_keeps_the_changes_in_proportion_in_every_generation():
    piece = open_source(str(CASES / "two-tempos.mid"), Options(piece={"bpm": 75})).piece
    lifemusic.export(piece, "back.mid", generations=3)
    assert mido.MidiFile("back.mid").length == pytest.approx(60)


def test_a_score_marks_the_tempos_that_hold_for_a_bar():
    path = saved(keys(SCALE * 2), tempos({0: 60, 1920: 70, 2400: 80, 3840: 150}))
    lifemusic.export(lifemusic.load_piece(path), "back.musicxml", generations=1)
    marks = ElementTree.parse("back.musicxml").iter("per-minute")
    assert [mark.text for mark in marks] == ["60", "150"]


def test_a_composed_song_opens_with_the_theme_as_played():
    pedal = moves(PEDAL, {0: 127, 950: 0})
    path = saved(keys(SCALE * 2, 400) + pedal, tempos({0: 80, 3840: 120}), moves(SWELL, {900: 70}))
    lifemusic.export(lifemusic.compose(lifemusic.load_piece(path)), "song.toml")
    lifemusic.export(lifemusic.load_piece("song.toml"), "song.mid")
    ours, theirs = heard_in("song.mid"), heard_in(path)
    tune = ours[ours[:, 1] >= 72][:16]
    assert tune[:, [0, 1, 2, 5]] == pytest.approx(theirs[:, [0, 1, 2, 5]], abs=0.002)


def drums_on(channel, *setup):
    return saved(list(setup) + keys(SCALE, channel=15), keys([36, 42, 38, 42], channel=channel - 1))


def is_drums(path):
    return "left out the drums" in open_source(path).remarks


@pytest.mark.parametrize("name", ["xg-drums-on-9", "gs-drums-on-11"])
def test_gs_and_xg_drums_are_drums(name):
    path = str(CASES / f"{name}.mid")
    assert remarks(path) == ["left out the drums"] and everywhere(path)[:, 1].min() == 71
    assert set(everywhere(path, track="drums")[:, 1]) == {36, 38, 42}
    assert {each.channel for each in mido.MidiFile("back.mid") if each.type == "note_on"} == {9}


@pytest.mark.parametrize(
    ("channel", "setup", "drums"),
    [
        (9, moves(0, {0: 127}, 8), True),
        (9, sysex(XG_ON) + moves(0, {0: 126}, 8), True),
        (9, sysex(GS_RESET) + moves(0, {0: 127}, 8), False),
        (9, sysex(GS_RESET, XG_ON) + moves(0, {0: 127}, 8), True),
        (9, moves(32, {0: 127}, 8), False),
        (3, moves(0, {0: 120}, 2), True),
        (10, moves(0, {0: 121}, 9), False),
        (10, moves(0, {0: 0}, 9), True),
        (11, sysex("43 10 4c 08 0a 07 02"), True),
        (11, sysex("43 10 4c 08 0a 01 7f"), True),
        (1, sysex("41 10 42 12 40 11 15 01 19"), True),
        (9, sysex("41 7f 42 12 40 19 15 02 10"), True),
        (10, sysex("41 10 42 12 40 10 15 00 1b"), False),
        (12, sysex("41 10 42 12 40 1a 15 02 0f"), False),
        (11, sysex("41 10 42 12 40 1a"), False),
    ],
)
def test_a_bank_or_a_system_message_says_which_channels_are_drums(channel, setup, drums):
    assert is_drums(drums_on(channel, *setup)) == drums


def test_a_reset_takes_back_the_choice_of_drums_and_each_port_has_its_own_banks():
    reset = [(10, message) for _, message in sysex(GS_RESET)]
    chosen = sysex("41 10 42 12 40 1a 15 02 0f") + reset
    assert not is_drums(saved(keys(SCALE), chosen + keys([36, 38], channel=10, start=480)))
    other_port = [(0, mido.MetaMessage("midi_port", port=1)), *moves(0, {0: 120})]
    path = saved(keys(SCALE), other_port + keys([36, 38]))
    assert is_drums(path) and everywhere(path)[:, 1].tolist() == SCALE


def test_a_channel_that_turns_to_drums_keeps_its_earlier_notes():
    path = saved(keys([72, 74, 36, 38]) + moves(0, {900: 127}))
    assert is_drums(path) and everywhere(path)[:, 1].tolist() == [72, 74]


@pytest.mark.parametrize(
    ("events", "named"),
    [
        ([(50, mido.Message("pitchwheel", pitch=900))], "the pitch bends"),
        ([(50, mido.Message("aftertouch", value=9))], "the aftertouch"),
        ([(50, mido.Message("polytouch", note=72, value=9))], "the aftertouch"),
        (moves(1, {0: 9}) + moves(66, {0: 127}), "the modulation and the sostenuto pedal"),
        (moves(PAN, {0: 0, 900: 127}), "the changes of pan"),
        (moves(74, {0: 9}) + moves(20, {0: 9}), "controllers 20, 74"),
        (moves(0, {0: 8}), "the banks of sounds"),
        (moves(101, {0: 0}) + moves(100, {0: 2}) + moves(6, {0: 66}), "the tuning"),
        (sysex("7f 7f 04 01 00 20"), "the synth's own settings (SysEx)"),
        ([(0, mido.Message("pitchwheel")), *moves(1, {0: 0}), *moves(0, {0: 0})], None),
        (sysex(GS_RESET, "7e 7f 09 01") + moves(1, {0: 9}, channel=5), None),
    ],
)
def test_what_is_left_out_is_named(events, named):
    assert remarks(saved(events, keys(SCALE))) == ([f"left out {named}"] if named else [])


def test_a_tempo_past_the_limits_is_named():
    opened = open_source(saved(tempos({0: 100, 3000: 5}), keys(SCALE)))
    assert "kept the tempo between 10 and 1000 bpm" in opened.remarks


def test_only_a_theme_with_changes_needs_version_3():
    piece = lifemusic.load_piece(CASES / "swell.mid")
    lifemusic.export(piece, "piece.toml")
    assert "version = 3" in Path("piece.toml").read_text()
    lifemusic.export(replace(piece, theme=list(piece.theme)), "plain.toml")
    assert "version = 3" not in Path("plain.toml").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 pedal 1", "write x, kind, track and value"),
        ("0 pedl 1 1", "did you mean pedal"),
        ("0 pedal 1 127", "the pedal"),
        ("0 tempo 1 0", "the factor of the tempo"),
        ("0 tempo 2 1.5", "give it track 1"),
        ("nan expression 1 5", "nan"),
    ],
)
def test_a_bad_change_in_a_piece_file_is_named(line, cause):
    theme = f'[theme]\nnotes = "0 0 0 1 80 1"\nchanges = "{line}"'
    Path("piece.toml").write_text(f'version = 3\n[world]\ncells = "O"\n{theme}')
    with pytest.raises(InputError, match=cause):
        lifemusic.load_piece("piece.toml")
