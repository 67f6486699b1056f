"""MIDI learn, with what each kind of knob sends."""

from pathlib import Path

import pytest

from lifemusic.control import map_file
from lifemusic.control.addresses import CONTROLS
from lifemusic.control.map_file import Target
from tests.control.test_knobs import BPM, MUTE, mapped


def high_first(value, number=1):
    return [(number, value >> 7), (number + 32, value & 127)]


def low_first(value, number=1):
    return high_first(value, number)[::-1]


def nrpn(value, parameter=300, halves=high_first):
    return [(99, parameter >> 7), (98, parameter & 127), *halves(value, 6)]


FINE = {
    "high half first": (high_first, "14-bit CC 1"),
    "low half first": (low_first, "14-bit CC 1"),
    "on the bank's controllers": (lambda value: low_first(value, 0), "14-bit CC 0"),
    "on the data controllers": (lambda value: high_first(value, 6), "14-bit CC 6"),
    "NRPN": (nrpn, "NRPN 300"),
    "NRPN, low half first": (lambda value: nrpn(value, halves=low_first), "NRPN 300"),
    "NRPN, backwards": (lambda value: [(98, 44), (99, 2), *low_first(value, 6)], "NRPN 300"),
    "NRPN, then none": (lambda value: [*nrpn(value), (101, 127), (100, 127)], "NRPN 300"),
    "RPN": (lambda value: [(101, 0), (100, 1), *high_first(value, 6)], "RPN 1"),
}


def learnt():
    return [(str(each.source), each.mode) for each in map_file.load(Path("map.toml")).assignments]


@pytest.fixture
def rig(rigs):
    rig = rigs(knob_map=mapped())
    rig.knobs.learn(BPM)
    return rig


def tempos(rig, moves):
    found = []
    for pairs in moves:
        rig.burst(*pairs)
        rig.run()
        found.append(rig.piece.bpm)
    return found


@pytest.mark.parametrize("start", [0, 120, 8192])
@pytest.mark.parametrize("kind", FINE)
def test_a_fine_knob_is_one_knob_with_14_bits(rig, rigs, kind, start):
    sends, name = FINE[kind]
    tempos(rig, map(sends, range(start, start + 20, 5)))
    rig.run(1)
    assert learnt() == [(f"{name} on channel 1", "absolute")]
    for each in (rig, rigs(knob_map=map_file.load(Path("map.toml")))):
        moves = map(sends, (0, 16383, 8192, 8192 + 90, 0))
        assert tempos(each, moves)[1:] == [240, 135, 136, 30]


@pytest.mark.parametrize("sends", [high_first, low_first])
def test_halves_that_come_in_different_frames_make_one_value(rigs, sends):
    rig = rigs(knob_map=mapped('address = "/bpm"; cc14 = 1'))
    tempos(rig, map(sends, (0, 8191)))
    for number, value in sends(8192):
        rig.cc(number, value)
        assert rig.piece.bpm == 135


def test_a_high_half_that_is_sent_only_when_it_changes(rig):
    for value in range(8100, 8300, 10):
        rig.burst(*high_first(value)[value != 8200 :])
    assert learnt() == [("14-bit CC 1 on channel 1", "absolute")]
    moves = [high_first(0), high_first(8192), [(33, 90)]]
    assert tempos(rig, moves)[1:] == [135, 136]


def test_a_parameter_that_is_chosen_once_and_has_7_bits(rigs):
    rig = rigs(knob_map=mapped())
    rig.burst((99, 2), (98, 44))
    rig.knobs.learn(BPM)
    rig.cc(6, 30, 31, 32, 33)
    rig.run(1)
    assert learnt() == [("NRPN 300 on channel 1", "absolute")]
    assert tempos(rig, [[(6, 127)], [(6, 0)], nrpn(9000, parameter=301)]) == [240, 30, 30]


def test_two_parameters_are_two_knobs(rig):
    tempos(rig, [nrpn(5000), nrpn(5010)])
    rig.knobs.learn(Target(CONTROLS["/voice/1/volume"]))
    tempos(rig, [nrpn(5000, 301), nrpn(5010, 301)])
    rig.burst(*nrpn(16383), *nrpn(16383, 301), *nrpn(0))
    assert (rig.piece.bpm, rig.piece.voices[0].volume) == (30, 127)


