"""Tempo, bars, start and stop between the studio and a Link that has no network."""

import sys
from dataclasses import replace
from itertools import groupby, pairwise

import pytest

from lifemusic import Piece, Section, World
from lifemusic.cli.dispatch import main
from lifemusic.midi import messages
from lifemusic.playback.clocks import link as link_clock
from lifemusic.playback.clocks.clock import ClockSpec, InternalClock
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.actions import perform
from tests.helpers import Recorder, finish, left_on, make_studio, run_for, run_until
from tests.playback.fake_link import FakeLink
from tests.scheduler import ManualScheduler

BLOCK = Piece(World([(0, 0), (1, 0), (0, 1), (1, 1)]), bpm=100)
"""It sounds on every beat."""


SONG = replace(
    BLOCK, sections={"A": Section(bars=1), "B": Section(bars=1, bpm=120, end_bpm=90)}, form="A B"
)


@pytest.fixture
def join(monkeypatch):
    studios = []

    def join(peers=1, piece=BLOCK, lead_s=0.0, options=(), clock=link_clock.LinkClock):
        scheduler = ManualScheduler()
        link = FakeLink(scheduler.now, 60, peers)
        monkeypatch.setattr(link_clock, "_new_link", lambda bpm: link)
        monkeypatch.setattr(link_clock, "_DELIVERY_S", 0)
        clock = clock(None, options)
        assert not link.enabled
        studios.append(make_studio(piece, Recorder(lead_s=lead_s), scheduler, clock=clock))
        return studios[-1], link

    yield join
    for studio in studios:
        assert not studio.notices.latest.error
        studio.close()
        assert not left_on(studio.player.output.main.messages)


def beats(studio):
    timed = studio.player.output.main.timed
    return sorted({round(t, 3) for t, m in timed if messages.kind(m) == messages.NOTE_ON})


def run_to(studio, time_s):
    run_for(studio, time_s - studio.now())


@pytest.mark.parametrize(("meter", "first_s"), [("4/4", 4), ("3/4", 3), ("7/8", 3.5)])
def test_joining_keeps_the_peers_tempo_and_starts_on_their_bar(join, meter, first_s):
    studio, link = join(piece=replace(BLOCK, meter=meter), lead_s=0.05)
    studio.play(Mode.ON)
    run_to(studio, 2)
    assert studio.transport.waiting
    assert (studio.notices.latest.text, link.state.isPlaying()) == ("Ableton Link: 1 peer", True)
    run_to(studio, first_s + 2.5)
    assert (beats(studio), link.state.tempo()) == ([first_s, first_s + 1, first_s + 2], 60)
    assert not studio.transport.waiting
    assert not studio.document.unsaved


def test_alone_it_has_the_pieces_tempo_and_starts_at_once(join):
    studio, link = join(peers=0)
    run_to(studio, 1.5)
    assert link.state.tempo() == 100
    studio.play(Mode.ON)
    run_for(studio, 1)
    assert beats(studio) == pytest.approx([1.52, 2.12], abs=0.02)


def test_tempo_goes_both_ways_stopped_and_playing(join):
    studio, link = join()
    run_to(studio, 2)
    studio.settings.set_piece(bpm=90)
    run_for(studio, 0.05)
    assert link.state.tempo() == 90
    studio.play(Mode.ON)
    link.peer_sets(240)
    run_for(studio, 4)
    assert studio.sync.bpm == link.state.tempo() == 240
    assert beats(studio)[-1] - beats(studio)[-2] == pytest.approx(0.25, abs=0.002)
    studio.settings.set_piece(bpm=150)
    run_for(studio, 1.5)
    assert link.state.tempo() == 150
    assert beats(studio)[-1] - beats(studio)[-2] == pytest.approx(0.4, abs=0.002)


def test_start_and_stop_go_both_ways(join):
    studio, link = join()
    run_to(studio, 3.985)
    link.peer_plays(True)  # So near the bar line that it has passed when our notes are ready.
    run_to(studio, 5.5)
    assert beats(studio) == [4, 5]
    link.peer_plays(False)
    run_for(studio, 0.1)
    assert (studio.mode, studio.sync.standing_by) == (None, True)
    assert not left_on(studio.player.output.main.messages)
    link.peer_plays(True)
    run_to(studio, 8.5)
    assert (beats(studio), studio.sync.standing_by) == ([4, 5, 8], False)
    studio.transport.stop()
    run_for(studio, 0.1)
    assert (link.state.isPlaying(), studio.mode, studio.sync.standing_by) == (False, None, False)


def test_one_generation_starts_on_a_beat_and_leaves_the_peers_alone(join):
    studio, link = join()
    run_to(studio, 1.5)
    studio.play(Mode.ONCE)
    finish(studio)
    assert (beats(studio), link.state.timeForIsPlaying()) == ([2, 3], 0)


