"""What each release offered is still there. record.py says where the records come from."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import lifemusic
from lifemusic.cli.dispatch import main
from lifemusic.control import map_file, osc
from lifemusic.studio.devices import remembered
from tests.golden import record

HERE = Path(__file__).parent


def recorded(kind, quick_every=1):
    """Parametrise a test by the records of a kind. All but each `quick_every`th are slow."""
    lines = (
        line for path in HERE.glob(f"*/{kind}.jsonl") for line in path.read_text().splitlines()
    )
    cases = list(map(json.loads, lines))
    assert cases
    params = [
        pytest.param(case, id=case["name"], marks=[pytest.mark.slow] if n % quick_every else [])
        for n, case in enumerate(cases)
    ]
    return pytest.mark.parametrize("case", params)


@recorded("pieces", quick_every=10)
@pytest.mark.filterwarnings("ignore:the whole export is silent")
def test_a_saved_piece_gives_the_same_notes_and_saves_as_it_opened(case):
    Path("a.toml").write_text(case["piece"], "utf-8")
    piece = lifemusic.load_piece("a.toml")
    lifemusic.export(piece, "a.mid", generations=case["generations"])
    assert record.midi_contents("a.mid") == case["tracks"]
    if "sources" in case:
        assert record.sources(piece, case["generations"]) == case["sources"]
    lifemusic.save(piece, "again.toml")
    assert lifemusic.load_piece("again.toml") == piece


@recorded("commands", quick_every=3)
def test_a_command_gives_the_same_notes(case):
    assert main(["export", *shlex.split(case["name"]), "-o", "a.mid"]) == 0
    assert record.midi_contents("a.mid") == case["tracks"]


@recorded("signatures")
def test_a_public_name_takes_the_same_arguments(case):
    now, then = record.signatures()[case["name"]], case["parameters"]
    by_position = [each for each in then if each[1] != "KEYWORD_ONLY"]
    assert now[: len(by_position)] == by_position
    assert [each for each in then if each not in now] == []
    assert [name for name, kind, default in now if default is None] == [
        name for name, kind, default in then if default is None
    ]


@recorded("flags")
def test_a_command_has_the_same_flags(case, capsys):
    with pytest.raises(SystemExit):
        main(["help", case["name"] or "window"])
    assert case["flags"].items() <= record.flags(capsys.readouterr().out).items()


@recorded("addresses")
def test_an_osc_address_takes_what_it_took(case, cli):
    now = record.addresses(cli("controls")[0])
    for address, took in case["takes"].items():
        if re.fullmatch(r"\S+ to \S+", took):
            (low, high), (was_low, was_high) = (
                map(float, each.split(" to ")) for each in (now[address], took)
            )
            assert low <= was_low and high >= was_high, address
        elif "..." in took:
            assert address in now
        else:
            assert now[address] == took, address
    assert osc.REPLY == "/reply"


def test_a_knob_map_opens_whole():
    links = map_file.load(HERE / "73dfce0" / "map.toml", must_exist=True).assignments
    assert [(str(each.source), str(each.target), each.mode, each.span) for each in links] == [
        ("CC 74 on channel 1", "/bpm", "absolute", (80, 140)),
        ("CC 7", "/voice/2/volume", "absolute", None),
        ("CC 64 on channel 2", "/loop", "toggle", None),
        ("CC 20", "/swing", "1/127", None),
        ("CC 21", "/voice/1/last_column", "65/63", None),
        ("CC 22", "/master_volume", "1/65", None),
        ("note 36 on channel 10", "/play", "absolute", None),
        ("note 37 on channel 10", "/section B", "absolute", None),
        ("program 3", "/style waltz", "absolute", None),
    ]


def test_remembered_devices_open_whole():
    remembered.path().parent.mkdir()
    shutil.copy(HERE / "73dfce0" / "devices.toml", remembered.path())
    assert remembered.load() == remembered.Remembered(
        output="Studio Synth:0",
        midi_in="Küche Keys",
        clock="midi",
        clock_in="DAW Clock",
        clock_options=("start-on-pulse",),
        send_clock=True,
        routes={"drums": "virtual", "2": "synth", "second fiddle": "Fonts/GM.sf2"},
    )
