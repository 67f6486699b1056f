"""Addresses, as every kind of remote reaches them."""

import gc
import math
from pathlib import Path

import pytest

import lifemusic
from lifemusic import LifeMusicError, Piece, Playback, Section, World
from lifemusic.control.addresses import CONTROLS, OF_ACTION
from lifemusic.piece.piece import PIECE_SETTINGS
from lifemusic.piece.settings import Number
from lifemusic.piece.voice import VOICE_SETTINGS
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.studio.actions import ACTIONS
from tests.helpers import GLIDER, Recorder, left_on, pitches
from tests.parts import ROOT, until

SONG = ROOT / "examples" / "waltz-song.toml"
FILES_AND_DEVICES = {"open", "save", "save_take", "export", "copy", "paste", "output", "title"}
UNDER_ANOTHER_NAME = {"toggle_mute", "toggle_solo", "card", "drop_card", "retake_card"}
UNDER_ANOTHER_NAME |= {"song_style"}  # It is /style and then /compose.


def test_every_setting_and_musical_action_is_listed(cli):
    listed = {line.split()[0] for line in cli("controls")[0].splitlines()}
    assert {f"/{key}" for key in PIECE_SETTINGS} | {"/play", "/section", "/cell"} <= listed
    assert {f"/voice/N/{key}" for key in VOICE_SETTINGS} <= listed
    assert ACTIONS.keys() - OF_ACTION.keys() == FILES_AND_DEVICES | UNDER_ANOTHER_NAME


def test_every_control_takes_its_values_while_playing_and_writes_no_file(rigs):
    sections = {"A": Section(bars=1), "B": Section(start=1, bars=1)}
    rig = rigs(Piece(World(GLIDER), sections=sections, form="A B"))
    for address, control in CONTROLS.items():
        if control.voice or address in ("/compose", "/discover"):
            continue
        rig.send("/play")
        for value in list(control.positions(rig.studio))[1:2]:
            rig.send(address, value)
            rig.send("/undo")
    assert pitches(rig.output.messages)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("address", "sent", "kept"),
    [
        ("/bpm", 96, 96),
        ("/key", "Dm", "D minor"),
        ("/voice/2/mute", 1.0, True),
        ("/voice/3/volume", 63.7, 64),
        ("/voice/2/solo", "on", True),
        ("/voice/1/instrument", 40.0, "40"),
        ("/voice/1/max_notes", "default", None),
        ("/generation", 12, 12),
        ("/wrap", "40X15", "40x15"),
        ("/style", "pop", "pop"),
        ("/fader/bpm", 0.0, 30),
        ("/fader/bpm", 0.5, 135),
        ("/fader/bpm", 1, 240),
        ("/fader/voice/2/pan", 0.25, -0.5),
        ("/fader/voice/2/mute", 0.9, True),
        ("/fader/voice", 1.0, 4),
    ],
)
def test_a_value_is_set(rig, address, sent, kept):
    rig.send(address, sent)
    rig.run()
    assert CONTROLS[address.removeprefix("/fader")].get(rig.studio) == kept


def test_a_fader_reaches_both_ends_of_every_number(rig):
    numbers = [each for each in CONTROLS.values() if isinstance(each.takes, Number) and each.get]
    for control in numbers:
        if control.voice or control.is_action or control.address.startswith(("/section", "/sec")):
            continue
        for share in (1, 0):
            rig.send(f"/fader{control.address}", float(share))
            assert control.share_of(rig.studio, control.get(rig.studio)) == share, control.address
        rig.send("/undo")
    assert not rig.said


def test_a_faders_sweep_launches_each_section_once(rigs):
    rig = rigs(lifemusic.load_piece(SONG))
    rig.send("/fader/section", 0.0)
    rig.send("/fader/section", 0.01)
    assert (rig.studio.mode, rig.studio.launcher.waiting) == (Mode.SONG, None)
    rig.send("/fader/section", 1.0)
    assert rig.studio.launcher.place