@pytest.mark.parametrize("theirs", [False, True])
@pytest.mark.parametrize("ending", ["runs out", "quits", "leaves Link"])
def test_an_ending_leaves_the_peers_playing(join, theirs, ending):
    studio, link = join()
    link.peer_plays(theirs)
    studio.transport.last_generation = 0
    studio.play(Mode.ON)
    run_to(studio, 4.5)
    if ending == "runs out":
        finish(studio)
    elif ending == "quits":
        studio.player.close()
    else:
        studio.player.set_clock(InternalClock(), False)
    run_for(studio, 0.1)
    assert (link.peer_playing, link.enabled) == (True, ending == "runs out")


def test_with_tempo_only_no_start_or_stop_goes_either_way(join):
    studio, link = join(options=["tempo-only"])
    studio.play(Mode.ON)
    run_to(studio, 4.5)
    assert not link.peer_playing
    link.peer_plays(True)
    link.peer_plays(False)
    run_to(studio, 5.5)
    link.peer_plays(True)
    studio.transport.stop()
    run_to(studio, 9)
    assert (beats(studio), link.peer_playing) == ([4, 5], True)


@pytest.mark.parametrize(("peers", "options"), [(1, []), (1, ["send-tempo"]), (0, [])])
def test_peers_get_a_songs_tempos_only_if_asked_and_none_is_left_slow(join, peers, options):
    studio, link = join(peers, SONG, options=options)
    studio.play_song(0)
    run_to(studio, 1.1)
    tempos = []
    run_until(studio, lambda: tempos.append(link.state.tempo()) or not studio.mode)
    run_for(studio, 0.1)
    changes = [bpm for bpm, _ in groupby([*tempos, link.state.tempo()])]
    assert changes == ([60] if peers and not options else [100, 120, 110, 100, 90, 120])
    assert len(beats(studio)) == 8


def test_undoing_a_tempo_while_playing_reaches_the_peers(join):
    studio, link = join()
    studio.play(Mode.ON)
    run_to(studio, 4.5)
    studio.settings.set_piece(bpm=150)
    run_for(studio, 3)
    studio.undo()
    run_for(studio, 0.5)
    assert link.state.tempo() == 100


def switch(studio, kind, *options):
    studio.connections.choose_clock(ClockSpec(kind, None, options), lambda: pytest.fail("stopped"))


def gaps(times):
    return [later - earlier for earlier, later in pairwise(times)]


@pytest.mark.parametrize("mode", [Mode.ON, Mode.ONCE, Mode.SONG])
def test_with_no_peers_turning_link_on_and_off_moves_no_note(join, mode):
    piece = replace(SONG, form="A A A B") if mode is Mode.SONG else replace(BLOCK, bpm=20)
    heard = []
    for kinds in (("link", "internal"), ()):
        studio, _ = join(0, piece, lead_s=0.05, clock=InternalClock)
        studio.play(mode)
        for time_s, kind in zip((0.4, 2.7), kinds, strict=False):
            run_to(studio, time_s)
            switch(studio, kind)
        run_to(studio, 12)
        heard.append(studio.player.output.main.timed)
    assert [message for _, message in heard[0]] == [message for _, message in heard[1]]
    assert [t for t, _ in heard[0]] == pytest.approx([t for t, _ in heard[1]], abs=0.002)


@pytest.mark.parametrize("on_s", [0.3, 1.4, 2.2, 3.1, 4.9])
def test_music_that_is_playing_drifts_onto_the_peers_bar_and_plays_on_without_them(join, on_s):
    studio, link = join(clock=InternalClock, lead_s=0.05)
    studio.play(Mode.ON)
    run_to(studio, on_s)
    switch(studio, "link")
    run_to(studio, 20.5)
    joined = beats(studio)
    assert joined[-4:] == [17, 18, 19, 20] and (len(joined) - 1) % 4 == 0
    assert all(0.59 < gap < 1.34 for gap in gaps(joined))
    assert (link.state.tempo(), link.peer_playing) == (60, False)
    switch(studio, "internal")
    run_to(studio, 22)
    assert beats(studio)[len(joined) :] == pytest.approx([20.8, 21.4, 22], abs=0.02)


def test_a_start_that_waits_for_links_bar_plays_at_once_without_link(join):
    studio, _ = join()
    studio.play(Mode.ON)
    run_to(studio, 2)
    switch(studio, "internal")
    run_to(studio, 3)
    assert beats(studio) == pytest.approx([2.02, 2.62], abs=0.03)


def test_without_the_extra_one_line_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "link", None)
    assert main(["play", "glider", "--link"]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "pip install LinkPython-extern" in line


def test_the_master_tempo_and_a_pause_reach_the_peers_and_it_goes_on_in_their_bar(join):
    studio, link = join(piece=replace(BLOCK, sections={"A": Section(bars=8)}, form="A"))
    run_to(studio, 2)
    perform(studio, "play_song")
    run_to(studio, 6.5)  # It began at 4 s, so this is the third beat.
    perform(studio, "pause")
    run_to(studio, 8.5)
    assert not link.state.isPlaying()
    perform(studio, "pause")
    run_to(studio, 11.5)
    assert beats(studio) == [4, 5, 6, 10, 11] and link.state.isPlaying()
    perform(studio, "nudge_bpm", 5)
    run_for(studio, 0.5)
    assert link.state.tempo() == 65 and not studio.document.unsaved
