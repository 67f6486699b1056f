"""File I/O: reads with a size limit, text decoding, and atomic writes.

A file is written as a *draft* in a hidden folder, and moved into place once it is complete.
"""

import codecs
import errno
import gzip
import io
import os
import secrets
import shutil
import sys
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from lifemusic import limits
from lifemusic.errors import InputError, LifeMusicError

_PREFIX = ".lifemusic-"
_ABANDONED_S = 7 * 24 * 3600
_REMEDIES = {
    errno.ENOSPC: "free some space or choose another disk",
    errno.EDQUOT: "free some space or choose another disk",
    errno.EFBIG: "write less or choose another disk",
}


def spelled(path: object) -> str:
    """Return a path as a string, or raise InputError if it is no path."""
    with suppress(TypeError, UnicodeError):
        text = os.fspath(path) if isinstance(path, os.PathLike) else path
        if isinstance(text, str) and b"\0" not in os.fsencode(text):
            return text
    raise InputError(f"{path!r:.60} is not the name of a file; give it as text or as a Path")


def expanded(path: str | os.PathLike[str]) -> Path:
    """Return a Path with ~ expanded to the home folder."""
    return Path(os.path.expanduser(spelled(path)))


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
    """Return `exact_text` without the no-break and zero-width spaces that pasting leaves."""
    data = exact_text(data).replace(b"\xc2\xa0", b" ")
    return data.replace(codecs.BOM_UTF8, b"").replace("\N{ZERO WIDTH SPACE}".encode(), b"")


def exact_text(data: bytes) -> bytes:
    """Return a text file as UTF-8 or Latin-1 with \\n line ends, converting UTF-16 and UTF-32."""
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
    data = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.rstrip(b"\0\x1a")


def error_at(text: bytes, position: int, problem: str) -> InputError:
    line = text.count(b"\n", 0, position) + 1
    return InputError(f"line {line}: {problem}")


def quoted(text: bytes) -> str:
    """Return the first 40 bytes as a quoted string, for an error message."""
    return repr(text[:40].strip().decode(errors="replace"))


def check_size(size: int, remedy: str) -> None:
    """Refuse to write a file that could not be opened again."""
    if size > limits.FILE_BYTES:
        raise InputError(f"the file would be over the limit of 64 MiB; {remedy}")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn an OSError in the block into a one-line LifeMusicError about `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "choose another place")
        cause = "a file is in the way" if error.errno == errno.EEXIST else error.strerror
        raise LifeMusicError(f"cannot write {path}: {cause}; {remedy}") from None


def check_replaceable(path: Path) -> None:
    """Refuse a folder or a write-protected file. The mode counts too, as root may write to any."""
    if os.path.isdir(path):
        raise LifeMusicError(f"cannot write {path}: it is a folder; move it away")
    if os.path.isfile(path) and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise LifeMusicError(
            f"cannot write {path}: it is write-protected; make it writable or choose another name"
        )


def _hidden_name() -> str:
    return _PREFIX + secrets.token_hex(6)


@contextmanager
def _draft_folder(parent: Path) -> Iterator[Path]:
    """Make a hidden folder for drafts, and remove any that a killed program left a week ago."""
    parent.mkdir(parents=True, exist_ok=True)
    for other in parent.glob(_PREFIX + 12 * "[0-9a-f]"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > _ABANDONED_S:
                shutil.rmtree(other)
    # Not tempfile's: on Windows that hangs where it may not write, and makes the files private.
    folder = parent / _hidden_name()
    try:
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _move_all(folder: Path, targets: Sequence[Path]) -> None:
    """Move the drafts in `folder` to the targets of the same names, or on any error move none."""
    backup = folder.with_name(_hidden_name())  # Not inside: it must outlive a failed rollback.
    backup.mkdir()
    try:
        for target in targets:
            with suppress(FileNotFoundError):
                shutil.copymode(target, folder / target.name)
                target.replace(backup / target.name)
            (folder / target.name).replace(target)
    except BaseException:
        for target in targets:
            if os.path.lexists(backup / target.name):
                (backup / target.name).replace(target)
            elif not (folder / target.name).exists():
                target.unlink()
        backup.rmdir()
        raise
    shutil.rmtree(backup, ignore_errors=True)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a draft that replaces `path` atomically if the block ends without an error."""
    with _explained(path):
        check_replaceable(path)
        if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
            with path.open("wb") as device:
                yield device
            return
        target = Path(os.path.realpath(path))
        with _draft_folder(target.parent) as hidden:
            draft = hidden / "draft"
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            check_replaceable(path)
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)


@contextmanager
def replacing_all(paths: Sequence[Path]) -> Iterator[list[BinaryIO]]:
    """Open a draft for each of one folder's files. All replace theirs, or on any error, none."""
    with _explained(paths[0]), _draft_folder(paths[0].parent) as hidden:
        for path in paths:
            check_replaceable(path)
        with ExitStack() as stack:
            yield [stack.enter_context((hidden / path.name).open("xb")) for path in paths]
        for path in paths:
            check_replaceable(path)
        _move_all(hidden, paths)


def write_bytes(path: Path, data: bytes) -> None:
    """Write a file atomically, gzipped if its name ends in .gz."""
    with replacing(path) as file:
        file.write(gzip.compress(data, 6, mtime=0) if path.suffix.lower() == ".gz" else data)


def write_folder(folder: Path, files: Iterable[tuple[str, bytes]]) -> list[Path]:
    """Write named files into a folder: all of them, or on any error or Ctrl-C, none."""
    with _explained(folder), _draft_folder(folder) as hidden:
        paths = []
        for name, data in files:
            paths.append(folder / name)
            (hidden / name).write_bytes(data)
        for path in paths:
            check_replaceable(path)
        _move_all(hidden, paths)
    return paths


def check_not_source(path: Path, source: Path | None) -> None:
    """Refuse to overwrite the file that the music was read from."""
    with suppress(OSError):
        if source and path.samefile(source):
            raise InputError(f"that would replace the source, {source}; choose another name")
