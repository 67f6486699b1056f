"""Videos and GIFs, decoded by the real ffmpeg."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.errors import Cancelled, LifeMusicError
from lifemusic.formats.exports import video
from lifemusic.formats.exports.export import Export
from lifemusic.formats.exports.format import Excerpt
from lifemusic.music.play_state import PlayState
from tests.parts import need, output_of

BLOCK = Piece(World([(2, 3), (3, 3), (2, 4), (3, 4)]), [Voice(last_column=5, trim=False)], bpm=170)


@pytest.fixture(autouse=True)
def _ffmpeg():
    need("ffmpeg", "ffprobe")


def streams(path):
    return json.loads(output_of("ffprobe", "-of", "json", "-show_streams", f"file:{path}"))[
        "streams"
    ]


def decoded(path, *form):
    command = ["ffmpeg", "-v", "error", "-i", path, *form, "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout


def lit_frames(path):
    """Say for each frame whether a cell under the heading is white."""
    video = streams(path)[0]
    pixels = np.frombuffer(decoded(path, "-f", "rawvideo", "-pix_fmt", "rgb24"), np.uint8)
    grid = pixels.reshape(-1, video["height"], video["width"], 3)[:, video["height"] // 4 :, 50:]
    return (grid.min(axis=3) > 235).sum(axis=(1, 2)) > 20


@pytest.mark.parametrize("swing", [0, 0.4])
def test_a_note_starts_in_the_frame_in_which_its_cell_lights(swing):
    voice = Voice(last_column=5, trim=False, rows=4, swing=swing, instrument="mallet", gate=0.2)
    piece = Piece(World([(3, 3), (4, 3), (3, 4), (4, 4)]), [voice], bpm=170)
    lifemusic.export(piece, "a.mp4", generations=3, size=(320, 180))
    sound = np.abs(np.frombuffer(decoded("a.mp4", "-f", "f32le", "-ac", "1"), np.float32))
    lit = np.flatnonzero(np.diff(lit_frames("a.mp4").astype(int)) == 1) + 1
    onsets = [note.start_s for note in lifemusic.notes(piece, generations=3)][::2]
    for frame, onset_s in zip(lit, onsets, strict=True):
        start = round((onset_s - 0.2) * 44100)
        heard_s = (start + np.argmax(sound[start:] > 0.3 * sound.max())) / 44100
        assert heard_s == pytest.approx(onset_s, abs=0.004)
        assert frame == int(onset_s * 30) == int(heard_s * 30)


def test_a_video_is_what_common_players_take_whatever_its_name(cli):
    name = "-i $(x) 'a':%d.mp4"
    cli("export glider -n 1 --bpm 900 -o", f"./{name}")
    video, sound = streams(name)
    facts = [video[key] for key in ("codec_name", "pix_fmt", "width", "height")]
    assert (facts, sound["codec_name"]) == (["h264", "yuv420p", 1280, 720], "aac")
    assert float(video["duration"]) == pytest.approx(float(sound["duration"]), abs=0.06)
    data = Path(name).read_bytes()
    assert data.index(b"moov") < data.index(b"mdat") and os.listdir() == [name]


def test_a_gif_loops_and_lasts_as_long_as_the_music(cli):
    lifemusic.save(BLOCK, "a.toml")
    cli("export a.toml -n 2 --size 240x320 -o a.gif")
    (video,) = streams("a.gif")
    assert (video["width"], video["height"]) == (240, 320)
    lit = lit_frames("a.gif")
    assert len(lit) == int(12 * 60 / 170 * 20) and lit.mean() == pytest.approx(1 / 3, abs=0.03)
    assert b"NETSCAPE2.0" in Path("a.gif").read_bytes()


def test_with_no_ffmpeg_on_the_path_the_extras_serves_or_else_it_says_so(cli, monkeypatch):
    monkeypatch.setenv("PATH", os.getcwd())
    cli("export glider -n 1 --size 128x128 -o a.mp4")
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert "install ffmpeg" in cli("export glider -o b.gif", code=1)[1]
    assert os.listdir() == ["a.mp4"]


def put_on_the_path(script, monkeypatch):
    Path("ffmpeg").write_text(f"#!/bin/sh\n{script}")
    Path("ffmpeg").chmod(0o755)
    monkeypatch.setenv("PATH", os.getcwd())


@pytest.mark.parametrize("newest", [False, True])
def test_the_colours_are_tagged_by_old_and_new_ffmpegs(cli, monkeypatch, newest):
    with monkeypatch.context() as patch:
        if newest:
            patch.setenv("PATH", os.getcwd())
        cli("export glider -n 1 --bpm 900 --size 128x128 --title Ж -o a.mp4")
    shown = streams("a.mp4")[0]
    assert [shown[f"color_{key}"] for key in ("space", "primaries", "transfer")] == ["bt709"] * 3
    assert "TAG:title=Ж" in output_of("ffprobe", "-show_format", "a.mp4")


def test_an_encoder_that_is_listed_and_does_not_work_is_passed_over(cli, monkeypatch):
    script = f'case $* in *"-c:v libx264"*) exit 1;; esac; exec {shutil.which("ffmpeg")} "$@"'
    put_on_the_path(script, monkeypatch)
    assert video.with_encoder(["libx264", "mpeg4"]) == (os.path.abspath("ffmpeg"), "mpeg4")
    cli("export glider -n 1 --bpm 900 --size 128x128 -o a.mp4")  # With the extra's ffmpeg.
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(LifeMusicError, match="no working libx264"):
        video.with_encoder(["libx264"])


@pytest.mark.parametrize("as_on_windows", [False, True])
def test_a_failing_ffmpeg_leaves_the_old_file(cli, monkeypatch, as_on_windows):
    def send(pipe, surface, real=video._send):
        try:
            real(pipe, surface)
        except BrokenPipeError:
            raise OSError(errno.EINVAL, "Invalid argument") from None

    if as_on_windows:
        monkeypatch.setattr(video, "_send", send)
    put_on_the_path('case $* in *"-f null"*) ;; *) echo full; exit 1;; esac', monkeypatch)
    Path("a.mp4").write_text("old")
    assert "ffmpeg failed (full)" in cli("export glider -o a.mp4", code=1)[1]
    assert Path("a.mp4").read_text() == "old" and len(os.listdir()) == 2


@pytest.mark.parametrize("suffix", ["mp4", "gif", "flac", "ogg", "mp3", "musicxml"])
def test_progress_only_rises_and_a_cancelled_export_leaves_the_old_file(suffix):
    shown, path = [], Path(f"a.{suffix}")

    def progress(share):
        shown.append(share)
        if share > 0.4:
            raise Cancelled

    path.write_text("old")
    job = Export.to(str(path), 0, 8).sized((128, 128) if suffix in "mp4 gif" else None)
    with pytest.raises(Cancelled):
        job.run(Excerpt(BLOCK, PlayState(BLOCK.world), 8, progress=progress))
    assert shown == sorted(shown) and len(set(shown)) > 2
    assert path.read_text() == "old" and os.listdir() == [path.name]


@pytest.mark.parametrize(
    ("words", "message"),
    [("big -o a.mp4", "upright"), ("641x480 -o a.gif", "even"), ("square -o a.wav", "only for")],
)
def test_a_bad_size_is_refused(cli, words, message):
    assert message in cli(f"export glider --size {words}", code=2)[1]
