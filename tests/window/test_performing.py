"""What lies over a song is never lost or left on unseen."""

import pytest

import lifemusic

pytestmark = pytest.mark.slow


@pytest.fixture
def performer(newcomer):
    newcomer.app.shell.perform("seconds", 20)
    newcomer.keys("J Space")
    return newcomer


def test_undoing_the_song_ends_its_master_tempo_and_its_recording(performer):
    performer.keys(". Ctrl+R")
    studio = performer.studio
    assert studio.performance.tempo > 1 and studio.step_input.recording
    performer.keys("Ctrl+Z")
    assert studio.performance.neutral and not studio.step_input.recording


@pytest.mark.parametrize(("answer", "is_kept"), [("Enter", True), ("W", False)])
def test_quitting_offers_to_keep_the_mix(performer, answer, is_kept):
    performer.keys("Ctrl+S Enter")
    performer.click("bass")
    performer.keys(f"Ctrl+Q {answer} Enter")
    assert not performer.app.shell.running
    assert lifemusic.load_piece("glider.toml").voices[2].mute == is_kept


def test_the_menu_resets_the_mix_and_the_length_follows_the_master_tempo(performer):
    performer.app.shell.perform("master_tempo", 2)
    assert performer.studio.song.minutes == "0:10"
    performer.click("Menu", "Reset mix")
    assert performer.studio.song.minutes == "0:20"


def test_the_studio_shows_the_master_tempo_while_stopped(performer):
    performer.app.shell.perform("master_tempo", 2)
    performer.keys("V")
    bpm = 2 * performer.studio.document.piece.bpm
    shown = [getattr(w, "text", "") for group in performer.app.view.groups for w in group.widgets]
    assert performer.studio.mode is None and f"{round(bpm, 1):g} bpm  4/4" in shown


def test_a_solo_is_named_in_the_simple_window_and_ends_with_its_piece(performer):
    performer.keys("Ctrl+S Enter")
    performer.app.shell.perform("toggle_solo", 1)
    performer.studio.notices.say("")
    assert performer.app.view.hints.current("").text.startswith("A solo is on")
    performer.app.shell.open("glider.toml")
    performer.wait()
    assert not performer.studio.mixer.has_solo


def test_a_song_keeps_its_drawing_until_another_is_drawn(performer):
    drawing = performer.studio.document.song.drawing
    performer.keys("C PageDown Ctrl+S Enter")
    assert lifemusic.load_piece("glider.toml").drawing.world == drawing.world
    performer.click("Mood: any", "sad")
    song = performer.studio.document.song
    assert not performer.errors and song.drawing.world == drawing.world and "minor" in song.key


def test_a_section_is_renamed_though_the_song_has_played_on(performer):
    studio = performer.studio
    performer.keys("Q F2")
    others = studio.song.entries[1:]
    performer.wait(lambda: studio.song.place == 1)
    performer.type("mine")
    performer.keys("Enter")
    assert studio.song.entries[0].name == "mine" and studio.song.entries[1:] == others
