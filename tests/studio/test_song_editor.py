"""Keeping, arranging and playing a song in the Studio."""

import os
from dataclasses import replace
from pathlib import Path

import pytest

import lifemusic
from lifemusic import Piece, Section, World
from lifemusic.errors import InputError
from lifemusic.midi import messages
from lifemusic.music.song import section_piece
from lifemusic.playback.clocks.midi_follower import MidiClockFollower
from lifemusic.studio.actions import perform
from lifemusic.studio.recovery import Recovery
from tests.helpers import (
    Recorder,
    finish,
    left_on,
    make_studio,
    pitches,
    run_for,
    run_until,
    settle,
    struck,
)
from tests.parts import ROOT

SONG = lifemusic.load_piece(ROOT / "tests" / "samples" / "song-v2.toml")


def do(studio, *actions, pause=settle):
    for action in actions:
        perform(studio, *action) if isinstance(action, tuple) else perform(studio, action)
        pause(studio)


def heard(studio, section):
    return [
        (n.pitch, n.velocity) for n in lifemusic.notes(studio.document.song) if n.section == section
    ]


def sounding(studio):
    piece, generation = studio.document.piece, studio.document.world.generation
    return [(n.pitch, n.velocity) for n in lifemusic.notes(piece, start=generation, generations=1)]


@pytest.fixture
def arranged(studio):
    do(studio, "keep", ("go_to", 8), "keep")
    return studio


def test_a_kept_section_has_the_edits_and_outlives_changes_to_the_sketch(studio):
    do(studio, ("go_to", 5))
    studio.cells.press((9, 9))
    kept = sounding(studio)
    do(studio, "keep", "clear", ("style", "blues"), "fill", "keep", ("style", "harp"))
    studio.settings.set_piece(key="Eb minor", bpm=70)
    assert (studio.document.song.form, heard(studio, "A")) == ("A B", kept)
    assert "guitar" in {note.voice for note in lifemusic.notes(studio.document.song)}


def test_a_kept_section_has_the_same_newborn_cells(studio):
    studio.settings.set_voice(newborn=True)
    do(studio, ("go_to", 5))
    kept = sounding(studio)
    do(studio, "keep")
    assert heard(studio, "A") == kept
    assert len(kept) == 2


def test_every_change_to_the_cards_can_be_undone_and_redone(arranged):
    studio, songs = arranged, [arranged.document.song]
    do(studio, ("card", 0))
    for action, form in (
        ("repeat", "A B A"),
        ("ending", "A B A end"),
        (("lengthen", 1), "A B A end"),
        (("rename", "verse 1"), "verse-1 B verse-1 end"),
        (("drop_card", 0, 1), "B verse-1 verse-1 end"),
        ("keep", "B verse-1 verse-1 A end"),
        ("delete", "B verse-1 A end"),
        ("clear", "B verse-1 A end"),
    ):
        do(studio, action)
        assert studio.document.song.form == form
        assert studio.document.song != songs[-1]
        songs.append(studio.document.song)
    for way, expected in (("undo", songs[-2::-1]), ("redo", songs[1:])):
        for song in expected:
            do(studio, way)
            assert studio.document.song == song


def test_a_card_is_edited_alone_unless_all_are(arranged):
    studio, first = arranged, heard(arranged, "A")
    do(studio, ("card", 1))
    studio.cells.press((3, 14))
    studio.settings.set_voice(volume=50)
    assert (heard(studio, "A"), (96, 50) in heard(studio, "B")) == (first, True)
    do(studio, "whole_song")
    studio.settings.set_voice(volume=99)
    assert {note.velocity for note in lifemusic.notes(studio.document.song)} == {99}
    assert not any(section.voices for section in studio.document.song.sections.values())
    do(studio, "sketch")
    assert (studio.document.world.generation, studio.document.world.population) == (8, 5)


