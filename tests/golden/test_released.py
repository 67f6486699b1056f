"""What each release offered is still there. record.py says where the records come from."""

import json
import shlex
from pathlib import Path

import pytest

import lifemusic
from lifemusic.cli.main import main
from tests.golden import record

HERE = Path(__file__).parent


def recorded(kind):
    lines = (
        line for path in HERE.glob(f"*/{kind}.jsonl") for line in path.read_text().splitlines()
    )
    cases = list(map(json.loads, lines))
    assert cases
    return pytest.mark.parametrize("case", cases, ids=[case["name"] for case in cases])


@recorded("pieces")
def test_a_saved_piece_gives_the_same_notes_and_saves_as_it_opened(case):
    Path("a.toml").write_text(case["piece"], "utf-8")
    piece = lifemusic.load_piece("a.toml")
    lifemusic.export(piece, "a.mid", generations=case["generations"])
    assert record.midi_contents("a.mid") == case["tracks"]
    lifemusic.save(piece, "again.toml")
    assert lifemusic.load_piece("again.toml") == piece


@recorded("commands")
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
        main([*case["name"].split(), "--help"])
    assert case["flags"].items() <= record.flags(capsys.readouterr().out).items()
