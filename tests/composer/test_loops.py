"""Songs that are composed to go round."""

import pytest
import soundfile

import lifemusic
from lifemusic import LifeMusicError
from lifemusic.music.song import Song
from lifemusic.piece import tonality
from lifemusic.piece.piece import chords_of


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
    said = cli("export loop.toml --loop --stems -o x.wav")[1]
    assert "files, x.wav to x-" in said
    assert {soundfile.info(f"{each}.wav").frames for each in ("again", "x", "x-bass")} == {352800}
    cli("compose loop.toml --no-loop -o song.toml")
    song = lifemusic.load_piece("song.toml")
    assert song.form.endswith("end") and "loop" not in song.choices
