"""Sections, forms and endings, and what holds for every song."""

from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lifemusic
from lifemusic import Piece, Section, Voice, World
from lifemusic.editing import arrangement
from lifemusic.editing.changes import with_settings, with_voice_settings
from lifemusic.errors import InputError
from lifemusic.formats import piece_file
from lifemusic.formats.exports import midi
from lifemusic.music.song import Song, section_piece
from lifemusic.piece import form
from tests.helpers import GLIDER, midi_notes
from tests.strategies import pieces, songs

BAND = lifemusic.style("ensemble", lifemusic.load("acorn"))


def song(form, piece=None, **sections):
    return replace(piece or Piece(World(GLIDER)), sections=sections, form=form)


def generations(piece):
    return [key for key, _ in groupby((n.section, n.generation) for n in lifemusic.notes(piece))]


def every_note(piece):
    return [note for clip in Song(piece).clips() for note in clip.notes]


def test_forms_with_repeats_and_primes():
    written = " ".join(map(str, form.entries("intro (A B\u2019)*2, A''*2 | end")))
    assert written == "intro A B' A B' A'' A'' end"


def test_a_section_plays_exactly_its_bars_or_its_list_rounded_up():
    piece = song("A B B' A", A=Section(start=4, bars=2), B=Section(generations=[9, 2, 9]))
    assert generations(piece)[:9] == [
        *(("A", n) for n in (4, 5, 6)), *(("B", n) for n in (9, 2, 9)),
        *(("B'", n) for n in (10, 3, 10)),
    ]  # fmt: skip
    assert [place.tick // 1920 for place in Song(piece).placements()] == [0, 2, 5, 8]


def test_a_section_has_the_cells_of_endless_play_revivals_and_all():
    piece = replace(BAND, world=lifemusic.load("pentagenarian"))
    (clip,) = Song(song("A", piece, A=Section(generations=[30]))).clips()
    assert clip.state.world.population > 20
    assert {n.cell for n in lifemusic.notes(piece, start=30, generations=1)} <= set(
        clip.state.world.cells()
    )


def test_a_section_has_its_own_world_mutes_key_and_voices():
    other = Section(
        world=World([(x, 2) for x in range(16)]), bars=1, mute=["drums", 2, "Bass"], key="C minor",
        voices={"lead": {"step": "1/4"}},
    )  # fmt: skip
    played = lifemusic.notes(song("B", BAND, B=other))
    assert [(n.voice, n.tick, n.pitch % 12) for n in played] == [
        ("lead", 480 * beat, 7) for beat in range(4)
    ]


@pytest.mark.parametrize(
    ("piece", "triad"),
    [
        (Piece(World(GLIDER)), [0, 4, 7]),
        (BAND, [9, 0, 4]),
        (replace(BAND, key="Eb major"), [3, 7, 10]),
        (Piece(World(GLIDER), [Voice(chords="F G C", max_notes=1)]), [0, 4, 7]),
        (Piece(World(GLIDER), chords="Em C G D"), [4, 7, 11]),
        (lifemusic.style("blues", World(GLIDER)), [0, 4, 7]),
    ],
)
def test_an_ending_holds_the_tonic_chord(piece, triad):
    played = lifemusic.notes(song("end", piece, end=Section(bars=2, ending=True)))
    last = [note for note in played if note.end_tick > 1920 and note.channel != 10]
    assert {(note.tick, note.end_tick, note.cell) for note in last} == {(1920, 3840, None)}
    assert {note.pitch % 12 for note in last} == set(triad)
    tune = [note.pitch for note in last if note.voice == last[0].voice]
    assert min(note.pitch for note in last) % 12 == max(tune) % 12 == triad[0]


def test_a_fade_and_a_change_of_tempo_run_across_the_section():
    block = Piece(World([(0, 0), (1, 0), (0, 1), (1, 1)]), [Voice(rows=1)])
    played = lifemusic.notes(song("A B", block, A=Section(fade="out", end_bpm=60), B=Section()))
    velocities = [note.velocity for note in played[:16]]
    assert velocities == sorted(set(velocities), reverse=True)
    assert (velocities[0], velocities[-1] < 15, played[16].velocity) == (80, True, 80)
    bpms = [60 / (note.end_s - note.start_s) for note in played[:17]]
    assert bpms == pytest.approx([*range(120, 59, -4), 120])


@pytest.mark.slow
@given(songs)
@settings(max_examples=60)
def test_any_song_is_whole_bars_that_repeat_exactly_and_survive_saving_and_export(piece):
    clips, heard, ends = list(Song(piece).clips()), {}, {}
    assert all(a.end_tick == b.state.tick for a, b in pairwise(clips))
    for place, group in groupby(clips, lambda clip: clip.placement):
        own = list(group)
        assert (own[0].state.tick, own[-1].end_tick) == (place.tick, place.end_tick)
        assert (place.end_tick - place.tick) % own[0].context.meter.bar_ticks == 0
        notes = [note for clip in own for note in clip.notes]
        assert all(place.tick <= n.tick < n.end_tick <= place.end_tick for n in notes)
        moved = [(n.tick - place.tick, n.end_tick - place.tick, *n[2:]) for n in notes]
        assert heard.setdefault(place.entry, moved) == moved
    every = [note for clip in clips for note in clip.notes]
    for note in every:
        assert ends.get((note.channel, note.pitch), 0) <= note.tick
        assert 0 <= note.pitch <= 127
        ends[note.channel, note.pitch] = note.end_tick
    assert midi_notes(midi.encoded(clips)) == sorted(note[:5] for note in every)
    again = piece_file.read(piece_file.write(piece))
    assert (again, every_note(again)) == (piece, every)


@pytest.mark.slow
@given(songs, pieces, st.sampled_from([{}, {"key": "F# minor"}, {"chords": "I V", "meter": "5/4"}]))
@settings(max_examples=30)
def test_sections_sound_the_same_whatever_becomes_of_the_sketch(piece, other, changes):
    for base in (other, with_settings(arrangement.endless(piece), changes)):
        assert every_note(arrangement.on_base(piece, base)) == every_note(piece)


_SYMBOLS = "ABCDEFGHabcdgim#b♭0123479+/:.[]()|%*', VIv°ø\u2019\n"


@pytest.mark.slow
@given(
    st.sampled_from(["meter", "key", "chords", "form"]), st.text(_SYMBOLS, max_size=9) | st.text()
)
@settings(max_examples=max(settings.default.max_examples, 1500))
def test_only_our_own_errors_escape_meters_keys_chords_and_forms(key, text):
    with suppress(InputError):
        piece = replace(song("A", A=Section(bars=1)), **{key: text})
        lifemusic.notes(with_settings(piece, {"key": "Eb minor"}), generations=1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: song("A chorsu", A=Section(), chorus=Section()), "'chorsu'.*did you mean chorus"),
        (lambda: song("ABA", A=Section(), B=Section()), "did you mean A B A"),
        (lambda: song("(A", A=Section()), "never closed"),
        (lambda: song("((A*999)*999)*999", A=Section()), "4,096"),
        (lambda: song("A*99", A=Section(bars=4096)), "100,000"),
        (lambda: song("A", BAND, A=Section(mute=["led"])), "section A: .*did you mean lead"),
        (lambda: song("A", A=Section(), **{"a/b": Section()}), "cannot name a section"),
        (lambda: Section(bars=2, generations=[1]), "either"),
        (lambda: Section(generations=[]), "from 1 to"),
        (lambda: Section(voices={"lead": {"octve": 1}}), "did you mean octave"),
        (lambda: lifemusic.notes(song("A", A=Section()), start="B"), "no section 'B'"),
        (lambda: lifemusic.notes(BAND, start="B"), "whole number"),
    ],
)
def test_mistakes_say_which(make, message):
    with pytest.raises(InputError, match=message):
        make()


