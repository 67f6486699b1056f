"""Level, pan and reverb from addresses, knobs, flags and Python."""

from dataclasses import replace
from pathlib import Path

import pytest

import lifemusic
from lifemusic import Piece, Section, Voice, World
from lifemusic.control.addresses import CONTROLS
from lifemusic.control.map_file import Target
from lifemusic.music.song import section_piece
from lifemusic.playback.outputs.output import OutputSpec, Silent
from tests.control.test_knobs import mapped
from tests.parts import until
from tests.playback.test_mix import PLAIN, in_file, mixes

BLOCK = World([(0, 0), (0, 1), (1, 0), (1, 1)])
LEAD, LOW = Voice(name="lead", level=-6), Voice(name="low", octave=3)
SONG = Piece(
    BLOCK,
    [LEAD, LOW],
    sections={
        "A": Section(),
        "B": Section(voices={"lead": {"level": -3, "pan": 0.5}}),
        "C": Section(voices={"lead": {"level": "default"}}),
        "D": Section(voices=[replace(LEAD, level=-10)]),
    },
    form="A B C D",
)


def in_sections(song, key):
    return [getattr(section_piece(song, each).voices[0], key) for each in song.sections.values()]


def test_a_fader_moves_the_whole_song_and_sections_keep_their_distance(rigs):
    rig = rigs(SONG)
    rig.send("/section", "B")
    rig.run(0.5)
    for level, wanted in (-12, [-12, -9, -6, -16]), (4, [4, 4, 4, 0]), (-6, [-6, -3, 0, -10]):
        rig.send("/voice/1/level", level)
        assert in_sections(rig.document.song, "level") == wanted
        assert CONTROLS["/voice/1/level"].get(rig.studio) == level
    rig.send("/voice/1/pan", -1)
    assert in_sections(rig.document.song, "pan") == [-1, -0.5, -1, -1]
    assert mixes(rig.output.messages)[-1] == (84, 32, 40, 127)
    rig.send("/voice/1/pan", "default")
    assert in_sections(rig.document.song, "pan") == [None, 0.5, None, None]
    assert lifemusic.notes(rig.document.song) == lifemusic.notes(SONG)


def test_a_fader_that_is_not_set_reports_where_it_stands_and_a_knob_picks_up_there(rigs):
    rig = rigs(Piece(BLOCK), knob_map=mapped('address = "/voice/1/pan"; cc = 10'))
    rig.play()
    values = [CONTROLS[f"/voice/1/{key}"].get(rig.studio) for key in ("level", "pan", "reverb")]
    assert values == [0, 0, 0.315]
    rig.cc(10, 0, 20)
    assert rig.piece.voices[0].pan is None
    rig.cc(10, 70, 127)
    rig.run()
    assert mixes(rig.output.messages)[-1] == (100, 127, 40, 127)
    rig.send("/undo")
    assert (rig.piece.voices[0].pan, mixes(rig.output.messages)[-1]) == (None, PLAIN)


@pytest.mark.slow
@pytest.mark.parametrize("composed", [False, True])
def test_a_program_can_move_a_songs_fader_as_soon_as_it_plays(composed):
    song = lifemusic.compose(lifemusic.load("glider"), seconds=20) if composed else SONG
    with lifemusic.Playback(song, 0, 0, OutputSpec(Silent)) as playback:
        playback.set("/voice/2/reverb", 1)
        playback.set("/voice/1/level", -12)
        until(lambda: playback._song.voices[0].level == -12, 10)
    assert playback._song.voices[1].reverb == 1
    assert composed or in_sections(playback._song, "level") == [-12, -9, -6, -16]


@pytest.mark.parametrize("level", ["-6", "-6dB", "-6.0 db"])
def test_flags(cli, level):
    cli("export", "glider", "--level", level, "--pan", "-.5", "--reverb", "100%", "-o", "a.mid")
    assert set(in_file(Path("a.mid").read_bytes())) == {(71, 32, 127, 127)}


@pytest.mark.parametrize("own", [{"level": 0}, {"pan": 0}, {"reverb": 0}, {"instrument": "harp"}])
def test_a_file_needs_version_3_only_when_one_is_set(own):
    plain = Piece(BLOCK, sections={"A": Section()}, form="A")
    in_section = replace(plain, sections={"A": Section(voices={"1": own})})
    for piece, version in (plain, 2), (replace(plain, voices=[Voice(**own)]), 3), (in_section, 3):
        lifemusic.save(piece, "a.toml")
        assert f"version = {version}" in Path("a.toml").read_text()
        assert lifemusic.load_piece("a.toml") == piece


def test_the_mixers_addresses_lie_over_the_song_and_the_released_ones_still_edit_it(rigs):
    rig = rigs(SONG)
    for address, value in ("/master_tempo", 1.5), ("/mixer/1/level", -6), ("/mixer/2/mute", 1):
        rig.send(address, value)
        assert CONTROLS[address].get(rig.studio) == value
    assert rig.document.song is SONG
    rig.send("/nudge_bpm", 5)
    rig.send("/voice/1/mute", 1)
    assert (rig.piece.bpm, rig.document.song.voices[0].mute) == (125, True)
    for address in "/master_tempo", "/mixer/1/level", "/mixer/2/mute":
        assert not rig.studio.performance.neutral
        rig.send(address, "default")
    assert rig.studio.performance.neutral


@pytest.mark.parametrize("address", ["/master_tempo", "/mixer/1/level", "/mixer/2/pan"])
def test_a_learnt_knob_can_be_turned_away_and_back_to_where_it_does_nothing(rigs, address):
    rig = rigs(SONG)
    rig.knobs.learn(Target(CONTROLS[address]))
    rig.cc(21, 20, 30, 40)
    rig.run(1)
    rig.cc(21, 0, 127)
    neutral = []
    for value in range(127, -1, -1):
        rig.cc(21, value)
        neutral.append(rig.studio.performance.neutral)
    assert 1 <= sum(neutral) <= 4 and rig.document.song is SONG


def test_seek_counts_the_songs_bars_and_play_goes_on_after_a_pause(rigs):
    rig = rigs(SONG)
    rig.send("/seek", 7)
    rig.send("/pause")
    assert (rig.studio.transport.song_position, rig.remote.finished) == ((1, 0.5), False)
    rig.send("/play")
    assert CONTROLS["/seek"].get(rig.studio) == 7 and rig.studio.mode
    rig.send("/seek", 17)
    assert rig.said == ["/seek: there is no bar 17; the last is 16"]
