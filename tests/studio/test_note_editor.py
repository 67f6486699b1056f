"""Mending the notes of a composed section."""

import pytest

import lifemusic
from lifemusic.control.remote import Remote
from lifemusic.editing.notes import note_at
from lifemusic.music.clip import make_clip
from lifemusic.music.song import Song
from lifemusic.playback.lookahead import Mode
from tests.composer.test_steering import WITH_THE_TUNE
from tests.helpers import finish, pitches, run_for, settle, struck
from tests.parts import ROOT
from tests.studio.test_song_editor import do


def gesture(studio, first, *others):
    studio.notes.press(first)
    for cell in others:
        studio.notes.drag(cell)
    studio.notes.release()
    settle(studio)


def show(studio, name):
    do(studio, ("card", [entry.name for entry in studio.song.entries].index(name)))


def free_cell(studio):
    """Return a dead cell with no note, where the backing reads too."""
    alive = set(studio.document.world.cells())
    cells = ((x, y) for x in range(2, 14) for y in range(12))
    return next(c for c in cells if c not in alive and not note_at(studio.song.section, c))


def changed_cells(before, after):
    """Return the voice and the cell of each note that only one of two songs has."""
    old, new = set(lifemusic.notes(before)), set(lifemusic.notes(after))
    return {(note.voice, note.cell) for note in old ^ new}


@pytest.mark.parametrize(("style", "name"), [("pop", "B"), ("waltz", "A1"), ("dance", "B")])
def test_only_the_mended_note_changes_and_one_undo_takes_it_back(hill, style, name):
    do(hill, ("style", style), "compose", "stop")
    show(hill, name)
    song, free, note = hill.document.song, free_cell(hill), hill.song.section.tune[1][:2]
    tune = hill.document.voice.name
    for cells in ([free], [note], [note, (note[0], 14), free]):
        gesture(hill, *cells)
        changed = changed_cells(song, hill.document.song)
        others = {(voice, cell) for voice, cell in changed if voice not in WITH_THE_TUNE}
        assert others == {(tune, cells[0]), (tune, cells[-1])}
        do(hill, "undo")
        assert hill.document.song is song


def test_a_new_note_is_heard_at_once_and_dragged_to_its_length(hill, output):
    do(hill, "compose", "stop", ("card", 1))
    output.timed.clear()
    gesture(hill, (3, 14), (5, 14))
    run_for(hill, 1)
    assert note_at(hill.song.section, (3, 14)).length == 3
    notes = make_clip(hill.document.piece, hill.document.state).notes
    assert pitches(output.messages) == [note.pitch for note in notes if note.cell == (3, 14)]


def test_a_drag_stays_in_the_strip_and_spares_the_notes_that_it_passes(hill):
    do(hill, "compose", "stop", ("card", 1))
    gesture(hill, (3, 14))
    gesture(hill, (4, 14))
    count = len(hill.song.section.tune)
    gesture(hill, (3, 14), (4, 14), (500, 500))
    assert len(hill.song.section.tune) == count
    assert note_at(hill.song.section, (hill.notes.strip.right, hill.notes.strip.top))
    song = hill.document.song
    gesture(hill, (-3, 2))
    assert hill.document.song is song


def test_m_plays_the_songs_tune_after_new_chords_and_a_step_back(hill, output):
    do(hill, "compose", "stop")
    show(hill, "B")
    gesture(hill, free_cell(hill))
    song, place = hill.document.song, hill.song.place
    clips = [clip for clip in Song(song).clips() if clip.placement.number == place]
    tune = [note.pitch for note in clips[0].notes if not note.voice]
    hill.settings.set_piece(chords="ii V")
    do(hill, "step_back", "step")
    run_for(hill, 1)
    output.timed.clear()
    do(hill, "play")
    finish(hill)
    assert [pitch for channel, pitch, _ in struck(output.messages) if channel == 1] == tune


def test_a_note_is_mended_while_the_song_plays_on(hill):
    do(hill, "compose", "stop", ("card", 1), "play_on")
    run_for(hill, 0.5)
    gesture(hill, (8, 14))
    run_for(hill, 1)
    assert hill.mode is Mode.SONG
    assert (8, 14) in [note.cell for note in hill.transport.position.clip.notes]
    hill.notes.press((8, 14))
    run_for(hill, 30)  # The next section comes on the grid.
    song = hill.document.song
    gesture(hill, (-1, -1), (9, 9))
    assert hill.document.song is song


@pytest.mark.parametrize("before", [[], ["stop", ("card", 2)], ["stop", ("card", 2), "loop"]])
def test_clear_on_a_composed_song_starts_a_new_drawing(hill, before):
    do(hill, "compose", *before)
    sections = hill.document.song.sections
    do(hill, "clear")
    hill.cells.press((3, 3))
    hill.cells.drag((20, 9))
    hill.cells.release()
    assert hill.document.song.sections == sections
    do(hill, "compose")
    assert hill.document.song.drawing.world.population == 18


def test_a_variation_of_a_midi_file_is_mended_too(hill):
    path = ROOT / "tests" / "samples" / "melody-over-chords.mid"
    do(hill, ("open", path), "compose", "stop", ("card", 1))
    song = hill.document.song
    gesture(hill, (3, 30))
    assert changed_cells(song, hill.document.song) == {(hill.document.voice.name, (3, 30))}


def test_the_cell_address_adds_and_removes_a_note(hill):
    do(hill, "compose", "stop", ("card", 1))
    remote, tune = Remote(hill), hill.song.section.tune
    for alive in (1, 0):
        remote.requests.send("/cell", (3, 14, alive))
        run_for(hill, 0.1)
        remote.update()
        assert len(hill.song.section.tune) == len(tune) + alive
