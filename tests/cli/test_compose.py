"""`lifemusic compose`."""

from pathlib import Path

import mido
import pytest

import lifemusic

pytestmark = pytest.mark.slow


def test_it_prints_the_form_and_the_generations_and_gives_the_song_that_python_does(cli):
    out, said = cli("compose glider --style waltz --key Am --minutes 1 --seed 4 -o song.toml")
    song = lifemusic.load_piece("song.toml")
    same = lifemusic.compose(lifemusic.load("glider"), style="waltz", key="Am", minutes=1, seed=4)
    assert lifemusic.notes(song) == lifemusic.notes(same)
    form, length, *sections = out.splitlines()
    assert form == f"form: {song.form}"
    assert length.endswith(f"in A minor, 3/4 at {song.bpm:g} bpm")
    assert [line.split()[:3] for line in sections] == [
        [name, "generation", str(each.earliest)] for name, each in song.sections.items()
    ]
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
        ("-o x.mid --seconds 4", "from 5 to"),
        ("-o x.mid --seconds 30 --minutes 1", "not both"),
        ("-o x.mid --seconds 5 --bpm 40", "this tempo"),
        ("-o x.mid --seconds 5 --form A*12", "the form A*12"),
        ("-o x.mid --mood glum", "bright, calm, sad, tense"),
        ("-o x.mid --redo B", "compose it first"),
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


@pytest.mark.parametrize(
    "source", ["acorn --rule HighLife --style folk --instrument bell", "--notes C5,E,G,E,F,D,C:2"]
)
def test_a_saved_song_composes_again_as_it_would_afresh(cli, source):
    flags = "--mood sad --seconds 20 --key Em"
    cli(f"compose {source} {flags} -o song.toml")
    cli("compose song.toml --seed 3 -o again.toml")
    cli(f"compose {source} {flags} --seed 3 -o afresh.toml")
    assert Path("again.toml").read_text() == Path("afresh.toml").read_text()
    assert Path("again.toml").read_text() != Path("song.toml").read_text()


def test_redo_gives_the_take_that_python_does(cli):
    cli("compose glider --seconds 40 -o song.toml")
    cli("compose song.toml --redo B --seed 2 -o new.toml")
    song, new = map(lifemusic.load_piece, ("song.toml", "new.toml"))
    assert new == lifemusic.compose(song, redo="B", seed=2) != song
    said = cli("compose song.toml --redo chorus --redo a -o both.toml")[1]
    named = said.splitlines()[0].partition("new take of ")[2].split(", ")
    assert named == [name for name in song.sections if name[0] in "AB"]
    assert "only a seed" in cli("compose song.toml --redo B --mood sad -o x.toml", code=2)[1]


def test_a_flag_that_a_composed_tune_does_not_follow_gets_a_remark(cli):
    said = cli("compose glider --form A --direction backward --instrument bell -o x.toml")[1]
    assert said.splitlines()[:-1] == ["lifemusic: --direction has no effect on a composed song"]


@pytest.mark.parametrize("length", ["1:30", "90s", "90 seconds"])
def test_a_length_and_a_form_as_people_write_them(cli, length):
    out = cli("compose glider --form AABA -o x.toml --seconds", length)[0]
    assert out.startswith("form: A A B A end\n1:30 ")


def test_a_note_outside_the_strip_gets_a_remark(cli):
    cli("compose glider --form A -o x.toml")
    assert cli("export x.toml -o x.mid")[1] == "lifemusic: wrote x.mid\n"
    text = Path("x.toml").read_text().replace("tune = '''\n", "tune = '''\n2 -1 0 1 80 1\n", 1)
    Path("x.toml").write_text(text)
    assert "in section A, the note at 2 -1 is not played" in cli("export x.toml -o x.mid")[1]
