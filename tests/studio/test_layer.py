"""The master tempo and the mixer, which lie over a song."""

from dataclasses import replace
from pathlib import Path

import pytest

import lifemusic
from lifemusic import Section, Voice
from lifemusic.formats.exports.export import Export
from lifemusic.music.song import section_piece
from lifemusic.studio.actions import perform
from tests.helpers import finish, run_for, run_until, settle
from tests.studio.stage import SONG, assert_same_sound, begin, mixed_onsets, onsets, timed_file


def in_file(piece):
    lifemusic.export(piece, "written.mid")
    return timed_file(Path("written.mid").read_bytes())


def of_voice(song, name, key):
    pieces = (section_piece(song, section) for section in song.sections.values())
    return [getattr(v, key) for piece in pieces for v in piece.voices if v.name == name]


def turn_everything(studio):
    perform(studio, "master_tempo", 1.25)
    for index, key, amount in (0, "level", -6), (1, "pan", 0.5), (1, "reverb", 0.2):
        studio.mixer.set_fader(index, key, amount)


def test_the_master_tempo_scales_every_section_and_ramp(stage, output):
    studio = stage(SONG)
    perform(studio, "master_tempo", 2)
    begin(studio)
    finish(studio)
    assert_same_sound([(2 * t, m) for t, m in output.timed], in_file(SONG))


def test_the_faders_act_after_each_sections_own_mix(stage, output):
    studio = stage(SONG)
    turn_everything(studio)
    begin(studio)
    finish(studio)
    notes = sorted((n, key[0]) for key, each in mixed_onsets(output.timed).items() for n in each)
    lead = list(dict.fromkeys(note[2:] for note, channel in notes if channel == 1))
    low = list(dict.fromkeys(note[2:] for note, channel in notes if channel == 2))
    assert lead == [(50, 64, 40), (60, 96, 40), (100, 64, 40)]  # -12 dB, -9 dB, and D's guest.
    assert low == [(100, 96, 65), (100, 32, 65)]


def test_turning_all_away_and_back_leaves_no_trace(stage, output):
    studio = stage(SONG)
    begin(studio)
    turn_everything(studio)
    perform(studio, "toggle_mute", 1)
    perform(studio, "nudge_bpm", 7)
    run_until(studio, lambda: studio.document.section == "B")
    assert studio.performance.tempo == pytest.approx(157 / 120) and studio.mixer.is_muted(1)
    assert studio.document.piece == section_piece(SONG, SONG.sections["B"])
    for change in (-7, -30):
        perform(studio, "nudge_bpm", change)
    perform(studio, "toggle_mute", 1)
    for index, key in (0, "level"), (1, "pan"), (1, "reverb"):
        assert not studio.performance.neutral
        studio.mixer.set_fader(index, key, 0)
    document = studio.document
    assert studio.performance.neutral and document.song is SONG
    assert not (document.unsaved or document.can_undo)


def test_an_edit_under_the_layer_writes_only_itself(stage):
    plain, layered = stage(SONG), stage(SONG)
    turn_everything(layered)
    begin(layered)
    for studio in (plain, layered):
        studio.settings.set_voice(octave=4)
    assert layered.document.song == plain.document.song != SONG


def test_a_mute_follows_its_voice_and_a_sections_rest_is_no_mute(stage, output):
    studio = stage(SONG)
    perform(studio, "card", 2)
    settle(studio)
    assert studio.document.piece.voices[1].mute and not studio.mixer.is_muted(1)
    perform(studio, "toggle_mute", 1)
    begin(studio)
    finish(studio)
    assert {note[1] for note in onsets(output.timed)} == {1}


def test_a_card_that_plays_alone_has_the_layer_and_the_sketch_has_not(stage, output):
    studio = stage(SONG)
    perform(studio, "toggle_mute", 0)
    for place, channels in (0, {2}), (None, {1, 2}):
        studio.select_card(place)
        output.timed.clear()
        begin(studio, "play")
        finish(studio)
        assert {note[1] for note in onsets(output.timed)} == channels


def test_without_a_section_the_faders_edit_the_piece(stage):
    studio = stage(replace(SONG, sections={}, form=None))
    studio.mixer.set_fader(0, "level", -3)
    perform(studio, "toggle_mute", 1)
    perform(studio, "nudge_bpm", 5)
    piece = studio.document.song
    assert (piece.voices[0].level, piece.voices[1].mute, piece.bpm) == (-3, True, 125)
    assert studio.performance.neutral and studio.mixer.address(1, "pan") == "/voice/2/pan"


def test_an_export_has_the_layer_but_not_solo(stage, output):
    studio = stage(SONG)
    turn_everything(studio)
    begin(studio)
    finish(studio)
    perform(studio, "toggle_solo", 0)
    perform(studio, "export", Export.of_song("shared.mid", SONG, 0))
    settle(studio)
    assert_same_sound(output.timed, timed_file(Path("shared.mid").read_bytes()))


def test_keep_mix_writes_what_is_heard_as_one_step_of_undo(stage, output):
    studio = stage(SONG)
    turn_everything(studio)
    perform(studio, "save", Path("song.toml"))
    settle(studio)
    assert "Keep mix" in studio.notices.latest.text and lifemusic.load_piece("song.toml") == SONG
    begin(studio)
    run_for(studio, 4)
    perform(studio, "keep_mix")
    finish(studio)
    perform(studio, "save", Path("song.toml"))
    settle(studio)
    assert studio.performance.neutral and "Keep mix" not in studio.notices.latest.text
    assert_same_sound(output.timed, in_file(lifemusic.load_piece("song.toml")))
    perform(studio, "undo")
    assert studio.document.song is SONG and not studio.document.can_undo


def test_a_mute_that_was_kept_can_be_lifted_and_the_arrangement_is_still_there(stage):
    studio = stage(SONG)
    for wanted in ([True] * 4, [False, False, True, False]):
        perform(studio, "toggle_mute", 1)
        perform(studio, "keep_mix")
        assert of_voice(studio.document.song, "low", "mute") == wanted
        assert studio.mixer.is_muted(1) == wanted[0]


def test_voices_with_one_name_have_a_fader_each(stage):
    sections = {"A": Section(voices={"twin": {"level": -10}})}
    studio = stage(replace(SONG, voices=[Voice(name="twin")] * 2, sections=sections, form="A"))
    studio.mixer.set_fader(1, "level", 3)
    perform(studio, "keep_mix")
    assert of_voice(studio.document.song, "twin", "level") == [-10, -7]


def test_reset_mix_and_another_file_both_clear_the_layer(stage):
    studio = stage(SONG)
    lifemusic.save(SONG, "other.toml")
    for action in (["reset_mix"], ["open", "other.toml"]):
        turn_everything(studio)
        perform(studio, *action)
        settle(studio)
        assert studio.performance.neutral and not studio.document.unsaved


def test_a_sweep_waits_for_the_player_and_its_last_value_is_heard(stage, output):
    studio = stage(SONG)
    begin(studio)
    before = studio.transport.position.revision
    for step in range(1, 51):
        perform(studio, "master_tempo", 1 + step / 100)
    run_for(studio, 0.1)
    heard = studio.transport.position
    assert (heard.revision - before, studio.player.clock.bpm(heard.tick)) == (2, 180)
