"""Pause, seek, and looping a section."""

from dataclasses import replace

import pytest

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.errors import InputError
from lifemusic.midi import messages
from lifemusic.music.song import Song, SongStart
from lifemusic.playback.clocks.clock import InternalClock
from lifemusic.playback.clocks.midi_follower import MidiClockFollower
from lifemusic.studio.actions import perform
from tests.helpers import clips, finish, left_on, pitches, run_for, run_until, settle
from tests.studio.stage import SONG, begin

ENDLESS = replace(SONG, sections={}, form=None)
BEAT, BAR = 480, 1920


def played(song, place=0, since=0, until=10**9, loops=False):
    """Return the pitches of a song from a place, between two ticks that count from there."""
    found = []
    for clip in Song(song).clips(SongStart(place), loops):
        if clip.state.tick >= until:
            break
        found += [note.pitch for note in clip.notes if since <= note.tick < until]
    return found


def run_to(studio, tick):
    run_until(studio, lambda: studio.transport.position and studio.transport.tick >= tick)


def test_a_song_goes_on_from_the_beat_of_its_pause(stage, output):
    studio = stage(SONG)
    begin(studio)
    run_to(studio, 3 * BAR + BEAT + 300)
    perform(studio, "pause")
    run_for(studio, 0.1)
    assert not left_on(output.messages) and studio.transport.paused and studio.mode is None
    output.timed.clear()
    run_for(studio, 5)
    assert studio.transport.song_position == (1, 5 / 8) and not output.timed
    for _ in range(4):  # Before it has sounded, and just after.
        perform(studio, "pause")
    perform(studio, "play_on")
    finish(studio)
    rest = played(SONG, since=3 * BAR + BEAT)
    assert pitches(output.messages)[-len(rest) :] == rest
    assert len(pitches(output.messages)) < len(rest) + 4 and studio.transport.song_position is None


@pytest.mark.parametrize("action", ["play_on", "loop", "play"])
def test_endless_play_goes_on_from_the_beat_of_its_pause(stage, output, action):
    studio = stage(ENDLESS)
    begin(studio, action)
    bar = 0 if action == "play" else 2
    run_to(studio, bar * BAR + BEAT + 300)
    mode = studio.mode
    perform(studio, "pause")
    run_for(studio, 3)
    assert not left_on(output.messages)
    output.timed.clear()
    perform(studio, "pause")
    run_to(studio, (bar + 1) * BAR - 100)
    clip = clips(ENDLESS, 1, bar if action == "play_on" else 0)[0]
    assert pitches(output.messages) == [n.pitch for n in clip.notes if n.tick % BAR >= BEAT]
    assert studio.mode is mode


def test_a_held_note_is_struck_again_after_a_pause(stage, output):
    studio = stage(Piece(World([(0, 0), (0, 1), (1, 0), (1, 1)]), [Voice(step="1/1")]))
    begin(studio, "loop")
    run_to(studio, BEAT + 100)
    held = left_on(output.messages)
    perform(studio, "pause")
    run_for(studio, 1)
    perform(studio, "pause")
    run_for(studio, 0.1)
    assert left_on(output.messages) == held != set()


@pytest.mark.parametrize("action", [["stop"], ["step"], ["card", 4], ["sketch"], ["delete"]])
def test_going_elsewhere_ends_a_pause(stage, action):
    studio = stage(SONG)
    begin(studio)
    run_for(studio, 1)
    perform(studio, "pause")
    perform(studio, *action)
    settle(studio)
    assert not studio.transport.paused and studio.transport.song_position is None


def test_drawing_in_a_pause_keeps_the_pause_and_the_sections_start(stage):
    studio = stage(SONG)
    begin(studio)
    run_to(studio, BAR + 100)
    perform(studio, "pause")
    studio.cells.press((5, 9))
    settle(studio)
    assert set(studio.document.song.sections["A"].world.cells()) == {*SONG.world.cells(), (5, 9)}
    assert studio.transport.song_position == (0, 0.5)


