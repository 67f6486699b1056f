"""A title as the tag of a .wav, an .mp3 or a .gif, where the library that writes it has none."""

import os
import struct
from typing import BinaryIO


def _chunk(name: bytes, data: bytes) -> bytes:
    return name + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def add_wav_chunk(file: BinaryIO, name: bytes, data: bytes) -> None:
    """Add a chunk to the end of a finished .wav."""
    file.seek(0, os.SEEK_END)
    file.write(_chunk(name, data))
    size = file.tell()
    file.seek(4)
    file.write(struct.pack("<I", size - 8))
    file.seek(size)


def add_wav_title(file: BinaryIO, title: str) -> None:
    add_wav_chunk(file, b"LIST", b"INFO" + _chunk(b"INAM", title.encode() + b"\0"))


def id3(title: str) -> bytes:
    """Return the ID3v2.3 tag that goes before an .mp3. libsndfile's own garbles all but ASCII."""
    text = b"\1" + title.encode("utf-16")
    frame = b"TIT2" + struct.pack(">IH", len(text), 0) + text
    return b"ID3\3\0\0" + bytes((0, 0, *divmod(len(frame), 128))) + frame


def add_gif_comment(file: BinaryIO, text: str) -> None:
    """Put a comment before the last byte of a finished .gif, which marks its end."""
    data = text.encode()
    blocks = (data[start : start + 255] for start in range(0, len(data), 255))
    file.seek(-1, os.SEEK_END)
    file.write(b"!\xfe" + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0;")
