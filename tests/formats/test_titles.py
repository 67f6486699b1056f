"""A title in the piece file and in every export, and as a file's name."""

import json
import wave
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import mido
import pytest
import soundfile

import lifemusic
from lifemusic import Piece, World
from lifemusic.errors import InputError
from lifemusic.text import file_name
from tests.helpers import GLIDER
from tests.parts import need, output_of

TITLES = {
    "marks": '-i "It\'s" 100%d %s & <b>a</b> &amp; x=y; \\n \\ #1 $(x)\nline\u00a0two',
    "scripts": "夜の散歩 ليلة हिन्दी Ночь été 🎹",
    "longest": "🎹" * 200,
}
SHORT = Piece(World(GLIDER), bpm=900)
every_title = pytest.mark.parametrize("title", TITLES.values(), ids=TITLES)


def in_midi(path):
    return mido.MidiFile(path, charset="utf-8").tracks[0].name


def probed(path):
    options = "-v", "error", "-of", "json", "-show_entries", "format_tags:stream_tags"
    found = json.loads(output_of("ffprobe", *options, path))
    owners = found["format"], *found["streams"]
    return {key.lower(): text for each in owners for key, text in each.get("tags", {}).items()}


@every_title
def test_it_is_saved_in_version_3(title):
    lifemusic.save(replace(SHORT, title=title), "a.toml")
    assert lifemusic.load_piece("a.toml").title == title
    assert "version = 3" in Path("a.toml").read_text("utf-8")
    lifemusic.export(lifemusic.load_piece("a.toml"), "b.toml", title="")
    lifemusic.save(SHORT, "c.toml")
    assert Path("b.toml").read_bytes() == Path("c.toml").read_bytes()


@every_title
def test_a_mid_has_it_as_its_name(title):
    for target in "a.mid", "folder/":
        (path,) = lifemusic.export(SHORT, target, generations=1, title=title)
        assert in_midi(path) == title.replace("\n", " ")


@pytest.mark.system
@every_title
@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3", "mp4", "gif"])
def test_ffprobe_reads_it(cli, title, suffix):
    need("ffmpeg", "ffprobe")
    size = "--size 128x128" * (suffix in ("mp4", "gif"))
    cli(f"export glider -n 1 --bpm 900 {size} -o a.{suffix}", f"--title={title}")
    assert probed(f"a.{suffix}")["comment" if suffix == "gif" else "title"] == title


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
def test_the_sound_is_the_same_with_it(suffix):
    sounds = []
    for title in None, "Ночь":
        lifemusic.export(SHORT, f"a.{suffix}", generations=1, title=title)
        sounds.append(soundfile.read(f"a.{suffix}")[0].tobytes())
    assert sounds[0] == sounds[1] != b""
    if suffix == "wav":
        data = Path("a.wav").read_bytes()
        assert int.from_bytes(data[4:8], "little") == len(data) - 8
        with wave.open("a.wav") as file:
            assert file.getnframes() == len(sounds[0]) // 16


def test_it_outlives_composing_and_changes_no_note(cli):
    cli("compose glider --seconds 30 --title Night -o a.toml")
    cli("compose a.toml --seed 2 --style waltz -o b.toml")
    cli("compose b.toml --redo A -o c.toml")
    cli("export c.toml --key Dm --style folk -o a.mid")
    cli("compose c.toml --redo A --title Day -o b.mid")
    assert (in_midi("a.mid"), in_midi("b.mid")) == ("Night", "Day")
    song = lifemusic.load_piece("a.toml")
    assert replace(song, title=None) == lifemusic.compose(lifemusic.load("glider"), seconds=30)
    assert lifemusic.compose(song, redo="A").title == "Night"
    assert lifemusic.compose(song, title="Day").title == "Day"


@pytest.mark.parametrize("title", [7, "a\0b", "a\x1b[0m", "caf\udce9", "a" * 201])
def test_what_no_format_can_hold_is_refused(title):
    with pytest.raises(InputError, match="title"):
        lifemusic.export(SHORT, "a.mid", title=title)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("夜の散歩 & été 100%", "夜の散歩 & été 100%"),
        ('AC/DC: "Why?"\n<live>|*\\', "AC DC Why live"),
        ("../-. ~hidden. .", "hidden"),
        ("nul", "_nul"),
        ("COM1 .x", "_COM1 .x"),
        ("Console", "Console"),
        ("?", "untitled"),
        ("a" + "🎹" * 200, "a" + "🎹" * 29),
    ],
)
def test_any_text_makes_a_file_name(text, name):
    assert file_name(text) == name == PureWindowsPath(name).name


@pytest.mark.system
@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
@pytest.mark.filterwarnings("ignore::lifemusic.errors.LifeMusicWarning")
def test_the_stems_of_a_loop_have_it(suffix):
    need("ffprobe")
    title = TITLES["longest"]
    paths = lifemusic.export(SHORT, f"a.{suffix}", loop=True, stems=True, title=title)
    assert [probed(path)["title"] for path in paths] == [title] * 2
    assert ("loopstart" in probed(paths[0])) == (suffix == "ogg")
