"""Naming a song in the Studio."""

import pytest

from lifemusic.formats.exports.export import Export
from lifemusic.playback.lookahead import Mode
from tests.formats.test_titles import in_midi
from tests.helpers import make_studio, run_for, settle
from tests.studio.test_song_editor import do


def test_a_title_is_one_step_to_undo_and_no_take(hill):
    do(hill, "compose")
    before = hill.document.song
    do(hill, ("title", "Hill"), ("title", " Hill "))
    assert (hill.document.song.title, hill.mode) == ("Hill", Mode.SONG)
    assert len(hill.compose.takes.all) == 1
    do(hill, "undo")
    assert hill.document.song is before
    do(hill, "redo", ("title", ""))
    assert hill.document.song == before


@pytest.mark.parametrize("way", ["play_on", "compose"])
def test_naming_it_does_not_change_what_is_heard(hill, output, way):
    heard = []
    for title in "", "Hill":
        studio = make_studio(hill.document.song, own := type(output)())
        settle(studio)
        do(studio, way)
        run_for(studio, 1.1)
        do(studio, ("title", title))
        run_for(studio, 3)
        heard.append(list(own.messages))
        studio.close()
    assert len(heard[0]) > 10 and heard[0] == heard[1]


def test_a_title_outlives_edits_and_takes(hill):
    do(hill, ("title", "Hill"))
    for step in (
        *(("style", "waltz"), "fill", "undo", "keep", "add_voice", "sketch", "clear", "undo"),
        *("compose", "stop", ("card", 1), "new_take", ("mood", "sad"), "stop", "add_voice"),
        *("whole_song", ("nudge_bpm", 5), "drawing", "fill", "compose", ("take", 2)),
    ):
        do(hill, step)
        assert hill.document.song.title == "Hill", step
    assert hill.document.song.drawing.title is None


def test_an_earlier_take_gets_the_title_and_is_not_composed_twice(hill):
    do(hill, "compose")
    first = hill.document.song
    do(hill, "compose", ("title", "Hill"), ("take", 1))
    assert (hill.document.song.title, hill.document.song.sections) == ("Hill", first.sections)
    do(hill, "compose")
    assert hill.document.song.seed == 2


def test_an_export_of_the_drawing_has_its_songs_title(hill):
    do(hill, "compose", "stop", ("title", "Hill"), "drawing", ("export", Export.to("a.mid", 0, 1)))
    assert in_midi("a.mid") == "Hill"
