"""Knobs and pads: the map, pick-up and learning."""

from pathlib import Path

import pytest

from lifemusic import LifeMusicError
from lifemusic.control import map_file
from lifemusic.control.addresses import CONTROLS
from lifemusic.control.map_file import Target
from lifemusic.midi.messages import note_off, note_on

BPM, MUTE = Target(CONTROLS["/bpm"]), Target(CONTROLS["/voice/2/mute"])


def mapped(*entries):
    Path("map.toml").write_text(
        "".join(f"[[control]]\n{e.replace('; ', chr(10))}\n" for e in entries)
    )
    return map_file.load(Path("map.toml"))


def test_a_knob_picks_up_and_its_sweep_is_one_undo(rigs):
    rig = rigs(knob_map=mapped('address = "/voice/1/volume"; cc = 7'))
    before = rig.piece.voices[0].volume
    rig.cc(7, 0, 10, 20)
    assert rig.piece.voices[0].volume == before
    assert "up to pick up" in rig.studio.notices.latest.text
    rig.cc(7, 127, 60, 5)
    assert rig.piece.voices[0].volume == 5
    rig.run(1)
    rig.send("/undo")
    assert (rig.piece.voices[0].volume, rig.document.can_undo) == (before, False)
    rig.cc(7, 6, 7)
    assert rig.piece.voices[0].volume == before


def test_two_knobs_at_once_do_not_fill_the_undo_history(rigs):
    rig = rigs(knob_map=mapped('address = "/swing"; cc = 1', 'address = "/bpm"; cc = 2'))
    before = rig.piece
    for value in range(0, 128, 4):
        rig.cc(1, value)
        rig.cc(2, value)
    assert (rig.piece.swing, rig.piece.bpm) == (0.73, 235)
    rig.send("/undo")
    rig.send("/undo")
    assert rig.piece == before


def test_a_range_narrows_a_knob_and_may_turn_it_round(rigs):
    rig = rigs(knob_map=mapped('address = "/bpm"; cc = 1; range = [140, 80]'))
    rig.cc(1, 0, 127)
    assert rig.piece.bpm == 80


def test_learning_replaces_and_forgetting_removes(rigs):
    rig = rigs(knob_map=mapped('address = "/swing"; cc = 21', 'address = "/bpm"; cc = 5'))
    rig.knobs.learn(BPM)
    rig.cc(21, 30)
    rig.run()
    assert (
        Path("map.toml")
        .read_text()
        .endswith('.\n\n[[control]]\naddress = "/bpm"\ncc = 21\nchannel = 1\n')
    )
    rig.knobs.forget(BPM)
    rig.run()
    assert map_file.load(Path("map.toml")).assignments == []
    assert not rig.knobs.receive(bytes([0xB0, 21, 40]))


def test_a_pad_is_no_key_but_a_key_that_was_down_comes_up(rig):
    assert not rig.knobs.receive(note_on(10, 36, 90))
    rig.knobs.learn(MUTE)
    assert not rig.knobs.receive(note_off(10, 36))
    for muted in (False, True, False):  # The first hit only teaches it.
        assert rig.knobs.receive(note_on(10, 36, 90))
        assert rig.knobs.receive(note_off(10, 36))
        rig.run()
        assert rig.piece.voices[1].mute == muted
    assert not rig.knobs.receive(note_on(1, 36, 90))


@pytest.mark.parametrize(("taught", "after_release"), [((127, 0), True), ((127,), False)])
def test_a_sprung_button_toggles_and_a_latching_one_switches(rig, taught, after_release):
    rig.knobs.learn(MUTE)
    rig.cc(48, *taught)
    rig.run(1)
    rig.cc(48, 127)
    assert rig.piece.voices[1].mute
    rig.cc(48, 0)
    assert rig.piece.voices[1].mute == after_release


def test_a_pad_sets_its_value_or_steps_through_the_choices(rigs):
    pads = 'address = "/bpm"; value = 77; program = 3', 'address = "/voice/1/direction"; note = 1'
    rig = rigs(knob_map=mapped(*pads))
    for message in (bytes([0xC4, 3]), note_on(1, 1, 9), note_on(1, 1, 9)):
        rig.knobs.receive(message)
    rig.run()
    assert (rig.piece.bpm, rig.piece.voices[0].direction) == (77, "bounce")


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ('address = "/bmp"; cc = 1', "control 1: there is no address"),
        ('address = "/bpm"', "one of cc, cc14, note, program, nrpn"),
        ('address = "/bpm"; cc = 128', "from 0 to 127"),
        ('address = "/bpm"; cc = 1; mode = "endless"', "choose from absolute"),
        ('address = "/key"; cc = 1; range = [1, 2]', "a range is for a number"),
        ('address = "/bpm"; note = 1; value = nan', "must be a number"),
        ("address = ", "not TOML"),
    ],
)
def test_a_mistake_in_a_map_is_named(entry, words):
    with pytest.raises(LifeMusicError, match=rf"map\.toml: .*{words}"):
        mapped(entry)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("plain", "typed"), [(" ", "\N{NO-BREAK SPACE}"), ("\n", "\r")])
def test_a_map_is_the_same_with_other_spaces_and_line_ends(plain, typed, encoding):
    clean = mapped('address = "/key"; value = "D minor"; note = 1', 'address = "/bpm"; nrpn = 300')
    clean.path.write_bytes(
        f"# Mine\n{clean.path.read_text()}".replace(plain, typed).encode(encoding)
    )
    assert map_file.load(clean.path) == clean


def test_a_map_that_is_no_text_is_named():
    Path("map.toml").write_bytes(b"PK\3\4\0\0 a word processor's file")
    with pytest.raises(LifeMusicError, match="save the map as plain text"):
        map_file.load(Path("map.toml"))


def test_a_broken_remembered_map_is_left_alone(rigs, monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_config_path", lambda *_, **__: tmp_path)
    Path("map.toml").write_text("[[control")
    rig = rigs(knob_map=map_file.remembered())
    rig.knobs.learn(BPM)
    rig.cc(21, 30, 31)
    assert "cannot be remembered" in rig.studio.notices.latest.text
    assert Path("map.toml").read_text() == "[[control"
