"""Exports that join their own start."""

import json
import struct
import subprocess
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np
import pytest
import soundfile

import lifemusic
from lifemusic import LifeMusicError, Piece, Section, Voice
from tests.helpers import wav_frames
from tests.parts import FONT, need, output_of

RATE = 44100
SONG = replace(
    lifemusic.style("pop", lifemusic.load("acorn")),
    bpm=120,
    sections={"A": Section(start=30, bars=1), "B": Section(start=60, bars=2, transition="fill")},
    form="A B",
)
RINGING = Piece(lifemusic.load("blinker"), [Voice(), Voice(instrument="strings", step="1/2.")])
"""Its second voice holds notes past the end of a generation."""


def decoded(path):
    need("ffmpeg")
    command = ["ffmpeg", "-v", "error", "-err_detect", "crccheck", "-i", path, "-f", "f32le", "-"]
    run = subprocess.run(command, capture_output=True, check=True)
    assert not run.stderr
    return np.frombuffer(run.stdout, np.float32).reshape(-1, 2)


def assert_joins(loop):
    """The step at the join is like those beside it, and so is the bend, which shows a click."""
    around = np.concatenate((loop[-2000:], loop[:2000]))
    for order in (1, 2):
        steps = np.abs(np.diff(around, order, axis=0)).max(axis=1)
        join = range(2000 - order, 2000)
        assert steps[join].max() <= np.delete(steps, join).max()


@pytest.mark.parametrize("font", [None, FONT])
@pytest.mark.parametrize(("start", "form", "seconds"), [(None, "A B", 6), ("B", "B", 4)])
def test_a_loop_is_the_middle_of_its_music_played_three_times(font, start, form, seconds):
    lifemusic.export(SONG, "loop.wav", loop=True, start=start, soundfont=font)
    lifemusic.export(replace(SONG, form=f"({form})*3"), "thrice.wav", soundfont=font)
    loop, length = decoded("loop.wav"), seconds * RATE
    middle = decoded("thrice.wav")[length : 2 * length]
    assert len(loop) == length
    assert np.abs(loop - middle)[:-512].max() < 1e-4 < np.std(loop[:100])
    assert np.std(loop - middle) < 0.05 * np.std(middle)
    assert_joins(loop)


def test_an_oscillators_period_loops_with_its_last_notes_held_over_its_start():
    piece = replace(RINGING, bpm=97)  # So that it is not a whole number of frames.
    lifemusic.export(piece, "loop.wav", generations=2, loop=True)
    lifemusic.export(piece, "plain.wav", generations=2)
    loop, plain = wav_frames("loop.wav")[0], wav_frames("plain.wav")[0]
    assert len(loop) == round(4 * 60 / 97 * RATE)
    assert np.abs(plain[:2]).max() < 0.01 < np.abs(loop[:2]).max()
    assert np.std(loop[:200]) > 2 * np.std(plain[:200])
    assert_joins(loop)


def test_a_wav_names_its_first_and_last_frame_as_the_loop():
    lifemusic.export(SONG, "loop.wav", loop=True, start="A", title="é")
    with soundfile.SoundFile("loop.wav") as file:
        log = " ".join(file.extra_info.split())
        assert (file.frames, file.title) == (2 * RATE, "é")
    assert "Loop Count : 1" in log and f"Type : 0 Start : 0 End : {2 * RATE - 1} " in log
    data = Path("loop.wav").read_bytes()
    assert struct.unpack_from("<I", data, 4)[0] == len(data) - 8


@pytest.mark.parametrize("title", [None, "音" * 80])
def test_an_ogg_has_the_loop_in_its_comments(title):
    need("ffprobe")
    lifemusic.export(SONG, "loop.ogg", loop=True, title=title)
    probed = output_of("ffprobe", "-v", "error", "-show_streams", "-of", "json", "loop.ogg")
    tags = {key.upper(): each for key, each in json.loads(probed)["streams"][0]["tags"].items()}
    assert (tags["LOOPSTART"], tags["LOOPLENGTH"]) == ("0", str(6 * RATE))
    assert tags.get("TITLE") == title
    loop = soundfile.read("loop.ogg")[0]
    assert len(loop) == 6 * RATE
    assert np.abs(decoded("loop.ogg")[: 5 * RATE] - loop[: 5 * RATE]).max() < 1e-3
    assert_joins(loop)


def test_a_mid_ends_on_its_bar_line_with_no_note_left_on():
    lifemusic.export(RINGING, "plain.mid", generations=4)
    lifemusic.export(RINGING, "loop.mid", generations=4, loop=True)
    loop = mido.MidiFile("loop.mid")
    assert {sum(each.time for each in track) for track in loop.tracks} == {4 * 480 * 2}
    assert loop.length < mido.MidiFile("plain.mid").length
    kinds = [each.type for each in loop]
    assert kinds.count("note_on") == kinds.count("note_off") > 0


@pytest.mark.parametrize(
    ("name", "remark"), [("a.mp3", "leave a gap .* an .ogg"), ("a.mid", "ends inside bar 1")]
)
def test_a_loop_that_may_not_fit_gets_a_remark(name, remark):
    with pytest.warns(UserWarning, match=remark):
        lifemusic.export(RINGING, name, generations=1, loop=True)


@pytest.mark.parametrize("name", ["a.png", "a.musicxml", "a.toml", "folder/"])
def test_what_cannot_loop_is_refused(name):
    with pytest.raises(LifeMusicError, match=r"cannot export a loop as .*\.mid, \.wav"):
        lifemusic.export(SONG, name, loop=True)
    assert not Path(name).exists()
