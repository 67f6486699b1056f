"""The drawing is the tune."""

import math
from itertools import pairwise
from statistics import mean

import numpy as np
import pytest

import lifemusic
from benchmarks import drawings
from benchmarks.strokes import contour, stroke, with_one_more
from lifemusic import World, compose
from lifemusic.music.song import Song

BAR = 1920


def played(cells, voice="melody", **choices):
    """Return a song's notes in one voice, by section, each where it first comes."""
    found, song = {}, compose(World(cells), **choices)
    for note in lifemusic.notes(song):
        if note.voice == voice:
            found.setdefault(note.section, []).append(note)
    return song, found


@pytest.mark.parametrize("number", range(4), ids=["hill", "valley", "rise", "fall"])
def test_the_song_opens_with_the_line(number):
    _, tune = played(stroke(number), form="intro A")
    assert tune["A"][0].start_s < 6
    assert drawings.fit(contour(stroke(number)), tune["A"], BAR) > 0.85


def test_a_gap_is_a_rest():
    _, tune = played({(x, x // 4) for x in range(32) if not 10 <= x < 16}, form="A")
    assert not [n for n in tune["A"] if n.tick < 16 * 240 and n.end_tick > 10 * 240]
    assert 16 * 240 in [note.tick for note in tune["A"]]


def test_a_flat_run_keeps_its_pitch():
    _, tune = played({(x, max(x - 16, 0) // 2) for x in range(32)}, form="A")
    assert len({note.pitch for note in tune["A"] if note.tick < 2 * BAR}) == 1


def test_a_lower_line_is_a_second_line_of_live_chord_notes_under_the_tune():
    upper = {(x, round(11 + 2 * math.sin(x / 4))) for x in range(32)}
    song, lower = played(upper | {(x, 5 - x // 6) for x in range(32)}, "second line", form="A")
    tune = [n for n in lifemusic.notes(song) if (n.section, n.voice) == ("A", "melody")]
    assert drawings.fit(contour(upper), tune, BAR) > 0.8
    assert lower["A"][0].pitch > lower["A"][7].pitch
    for note in lower["A"]:
        assert all(n.pitch > note.pitch for n in tune if note.tick <= n.tick < note.end_tick)
    assert {note.cell for note in lower["A"]} <= set(song.world.cells())


def test_of_a_blob_the_upper_outline_is_the_tune():
    tops = [round(4 + 8 * math.sin(math.pi * x / 23)) for x in range(24)]
    _, tune = played({(x, y) for x, top in enumerate(tops) for y in range(top)}, form="A")
    assert drawings.fit(tops, tune["A"], BAR) > 0.85


def test_a_huge_pattern_gives_a_song():
    song = compose(lifemusic.load("gosper-glider-gun").advance(10**9), form="A")
    assert len(song.sections["A"].tune) > 16


@pytest.mark.slow
@pytest.mark.parametrize("number", range(8))
def test_the_chorus_is_later_and_higher_and_its_hook_comes_back(number):
    song, tune = played(stroke(number), form="A1 A2 B C")
    generations = [song.sections[name].earliest for name in ("A1", "A2", "B", "C")]
    assert generations == sorted(set(generations)) and generations[0] == 0
    assert mean(n.pitch for n in tune["B"]) > mean(n.pitch for n in tune["A1"]) + 1
    hooks = [
        [(n.x % 32, n.y) for n in song.sections["B"].tune if x <= n.x < x + 16] for x in (0, 32)
    ]
    assert hooks[0] == hooks[1] != []
    line = contour(stroke(number))
    assert drawings.fit(line, tune["A2"], BAR) > drawings.fit(line, tune["C"], BAR)


@pytest.mark.slow
@pytest.mark.parametrize("style", ["pop", "waltz", "folk"])
def test_the_chords_fit_the_line(style):
    fits = []
    for number in range(8):
        clip = next(Song(compose(World(stroke(number)), style=style, form="A")).clips())
        harmony, bar = clip.parts[1].voice.tuning.harmony, clip.context.meter.bar_ticks
        for note in (n for n in clip.notes if not n.voice and not n.tick % bar):
            fits.append(
                note.pitch % 12 in harmony.chords[harmony.index_at(clip.context, note.tick)].classes
            )
    assert mean(fits) > 0.9


@pytest.mark.slow
def test_a_small_edit_makes_a_small_change_and_other_drawings_other_songs():
    kept, plans = [], []
    for number in range(16):
        before, after = (
            compose(World(cells))
            for cells in (stroke(number), with_one_more(stroke(number), number))
        )
        one, other = ({(n.x, n.y, s.key) for n in s.sections["A1"].tune} for s in (before, after))
        kept.append(len(one & other) / len(one))
        plans.append((before.form, before.key, before.bpm))
    assert mean(kept) > 0.7
    assert all(len(set(each)) >= 4 for each in zip(*plans, strict=True))


def test_a_higher_drawing_sounds_higher_and_a_steeper_one_is_quicker():
    def wave(y, rows):
        return played({(x, round(y + rows * math.sin(x / 3))) for x in range(32)}, form="A")

    (gentle, low), (_, high), (steep, _) = wave(4, 1), wave(10, 1), wave(6, 6)
    assert high["A"][0].pitch > low["A"][0].pitch
    assert steep.bpm > gentle.bpm


@pytest.mark.slow
@pytest.mark.parametrize("meter", ["1/16", "1/4", "2/2", "3/8", "5/8", "7/16", "9/8", "13/4"])
def test_any_meter_gives_one_line(meter):
    _, tune = played(stroke(4), meter=meter, form="intro A B C")
    assert all(a.end_tick <= b.tick for each in tune.values() for a, b in pairwise(each))
    assert np.all([len(tune[name]) >= 8 for name in "ABC"])
