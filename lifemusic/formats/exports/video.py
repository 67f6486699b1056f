"""Export of the animated grid through ffmpeg: an .mp4 with sound, or a silent .gif."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, BinaryIO

from lifemusic.errors import InputError, LifeMusicError
from lifemusic.formats.exports import sound, tags
from lifemusic.formats.exports.format import Excerpt, Format, Share, written_by_name
from lifemusic.text import decoded, printable

Size = tuple[int, int]

SIZES = {"wide": (1280, 720), "square": (720, 720), "upright": (720, 1280)}
RATE, _GIF_RATE = 30, 20
_GIF_SIZE = 560, 316
_TRIAL_SIZE = 640, 480
_SMALLEST, _LARGEST = 128, 4096
_H264 = {  # Each with its setting of quality.
    "libx264": "-preset fast -crf 22",
    "libopenh264": "-b:v 2M",
    "h264_videotoolbox": "-b:v 2M",
}
_COLOUR_TAGS = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709"
_SOUND_SHARE = 0.05
_INSTALL = "install ffmpeg, or lifemusic's video extra with: pip install imageio-ffmpeg"
_PIPE_BYTES = 2**20  # The default of 64 KiB holds only a fiftieth of a frame.


def parse_size(text: str) -> Size:
    if named := SIZES.get(text.strip().lower()):
        return named
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×,]\s*([0-9]{1,9})\s*", text)
    if not match:
        raise InputError(
            f"{text[:40]!r} is not a size; use {', '.join(SIZES)} or one like 1920x1080"
        )
    size = int(match[1]), int(match[2])
    if not all(_SMALLEST <= side <= _LARGEST and side % 2 == 0 for side in size):
        raise InputError(
            f"each side of a size must be an even number from {_SMALLEST} to {_LARGEST}"
        )
    return size


def _programs() -> Iterator[str]:
    if on_the_path := shutil.which("ffmpeg"):
        yield str(Path(on_the_path).absolute())
    with suppress(ImportError, RuntimeError):
        import imageio_ffmpeg

        yield imageio_ffmpeg.get_ffmpeg_exe()


def with_encoder(encoders: Sequence[str]) -> tuple[str, str]:
    """Return the first ffmpeg in which one of some encoders works, and the first that does."""
    problem = "videos and GIFs need ffmpeg"
    for program in _programs():
        with suppress(OSError):
            if encoder := next((each for each in encoders if _works(program, each)), None):
                return program, encoder
        problem = f"the ffmpeg that was found has no working {encoders[0]} encoder"
    raise LifeMusicError(f"{problem}; {_INSTALL}")


def _works(program: str, encoder: str) -> bool:
    """Encode one frame, as ffmpeg also lists encoders whose library is only a placeholder."""
    command = [program, *_raw_input(_TRIAL_SIZE, RATE), "-c:v", encoder, "-f", "null", "-"]
    frame = bytes(4 * _TRIAL_SIZE[0] * _TRIAL_SIZE[1])
    return not subprocess.run(command, capture_output=True, input=frame).returncode


def _raw_input(size: Size, rate: int) -> list[str]:
    """Return the arguments that read frames of 0xRRGGBB words from the pipe."""
    order = "bgr0" if sys.byteorder == "little" else "0rgb"
    return f"-f rawvideo -pix_fmt {order} -s {size[0]}x{size[1]} -r {rate} -i pipe:0".split()


def _encode(program: str, arguments: Sequence[str], frames: Iterable[Any], folder: Path) -> None:
    """Pipe frames to ffmpeg. It runs in `folder`, so no user's file name is ever an argument."""
    log = folder / "log"
    command = [program, "-nostdin", "-y", "-loglevel", "error", *arguments]
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            command, 0, None, subprocess.PIPE, errors, errors, cwd=folder, pipesize=_PIPE_BYTES
        ) as process,
    ):
        assert process.stdin
        try:
            for surface in frames:
                try:
                    _send(process.stdin, surface)
                except OSError:  # ffmpeg has ended. On Windows that is EINVAL, not a broken pipe.
                    break
            process.stdin.close()
            process.wait()
        finally:
            process.kill()
    if process.returncode:
        cause = printable(decoded(log.read_bytes()[:300]).strip().partition("\n")[0])
        raise LifeMusicError(
            f"ffmpeg failed ({cause or process.returncode}); check it and the disk"
        )


