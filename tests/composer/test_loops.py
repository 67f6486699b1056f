"""Songs that are composed to go round."""

from pathlib import Path

import pytest
import soundfile

import lifemusic
from lifemusic import LifeMusicError
from lifemusic.music.song import Song
from lifemusic.piece import tonality
from lifemusic.piece.piece import chords_of
from lifemusic.theory import harmony
from lifemusic.theory.timing import COMMON_TIME, Context


def last_and_first_chord(piece):
    song = Song(piece)
    last, first = (song.section_piece(song.entries[n].name) for n in (-1, 0))
    return [chords_of(p).chords_in(tonality.key_of(p))[n] for p, n in ((last, -1), (first, 0))]


@pytest.mark.parametrize(
    ("source", "choices"),
    [
        ("hill", {"seconds": 5}),
        ("hill", {"seconds": 15, "mood": "sad"}),
        ("hill", {"seconds": 16, "bpm": 120, "style": "lofi"}),
        ("hill", {"seconds": 20, "form": "intro A B end"}),
        ("glider", {"seconds": 30, "style": "waltz"}),
        ("pulsar", {"seconds": 47.3, "style": "folk"}),
    ],
)
def test_a_loop_has_its_length_no_intro_or_ending_and_a_chord_that_leads_back(source, choices):
    song = lifemusic.compose(lifemusic.load(source), loop=True, **choices)
    assert Song(song).length_s() == pytest.approx(choices["seconds"], abs=1e-4)
    assert all(each.tune and not each.ending and not each.tail for each in song.sections.values())
    last, first = last_and_first_chord(song)
    assert (last.root - first.root) % 12 in (5, 7, 10)
    final = [note for note in lifemusic.notes(song) if note.voice == song.voices[0].name][-1]
    assert final.pitch % 12 in last.classes or final.end_s < choices["seconds"] - 60 / song.bpm


@pytest.mark.parametrize(("seconds", "style"), [(18, "pop"), (30, "chip"), (60, "folk")])
def test_at_a_given_tempo_the_last_section_is_cut_short_to_fit(seconds, style):
    choices = {"seconds": seconds, "bpm": 120, "style": style, "meter": "4/4"}
    song = lifemusic.compose(lifemusic.load("hill"), loop=True, **choices)
    *others, last = Song(song).placements()
    assert Song(song).length_s() == pytest.approx(seconds)
    assert all(each.end_tick - each.tick >= 4 * 1920 for each in others)
    ending, opening = (
        harmony.piece_harmony(chords_of(p), tonality.key_of(p), COMMON_TIME)
        for p in (last.piece, others[0].piece)
    )
    chord = ending.chords[ending.index_at(Context(), last.end_tick - last.tick - 1)]
    assert (chord.root - opening.chords[0].root) % 12 in (5, 7, 10)
    assert max(note.end_s for note in lifemusic.notes(song)) <= seconds + 0.05
    again = lifemusic.compose(song, redo=song.form.split()[-1])
    assert again != song and Song(again).length_s() == pytest.approx(seconds)


def test_a_section_is_found_by_its_title(cli):
    cli("compose hill --seconds 30 -o song.toml")
    for name in ("B", "chorus"):
        cli(f"export song.toml --loop --from {name} -o {name}.mid")
    assert Path("B.mid").read_bytes() == Path("chorus.mid").read_bytes()


def test_given_chords_stay():
    song = lifemusic.compose(lifemusic.load("hill"), loop=True, seconds=16, chords="C F G C")
    assert {Song(song).section_piece(name).chords for name in song.sections} == {"C F G C"}


def test_a_length_that_is_not_whole_bars_at_a_given_tempo_names_one_that_is():
    with pytest.raises(LifeMusicError, match=r"a loop of 15 seconds .* ask for 14\.4 seconds"):
        lifemusic.compose(lifemusic.load("hill"), loop=True, seconds=15, bpm=100)


def test_a_saved_loop_stays_one_until_told_otherwise(cli):
    cli("compose hill --loop --seconds 8 -o loop.toml")
    cli("compose loop.toml --seed 3 -o again.wav")
    cli("compose loop.toml -o score.musicxml")
    assert "export it as a loop" in cli("export loop.toml -o plain.wav")[1]
    said = cli("export loop.toml --loop --stems -o x.wav")[1]
    assert "files, x.wav to x-" in said
    assert {soundfile.info(f"{each}.wav").frames for each in ("again", "x", "x-bass")} == {352800}
    cli("compose loop.toml --no-loop -o song.toml")
    song = lifemusic.load_piece("song.toml")
    assert song.form.endswith("end") and "loop" not in song.choices
