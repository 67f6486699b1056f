"""The Share dialog."""

import os
from pathlib import Path

import mido
import pytest
import soundfile

from lifemusic.window.widgets import Entry, Readout

pytestmark = pytest.mark.slow


@pytest.fixture
def composer(newcomer):
    newcomer.app.shell.perform("seconds", 8)
    newcomer.keys("J Space")
    newcomer.click("Share")
    return newcomer


def texts(user):
    return [w.text for w in user.app.shell.dialogs[-1].widgets if isinstance(w, Readout)]


def test_the_title_names_the_file_and_the_song_and_then_the_folder_is_shown(composer, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    composer.type('Été: 100% "mine"')
    composer.keys("Enter")
    assert os.listdir() == ["Été 100% mine.mp3"]
    assert soundfile.SoundFile("Été 100% mine.mp3").title == 'Été: 100% "mine"'
    assert composer.studio.document.song.title == 'Été: 100% "mine"'
    composer.click("Show the folder  (F)")
    assert opened == [Path.cwd().as_uri()]


@pytest.mark.parametrize(
    ("clicks", "name", "start"),
    [
        (["For a DAW"], "glider.mid", b"MThd"),
        (["To print"], "glider.musicxml", b"<?xml"),
        (["To send", ".mp3  compressed sound", ".wav  sound"], "glider.wav", b"RIFF"),
    ],
)
def test_a_purpose_picks_the_format_and_any_other_can_be_chosen(composer, clicks, name, start):
    composer.click(*clicks, "Export  (Enter)")
    assert os.listdir() == [name] and Path(name).read_bytes().startswith(start)


def test_a_game_gets_a_loop_of_one_section_or_of_a_song_that_was_composed_as_one(composer):
    composer.click("For a game")
    assert any("has an ending" in text for text in texts(composer))
    card = composer.studio.song.outline.cards[composer.studio.song.place]
    composer.click("The whole song, 0:08")
    composer.keys("Down Enter Enter Enter")
    seconds = 4 * card.bars * 60 / card.place.piece.bpm
    assert soundfile.info("glider-Verse.ogg").duration == pytest.approx(seconds, abs=0.001)
    assert b"LOOPSTART=0" in Path("glider-Verse.ogg").read_bytes()
    composer.click("Length: 8 seconds", "as a loop", "Share", "For a game")
    assert not any("has an ending" in text for text in texts(composer))


def test_stems_leave_out_a_muted_voice_and_say_that_a_solo_does_not_count(composer):
    composer.keys("Esc")
    composer.click("bass")
    composer.app.shell.perform("toggle_solo", 0)
    composer.click("Share", "For a DAW", "Stems")
    assert any(text.startswith("A solo is on") for text in texts(composer))
    composer.click("Export  (Enter)")
    assert {"glider.wav", "glider-melody.wav", "glider-chords.wav"} <= set(os.listdir())
    assert "glider-bass.wav" not in os.listdir()


def test_a_solo_does_not_hide_the_warning_about_an_ending(composer):
    composer.app.shell.perform("toggle_solo", 0)
    composer.click("For a game")
    assert all(any(words in text for text in texts(composer)) for words in ("solo", "an ending"))


def test_declining_to_replace_a_file_goes_back_to_what_was_chosen(composer):
    Path("Mine.ogg").write_text("older")
    composer.type("Mine")
    composer.click("For a game", "Export  (Enter)")
    composer.keys("Esc")
    next(w for w in composer.app.shell.dialogs[-1].widgets if isinstance(w, Entry)).select()
    composer.type("Mine 2")
    composer.keys("Enter")
    assert Path("Mine.ogg").read_text() == "older"
    assert b"LOOPSTART=0" in Path("Mine 2.ogg").read_bytes()


def test_a_mid_for_each_generation_is_one_click_away(newcomer):
    newcomer.click("Share", "A .mid for each generation", "Export  (Enter)")
    assert sorted(os.listdir("glider")) == [f"gen-000{n}.mid" for n in range(8)]
    assert mido.MidiFile("glider/gen-0007.mid").length > 0


@pytest.mark.parametrize("title", ["Night\nwalk", "می\u200cشنوم", "\u200d", "a\xa0b"])
def test_a_title_that_is_not_touched_stays_as_it_is(newcomer, title):
    newcomer.app.shell.perform("title", title)
    song = newcomer.studio.document.song
    newcomer.keys("E Enter")
    assert newcomer.studio.document.song is song and song.title == title and os.listdir()


def test_a_typed_name_with_a_dot_gets_its_suffix(newcomer):
    newcomer.keys("E")
    [w for w in newcomer.app.shell.dialogs[-1].widgets if isinstance(w, Entry)][-1].select()
    newcomer.type("take 2.5")
    newcomer.keys("Enter")
    assert os.listdir() == ["take 2.5.mid"]


def test_a_typed_name_keeps_all_but_its_suffix(newcomer):
    os.mkdir("out")
    newcomer.keys("E")
    path = [w for w in newcomer.app.shell.dialogs[-1].widgets if isinstance(w, Entry)][-1]
    path.select()
    newcomer.type("out/v1.2.wav")
    newcomer.click("To print", "For a DAW")
    newcomer.keys("Enter")
    assert os.listdir("out") == ["v1.2.mid"]


def test_a_title_does_not_pass_to_another_pattern(newcomer):
    newcomer.app.shell.perform("title", "Mine")
    newcomer.app.shell.open("pulsar")
    newcomer.wait()
    assert newcomer.studio.document.song.title is None
