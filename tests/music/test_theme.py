"""Holding a theme, and staying near it."""

import pytest

import lifemusic
from lifemusic.formats.sources import Options, open_source
from tests.helpers import clips
from tests.parts import ROOT

TUNES = dict(
    line.split(": ")
    for line in (ROOT / "tests" / "samples" / "tunes.txt").read_text().splitlines()[1:]
)


@pytest.mark.slow
@pytest.mark.parametrize("name", TUNES)
def test_a_held_tune_keeps_varying_and_is_always_there(name):
    plain, held = (
        open_source(None, Options(notes=TUNES[name], hold=h)).piece for h in (False, True)
    )
    played = clips(held, 64)
    assert played[0].notes == clips(plain, 1)[0].notes
    assert len({tuple(each.parts[0].chords) for each in played}) >= 48
    for each in played:
        chords = zip(played[0].parts[0].chords, each.parts[0].chords, strict=True)
        assert all(set(theme) <= set(chord) for theme, chord in chords)


def test_stray_stays_near_the_line_and_survives_saving():
    piece = open_source(None, Options(notes="C5 . C6 G5", hold=True, voice={"stray": 1})).piece
    rows = {
        (s.playhead.column, y) for p in clips(piece, 64) for s in p.parts[0].steps for y in s.rows
    }
    assert all(abs(y - (0, 0, 7, 4)[x]) <= 1 for x, y in rows)
    assert len(rows) > 3
    lifemusic.save(piece, "a.toml")
    assert lifemusic.load_piece("a.toml") == piece
