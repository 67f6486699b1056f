"""Clips as a MusicXML score, with a part for each voice.

A first pass over the clips chooses staves and clefs. The file has one part after another, so the
measures of each are spooled to the disk.
"""

import shutil
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import BinaryIO
from xml.etree.ElementTree import Element, tostring

from lifemusic.formats.exports.format import Excerpt, Format, scratch_folder
from lifemusic.formats.scores import elements
from lifemusic.formats.scores.bars import bars
from lifemusic.formats.scores.measures import PartWriter
from lifemusic.formats.scores.parts import score_parts

_HEAD = b"""<?xml version="1.0" encoding="UTF-8"?>
<score-partwise version="3.1">
"""
_BEFORE_PARTS = b"""\
<identification><encoding><software>lifemusic</software></encoding></identification>
<part-list>
"""


def _line(element: Element) -> bytes:
    return tostring(element, "unicode").encode() + b"\n"


def _write(excerpt: Excerpt, file: BinaryIO) -> None:
    parts = score_parts(excerpt.clips((0, 0.2)))
    names = {key: f"P{number}" for number, key in enumerate(parts, 1)}
    writers = {key: PartWriter(names[key], part.staves) for key, part in parts.items()}
    with ExitStack() as stack:
        folder = scratch_folder(file)
        spools = {key: stack.enter_context(TemporaryFile(dir=folder)) for key in parts}
        for bar in bars(excerpt.piece, excerpt.clips((0.2, 1))):
            excerpt.report()
            for index, (key, writer) in enumerate(writers.items()):
                measure = writer.measure(bar, bar.notes.get(key, []), [] if index else bar.marks)
                spools[key].write(_line(measure))
        work = _line(elements.work(excerpt.title)) if excerpt.title else b""
        file.write(_HEAD + work + _BEFORE_PARTS)
        file.writelines(_line(elements.score_part(names[key], part)) for key, part in parts.items())
        file.write(b"</part-list>\n")
        for key, spool in spools.items():
            file.write(f'<part id="{names[key]}">\n'.encode())
            spool.seek(0)
            shutil.copyfileobj(spool, file)
            file.write(b"</part>\n")
        file.write(b"</score-partwise>\n")


FORMAT = Format((".musicxml",), "score", _write)
