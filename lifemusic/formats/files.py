"""Bytes in and out: reads that are bounded, and writes that happen whole or not at all."""

import codecs
import errno
import gzip
import io
import os
import secrets
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from lifemusic import limits
from lifemusic.errors import InputError, LifeMusicError

_WAYS_OUT = {
    errno.ENOSPC: "free some space or choose another disk",
    errno.EDQUOT: "free some space or choose another disk",
    errno.EFBIG: "write less or choose another disk",
}


def expanded(path: str | os.PathLike[str]) -> Path:
    """Return a path with ~ for the home folder spelt out."""
    return Path(os.path.expanduser(path))


def read_bytes(path: Path | None) -> bytes:
    """Return a file's contents, or standard input's for None, unpacked if they are gzipped."""
    try:
        if path is None:
            data = _bounded(sys.stdin.buffer) if sys.stdin else b""
        else:
            with path.open("rb") as file:
                data = _bounded(file)
    except IsADirectoryError:
        raise InputError("this is a folder; name a file in it") from None
    except OSError as error:
        raise InputError(f"cannot read it ({error.strerror}); check the path") from None
    if data.startswith(b"\x1f\x8b"):
        try:
            data = _bounded(gzip.GzipFile(fileobj=io.BytesIO(data)))
        except (OSError, EOFError, zlib.error):
            raise InputError("the gzip data is damaged or cut short; fetch it again") from None
    return data


def _bounded(file: BinaryIO | gzip.GzipFile) -> bytes:
    data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise InputError("this is over the limit of 64 MiB a file; use a smaller one, or macrocell")
    return data


def plain_text(data: bytes) -> bytes:
    """Return text as any editor or web page left it, as UTF-8 or Latin-1 with \\n and spaces."""
    marks = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32"}
    marks |= {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
    encoding = next((name for mark, name in marks.items() if data.startswith(mark)), None)
    if encoding is None and len(data) > 3 and data[:4].count(0) == 2:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    if encoding:
        data = data.decode(encoding, "replace").encode()
    if b"\0" in data.rstrip(b"\0"):
        kind = "a zip archive; unpack it" if data.startswith(b"PK") else "binary; give a pattern"
        raise InputError(f"this file is {kind} (RLE, plaintext, Life 1.0x or macrocell)")
    for old, new in (
        (b"\r\n", b"\n"),
        (b"\r", b"\n"),
        (b"\xc2\xa0", b" "),
        (codecs.BOM_UTF8, b""),
        ("\N{ZERO WIDTH SPACE}".encode(), b""),
    ):
        data = data.replace(old, new)
    return data.rstrip(b"\0\x1a")


def error_at(text: bytes, position: int, problem: str) -> InputError:
    line = text.count(b"\n", 0, position) + 1
    return InputError(f"line {line}: {problem}")


def quoted(text: bytes) -> str:
    """Return the start of some bytes from a file, fit to stand in a message."""
    return repr(text[:40].strip().decode(errors="replace"))


def check_size(size: int, way_out: str) -> None:
    """Refuse to write a file that could not be opened again."""
    if size > limits.FILE_BYTES:
        raise InputError(f"the file would be over the limit of 64 MiB; {way_out}")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        way_out = _WAYS_OUT.get(error.errno or 0, "choose another place")
        cause = "a file is in the way" if error.errno == errno.EEXIST else error.strerror
        raise LifeMusicError(
            f"cannot write {error.filename2 or path}: {cause}; {way_out}"
        ) from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Lend a new file that takes the place of `path` only if all goes well."""
    with _explained(path):
        if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
            with path.open("wb") as device:
                yield device
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".lifemusic-{secrets.token_hex(6)}")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(gzip.compress(data, 6, mtime=0) if path.suffix.lower() == ".gz" else data)


def write_folder(folder: Path, files: Iterable[tuple[str, bytes]]) -> list[Path]:
    """Write named files into a folder. None is put in place until all have been written."""
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".lifemusic-", dir=folder) as drafts:
            paths = []
            for name, data in files:
                paths.append(folder / name)
                if paths[-1].is_dir():
                    raise LifeMusicError(f"cannot write {paths[-1]}: it is a folder; move it away")
                Path(drafts, name).write_bytes(data)
            for path in paths:
                Path(drafts, path.name).replace(path)
    return paths


def check_not_source(path: Path, source: Path | None) -> None:
    try:
        same = source is not None and path.samefile(source)
    except OSError:
        same = False
    if same:
        raise InputError(f"that would replace the source, {source}; choose another name")
