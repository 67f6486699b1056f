"""Mood, length, a new take of one section, and mending a note."""

import shutil
from dataclasses import replace
from statistics import mean

import numpy as np
import pytest

import lifemusic
from benchmarks.strokes import stroke
from lifemusic import World, compose
from lifemusic.editing import arrangement, changes
from lifemusic.errors import InputError
from lifemusic.music.clip import make_clip
from lifemusic.music.song import Song
from lifemusic.piece.form import Entry
from tests.composer.test_variations import tune as typed_tune
from tests.helpers import midi_notes, wav_frames
from tests.parts import ROOT

WAVE = World(stroke(4))
WITH_THE_TUNE = "harmony", "doubling", "counter-line"
SAMPLES = ROOT / "tests" / "samples"


@pytest.fixture(scope="module")
def song():
    return compose(WAVE, form="intro A1 B A2 C")


def heard(song, keep=lambda note: True):
    return {
        (n.section, n.voice, n.tick, n.end_tick, n.pitch, n.velocity)
        for n in lifemusic.notes(song)
        if keep(n)
    }


def test_moods_move_the_mode_tempo_register_and_busyness():
    songs = {
        mood: compose(WAVE, mood=mood, form="A B") for mood in ("bright", "calm", "sad", "tense")
    }
    bright, calm, sad, tense = songs.values()
    assert [each.key.split()[1] for each in songs.values()] == [
        "major",
        "major",
        "minor",
        "phrygian",
    ]
    assert sad.bpm < calm.bpm < 0.85 * bright.bpm < bright.bpm < tense.bpm
    high, low = (
        mean(n.pitch for n in lifemusic.notes(s) if n.voice == "melody") for s in (bright, sad)
    )
    assert high > low + 3
    assert len(tense.sections["A"].tune) > 1.3 * len(calm.sections["A"].tune)
    assert compose(WAVE, mood="bright", style="waltz", form="A").key.endswith("major")


def test_a_mood_steers_a_given_tune_but_yields_to_a_key_and_a_tempo():
    sad = compose(typed_tune(), mood="sad", form="A")
    assert (sad.key, sad.bpm < 100) == ("C minor", True)
    given = compose(WAVE, mood="sad", key="D", bpm=130, form="A")
    assert (given.key, given.bpm) == ("D major", 130)


def lengths():
    yield WAVE, {"seconds": 5}
    for source, choices in (
        (WAVE, {"seconds": 5, "style": "nocturne", "mood": "sad"}),
        (WAVE, {"seconds": 7.5, "style": "ambient"}),
        (WAVE, {"seconds": 15, "style": "waltz"}),
        (WAVE, {"seconds": 30, "bpm": 100}),
        (WAVE, {"seconds": 21, "bpm": 124, "style": "dance"}),
        (WAVE, {"seconds": 45, "form": "intro A B A"}),
        (typed_tune(), {"seconds": 40}),
        (typed_tune(), {"seconds": 40, "bpm": 120}),
    ):
        yield pytest.param(source, choices, marks=pytest.mark.slow, id=str(choices))


@pytest.mark.parametrize(("source", "choices"), list(lengths()))
def test_a_sound_file_is_as_long_as_was_asked_and_has_died_away(source, choices):
    lifemusic.save(song := compose(source, **choices), "song.toml")
    lifemusic.export(lifemusic.load_piece("song.toml"), "song.wav")
    frames, rate = wav_frames("song.wav")
    assert len(frames) / rate == pytest.approx(choices["seconds"], abs=0.02)
    assert song.bpm == choices.get("bpm", song.bpm)
    assert 0.7 < song.sections[song.form.split()[-1]].tail < 3.5
    # The instruments have faded by themselves, before the file's own fade would matter.
    untrimmed = {name: replace(each, tail=None) for name, each in song.sections.items()}
    lifemusic.export(replace(song, sections=untrimmed), "free.wav")
    free = wav_frames("free.wav")[0]
    assert np.abs(free[len(frames) :]).max(initial=0) < 0.01 * np.abs(free).max()


@pytest.mark.slow
@pytest.mark.parametrize("style", ["pop", "folk", "nocturne"])
def test_every_length_fits_near_the_usual_tempo_and_opens_within_six_seconds(style):
    usual = compose(WAVE, style=style, form="A").bpm
    for seconds in (12, 17, 23, 29, 44, 61, 100, 333):
        song = compose(WAVE, style=style, seconds=seconds)
        timeline = Song(song)
        places = list(timeline.placements())
        assert sum(map(timeline.seconds, places)) + timeline.tail_s == pytest.approx(
            seconds, abs=0.01
        )
        assert song.bpm == pytest.approx(usual, rel=0.2)
        assert places[0].entry.name != "intro" or timeline.seconds(places[0]) < 6


def test_a_tune_too_long_for_its_seconds_gives_its_opening_and_says_so():
    with pytest.warns(lifemusic.errors.LifeMusicWarning, match="first . bars"):
        assert compose(typed_tune(), seconds=6).form == "Theme Coda"


@pytest.mark.slow
@pytest.mark.parametrize(("asked", "names"), [("B", "B"), ("a", "A1 A2"), ("A2", "A2"), ("C", "C")])
def test_redoing_a_section_leaves_every_note_of_the_others(song, asked, names):
    new = compose(song, redo=asked)
    assert {each[0] for each in heard(new) ^ heard(song)} == set(names.split())
    if asked in "BC":
        assert new.sections[asked].earliest != song.sections[asked].earliest
    assert compose(new, redo=asked).sections not in (new.sections, song.sections)
    for note in (n for n in lifemusic.notes(new) if n.voice == "melody"):
        assert note.cell in new.world.advance(note.generation).cells()