@pytest.mark.parametrize(
    "message",
    [
        ("/bmp", 90),
        ("/save", "a.toml"),
        ("/quit",),
        (None,),
        ("/bpm",),
        ("/bpm", 90, 91),
        ("/bpm", math.nan),
        ("/bpm", 1e9),
        ("/voice/1/volume", math.inf),
        ("/voice/1/mute", math.nan),
        ("/voice/1/root", math.nan),
        ("/voice/1/name", "x" * 300),
        ("/generation", 10**15),
        ("/diameter", 2000),
        ("/rule", "B3/S23:T99999,99999"),
        ("/fader/bpm", 96),
        ("/fader/bpm", math.nan),
        ("/fader/bmp", 0.5),
        ("/fader/cell", 0.5),
        ("/cell", 1),
        ("/cell", math.nan, 0, 1),
    ],
)
def test_a_wrong_message_is_refused_as_it_comes(rig, message):
    with pytest.raises(LifeMusicError):
        rig.send(*message)
    assert not rig.remote.requests


def test_a_missing_voice_or_section_is_reported_once(rig):
    for _ in range(2):
        rig.send("/voice/9/mute", 1)
        rig.send("/section", "Z")
    assert [line.split(":")[0] for line in rig.said] == ["/voice/9/mute", "/section"]
    assert not rig.document.can_undo


def test_a_section_is_launched_by_the_title_on_its_card(rigs):
    rig = rigs(lifemusic.compose(lifemusic.load("glider"), form="intro A1 B A2 B end"))
    for title, place in ("chorus", 2), ("Verse", 3), ("Chorus", 4), ("Verse 1", 1), ("Ending", 5):
        rig.send("/stop")
        rig.send("/section", title)
        assert (rig.studio.song.place, rig.said) == (place, [])


def test_play_and_stop_are_a_daws_buttons_and_do_not_end_the_program(rigs):
    rig = rigs(lifemusic.load_piece(SONG))
    rig.send("/play", 0.0)
    assert rig.studio.mode is None
    last = len(rig.studio.song.entries) - 1
    rig.send("/section", last + 1)
    rig.send("/play", 1.0)
    assert (rig.studio.mode, rig.studio.song.place) == (Mode.SONG, last)
    rig.send("/stop")
    assert (rig.studio.mode, rig.remote.finished) == (None, False)
    rig.send("/play")
    assert rig.studio.song.place == last
    while rig.studio.mode:
        rig.run(0.05)
    assert rig.remote.finished


def test_a_flood_keeps_the_last_value_every_cell_and_the_order_of_actions(rigs):
    rig = rigs(Piece(World()))
    send = rig.remote.requests.send
    for message in (("/bpm", [90]), ("/keep", []), ("/bpm", [91])):
        send(*message)
    for n in range(3000):
        send("/bpm", [50 + n % 100])
        send("/cell", [n, 0, 1])
        send("/next_voice", [])
    assert len(rig.remote.requests) < 80
    rig.run(1)
    assert (rig.piece.bpm, rig.document.world.population) == (149, 3000)
    assert rig.document.song.sections["A"].bpm == 90


class Kept(Recorder):
    latest = None

    def __init__(self, spec):
        super().__init__(spec)
        Kept.latest = self


@pytest.fixture
def sent():
    Kept.latest = None
    return lambda: list(Kept.latest.messages) if Kept.latest else []


def test_python_changes_every_section_of_a_song(sent):
    sections = {"A": Section(bars=1), "B": Section(start=1, bars=1)}
    song = Piece(World(GLIDER), bpm=900, sections=sections, form="A B " * 200)
    with Playback(song, 0, 0, OutputSpec(Kept)) as playback:
        playback.set("/voice/1/octave", 1)
        until(lambda: len(last := pitches(sent())[-16:]) == 16 and max(last) < 60)


def test_python_sets_what_is_playing(sent):
    frozen = gc.get_freeze_count()
    with Playback(Piece(World(GLIDER), bpm=600), 0, 10**6, OutputSpec(Kept)) as playback:
        for wrong in (("/bpm", 0), ("/tempo", 90), ("/voice/2/mute", 1), ("/section", "B")):
            with pytest.raises(LifeMusicError):
                playback.set(*wrong)
        playback.set("/voice/1/octave", 1)
        playback.set("/follow", True)
        until(lambda: any(pitch < 60 for pitch in pitches(sent())))
        playback.set("/stop")
        until(lambda: sent()[-1][0] == 0xB0 and not left_on(sent()))
        heard = len(pitches(sent()))
        playback.set("/play")
        until(lambda: len(pitches(sent())) > heard)
        assert playback.playing
    assert gc.get_freeze_count() <= frozen
