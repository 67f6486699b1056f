"""Composing in the Studio."""

import lifemusic
from lifemusic.editing import styles
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.actions import ACTIONS, perform
from tests.helpers import pitches, run_until, settle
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
    assert set(second.world.cells()) >= set(doodle.world.cells())
    assert "take 2" in studio.notices.latest.text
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
    assert studio.document.song.bpm == styles.STYLES["folk"].bpm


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
    assert "take 2" in studio.notices.latest.text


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
    assert "take 3" in studio.notices.latest.text
    assert set(studio.document.song.world.cells()) >= set(doodle.cells())


def test_another_take_keeps_what_was_set_for_the_whole_song(studio):
    do(studio, "compose", "stop", "whole_song")
    studio.settings.set_piece(bpm=90, key="G major")
    do(studio, "compose")
    assert (studio.document.song.bpm, studio.document.song.key) == (90, "G major")
    assert "take 2" in studio.notices.latest.text