def test_a_redo_keeps_to_the_song_when_its_drawing_has_been_cleared(song):
    cleared = replace(song, drawing=replace(song.drawing, world=World()))
    assert compose(cleared, redo="A2").sections == compose(song, redo="A2").sections


def test_a_variation_of_a_given_tune_can_be_redone():
    song = compose(typed_tune(), form="Theme one two")
    assert {each[0] for each in heard(compose(song, redo="two")) ^ heard(song)} == {"two"}


def test_a_redone_section_keeps_its_edits_but_for_the_tune(song):
    section = replace(song.sections["B"], chords="IV V", bpm=150, mute=["bass"])
    new = compose(arrangement.with_section(song, "B", section), redo="B").sections["B"]
    assert new == replace(section, tune=new.tune, generations=new.generations) != section


@pytest.mark.parametrize(
    ("name", "words"),
    [("X", "no section 'X'; choose from A1, B"), ("intro", "no tune"), (2, "name")],
)
def test_what_cannot_be_redone_says_why(song, name, words):
    with pytest.raises(InputError, match=words):
        compose(song, redo=name)


def test_an_older_song_composes_and_says_why_it_cannot_be_redone():
    older = lifemusic.load_piece(SAMPLES / "song-v2.toml")
    assert compose(older, form="A").sections["A"].tune
    with pytest.raises(InputError, match="does not keep the drawing"):
        compose(older, redo="A")


def test_a_note_on_a_dead_cell_is_the_only_change_and_its_cell_lives(song):
    section = song.sections["B"]
    alive = set(song.world.advance(section.earliest).cells())
    dead = [(x, y) for x in range(0, 16, 3) for y in range(4) if (x, y) not in alive]
    new = arrangement.with_section(song, "B", replace(section, tune=[*section.tune[1:], *dead]))
    now, before = (heard(each, lambda n: n.voice not in WITH_THE_TUNE) for each in (new, song))
    added, gone = now - before, before - now
    assert (len(added), len(gone)) == (len(dead), 1)
    assert {each[1] for each in added | gone} == {"melody"}
    assert set(dead) <= set(Song(new).first_state(Entry("B")).world.cells())


def test_new_chords_leave_the_tune_as_it_is(song):
    new = changes.with_song_settings(song, None, {"chords": "F#m B7 Eb"})
    tunes = (heard(each, lambda note: note.voice == "melody") for each in (song, new))
    assert next(tunes) == next(tunes)
    assert heard(new) != heard(song)


def test_a_section_alone_plays_the_tune_that_it_has_in_the_song(song):
    timeline = Song(song)
    alone = make_clip(timeline.section_piece("B"), timeline.first_state(Entry("B")))
    within = [n for n in lifemusic.notes(song) if (n.section, n.voice) == ("B", "melody")]
    assert [n.pitch for n in alone.notes if not n.voice] == [n.pitch for n in within]


def test_a_later_generation_varies_a_written_tune_on_its_live_cells(song):
    later = replace(song, form="B'")
    notes = [note for note in lifemusic.notes(later) if note.voice == "melody"]
    alive = song.world.advance(song.sections["B"].earliest + 1).cells()
    assert notes and all(note.cell in alive for note in notes)
    assert {note.cell[0] for note in notes} <= {note.x for note in song.sections["B"].tune}


@pytest.mark.parametrize("tune", ["C5", [(0,)], [(0, 0, 0, -1)], [(0.5, 1)]])
def test_a_bad_tune_is_refused(tune):
    with pytest.raises(InputError, match="tune"):
        lifemusic.Section(tune=tune)


def test_a_piece_of_version_3_opens_whole():
    song = lifemusic.load_piece(shutil.copy(SAMPLES / "song-v3.toml", "song.toml"))
    assert dict(song.choices) == {
        "style": "folk",
        "mood": "sad",
        "seconds": 30,
        "voice": {"instrument": "bell"},
    }
    assert (song.title, song.drawing.world.population) == ("Nuit d'été", 64)
    assert (song.voices[0].level, song.voices[0].pan, song.voices[0].reverb) == (-4.5, -0.25, 0.5)
    assert sorted(
        (n.tick, n.end_tick, n.channel, n.pitch, n.velocity) for n in lifemusic.notes(song)
    ) == midi_notes(SAMPLES / "song-v3.mid")
    lifemusic.save(song, "again.toml")
    assert lifemusic.load_piece("again.toml") == song


def test_a_band_of_version_3_keeps_its_settings_and_its_notes():
    song = lifemusic.load_piece(shutil.copy(SAMPLES / "band-v3.toml", "song.toml"))
    chorus, bridge, doubling = song.sections["B"], song.sections["C"], song.voices[-1]
    assert (song.groove, bridge.groove) == ("pop", "half-time")
    assert (chorus.energy, chorus.build, chorus.transition) == (0.75, 0.25, "fill")
    assert (doubling.min_energy, doubling.level, doubling.pan) == (0.95, -9, 0.3)
    assert sorted(
        (n.tick, n.end_tick, n.channel, n.pitch, n.velocity) for n in lifemusic.notes(song)
    ) == midi_notes(SAMPLES / "band-v3.mid")
    lifemusic.save(song, "again.toml")
    assert lifemusic.load_piece("again.toml") == song
