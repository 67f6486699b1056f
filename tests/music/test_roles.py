"""Voices with roles, in endless play."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import pytest

import lifemusic
from lifemusic import Piece, Section, Voice, World
from lifemusic.editing import styles
from lifemusic.music.roles.table import ROLES
from lifemusic.theory.timing import parse_meter
from tests.strategies import random_world

SOUP = random_world(3)
BAR = 1920


def played(voice, chords="C Am F G/B", world=SOUP, **settings):
    voice = Voice(last_column=15, rows=12, step="1/8", trim=False, **voice)
    return lifemusic.notes(Piece(world, [voice], key="C", chords=chords, **settings), generations=8)


def chord_at(tick):
    return [{0, 4, 7}, {9, 0, 4}, {5, 9, 0}, {7, 11, 2}][tick // BAR % 4]


def test_a_melody_is_one_line_of_small_moves_with_chord_notes_on_the_downbeats():
    notes = played({"role": "melody", "gate": 1})
    assert all(a.end_tick <= b.tick for a, b in pairwise(notes))
    moves = [abs(a.pitch - b.pitch) for a, b in pairwise(notes)]
    assert sum(move <= 2 for move in moves) > len(moves) / 2
    downbeats = [n.pitch % 12 in chord_at(n.tick) for n in notes if n.tick % BAR == 0]
    assert sum(downbeats) >= 0.8 * len(downbeats) > 0
    assert len({n.end_tick - n.tick for n in notes}) > 2
    for end in range(2 * BAR, 16 * BAR, 2 * BAR):
        assert not any(n.tick < end <= n.end_tick for n in notes), "no breath"


def test_a_melody_rests_where_there_are_no_cells():
    assert played({"role": "melody"}, world=World({(500, 500)})) == []


def test_a_bass_has_the_root_or_the_slash_bass_at_each_change():
    notes = played({"role": "bass", "octave": 2})
    assert [n.pitch % 12 for n in notes if n.tick % BAR == 0] == [0, 9, 5, 11] * 4
    assert len(notes) > 16


@pytest.mark.parametrize("pattern", ["held", "rhythm", "offbeat", "arpeggio"])
def test_chords_keep_to_the_chord_and_to_one_register(pattern):
    notes = played({"role": "chords", "pattern": pattern, "octave": 3})
    bars = defaultdict(set)
    for note in notes:
        assert note.pitch % 12 in chord_at(note.tick)
        bars[note.tick // BAR].add(note.pitch)
    assert len(bars) == 16
    assert all(abs(min(a) - min(b)) <= 5 for a, b in pairwise(bars.values()))


@pytest.mark.parametrize("meter", ["4/4", "3/4", "6/8", "7/8"])
def test_drums_have_a_kick_on_every_downbeat_and_the_cells_add_to_them(meter):
    drums, bar = {"role": "drums", "instrument": "drums"}, parse_meter(meter).bar_ticks
    notes = played(drums, meter=meter)
    kicks = {n.tick for n in notes if n.pitch == 36}
    assert kicks >= set(range(0, notes[-1].tick, bar))
    assert any(n.cell for n in notes)
    assert not any(n.cell for n in played(drums, meter=meter, world=World({(500, 500)})))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pop", "waltz", "folk", "dance", "nocturne"])
def test_a_style_with_a_tune_plays_on_from_a_glider(name):
    piece = styles.restyled(Piece(lifemusic.load("glider")), name)
    notes = lifemusic.notes(piece, start=40, generations=8)
    assert len({n.voice for n in notes}) == len(piece.voices)
    assert len({n.generation for n in notes if n.voice == "melody"}) >= 6
    assert len(styles.progressions(styles.STYLES[name], piece.key)) >= 3
    assert notes == lifemusic.notes(replace(piece), start=40, generations=8)


@pytest.mark.parametrize("step", ["1/1", "1/4", "1/8", "1/16"])
@pytest.mark.parametrize(("meter", "ticks"), [("4/4", [240, 720]), ("6/8", [240, 480, 960])])
def test_upbeat_chords_fall_between_the_beats_at_any_step(step, meter, ticks):
    voice = Voice(role="chords", pattern="upbeat", step=step)
    notes = lifemusic.notes(Piece(SOUP, [voice], meter=meter, chords="Am"), generations=1)
    assert sorted({n.tick for n in notes if n.tick <= ticks[-1]}) == ticks
    assert {(n.pitch % 12, n.end_tick - n.tick) for n in notes} == {(9, 240), (0, 240), (4, 240)}


def test_a_wide_melody_reads_every_row():
    voice = Voice(role="melody", pattern="wide", rows=48, octave=1, step="1/8")
    notes = lifemusic.notes(Piece(World((x, 40) for x in range(16)), [voice]), generations=1)
    assert {note.cell[1] for note in notes} == {40}


def test_a_role_sees_its_section_and_the_voices_before_it(monkeypatch):
    seen = []
    monkeypatch.setitem(ROLES, "bass", lambda reading: seen.append(reading) or ())
    song = replace(lifemusic.style("pop", SOUP), sections={"B": Section(bars=2)}, form="B")
    lifemusic.notes(song)
    assert [part.voice.name for part in seen[0].earlier] == ["melody", "chords"]
    assert str(seen[0].placement.entry) == "B"
