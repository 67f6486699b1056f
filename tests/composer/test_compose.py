"""Composing: a whole song from any cells, which is still made of those cells."""

from dataclasses import replace

import pytest

import lifemusic
from lifemusic import Piece, Voice, World, compose
from lifemusic.editing.styles import STYLES
from lifemusic.errors import InputError
from lifemusic.music.song import Song
from lifemusic.piece.piece import chords_of
from lifemusic.theory.key import parse_key
from tests.helpers import GLIDER
from tests.parts import ROOT

pytestmark = pytest.mark.slow

DOODLE = {(2, 3), (3, 4), (4, 4), (5, 5), (6, 4), (7, 6), (8, 6), (8, 7), (9, 5), (4, 3), (5, 3)}
WITH_TUNES = ["pop", "waltz", "folk", "dance", "nocturne", "lofi", "chip"]


def tune(song):
    notes = lifemusic.notes(song)
    first = next(iter(Song(song).clips())).parts[0].voice.name
    return [note for note in notes if note.voice == first]


def chords_in(song, name):
    return Song(song).section_piece(name).chords


def pitches(song):
    return [note.pitch for note in tune(song)]


def check_whole(song, minutes):
    last = tune(song)[-1]
    assert last.pitch % 12 == parse_key(song.key).tonic
    assert last.end_s == pytest.approx(60 * minutes, rel=0.2)


@pytest.mark.parametrize("style", WITH_TUNES)
def test_every_note_of_the_tune_is_a_live_cell(style):
    song = compose(World(DOODLE), style=style, minutes=1)
    check_whole(song, 1)
    notes = tune(song)
    assert len(notes) > 30
    by_row = {}
    for note in notes:
        assert note.cell in song.world.advance(note.generation).cells()
        by_row.setdefault(note.cell[1], set()).add(note.pitch)
    lowest = [min(by_row[row]) for row in sorted(by_row)]
    assert lowest == sorted(lowest)


def test_it_is_repeatable_and_a_seed_gives_another_take():
    first, again, other = (compose(World(DOODLE), minutes=0.5, seed=n) for n in (0, 0, 1))
    assert first == again
    assert pitches(first) != pitches(other)


@pytest.mark.parametrize(
    "world",
    [
        World({(0, 0)}),
        World({(-900, 4000), (-899, 4000)}),
        World(GLIDER),
        lifemusic.load("diehard"),
        lifemusic.load("gosper-glider-gun"),
        World({(x, y) for x in range(40) for y in range(40)}),
        World(GLIDER, rule="Seeds"),
        World(GLIDER, rule="B/S"),
        World(GLIDER, wrap=(5, 5)),
    ],
    ids=["cell", "far", "glider", "dies", "gun", "solid", "seeds", "barren", "torus"],
)
def test_any_cells_give_a_song(world):
    song = compose(world, minutes=0.75)
    check_whole(song, 0.75)
    assert len(tune(song)) > 12


@pytest.mark.parametrize("style", [name for name in STYLES if name not in WITH_TUNES])
def test_a_style_with_no_tune_lends_its_instruments(style):
    song = compose(World(DOODLE), style=style, minutes=1)
    assert song.voices[0].instrument == STYLES[style].voices[0].instrument
    check_whole(song, 1)


@pytest.mark.parametrize(
    "steer",
    [
        {"meter": "3/4"},
        {"meter": "7/8", "key": "Eb minor"},
        {"meter": "5/4", "style": "folk", "bpm": 90},
        {"meter": "12/8", "style": "dance"},
        {"key": "D dorian", "bpm": 180},
        {"key": "Am", "chords": "Am F C G/B"},
        {"form": "A A B A"},
        {"form": "intro verse chorus verse' chorus outro"},
    ],
    ids=str,
)
def test_it_can_be_steered(steer):
    song = compose(World(DOODLE), minutes=1.5, **steer)
    check_whole(song, 1.5)
    assert song.form.startswith(steer.get("form", ""))
    assert (song.meter, song.bpm) == (steer.get("meter", song.meter), steer.get("bpm", song.bpm))
    assert parse_key(song.key) == parse_key(steer.get("key", song.key))
    if "chords" in steer:
        assert chords_in(song, "A1") == chords_in(song, "B") == steer["chords"]


@pytest.mark.parametrize(
    ("steer", "key"),
    [
        ({"chords": "E A B E"}, "E major"),
        ({"chords": "Am F C G", "style": "folk"}, "A minor"),
        ({"chords": "Am F C G", "key": "F"}, "F major"),
        ({"chords": "vi IV I V vi IV V I", "key": "F"}, "F major"),
    ],
    ids=str,
)
def test_chords_are_kept_and_named_ones_bring_their_key(steer, key):
    song = compose(World(DOODLE), form="A B", **steer)
    assert parse_key(song.key) == parse_key(key)
    assert {chords_in(song, name) for name in "AB"} == {steer["chords"]}


