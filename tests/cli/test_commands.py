"""The command line: its results, its messages and its exit codes."""

import io
import json
import os
import sys
from pathlib import Path

import mido
import pytest

import lifemusic
from tests.helpers import midi_notes


def test_show_for_programs_and_for_people(cli):
    assert cli("show GLIDER --json -n 1") == (
        '{"generation": 0, "population": 5, "chords": [[77], [74, 77], [76, 77]]}\n',
        "",
    )
    assert cli("show pentagenarian -n 1")[0].splitlines() == [
        "generation 0, population 5: E5, E5+F5, rest, D5+F5",
        "forecast: falls silent at 5, for good",
    ]
    assert len(cli("show glider --json")[0].splitlines()) == 8


def test_json_keeps_chords_for_the_first_voice_and_adds_the_others(cli):
    line = json.loads(cli("show acorn --style ensemble --json -n 1 --from 40")[0])
    assert [voice["name"] for voice in line["voices"]] == ["lead", "chords", "bass", "drums"]
    assert line["chords"] == line["voices"][0]["chords"]


def test_standard_input_and_placing(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"3o$2bo$bo!")))
    assert json.loads(cli("show - --json -n 1 --at -1,-1")[0])["chords"] == [[74], [72, 74]]


def test_a_pattern_out_of_the_strip_gets_advice_that_works(cli):
    Path("ring.rle").write_text("500bo900$o999bo900$500b2o!")
    _, advice = cli("show ring.rle -n 1")
    assert "x 0..1000, y 0..1800" in advice
    corner = advice.split("--at ")[1].split(", or")[0]
    assert cli(f"show ring.rle -n 1 --at {corner}")[1] == ""


def test_random_tells_its_seed(cli):
    out, told = cli("show random --diameter 5 -n 2")
    assert cli(f"show random --diameter 5 -n 2 --seed {told.split()[-1]}") == (out, "")


def test_evolve_saves_a_world_that_sounds_the_same(cli):
    assert json.loads(cli("evolve acorn --to 100 --json -o a.rle")[0]) == {
        "generation": 100,
        "population": 76,
    }
    assert lifemusic.load("a.rle").cells() == lifemusic.load("acorn").advance(100).cells()
    assert "--at 2,2" in cli("evolve glider --to 4 -o a.cells")[1]
    assert "population 5" in cli("evolve glider --to 1e18 --wrap 40x15 --rule life")[0]


def test_export_to_a_folder_and_in_a_row(cli):
    cli("export pentagenarian -o out --from 3 -n 4 --bpm 90")
    assert sorted(os.listdir("out")) == [f"gen-000{n}.mid" for n in (3, 4, 5, 6)]
    assert midi_notes("out/gen-0004.mid") == [(0, 480, 1, 77, 80), (0, 480, 1, 79, 80)]
    assert mido.MidiFile("out/gen-0006.mid").length == pytest.approx(60 / 90, abs=1e-5)
    cli("export pentagenarian -o all.mid --from 3 -n 4")
    file = mido.MidiFile("all.mid")
    markers = [(event.text, event.time) for event in file.tracks[0] if event.type == "marker"]
    assert markers == [(f"generation {n}", t) for n, t in ((3, 0), (4, 1440), (5, 480), (6, 480))]
    assert (file.type, file.length) == (1, 3)


def test_a_piano_roll_shows_the_notes(cli):
    import pygame

    for source in ("glider", "pulsar"):
        cli(f"export {source} -o {source}.png")
    glider, pulsar = (
        pygame.surfarray.array3d(pygame.image.load(f"{n}.png")) for n in ("glider", "pulsar")
    )
    assert 0 < (glider[..., 1] > 150).sum() < (pulsar[..., 1] > 150).sum()


def test_the_lists(cli):
    assert len(cli("patterns")[0].splitlines()) >= 30
    assert cli("styles")[0].startswith("classic")
    assert "no MIDI port" in cli("ports --midi-api jack")[1]


