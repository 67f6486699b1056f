"""Edits and changes while playing: none is lost, and none changes more than it should."""

from dataclasses import replace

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
