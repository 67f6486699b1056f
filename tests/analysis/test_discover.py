"""The search for seeds."""

import pytest

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.analysis import metrics
from lifemusic.analysis.discover import Search
from tests.helpers import clips


def searched(piece, tries, top, workers=2):
    search = Search(piece, 5, top)
    search.run(tries, lambda fraction: None, workers)
    return search


def test_discovery_is_the_same_on_any_number_of_cores():
    one, many = (searched(Piece(World()), 1000, 5, workers).best() for workers in (1, 7))
    assert one == many
    assert [find.score for find in one] == sorted((find.score for find in one), reverse=True)
    assert all(len(one[0].variations & other.variations) < 64 for other in one[1:])


@pytest.mark.slow
@pytest.mark.parametrize(
    "piece",
    [
        Piece(World()),
        Piece(World(rule="HighLife", wrap=(30, 20))),
        lifemusic.style("harp", World()),
    ],
)
def test_the_measures_of_a_find_are_those_of_its_notes(piece):
    search = searched(piece, 200, 1)
    (find,) = search.best()
    played = clips(search.piece(find.index), metrics.GENERATIONS)
    variations = [each.parts[0].chords for each in played]
    chords = [chord for each in variations for chord in each if chord]
    seconds = [c for c in chords if any(pitch + 1 in c or pitch + 2 in c for pitch in c)]
    columns = [
        {step.playhead.column: step.chord for step in each.parts[0].steps if step.chord}
        for each in played
    ]
    familiar = sum(
        any(before.get(x) == chord for before in columns[max(g - 2, 0) : g])
        for g, now in enumerate(columns)
        for x, chord in now.items()
    )
    distinct, density, consonance, familiarity = find.metrics
    assert familiarity == pytest.approx(familiar / len(chords))
    assert distinct == len({tuple(each) for each in variations if any(each)}) > 200
    assert density == pytest.approx(sum(map(len, chords)) / sum(max(len(v), 1) for v in variations))
    assert consonance == pytest.approx(1 - len(seconds) / len(chords))


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [{}, {"trim": False}, {"direction": "backward"}, {"direction": "bounce"}, {"octave": 9}],
)
def test_both_ways_of_measuring_agree(settings):
    search = searched(Piece(World(), [Voice(**settings)]), 200, 2)
    for find in search.best():
        played, _ = metrics.as_played(clips(search.piece(find.index), metrics.GENERATIONS))
        assert find.metrics == pytest.approx([column[0] for column in played])