def test_discover_saves_pieces(cli):
    rows = [
        json.loads(row)
        for row in cli("discover -o found --tries 300 --top 3 --seed 2 --json")[0].splitlines()
    ]
    assert [Path(row["piece"]) for row in rows] == sorted(Path("found").iterdir())
    shown = cli(f"show {rows[0]['piece']} -n 256 --json")[0].splitlines()
    assert len({str(json.loads(line)["chords"]) for line in shown}) == rows[0]["distinct"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("show glidr", "did you mean glider"),
        ("shwo glider", "did you mean show"),
        ("show", "name a SOURCE"),
        ("show gone.rle", "gone.rle: cannot read"),
        ("show .", "folder"),
        ("show bad.rle", "bad.rle: line 2"),
        ("show glider --bpn 9", "did you mean --bpm"),
        ("show glider --bpm 5", "from 10 to 1,000"),
        ("show glider --bpm nan", "not a number"),
        ("show glider -d 4096", "4,095"),
        ("show glider -n 0", "from 1 to"),
        ("show glider --from -1", "from 0 to"),
        ("show glider --from 1.5", "whole number"),
        ("show glider --from 9^9^9", "whole number"),
        ("show glider --from 10^999999999", "10^18"),
        ("show glider --from 1e18 -n 2", "10^18"),
        ("show glider --at 1e18,0", "10^18"),
        ("show glider --at 3", "3,-2"),
        ("show glider --wrap 0x9", "wrap"),
        ("show glider --rule B0/S", "B0"),
        ("show glider --style ensamble", "did you mean ensemble"),
        ("show glider --notes C5", "only one"),
        ("show --notes X9", "not a note"),
        ("show glider --track 2", "only to a .mid"),
        ("show random --diameter 2001", "2,000"),
        ("export glider -o out -n 100001", "100,000"),
        ("export glider -o a.mid -n 1e12", "4 million generations"),
        ("export glider -o a.wav -n 1e12", "at most 6 hours"),
        pytest.param("export pulsar -o a.wav -n 40000", "at most 6 hours", marks=pytest.mark.slow),
        ("export glider -o a.aiff", "cannot export .aiff; end the name in .mid, .wav"),
        ("export glider -o song.mdi", "did you mean .mid"),
        ("export glider -o song.WAVE", "did you mean .wav"),
        ("export glider -o song.pg", "did you mean .png"),
        ("export glider -o song.tomm", "did you mean .toml"),
        ("export glider -o x.ly", "cannot export .ly"),
        ("export glider -o x.jpeg", "cannot export .jpeg"),
        ("export glider -o x.webm", "cannot export .webm"),
        ("export glider -o a.wav --soundfont bad.rle", "not a SoundFont"),
        ("export gen-0001.mid -o .", "replace the source"),
        ("evolve glider --to 1 -o a.jpg", ".rle, .cells or .mc"),
        ("evolve glider", "--to"),
        ("play glider --send-clock", "--port"),
        ("play glider --port a --virtual", "one output"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(cli, line, message):
    Path("bad.rle").write_text("x = 1, y = 1\n2q!")
    Path("gen-0001.mid").write_text("o!")
    out, err = cli(line, code=2)
    assert message in err
    assert (out, err.count("\n")) == ("", 1)
    assert sorted(os.listdir()) == ["bad.rle", "gen-0001.mid"]


def test_an_unwritable_folder_gets_one_line(cli):
    Path("file").touch()
    assert cli("export glider -o file/out", code=1)[1].startswith(
        "lifemusic: cannot write file/out"
    )


def test_without_rtmidi_or_fluidsynth_it_says_what_to_install(cli, monkeypatch):
    for module in ("rtmidi", "supriya_midi", "fluidsynth"):
        monkeypatch.setitem(sys.modules, module, None)
    Path("a.sf2").write_bytes(b"RIFF0000sfbk")
    assert "pip install ." in cli("play glider --port synth", code=1)[1]
    assert "apt install fluidsynth" in cli("export glider -o a.wav --soundfont a.sf2", code=1)[1]


@pytest.mark.parametrize("name", ["take.1", "v1.2", "my.song", "out.old", ".mix", "song.mdi/"])
def test_other_names_are_folders(cli, name):
    cli(f"export glider -n 1 -o {name}")
    assert os.listdir(name) == ["gen-0000.mid"]


def test_an_unexpected_error_gets_one_line_and_its_traceback_a_log(cli, monkeypatch):
    monkeypatch.setattr("lifemusic.music.mapping.column_chord", lambda *_: 1 / 0)
    out, err = cli("show glider", code=1)
    assert (out, err.count("\n"), "ZeroDivisionError" in err) == ("", 1, True)
    assert "in steps" in Path(err.split()[-1]).read_text()
