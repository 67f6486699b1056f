"""What the user is told when a result may not be what was meant."""

import shutil
import warnings
from pathlib import Path

import pytest

import lifemusic
from lifemusic.cli import arguments
from lifemusic.errors import LifeMusicWarning
from tests.parts import ROOT


def sample(name):
    return shutil.copy(ROOT / "tests" / "samples" / name, name)


@pytest.mark.parametrize("target", ["a.mid", "a.wav", "a.png", "out"])
def test_a_mostly_silent_export_says_so(cli, target):
    line = f"export pentagenarian --bpm 1000 -o {target}"
    assert "7 of the 12 generations are silent; --revive or --hold" in cli(f"{line} -n 12")[1]
    for options in ("-n 10", "-n 12 --revive", "-n 12 --hold"):
        assert "silent" not in cli(f"{line} {options}")[1]


def test_long_rests_and_muted_voices_are_silence_too(cli):
    assert "silent for 90% of its length" in cli("export glider -n 1 --no-trim -o a.mid")[1]
    assert "silent; every voice is muted" in cli("export glider --volume 0 -o a.mid")[1]
    assert "silent" not in cli("export glider --gate 0.05 -o a.mid")[1]


def test_a_program_gets_a_warning_and_its_paths():
    with pytest.warns(LifeMusicWarning, match="whole export is silent"):
        assert lifemusic.export(lifemusic.World(), "a.mid") == [Path("a.mid")]


def test_a_quoted_version(cli):
    assert "version must be a number" in cli("show", sample("quoted-version.toml"), code=2)[1]


@pytest.mark.parametrize(
    "text", [None, "#Life 1.05\n#P 9 -11\n.*\n..*\n***\n", "#R 9 -11\nx = 3, y = 3\nbo$2bo$3o!"]
)
def test_cells_that_name_their_place_can_be_put_back(cli, text):
    name = sample("placed-glider.lif")
    if text:
        Path(name).write_text(text)
    assert "--at 9,9 puts them back" in cli(f"show {name}")[1]
    assert cli(f"evolve {name} --at 9,9 --to 0 -o a.rle")[1] == ""
    assert lifemusic.load("a.rle").cells() == [(9, 9), (10, 9), (10, 11), (11, 9), (11, 10)]


def test_cells_lost_to_a_wrap(cli):
    line = f"evolve {sample('row-of-six.rle')} --to 0"
    assert "leaves 4 of 6; a wrap of 6x1" in cli(f"{line} --wrap 4x4")[1]
    assert cli(f"{line} --wrap 6x4 --at 3,3")[1] == ""
    Path("a.toml").write_text('version = 1\nwrap = [4, 4]\n[world]\ncells = "6o!"')
    assert "leaves 4 of 6" in cli("evolve a.toml --to 0")[1]


@pytest.mark.parametrize("ours", [True, False])
def test_a_macrocell_file_cut_at_the_end_of_a_line(ours):
    lifemusic.save(lifemusic.load("acorn").advance(300), "a.mc")
    lines = Path("a.mc").read_text().splitlines(True)
    lines = lines if ours else ["[M2] (golly)\n", *lines[2:]]
    for count in range(2 if ours else 4, len(lines) + 1):
        Path("cut.mc").write_text("".join(lines[:count]))
        with warnings.catch_warnings(record=True, action="always") as seen:
            lifemusic.load("cut.mc")
        assert ["cut short" in str(each.message) for each in seen] == [True] * (count < len(lines))


def test_single_quotes_work_in_cmd_exe(monkeypatch):
    monkeypatch.setattr(arguments.sys, "platform", "win32")
    args = arguments.parse(["show", "'tis.rle"])
    assert args.source == "'tis.rle"
    args = arguments.parse(["show", "--notes", "'C5", ".", "E5'", "--track='a'", "-n", "'2**3'"])
    assert (args.notes, args.track, args.generations) == ("C5 . E5", "a", 8)
