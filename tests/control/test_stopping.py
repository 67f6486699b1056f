"""A stop goes ahead of a flood, and a flood does not hold up the music."""

from functools import cache

import pytest

import lifemusic
from lifemusic.control.addresses import CONTROLS
from lifemusic.midi.messages import note_on
from lifemusic.playback.lookahead import Mode
from tests.control.test_knobs import mapped
from tests.control.test_slow_edits import slow_edit
from tests.helpers import left_on, struck


@cache
def song():
    return lifemusic.compose(lifemusic.load("acorn"), seconds=20, seed=1)


def queue(rig, *messages):
    for address, *values in messages:
        rig.remote.requests.send(address, values)


@pytest.mark.parametrize("stop", ["/stop", "/pause", "/play_on", "pad"])
def test_a_stop_goes_ahead_of_what_cannot_be_done_yet(rigs, stop):
    rig = rigs(knob_map=mapped('address = "/stop"; note = 36'))
    rig.play()
    with slow_edit(rig):
        for bpm in range(50, 150):
            queue(rig, ("/bpm", bpm), ("/next_voice",), ("/play_once",))
        if stop == "pad":
            rig.knobs.receive(note_on(1, 36, 90))
        else:
            queue(rig, (stop,))
        rig.run(0.05)
        assert rig.remote.requests
        assert (rig.studio.mode, left_on(rig.output.messages) or None) == (None, None)
    assert (rig.studio.mode, rig.piece.bpm) == (None, 149)


ACTIONS = [
    address
    for address, control in CONTROLS.items()
    if (control.is_action or address in ("/mood", "/seconds")) and address != "/discover"
]


@pytest.mark.parametrize("address", ACTIONS)
def test_nothing_from_before_a_stop_starts_the_music_again(rigs, address):
    rig = rigs(song())
    rig.send("/section", 2)
    value = (CONTROLS[address].positions(rig.studio) or ["off"])[:2][-1]
    queue(rig, (address, value), ("/stop",))
    rig.run(0.05)
    notes = struck(rig.output.messages)
    rig.run(1)
    assert (rig.studio.mode, struck(rig.output.messages)) == (None, notes)


def test_a_song_that_was_asked_for_before_a_stop_is_made_but_not_played(rigs):
    rig = rigs(song())
    search = rig.studio.scheduler.executors["search"]
    search.paused = True
    rig.send("/mood", "sad")
    rig.send("/stop")
    search.paused = False
    rig.run()
    assert (rig.document.song.choices["mood"], rig.studio.mode) == ("sad", None)
    queue(rig, ("/stop",), ("/new_take",))
    rig.run(0.3)
    assert rig.studio.mode is Mode.SONG


def test_a_step_before_a_stop_is_made_and_a_play_after_it_plays(rig):
    queue(rig, ("/play_from", 5), ("/play_next",), ("/stop",))
    rig.run(0.3)
    assert (rig.document.world.generation, rig.studio.mode) == (6, None)
    queue(rig, ("/play",), ("/stop",), ("/play",))
    rig.run()
    assert rig.studio.mode is Mode.ON


def test_a_flood_of_nudges_adds_up(rig):
    before = rig.piece.bpm
    queue(rig, *[("/nudge_bpm", 1)] * 150)
    assert len(rig.remote.requests) == 2
    rig.run()
    assert rig.piece.bpm == before + 150


def test_a_sweep_of_the_tempo_keeps_up_and_leaves_a_songs_notes_alone(rigs):
    steady, swept = rigs(song()), rigs(song())
    for rig in (steady, swept):
        rig.studio.settings.whole_song = True
        rig.send("/section", 2)
    for bpm in range(160, 220):
        queue(swept, ("/bpm", bpm - 0.5), ("/bpm", bpm))
        swept.run(0.05)
        assert (swept.piece.bpm, len(swept.remote.requests)) == (bpm, 0)
    steady.run(3)
    fewest, notes = len(struck(steady.output.messages)), struck(swept.output.messages)
    steady.run(8)
    assert len(notes) > fewest
    assert notes == struck(steady.output.messages)[: len(notes)]
