"""Finding the ffmpeg program, and piping pygame surfaces to it."""

import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from lifemusic.errors import LifeMusicError
from lifemusic.text import decoded, printable

_INSTALL = "install ffmpeg, or lifemusic's video extra with: pip install imageio-ffmpeg"
_PIPE_BYTES = 2**20


def _programs() -> Iterator[str]:
    if on_the_path := shutil.which("ffmpeg"):
        yield str(Path(on_the_path).absolute())
    with suppress(ImportError, RuntimeError):
        import imageio_ffmpeg

        yield imageio_ffmpeg.get_ffmpeg_exe()


def with_encoder(encoders: Sequence[str]) -> tuple[str, str]:
    """Return the first ffmpeg that has one of some encoders, and the first that it has."""
    problem = "videos and GIFs need ffmpeg"
    for program in _programs():
        with suppress(OSError):
            command = [program, "-hide_banner", "-encoders"]
            listed = decoded(subprocess.run(command, capture_output=True, input=b"").stdout).split()
            if encoder := next((each for each in encoders if each in listed), None):
                return program, encoder
        problem = f"the ffmpeg that was found has no {encoders[0]} encoder"
    raise LifeMusicError(f"{problem}; {_INSTALL}")


def raw_input(size: tuple[int, int], rate: int) -> list[str]:
    """Return the arguments that read frames of 0xRRGGBB words from the pipe."""
    order = "bgr0" if sys.byteorder == "little" else "0rgb"
    return f"-f rawvideo -pix_fmt {order} -s {size[0]}x{size[1]} -r {rate} -i pipe:0".split()


def encode(program: str, arguments: Sequence[str], frames: Iterable[Any], folder: Path) -> None:
    """Pipe frames to ffmpeg. It runs in `folder`, so no user's file name is ever an argument."""
    log = folder / "log"
    command = [program, "-nostdin", "-y", "-loglevel", "error", *arguments]
    with (
        log.open("wb") as errors,
        subprocess.Popen(command, 0, None, subprocess.PIPE, errors, errors, cwd=folder) as process,
    ):
        assert process.stdin
        try:
            _widen(process.stdin.fileno())
            with suppress(BrokenPipeError):
                for surface in frames:
                    _send(process.stdin, surface)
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
    """Write a surface's pixels to the pipe without copying them."""
    rest = memoryview(surface.get_view("0")).cast("B")
    while rest:
        rest = rest[pipe.write(rest) :]


def _widen(pipe: int) -> None:
    """Enlarge a pipe's buffer, as the default of 64 KiB holds only a fiftieth of a frame."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
