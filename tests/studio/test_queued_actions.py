"""Actions during a slow edit end as they would have, had each waited for the one before."""

import pytest

import lifemusic
from lifemusic.studio.actions import perform
from tests.helpers import Recorder, make_studio, settle


def outcome(actions, pause):
    studio = make_studio(lifemusic.style("ensemble", lifemusic.load("glider")), Recorder())
    for action in ("keep", "keep", "keep"):
        perform(studio, action)
    settle(studio)
    for action in ("toggle_wrap", *actions):
        perform(studio, *([action] if isinstance(action, str) else action))
        pause(studio)
    assert studio.inbox.busy == (pause is not settle)
    settle(studio)
    studio.close()
    document = studio.document
    assert not studio.notices.latest.error
    return document.song, document.voice.index, studio.song.place, document.world.generation


@pytest.mark.slow
@pytest.mark.parametrize(
    "actions",
    [
        [("nudge_bpm", 2)] * 3,
        [("nudge_bpm", 2), "undo", ("nudge_bpm", -2)],
        [("nudge_last_column", -1)] * 3,
        [("nudge_last_column", -1), "next_voice", ("nudge_last_column", -2)],
        [("toggle_mute", 1)] * 2,
        ["next_style"] * 2,
        [("style", "pop"), "next_style", "undo"],
        [("next_card", 1)] * 2,
        ["add_voice", "next_voice"],
        ["add_voice", "remove_voice"],
        ["remove_voice"] * 8,
        [("nudge_bpm", 2), "whole_song", ("nudge_bpm", 2)],
    ],
    ids=str,
)
def test_no_relative_action_is_lost_during_a_slow_edit(actions):
    assert outcome(actions, lambda studio: None) == outcome(actions, settle)


def test_a_step_back_counts_from_the_steps_that_still_wait():
    assert outcome(["step", "step", "step_back"], lambda studio: None)[-1] == 1