def test_the_song_is_saved_and_recovered_and_outlives_opening_a_pattern(arranged):
    studio, recovery = arranged, Recovery(arranged)
    do(studio, ("card", 0), ("open", "acorn"))
    assert (studio.document.unsaved, studio.document.world) == (True, lifemusic.load("acorn"))
    recovery.update()
    settle(studio)
    (copy,) = Path(os.environ["XDG_STATE_HOME"]).rglob("recovery-*.toml")
    do(studio, ("card", 1), ("save", Path("a.toml")))
    assert lifemusic.load_piece("a.toml") == lifemusic.load_piece(copy) == studio.document.song
    assert (studio.document.song.form, studio.document.unsaved) == ("A B", False)


@pytest.mark.slow
@pytest.mark.parametrize(("place", "name"), [(0, "intro"), (3, "B")])
def test_a_song_plays_from_any_card_in_time_and_shows_its_sections(place, name):
    studio, shown = make_studio(SONG, output := Recorder()), {}
    do(studio, ("card", place), "play_on")
    run_until(studio, lambda: shown.update({studio.song.place: 0}) or not studio.mode, 200)
    want = lifemusic.notes(SONG, start=name)
    assert struck(output.messages) == [(n.channel, n.pitch, n.velocity) for n in want]
    onsets = [t for t, message in output.timed if messages.kind(message) == messages.NOTE_ON]
    assert [t - onsets[0] for t in onsets] == pytest.approx(
        [n.start_s - want[0].start_s for n in want], abs=1e-4
    )
    assert (list(shown), left_on(output.messages)) == (list(range(place, 6)), set())


def test_a_change_of_tempo_while_a_song_plays_keeps_its_notes(arranged, output):
    do(arranged, "whole_song", "play_song")
    run_for(arranged, 0.2)
    arranged.settings.set_piece(bpm=200)
    finish(arranged)
    assert pitches(output.messages) == [
        note.pitch for note in lifemusic.notes(arranged.document.song)
    ]
    assert arranged.document.section is None