def test_a_piece_with_named_chords_is_composed_in_their_key():
    song = compose(Piece(World(DOODLE), chords="E A B E"), form="A")
    assert (song.key, chords_in(song, "A")) == ("E major", "E A B E")


@pytest.mark.parametrize("name", ["D dorian", "G mixolydian", "E phrygian", "F lydian"])
def test_the_ending_keeps_to_a_mode(name):
    notes = lifemusic.notes(compose(World(DOODLE), key=name, form="A"))
    ending = {note.pitch % 12 for note in notes if note.section == "end" and note.channel != 10}
    assert ending <= {0, 2, 4, 5, 7, 9, 11}


@pytest.mark.parametrize("minutes", [0.5, 0.6, 0.65, 0.8])
def test_a_section_of_any_length_ends_on_a_cadence(minutes):
    song = compose(World(DOODLE), form="A", minutes=minutes)
    key = parse_key(song.key)
    *_, before, last = chords_of(Song(song).section_piece("A")).chords_in(key)
    assert last.root == key.tonic and (before.root - key.tonic) % 12 in (5, 7)


@pytest.mark.parametrize(("roles", "opens"), [("melody", "melody"), ("melody bass", "bass")])
def test_the_intro_of_a_band_with_no_chords_is_not_silent(roles, opens):
    band = Piece(World(DOODLE), [Voice(name=role, role=role) for role in roles.split()])
    notes = lifemusic.notes(compose(band, form="intro A"))
    assert {note.voice for note in notes if note.section == "intro"} == {opens}


def test_a_tune_keeps_its_own_chords():
    song = compose(Piece(World(DOODLE), [Voice(role="melody", chords="Dm Gm A Dm")]), form="A")
    assert (song.key, chords_in(song, "A")) == ("D minor", "Dm Gm A Dm")


def with_tune(**settings):
    piece = lifemusic.style("pop", World(DOODLE))
    return replace(piece, voices=[replace(piece.voices[0], **settings), *piece.voices[1:]])


def test_a_tune_that_bounces_is_still_on_time():
    check_whole(compose(with_tune(direction="bounce"), minutes=1), 1)


@pytest.mark.parametrize("role", ["melody", "bass", "chords"])
def test_any_role_on_drums_plays_drums(role):
    def played(role):
        return lifemusic.notes(with_tune(role=role, instrument="drums"), generations=2)

    assert played(role) == played("drums")


def test_sections_come_back():
    song = compose(World(DOODLE))
    check_whole(song, 2.5)
    assert len(set(names := song.form.split())) < len(names)


def test_a_piece_in_a_style_gives_the_song_that_naming_the_style_does():
    world = World(DOODLE)
    named, styled = (
        compose(world, style="folk", form="B"),
        compose(lifemusic.style("folk", world), form="B"),
    )
    assert named.sections == styled.sections


def test_a_song_is_saved_and_opened_whole(tmp_path):
    song = compose(Piece(World(DOODLE)), style="waltz", minutes=0.5)
    lifemusic.save(song, tmp_path / "song.toml")
    assert lifemusic.notes(lifemusic.load_piece(tmp_path / "song.toml")) == lifemusic.notes(song)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("examples/composed-*.toml")), ids=lambda p: p.stem
)
def test_the_examples_are_whole_songs(path):
    check_whole(lifemusic.load_piece(path), 2.5)


@pytest.mark.parametrize(
    ("world", "steer", "words"),
    [
        (World(), {}, "no cells"),
        (with_tune(instrument="drums"), {}, "drums cannot play the tune"),
        (World(GLIDER), {"minutes": 0}, "minutes"),
        (World(GLIDER), {"style": "polka"}, "polka"),
        (World(GLIDER), {"form": "intro end"}, "a section with a tune"),
        (World(GLIDER), {"form": 3}, "form must be text"),
    ],
)
def test_what_cannot_be_composed_is_refused(world, steer, words):
    with pytest.raises(InputError, match=words):
        compose(world, **steer)


def test_the_form_that_is_printed_can_be_given_back():
    song = lifemusic.compose(lifemusic.load("acorn"), form="intro A1 A2 B1 A2 C B2 end")
    chords = {name: chords_in(song, name) for name in song.sections}
    assert chords["A1"] == chords["A2"] != chords["B1"] == chords["B2"]
