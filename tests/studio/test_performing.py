"""The mixer, changes that wait for the bar, and takes."""

import io
from dataclasses import replace

import mido
import pytest

import lifemusic
from lifemusic.editing import styles
from lifemusic.midi import messages
from lifemusic.studio.actions import perform
from tests.helpers import Recorder, left_on, make_studio, run_for, run_until, settle

BAR_S = 2.0
SOUP = lifemusic.load("r-pentomino").advance(40)


@pytest.fixture
def played():
    made = []

    def start(piece, *actions):
        studio = make_studio(piece, output := Recorder())
        made.append((studio, output))
        settle(studio)
        for action in actions or ["play_on"]:
            perform(studio, action)
            settle(studio)
        run_until(studio, lambda: studio.transport.position)
        return studio, output

    yield start
    for studio, output in made:
        studio.close()
        assert not left_on(output.messages)


def band(name="pop"):
    return replace(lifemusic.style(name, lifemusic.World(SOUP.cells())), bpm=120)


def song():
    return lifemusic.compose(lifemusic.load("glider"), bpm=120, form="intro A B", minutes=1)


def heard(studio, output, since=0, until=10**9):
    """Return the tick, channel, pitch and velocity of what was sent."""
    zero_s = studio.player.clock.seconds(0)
    ons = (
        (round((t - zero_s) * 960), m)
        for t, m in output.timed
        if messages.kind(m) == messages.NOTE_ON
    )
    return sorted((t, messages.channel(m), m[1], m[2]) for t, m in ons if since <= t < until)


def written(piece, since, until, shift=0, **where):
    found = (
        (n.tick + shift, n.channel, n.pitch, n.velocity) for n in lifemusic.notes(piece, **where)
    )
    return sorted(each for each in found if since <= each[0] < until)


def test_a_key_waits_for_the_bar_line_and_the_phrase_goes_on(played):
    studio, output = played(before := band())
    run_for(studio, 0.6)
    studio.settings.set_piece(key="A major")
    run_for(studio, 0.5)
    assert (studio.launcher.waiting, studio.document.piece.key) == ("A major", "F major")
    run_for(studio, 3)
    assert studio.launcher.waiting is None
    assert heard(studio, output, 0, 1920) == written(before, 0, 1920)
    assert heard(studio, output, 1920, 3840) == written(studio.document.piece, 1920, 3840)
    assert written(before, 1920, 3840) != heard(studio, output, 1920, 3840)


def test_a_style_starts_on_the_bar_line_whatever_is_turned_meanwhile(played):
    studio, output = played(before := band())
    run_for(studio, 0.6)
    perform(studio, "style", "folk")
    perform(studio, "next_style")
    assert studio.launcher.waiting == "dance"
    run_until(studio, lambda: not studio.launcher.waiting)
    studio.mixer.written.set_volume(0, 50)
    run_for(studio, 2.5)
    assert styles.style_of(replace(studio.document.piece, voices=band("dance").voices)) == "dance"
    assert heard(studio, output, 0, 1920) == written(before, 0, 1920)
    assert heard(studio, output, 1920, 3840) == written(studio.document.piece, 1920, 3840, 1920)


def test_undo_takes_back_what_waits_and_stopping_makes_it(played):
    studio, _ = played(band())
    perform(studio, "style", "folk")
    perform(studio, "undo")
    run_for(studio, 3)
    assert styles.style_of(studio.document.piece) == "pop"
    perform(studio, "style", "folk")
    perform(studio, "stop")
    settle(studio)
    assert styles.style_of(studio.document.piece) == "folk"


def test_a_style_keeps_the_users_tempo_and_key_but_not_the_old_styles(studio):
    def after(*names):
        for name in names:
            perform(studio, "style", name)
        return studio.document.piece.bpm, studio.document.piece.key

    studio.document.open(lifemusic.Piece(SOUP))
    assert after("pop", "ensemble") == (108, None)
    studio.settings.set_voice(root="E")
    assert after("harp") == (76, "E major")
    studio.settings.set_piece(bpm=104, key="F major")
    assert after("pop", "dance", "ambient") == (104, "F major")


