"""Composing in the Studio."""

from pathlib import Path

import pytest

import lifemusic
from lifemusic import World
from lifemusic.control.remote import Remote
from lifemusic.errors import InputError
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.actions import ACTIONS, perform
from tests.helpers import make_studio, pitches, run_for, run_until, settle
from tests.parts import ROOT
from tests.studio.test_song_editor import do


def test_compose_plays_a_song_again_gives_another_and_undo_goes_back(studio, output):
    doodle = studio.document.song
    perform(studio, "compose")
    assert studio.document.song is doodle  # It is made on a worker.
    settle(studio)
    first = studio.document.song
    assert first.form
    assert studio.mode is Mode.SONG
    assert studio.document.unsaved
    run_until(studio, lambda: pitches(output.messages))

    do(studio, "compose")
    second = studio.document.song
    assert second.sections != first.sections
    assert first == lifemusic.compose(doodle)
    assert second == lifemusic.compose(doodle, seed=1)
    assert "Take 2" in studio.notices.latest.text
    assert studio.mode is Mode.SONG

    do(studio, "undo")
    assert studio.document.song is first
    do(studio, "undo")
    assert studio.document.song is doodle
    assert studio.document.world == doodle.world
    run_until(studio, lambda: studio.mode is None)


def test_it_composes_in_the_style_that_was_chosen_last(studio):
    do(studio, ("style", "waltz"), "compose")
    assert studio.document.song.meter == "3/4"
    do(studio, ("style", "folk"), "compose")
    assert studio.document.song.meter == "6/8"
    assert studio.settings.style == "folk"
    do(studio, "compose")
    assert studio.document.song == lifemusic.compose(studio.document.song)
    assert studio.document.song.meter == "6/8"


def test_a_composed_song_is_edited_card_by_card(studio):
    do(studio, "compose", "stop", ("card", 1))
    before = studio.document.song
    studio.settings.set_piece(bpm=70)
    settle(studio)
    after = studio.document.song.sections
    assert [name for name in after if after[name] != before.sections[name]] == ["A1"]


def test_an_empty_grid_has_nothing_to_compose(studio):
    do(studio, "clear")
    assert not ACTIONS["compose"].enabled(studio)


def test_another_take_keeps_the_tempo_whichever_card_is_on_show(studio):
    do(studio, ("style", "pop"), ("nudge_bpm", 10), "compose", "stop", ("card", 3), "compose")
    assert studio.document.song.bpm == 410
    assert "Take 2" in studio.notices.latest.text


def test_an_opened_tune_gets_variations_whichever_generation_is_on_show(studio):
    do(studio, ("open", ROOT / "tests" / "samples" / "waltz.mid"), "step", "step", "compose")
    first = studio.document.song
    assert first.form.startswith('Theme "Variation 1"')
    assert [n.pitch for n in lifemusic.notes(first)[:6]] == [60, 62, 64, 65, 67, 69]
    do(studio, "compose")
    assert studio.document.song != first and studio.document.song.form == first.form
    do(studio, "stop", ("style", "waltz"), "compose")
    assert "bass" in [voice.name for voice in studio.document.song.voices]
    assert studio.document.song.form == first.form


def test_removing_a_track_of_a_tune_takes_its_notes_away(studio):
    path = ROOT / "tests" / "samples" / "melody-over-chords.mid"
    do(studio, ("open", path), ("voice", 1), "remove_voice")
    assert len(lifemusic.notes(studio.document.piece, generations=1)) == 8


def test_after_an_undo_the_next_take_is_still_of_the_doodle(studio):
    doodle = studio.document.world
    do(studio, "compose", "compose", "undo", "stop", ("card", 3), "compose")
    assert "Take 3" in studio.notices.latest.text
    assert (studio.document.song.drawing.world, studio.document.song.seed) == (doodle, 2)


def test_another_take_keeps_what_was_set_for_the_whole_song(studio):
    do(studio, "compose", "stop", "whole_song")
    studio.settings.set_piece(bpm=90, key="G major")
    do(studio, "compose")
    assert (studio.document.song.bpm, studio.document.song.key) == (90, "G major")
    assert "Take 2" in studio.notices.latest.text


def test_an_opened_song_composes_again_from_its_drawing_and_choices(hill, output):
    lifemusic.save(
        lifemusic.compose(hill.document.song, style="waltz", seconds=30, seed=4), "a.toml"
    )
    song = lifemusic.load_piece("a.toml")
    studio = make_studio(song, output)
    assert studio.document.section  # Never the drawing, which has other voices.
    do(studio, "compose")
    assert studio.document.song == lifemusic.compose(song, seed=5)
    do(studio, ("take", 1))
    assert studio.document.song is song
    studio.close()


def test_mood_and_length_wait_for_the_first_compose_and_then_act_at_once(hill):
    drawing = hill.document.song
    do(hill, ("mood", "sad"))
    assert not hill.document.song.form
    do(hill, "compose", "compose", ("seconds", 30))
    assert hill.document.song == lifemusic.compose(drawing, mood="sad", seconds=30, seed=1)
    assert hill.compose.takes.current.label == "Take 3 · pop, sad, 0:30"
    do(hill, ("mood", None), ("seconds", 15), pause=lambda _: None)
    settle(hill)
    assert hill.document.song == lifemusic.compose(drawing, seconds=15, seed=1)
    do(hill, "undo")
    assert (hill.compose.mood, hill.compose.seconds) == ("sad", 30)


