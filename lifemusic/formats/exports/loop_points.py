"""The loop points that game engines and samplers read. libsndfile writes neither kind for us.

Each function takes a finished draft, and marks the whole of it as the loop.
"""

import shutil
import struct
from pathlib import Path
from typing import BinaryIO

from lifemusic.formats.exports.tags import add_wav_chunk

_MIDDLE_C = 60
_PAGE_HEAD = 27  # Of an Ogg page. Its last byte counts the segments, and their sizes follow.
_COMMENTS = b"\x03vorbis"


def mark_wav(file: BinaryIO, frames: int, rate: int) -> None:
    """Add a `smpl` chunk with one endless forward loop. It names the loop's last frame."""
    sampler = 0, 0, round(1e9 / rate), _MIDDLE_C, 0, 0, 0, 1, 0
    add_wav_chunk(file, b"smpl", struct.pack("<15I", *sampler, 0, 0, 0, frames - 1, 0, 0))


def mark_ogg(path: Path, frames: int) -> None:
    """Add LOOPSTART and LOOPLENGTH to the comments, which open an Ogg Vorbis file's second page."""
    with path.replace(path.with_name("plain")).open("rb") as source, path.open("wb") as target:
        target.write(b"".join(_page(source)))
        head, sizes, body = _page(source)
        segments = next(n for n, size in enumerate(sizes, 1) if size < 255)  # A short one ends it.
        length = sum(sizes[:segments])
        comments = _with_comments(body[:length], [b"LOOPSTART=0", b"LOOPLENGTH=%d" % frames])
        sizes = bytes([255] * (len(comments) // 255) + [len(comments) % 255]) + sizes[segments:]
        before, after = head[:22], bytes([len(sizes)]) + sizes + comments + body[length:]
        target.write(before + struct.pack("<I", _checksum(before + bytes(4) + after)) + after)
        shutil.copyfileobj(source, target)


def _page(file: BinaryIO) -> tuple[bytes, bytes, bytes]:
    head = file.read(_PAGE_HEAD)
    sizes = file.read(head[-1])
    return head, sizes, file.read(sum(sizes))


def _with_comments(packet: bytes, more: list[bytes]) -> bytes:
    """Return a comment packet, which holds the encoder's name, a count and then the comments."""
    at = len(_COMMENTS) + 4 + struct.unpack_from("<I", packet, len(_COMMENTS))[0]
    count = struct.unpack_from("<I", packet, at)[0] + len(more)
    added = b"".join(struct.pack("<I", len(each)) + each for each in more)
    return packet[:at] + struct.pack("<I", count) + added + packet[at + 4 :]


def _checksum(page: bytes) -> int:
    """Return Ogg's CRC, which is not zlib's: it takes the high bit first."""
    value = 0
    for byte in page:
        value ^= byte << 24
        for _ in range(8):
            value = value << 1 ^ 0x104C11DB7 * (value >> 31)
    return value
