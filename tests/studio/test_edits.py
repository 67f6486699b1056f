"""Edits and changes while playing: none is lost, and none changes more than it should."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.life.world import universe_of
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.actions import perform
from tests.helpers import (
    GLIDER,
    Recorder,
    make_studio,
    midi_notes,
    notes,
    run_for,
    run_until,
    settle,
    struck,
)
from tests.strategies import pieces

BLOCK = universe_of(lifemusic.load("block"))


@pytest.fixture(params=["stopped", "loop", "play_on", "evolve"])
def busy(request, studio):
    if request.param != "stopped":
        perform(studio, request.param)
        run_for(studio, 0.1)
    return studio


def test_two_stamps_and_a_click_before_the_next_update_all_count(busy):
    busy.cells.stamp(BLOCK, (20, 0))
    busy.cells.stamp(BLOCK, (30, 0))
    busy.cells.press((24, 10), pin=True)
    settle(busy)
    assert busy.document.world.population == 5 + 4 + 4 + 1


def test_a_click_during_hold_counts(busy):
    busy.cells.hold_or_free()
    busy.cells.press((30, 10), pin=True)
    settle(busy)
    assert universe_of(busy.document.world).held.population == 5 + 1


def test_a_slow_edit_lands_although_the_music_has_gone_on(studio, output):
    studio.play(Mode.ON)
    studio.scheduler.executors["edits"].paused = True
    studio.cells.stamp(BLOCK, (0, 13))
    run_for(studio, 2)
    studio.scheduler.executors["edits"].paused = False
    run_until(studio, lambda: studio.document.world.generation == 8)
    assert studio.document.world.population == 9


def test_undo_waits_its_turn(studio):
    studio.cells.press((20, 20))
    studio.cells.stamp(BLOCK, (30, 0))
    perform(studio, "undo")
    settle(studio)
    assert studio.document.world == World([*GLIDER, (20, 20)])


def played_with_changes(piece, generations, changes, lead_s=0.0):
    """Return the notes of a take during which the tempo was changed, and the output."""
    studio = make_studio(piece, output := Recorder(lead_s=lead_s))
    studio.transport.last_generation = generations - 1
    settle(studio)
    studio.play(Mode.ON)
    for wait_s, bpm in changes:
        run_for(studio, wait_s)
        studio.settings.set_piece(bpm=bpm)
    run_until(studio, lambda: not studio.mode, seconds=600)
    studio.close()
    capture = studio.player.capture
    return midi_notes(capture.midi()) if capture else [], output


def test_a_change_of_tempo_under_revive_changes_no_note():
    piece = Piece(lifemusic.load("blinker"), [Voice(last_column=9)], revive=True)
    changes = [(0.7, 121), (1.1, 200), (0.9, 300)]
    assert played_with_changes(piece, 6, changes)[0] == sorted(n[:5] for n in notes(piece, 6))


@pytest.mark.slow
@given(
    pieces,
    st.lists(st.tuples(st.floats(0, 1), st.integers(600, 1000)), min_size=1, max_size=8),
    st.sampled_from([0, 0.075]),
)
@settings(max_examples=40)
def test_resuming_at_any_tick_gives_the_exported_notes(piece, changes, lead_s):
    piece = replace(piece, bpm=600)
    want = sorted(note[:5] for note in notes(piece, 4))
    taken, output = played_with_changes(piece, 4, changes, lead_s)
    rest = want[0][0] // 1920 * 1920 if want else 0  # A take leaves out silent bars at its start.
    assert [(tick + rest, end + rest, *more) for tick, end, *more in taken] == want
    assert sorted(struck(output.messages)) == sorted(note[2:] for note in want)


def test_saving_opening_and_settings_keep_their_place_behind_a_slow_edit(studio):
    studio.cells.fill(1)
    studio.settings.set_piece(bpm=90)
    perform(studio, "undo")
    studio.files.save(Path("a.toml"))
    settle(studio)
    assert lifemusic.load_piece("a.toml") == studio.document.piece
    assert (studio.document.world.population > 500, studio.document.piece.bpm) == (True, 400)
    studio.scheduler.executors["edits"].paused = True
    studio.cells.fill(2)
    studio.files.open("pulsar")
    run_for(studio, 0.1)
    studio.scheduler.executors["edits"].paused = False
    settle(studio)
    assert studio.document.world == lifemusic.load("pulsar")


@pytest.mark.parametrize("actions", ["loop evolve evolve", "play step loop"])
def test_a_loop_plays_what_is_shown_once_the_world_stands_still(studio, actions):
    for action in actions.split():
        perform(studio, action)
        run_for(studio, 0.15)
    assert studio.transport.position.clip.state.world is studio.document.world
    assert studio.document.world.generation > 0


def test_quick_steps_back_add_up(studio):
    studio.generations.go_to(100)
    settle(studio)
    for _ in range(3):
        perform(studio, "step_back")
    settle(studio)
    assert studio.document.world.generation == 97


@pytest.mark.parametrize("most", [4, 1024])
def test_what_is_saved_after_going_back_over_many_edits_is_what_is_shown(studio, monkeypatch, most):
    monkeypatch.setattr("lifemusic.studio.document._MOST_ANCHORS", most)
    for generation in range(1, 10):
        studio.generations.go_to(generation)
        studio.cells.stamp(BLOCK, (20 + 5 * generation, 0))
        settle(studio)
    studio.generations.go_to(4)
    settle(studio)
    start = studio.document.piece.world
    assert start.advance(4 - start.generation) == studio.document.world
