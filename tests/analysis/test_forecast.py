"""The forecast."""

import pytest

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.analysis.forecast import forecast
from lifemusic.music import timeline
from tests.helpers import GLIDER, clips


def outlook(piece, first=0):
    return forecast(piece, timeline.state_at(piece, first)).summary


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("glider", "falls silent at 53, for good"),
        ("pentagenarian", "falls silent at 5, for good"),
        ("pulsar", "repeats every 3 from 0, for good"),
        ("block3", "repeats every 2 from 5, for good"),
        ("gosper-glider-gun", "repeats every 30 from 18, as far as 1,000"),
        ("acorn", "still changing after 1,000"),
    ],
)
def test_the_forecast(name, line):
    assert outlook(lifemusic.load_piece(name)) == line


def test_under_chords_only_the_cells_are_said_to_repeat():
    assert outlook(Piece(lifemusic.load("block"), [Voice(chords="C F")])).startswith("cells repeat")


def test_a_silence_is_not_for_good_while_a_glider_may_come():
    on_its_way = World([(x - 400, y - 400) for x, y in GLIDER])
    assert outlook(Piece(on_its_way)) == "silent, as far as 1,000"
    assert lifemusic.variation(on_its_way.advance(1600)).chords
    assert outlook(Piece(World(GLIDER, wrap=(500, 500)))) == "falls silent at 53, as far as 1,000"


def test_the_forecast_shows_the_strips_that_will_be_played():
    piece = Piece(lifemusic.load("acorn"), [Voice(x=-30, y=-3, last_column=99, trim=False)])
    strips = forecast(piece, timeline.state_at(piece, 70)).strips
    for strip, played in zip(strips, clips(piece, len(strips), 70), strict=True):
        assert [step.rows for step in played.parts[0].steps] == [
            tuple(c.nonzero()[0]) for c in strip.T
        ]