def test_song_position_lands_in_the_right_section():
    studio = make_studio(SONG, output := Recorder(), clock=MidiClockFollower())
    do(studio, "play_on")
    every = lifemusic.notes(SONG)
    for tick in (next(n.tick for n in every if n.section == "B") // 120 * 120 + 1680, 1440):
        output.timed.clear()
        for message in (bytes([messages.STOP]), messages.song_position(tick // 120), b"\xfb"):
            studio.player.receive(message, studio.now())
        for _ in range(72):
            studio.player.receive(bytes([messages.CLOCK]), studio.now())
            run_for(studio, 0.02)
        want = [note for note in every if tick <= note.tick < tick + 72 * 20]
        assert pitches(output.messages) == [note.pitch for note in want] != []
        assert studio.document.section == want[-1].section


def test_opening_a_song_shows_its_first_card(studio):
    lifemusic.save(replace(SONG, form="B A"), "a.toml")
    do(studio, ("open", Path("a.toml")))
    assert (studio.document.section, studio.document.piece.meter) == ("B", "7/8")
    lifemusic.save(Piece(World()), "b.toml")
    do(studio, ("open", Path("b.toml")))
    assert (studio.document.section, studio.song.outline.cards) == (None, ())


def each_section(studio):
    song = studio.document.song
    return {name: section_piece(song, section) for name, section in song.sections.items()}


def with_one_section(section):
    piece = Piece(lifemusic.load("r-pentomino"), sections={"A": section}, form="A")
    settle(studio := make_studio(piece, Recorder()))
    return studio


def draw_out_of_earshot(studio):
    studio.cells.press((300, 300))
    settle(studio)


def test_a_song_opens_after_the_sketch_has_changed_its_instrument(studio):
    do(studio, "keep")
    studio.settings.set_voice(instrument="bell")
    do(studio, ("save", Path("a.toml")))
    assert lifemusic.load_piece("a.toml") == studio.document.song


def test_drawing_keeps_the_order_of_a_list_that_goes_back():
    studio = with_one_section(Section(generations=[20, 10, 15, 21]))
    before = heard(studio, "A")
    draw_out_of_earshot(studio)
    assert (studio.song.section.generations, heard(studio, "A")) == ((10, 0, 5, 11), before)


def test_the_grid_follows_a_change_to_where_a_section_starts():
    studio = with_one_section(Section(generations=[20, 10]))
    do(studio, ("lengthen", -1))
    assert studio.document.world.generation == 20
    do(studio, "undo")
    assert studio.document.world.generation == 10


@pytest.mark.parametrize("stop", [["play_on"], []])
def test_drawing_on_a_song_that_has_played_keeps_its_start(stop):
    studio = with_one_section(Section(start=10, bars=16))
    before = heard(studio, "A")
    do(studio, "play_on")
    run_until(studio, lambda: studio.document.world.generation == 13, 60)
    do(studio, *stop)
    draw_out_of_earshot(studio)
    assert (studio.mode, studio.song.section.start, heard(studio, "A")) == (None, 0, before)


def test_drawing_on_a_primed_card_is_refused():
    studio = make_studio(SONG, Recorder())
    do(studio, ("card", 4))
    with pytest.raises(InputError, match="draw on A, or Keep"):
        draw_out_of_earshot(studio)
    assert studio.document.song is SONG
    do(studio, "delete")
    assert (str(studio.document.entry), studio.document.world.generation) == ("A", 16)


@pytest.mark.parametrize(
    ("place", "key", "bpm", "key_of_b"),
    [(0, "Em", 100, "G major"), (3, "G", 112, "G major"), (3, "Gm", 112, "G minor")],
)
def test_edit_all_keeps_the_differences_of_key_and_tempo(place, key, bpm, key_of_b):
    studio = make_studio(SONG, Recorder())
    do(studio, ("card", place), "whole_song")
    studio.settings.set_piece(key=key, bpm=bpm)
    now = each_section(studio)
    assert [(now[n].key, now[n].bpm) for n in "AB"] == [("E minor", 100), (key_of_b, 112)]
    assert studio.document.song.sections["B"].end_bpm == 136


def test_edit_all_finds_a_voice_by_its_name(studio):
    do(studio, "keep", ("style", "blues"), "keep", ("style", "ambient"), "keep")
    do(studio, ("style", "ensemble"), "whole_song", ("voice", 2))
    studio.settings.set_voice(volume=9)
    quiet = [[v.name for v in p.voices if v.volume == 9] for p in each_section(studio).values()]
    assert quiet == [[], ["bass"], []]
    do(studio, "remove_voice", ("card", 0))
    studio.settings.remove_voice()
    assert [len(piece.voices) for piece in each_section(studio).values()] == [1, 3, 3]


def test_card_actions_that_wait_their_turn_find_the_cards_as_they_are(arranged):
    studio = arranged
    do(studio, "keep", ("card", 0))
    studio.cells.toggle_wrap()
    perform(studio, "delete")
    studio.song.set_section(bars=3)
    studio.song.select(1)
    perform(studio, "delete")
    run_until(studio, lambda: studio.settled)
    assert studio.document.song.form == "B"


@pytest.mark.parametrize(
    "kept, actions, form",
    [
        (2, [("card", 0), "repeat"], "A B A"),
        (2, [("card", 0), "delete"], "B"),
        (2, [("card", 1), ("rename", "chorus")], "A chorus"),
        (3, [("card", 0), ("move_card", 1), ("move_card", 1)], "B C A"),
        (2, [("card", 0), ("lengthen", 1)], "A B"),
        (0, ["keep", "ending", "ending"], "A end"),
        (0, ["keep", "undo", "redo"], "A"),
        (0, ["keep", "play_song"], "A"),
    ],
)
def test_actions_that_wait_behind_a_slow_edit_do_what_they_would_have_done(kept, actions, form):
    results = []
    for pause in (settle, lambda studio: None):
        studio = make_studio(Piece(lifemusic.load("glider")), Recorder())
        settle(studio)
        do(studio, *["keep"] * kept)
        do(studio, "toggle_wrap", *actions, pause=pause)
        assert studio.inbox.busy == (pause is not settle)
        settle(studio)
        results.append((studio.document.song.form, studio.document.song.sections, studio.mode))
        studio.close()
    assert results[0] == results[1]
    assert results[0][0] == form