@pytest.mark.slow
def test_a_card_launches_at_the_next_bar(played):
    studio, output = played(piece := song(), "play_song")
    run_for(studio, 0.7)
    perform(studio, "next_card", 1)
    perform(studio, "next_card", 1)
    assert (studio.launcher.waiting, studio.launcher.place, studio.song.place) == ("B", 2, 0)
    run_for(studio, 3 * BAR_S)
    assert studio.song.place == 2
    assert heard(studio, output, 0, 1920) == written(piece, 0, 1920)
    assert heard(studio, output, 1920, 5760) == written(piece, 1920, 5760, 1920, start="B")

    take = mido.MidiFile(file=io.BytesIO(studio.player.capture.midi()))
    tick, markers = 0, []
    for event in take.tracks[0]:
        tick += event.time
        markers += [(tick, event.text)] if event.type == "marker" else []
    assert markers == [(0, "intro"), (1920, "B")]


@pytest.mark.slow
def test_a_section_launches_from_the_sketch_and_gives_it_back(played):
    studio, output = played(piece := song(), "sketch", "play_on")
    studio.launch(1)
    run_for(studio, 2.2 * BAR_S)
    assert heard(studio, output, 1920, 3840) == written(piece, 1920, 3840, 1920, start="A")
    perform(studio, "stop")
    assert studio.document.section is None


def test_mute_and_solo_are_heard_at_once(played):
    studio, output = played(band())
    run_for(studio, 0.3)
    perform(studio, "toggle_mute", 3)
    run_for(studio, 1.7)
    perform(studio, "toggle_solo", 2)
    run_for(studio, 0.02)
    assert {channel for channel, _ in left_on(output.messages)} <= {3}
    run_for(studio, 2)
    perform(studio, "toggle_solo", 2)
    run_for(studio, 2)
    channels = [{n[1] for n in heard(studio, output, t, t + 1400)} for t in (400, 2000, 4000)]
    assert channels == [{1, 2, 3}, {3}, {1, 2, 3}]
    assert not any(voice.mute for voice in studio.document.piece.voices[:3])


def test_a_solo_ends_with_its_voice(played):
    studio, output = played(band())
    perform(studio, "toggle_solo", 3)
    perform(studio, "style", "harp")
    run_for(studio, 2 * BAR_S)
    assert not studio.mixer.is_solo(3) and heard(studio, output, 1920)


@pytest.mark.slow
def test_in_a_song_the_mixer_lasts_across_sections_and_keeps_their_arrangement(played):
    studio, _ = played(piece := song(), "play_song")
    studio.mixer.written.set_mute(1, True)
    assert "chords" not in {note.voice for note in lifemusic.notes(studio.document.song)}
    studio.mixer.written.set_mute(1, False)
    for level in (3, 0, 47):
        studio.mixer.written.set_volume(0, level, "knob")
    now, then = (
        max(n.velocity for n in lifemusic.notes(each) if n.voice == "melody")
        for each in (studio.document.song, piece)
    )
    assert now == pytest.approx(then / 2, abs=1)
    studio.mixer.written.set_volume(0, piece.voices[0].volume, "knob")
    assert studio.document.song == piece


@pytest.mark.slow
def test_faders_taken_to_zero_and_back_leave_the_song_as_it_was(played):
    piece = song()
    softer = replace(piece.sections["A"], voices={"melody": {"volume": 70}})
    studio, _ = played(
        piece := replace(piece, sections={**piece.sections, "A": softer}), "play_song"
    )
    for index in (0, 1):
        studio.mixer.written.set_volume(index, 0)
    assert not [note for note in lifemusic.notes(studio.document.song) if note.voice == "melody"]
    for index in (0, 1):
        studio.mixer.written.set_volume(index, piece.voices[index].volume)
    assert studio.document.song == piece