def test_as_loop_steers_like_the_mood(hill):
    drawing = hill.document.song
    do(hill, ("seconds", 15), ("as_loop", True), "compose")
    assert hill.compose.loop
    assert hill.document.song == lifemusic.compose(drawing, seconds=15, loop=True)
    assert hill.compose.takes.current.label == "Take 1 · pop, loop, 0:15"
    do(hill, ("as_loop", False))
    assert hill.document.song == lifemusic.compose(drawing, seconds=15)


def test_a_length_that_cannot_fit_is_reported_and_leaves_the_song(hill):
    do(hill, ("style", "pop"))
    hill.settings.set_piece(bpm=20)
    do(hill, "compose")
    song = hill.document.song
    do(hill, ("seconds", 5))
    assert hill.notices.latest.error
    assert hill.document.song is song and hill.compose.seconds is None


def test_a_new_take_changes_one_section_plays_it_and_never_repeats(hill):
    do(hill, "compose", "stop", ("card", 0))
    assert not ACTIONS["new_take"].enabled(hill)
    first, place = hill.document.song, [each.name for each in hill.song.entries].index("B")
    do(hill, ("card", place), "new_take")
    second = hill.document.song
    assert second == lifemusic.compose(first, redo="B")
    run_for(hill, 0.5)
    assert (hill.mode, hill.song.place) == (Mode.SONG, place)
    do(hill, "undo")
    assert hill.document.song is first
    do(hill, ("retake_card", place))
    assert len({each.sections["B"].tune for each in (first, second, hill.document.song)}) == 3
    assert hill.compose.takes.current.label.endswith("new Chorus")


def test_an_edit_during_a_new_take_is_kept(hill):
    do(hill, "compose", "stop", ("card", 2))
    name, before = hill.document.section, hill.song.section.tune
    perform(hill, "new_take")
    hill.settings.set_piece(bpm=77)
    settle(hill)
    after = hill.document.song.sections[name]
    assert after.bpm == 77 and after.tune != before


def test_no_take_and_no_edit_is_lost_by_undo(hill):
    do(hill, "compose", "stop", ("card", 1), "repeat")
    edited = hill.document.song
    do(hill, "undo", "undo", "compose")
    second = hill.document.song
    perform(hill, "compose")
    do(hill, "undo")  # While it is composing.
    assert hill.document.song is second
    assert [take.number for take in hill.compose.takes.all] == [1, 2]
    do(hill, ("take", 1))
    assert hill.document.song is edited
    do(hill, ("take", 2))
    assert hill.document.song is second and hill.mode is Mode.SONG
    do(hill, "undo")
    assert hill.document.song is edited
    with pytest.raises(InputError, match="no take 9"):
        perform(hill, "take", 9)


def test_the_drawing_is_changed_beside_the_song_and_composed_with_the_same_seed(hill):
    drawn = hill.document.world
    do(hill, ("mood", "calm"), "compose", "compose")
    song = hill.document.song
    do(hill, "drawing")
    assert hill.document.world == drawn and hill.mode is None
    hill.cells.press((20, 13))
    assert hill.document.song.sections == song.sections
    changed = World([*drawn.cells(), (20, 13)])
    do(hill, ("save", Path("a.toml")), ("card", 1), "compose")
    assert lifemusic.load_piece("a.toml").drawing.world == changed
    assert hill.document.song == lifemusic.compose(changed, mood="calm", seed=1)
    do(hill, ("take", 2))
    assert hill.document.song == song


def test_settings_of_the_drawing_win_over_earlier_choices(hill):
    do(hill, "compose", "stop", "whole_song", ("style", "waltz"))
    hill.settings.set_piece(bpm=90)
    do(hill, "compose", "drawing", ("style", "folk"))
    hill.settings.set_piece(bpm=100)
    hill.settings.set_voice(instrument="bell")
    do(hill, "compose")
    song = hill.document.song
    assert (song.bpm, song.meter, song.voices[0].instrument) == (100, "6/8", "bell")


def test_deleting_every_card_leaves_the_drawing(hill):
    drawing = hill.document.song
    do(hill, ("seconds", 15), "compose", "stop")
    while hill.song.entries:
        do(hill, ("card", 0), "delete")
    assert hill.document.piece.world == drawing.world and not hill.document.song.drawing


def test_composing_has_addresses(hill):
    remote = Remote(hill)

    def send(address, *values):
        remote.requests.send(address, values)
        run_until(hill, lambda: remote.update() or (hill.settled and not remote.requests))

    for message in (("/mood", "tense"), ("/compose",), ("/seconds", 60), ("/seconds", 0)):
        send(*message)
    assert hill.document.song.choices == {"mood": "tense"}
    for message in (("/stop",), ("/section", "B"), ("/new_take",), ("/take", 2), ("/drawing",)):
        send(*message)
    assert len(hill.compose.takes.all) == 4
    assert hill.document.on_drawing and hill.compose.seconds == 60