def test_a_follower_of_our_clock_is_told_where_it_goes_on(stage, output):
    studio = stage(SONG)
    studio.player.set_clock(InternalClock(), send_clock=True)
    begin(studio)
    run_to(studio, 2 * BAR + BEAT + 100)
    for _ in range(2):
        perform(studio, "pause")
        run_for(studio, 0.2)
    told = [m for m in output.messages if m[0] > 0xF0 and m[0] != messages.CLOCK]
    start, stop, on = (bytes([m]) for m in (messages.START, messages.STOP, messages.CONTINUE))
    assert told == [start, stop, messages.song_position(36), on]


@pytest.mark.parametrize("before", [[], ["play_song"], ["play_song", "pause"], ["sketch", "loop"]])
@pytest.mark.parametrize(("share", "bar"), [(0.3, 0), (0.7, 1), (1, 1)])
def test_a_seek_plays_from_the_bar_that_was_clicked(stage, output, before, share, bar):
    studio = stage(SONG)
    for action in before:
        perform(studio, action)
        run_for(studio, 0.3)
    perform(studio, "seek", 2, share)
    sent = len(output.messages)
    run_until(studio, lambda: studio.transport.song_position)
    assert studio.transport.song_position == (2, pytest.approx(bar / 2, abs=0.01))
    assert studio.player.clock.bpm(bar * BAR) == pytest.approx(100 + bar * 40 * 4 / 7, abs=0.01)
    finish(studio)
    assert pitches(output.messages[sent:]) == played(SONG, 2, bar * BAR)


@pytest.mark.parametrize("action", [["pause"], ["seek", 1, 0]])
def test_a_clock_that_is_followed_keeps_the_position(stage, action):
    studio = stage(SONG)
    studio.player.set_clock(MidiClockFollower("drums"), False)
    perform(studio, "play_song")
    with pytest.raises(InputError, match=r"follows the clock of drums; \w+ it there"):
        perform(studio, *action)


def test_a_section_loops_until_the_next_is_launched_and_the_song_then_goes_on(stage, output):
    studio = stage(SONG)
    begin(studio)
    run_to(studio, BAR)
    perform(studio, "loop_section")
    run_to(studio, 6 * BAR + 100)
    perform(studio, "card", 3)
    assert (studio.launcher.waiting, studio.launcher.place) == ("D", 3)
    run_to(studio, 9 * BAR + 100)
    perform(studio, "loop_section")
    finish(studio)
    looped = played(SONG, 0, until=2 * BAR) * 3 + played(SONG, 0, until=BAR)
    assert pitches(output.messages) == looped + played(SONG, 3, until=BAR) * 2 + played(SONG, 3)


def test_the_last_section_loops_too(stage):
    studio = stage(SONG)
    perform(studio, "seek", 4, 0.5)
    run_for(studio, 1)
    perform(studio, "loop_section")
    run_for(studio, 10)
    assert studio.transport.song_position == (4, pytest.approx(0.25, abs=0.02))


def test_drawing_on_a_looping_section_is_heard_on_the_next_pass(stage, output):
    studio = stage(SONG)
    perform(studio, "loop_section")
    begin(studio)
    run_to(studio, BAR + 100)  # In its second generation.
    studio.cells.press((5, 9))
    run_for(studio, 0.2)
    studio.cells.drag((7, 9))
    studio.mixer.set_fader(0, "level", -6)
    run_for(studio, 0.1)
    assert messages.control_change(1, 7, 50) in output.messages  # A fader does not wait.
    run_to(studio, 4 * BAR - 100)
    drawn = studio.document.song
    cells = {*SONG.world.cells(), (5, 9), (6, 9), (7, 9)}
    assert set(drawn.sections["A"].world.cells()) == cells
    first, second = (played(song, until=2 * BAR) for song in (SONG, drawn))
    assert pitches(output.messages) == first + second and first != second
    perform(studio, "undo")
    assert studio.document.song is SONG and studio.mode


def test_a_looping_section_leads_into_itself():
    song = Song(lifemusic.compose(lifemusic.load("glider"), form="A B", chords="C G Am F"))
    changed = replace(song.piece.sections["A"], transition="pickup", chords="F C G G")
    song = Song(replace(song.piece, sections={**song.piece.sections, "A": changed}))
    onward, looped = (next(song.placements(loops=loops)).transition for loops in (False, True))
    assert (onward.chord.root, looped.chord.root) == (0, 5)  # B begins on C, and A on F.
