"""A video against ffmpeg alone on the same frames: python -m benchmarks.video

The peer reads the frames, raw, from a file that is in the page cache, and is given the finished
sound. Both use the same arguments.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import lifemusic
from benchmarks.common import verdict
from lifemusic.formats.exports import video
from lifemusic.formats.exports.format import Excerpt
from lifemusic.music.timeline import initial_state
from lifemusic.piece.form import entries


def seconds(work):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    song = lifemusic.compose(lifemusic.load("r-pentomino"), minutes=0.4, title="A benchmark")
    size = video.SIZES["wide"]
    program, encoder = video.with_encoder(["libx264"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lifemusic.export(song, folder / "sound.wav")
        length = ((folder / "sound.wav").stat().st_size - 44) / 4 / 44100
        excerpt = Excerpt(song, initial_state(song), len(entries(song.form)))
        with (folder / "frames").open("wb") as raw:
            for surface in video.frames_of(excerpt, size, video.RATE, (0, 1), length):
                raw.write(surface.get_view("0"))
        arguments = [
            each.replace("pipe:0", "frames") for each in video.mp4_arguments(encoder, size)
        ]
        command = [program, "-y", "-loglevel", "error", *arguments]
        alone = seconds(lambda: subprocess.run(command, cwd=folder, check=True))
        ours = seconds(lambda: lifemusic.export(song, folder / "ours.mp4"))
        megabytes = (folder / "ours.mp4").stat().st_size / 1e6
    figures = f"{length:.0f} s, {megabytes:.1f} MB, in {ours:.2f} s against {alone:.2f} s"
    verdict("at most 1.5 times ffmpeg alone", f"{ours / alone:.2f}: {figures}", ours <= 1.5 * alone)


if __name__ == "__main__":
    main()