def test_a_parameter_that_is_stepped(rig):
    before, up, down = rig.piece.bpm, *([(99, 2), (98, 44), (number, 0)] for number in (96, 97))
    assert tempos(rig, [up, up, up, down]) == [before, before + 1, before + 2, before + 1]


@pytest.mark.parametrize("number", [0, 6, 33, 38, 96, 99])
def test_a_plain_knob_may_have_any_number(rig, number):
    rig.cc(number, 30, 31, 32)
    rig.run(1)
    assert learnt() == [(f"CC {number} on channel 1", "absolute")]
    rig.cc(number, 127)
    assert rig.piece.bpm == 240


@pytest.mark.parametrize("bank", [[(0, 0), (32, 0)], [(0, 121), (32, 3)], [(0, 1)], [(32, 5)]])
@pytest.mark.parametrize("target", [BPM, MUTE], ids=str)
@pytest.mark.parametrize("gap_s", [0, 0.2])
def test_a_program_is_learnt_and_not_its_bank(rig, bank, target, gap_s):
    rig.knobs.learn(target)
    for pair in bank:
        rig.burst(pair)
        rig.run(gap_s)
    rig.knobs.receive(bytes([0xC0, 5]))
    rig.run()
    assert learnt() == [("program 5 on channel 1", "absolute")]


def test_a_pad_is_learnt_and_not_its_fine_velocity(rig):
    rig.knobs.receive(bytes([0xB0, 88, 40]))
    rig.knobs.receive(bytes([0x90, 36, 100]))
    rig.run(1)
    assert learnt() == [("note 36 on channel 1", "absolute")]


ENCODERS = [
    *((mode, ()) for mode in ("1/127", "65/63", "1/65", "17/15", "127/0")),
    *(("65/63", (64,)), ("1/127", (64,)), ("127/0", (64,)), ("17/15", (16,))),
    *(("65/63", (0,)), ("17/15", (0,))),
]


@pytest.mark.parametrize("turns", ["ud", "uuu", "ddd", "uuuddd", "du"])
@pytest.mark.parametrize(("mode", "rest"), ENCODERS, ids=str)
def test_an_endless_encoder_moves_one_step_a_click(rig, mode, rest, turns):
    before, sent = rig.piece.bpm, dict(zip("ud", map(int, mode.split("/")), strict=True))

    def turn(clicks):
        rig.cc(16, *(value for click in clicks for value in (sent[click], *rest)))
        rig.run(1)

    turn(turns)
    if learning := rig.knobs.learning:
        assert learning.needs_other_way
        assert {sent[click] for click in turns} == {127}
        turn("d" if "u" in turns else "u")
    assert rig.piece.bpm == before
    turn("uuuud")
    turn("du")
    assert learnt() == [("CC 16 on channel 1", mode)]
    assert rig.piece.bpm == before + 3


@pytest.mark.parametrize(
    "values",
    [
        (0, 1, 2, 3),
        (15, 16, 17, 16, 15),
        (63, 64, 65),
        (125, 126, 127),
        (3, 2, 1, 0),
        (120, 123, 126, 127, 127),
        (2, 3, 3, 4, 5, 6),
    ],
)
def test_an_ordinary_knob_is_not_taken_for_an_encoder(rig, values):
    rig.cc(16, *values)
    rig.run(1)
    assert learnt() == [("CC 16 on channel 1", "absolute")]


def test_a_map_of_an_earlier_release_may_use_the_parts_of_a_parameter_as_knobs(rigs):
    volumes = (f'address = "/voice/{n}/volume"; cc = {cc}' for n, cc in enumerate((6, 38, 99), 1))
    rig = rigs(knob_map=mapped(*volumes))
    for value in (0, 16383, 20 << 7 | 30):
        rig.burst(*nrpn(value, parameter=value))
    assert [voice.volume for voice in rig.piece.voices[:3]] == [20, 30, 20]
