"""`lifemusic compose`."""

from pathlib import Path

import mido
import pytest

import lifemusic


def test_it_prints_the_form_and_the_generations_and_gives_the_song_that_python_does(cli):
    out, said = cli("compose glider --style waltz --key Am --minutes 1 --seed 4 -o song.toml")
    song = lifemusic.load_piece("song.toml")
    same = lifemusic.compose(lifemusic.load("glider"), style="waltz", key="Am", minutes=1, seed=4)
    assert lifemusic.notes(song) == lifemusic.notes(same)
    form, length, *sections = out.splitlines()
    assert form == f"form: {song.form}"
    assert length.endswith("in A minor, 3/4 at 144 bpm")
    assert " ".join(map(str, song.sections["A1"].generations)) in sections[1]
    assert said == "lifemusic: wrote song.toml\n"


def test_it_writes_what_export_writes(cli):
    for target in ("song.toml", "direct.mid", "parts/"):
        cli(f"compose diehard -o {target}", "--form", "A B A", "--chords", "I IV V I")
    cli("export song.toml -o exported.mid")
    assert Path("direct.mid").read_bytes() == Path("exported.mid").read_bytes()
    markers = [event.text for event in mido.MidiFile("direct.mid") if event.type == "marker"]
    assert markers == ["A", "B", "A", "end"]
    assert [path.name for path in sorted(Path("parts").iterdir())] == [
        "01-A.mid",
        "02-B.mid",
        "03-end.mid",
    ]


def test_a_piece_with_a_tune_keeps_its_voices(cli):
    lifemusic.save(lifemusic.style("folk", lifemusic.load("glider")), "jig.toml")
    assert "6/8" in cli("compose jig.toml --minutes 0.5 -o song.toml")[0]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-o jig.toml", "jig.toml"),
        ("-o x.mid --minutes 0", "--minutes"),
        ("-o x.mid --form intro", "form"),
        ("-o x.mid --style polka", "polka"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(cli, flags, words):
    lifemusic.save(lifemusic.load("glider"), "jig.toml")
    before = Path("jig.toml").read_bytes()
    out, said = cli(f"compose jig.toml {flags}", code=2)
    assert (out, said.count("\n")) == ("", 1)
    assert words in said
    assert not list(Path().glob("x.*"))
    assert Path("jig.toml").read_bytes() == before


def test_named_chords_bring_their_key(cli):
    assert "in E major" in cli("compose glider --form A -o x.mid --chords", "E A B E")[0]