def classes(piece, section, voice=None):
    played = [n for n in lifemusic.notes(piece) if n.section == section and n.channel != 10]
    return {note.pitch % 12 for note in played if voice in (None, note.voice)}


@pytest.mark.parametrize(
    ("settings", "changes"),
    [
        ({"key": "C major"}, {"key": ""}),
        ({"key": "C major"}, {"key": "", "voices": {"1": {"root": "E"}}}),
        ({"voices": [Voice(chords="C")]}, {"voices": {"1": {"chords": "F"}}}),
        ({}, {"voices": {"1": {"root": "E"}}}),
    ],
)
def test_a_key_moves_each_section_by_the_same_interval(settings, changes):
    piece = song("A B", Piece(BAND.world, **settings), A=Section(), B=Section(**changes))
    moved = with_settings(piece, {"key": "D"})
    for name in "AB":
        assert classes(moved, name) == {(each + 2) % 12 for each in classes(piece, name)}


def test_a_section_with_another_root_moves_its_backing_once():
    blues = lifemusic.style("blues", BAND.world)
    in_e = with_voice_settings(blues, 0, {"root": "E"})
    assert section_piece(blues, Section(voices={"solo": {"root": "E"}})) == in_e
    for wanted in (in_e, replace(blues, voices=[in_e.voices[0], *blues.voices[1:]])):
        assert section_piece(blues, arrangement.sounding_like(blues, Section(), wanted)) == wanted


def test_a_low_closing_chord_is_spread_out():
    voices = [Voice(max_notes=1), Voice(name="low", octave=2, octaves=1)]
    song = Piece(World([(0, 0)]), voices, sections={"end": Section(ending=True)}, form="end")
    last = [n.pitch for n in lifemusic.notes(song) if n.voice == "low" and n.cell is None]
    assert last == [36, 43, 52]