def _send(pipe: IO[bytes], surface: Any) -> None:
    """Write a surface's pixels to the pipe without copying them. It is locked until this ends."""
    rest = memoryview(surface.get_view("0")).cast("B")
    while rest:
        rest = rest[pipe.write(rest) :]


def frames_of(
    excerpt: Excerpt, size: Size, rate: int, share: Share, seconds: float = 0, loops: bool = False
) -> Iterator[Any]:
    """Yield the frames. A video that `loops` has no cover, which would break into it."""
    from lifemusic.graphics.frames import frames
    from lifemusic.graphics.video_layout import Subject

    lengths = [excerpt.count]
    if excerpt.piece.form:
        lengths = [each.end_tick - each.tick for each in excerpt.placements()]
    subject = Subject(
        excerpt.piece, excerpt.title, lengths, excerpt.place, has_cover=not (loops or excerpt.loop)
    )
    for surface in frames(excerpt.clips(share), subject, size, rate, seconds):
        excerpt.report()
        yield surface


def mp4_arguments(encoder: str, size: Size) -> list[str]:
    """Return ffmpeg's arguments for common players: H.264 in 4:2:0, AAC, and the index first."""
    return [
        *_raw_input(size, RATE),
        *f"-i sound.wav -c:a aac -b:a 160k -c:v {encoder} {_H264[encoder]}".split(),
        *("-vf", f"scale=out_color_matrix=bt709,{_COLOUR_TAGS}", "-pix_fmt", "yuv420p"),
        *("-map_metadata", "1"),  # The title comes in sound.wav, and so is never an argument.
        *("-movflags", "+faststart", "-f", "mp4", "output"),
    ]


def _write_mp4(excerpt: Excerpt, file: BinaryIO) -> None:
    (program, encoder), size = with_encoder(list(_H264)), excerpt.size or SIZES["wide"]
    with written_by_name(file) as path:
        with (path.parent / "sound.wav").open("wb") as wav:
            seconds = sound.write_wav(excerpt, wav, (0, _SOUND_SHARE))
        frames = frames_of(excerpt, size, RATE, (_SOUND_SHARE, 1), seconds)
        _encode(program, mp4_arguments(encoder, size), frames, path.parent)


def _write_gif(excerpt: Excerpt, file: BinaryIO) -> None:
    """Write a GIF with a fixed palette, so that ffmpeg need not buffer the frames to find one."""
    from lifemusic.graphics.frames import save_colour_table

    (program, _), size = with_encoder(["gif"]), excerpt.size or _GIF_SIZE
    sound.check_length(excerpt)
    arguments = [
        *_raw_input(size, _GIF_RATE),
        *("-i", "colours.bmp", "-lavfi", "paletteuse=dither=none:diff_mode=rectangle"),
        *("-loop", "0", "-f", "gif", "output"),
    ]
    with written_by_name(file) as path:
        save_colour_table(path.parent / "colours.bmp")
        frames = frames_of(excerpt, size, _GIF_RATE, (0, 1), loops=True)
        _encode(program, arguments, frames, path.parent)
        if excerpt.title:
            with path.open("r+b") as gif:
                tags.add_gif_comment(gif, excerpt.title)


MP4 = Format((".mp4",), "video", _write_mp4, has_size=True, can_loop=True)
GIF = Format((".gif",), "a small silent loop", _write_gif, has_size=True, can_loop=True)
