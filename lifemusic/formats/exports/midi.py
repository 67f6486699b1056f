"""Clips as a standard MIDI file, with a marker at each generation."""

import io
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.formats.exports.format import Excerpt, Format
from lifemusic.midi import writer
from lifemusic.music.clip import Clip

_KEPT_BYTES = 2**20  # Of each track. The rest waits on the disk.


def encoded(clips: Iterable[Clip]) -> bytes:
    file = io.BytesIO()
    _write_clips(clips, file, None)
    return file.getvalue()


def _write_clips(clips: Iterable[Clip], file: BinaryIO, scratch: Path | None) -> None:
    rest = iter(clips)
    clip = next(rest)
    start, voices = clip.state.tick, (part.voice for part in clip.parts)
    tempo = writer.TempoTrack(start)
    tracks = [writer.NoteTrack(each.name, each.channel, each.program, start) for each in voices]
    with ExitStack() as spools:
        for clip in chain([clip], rest):  # noqa: B020
            tempo.set_context(clip.context, clip.state.tick)
            tempo.marker(f"generation {clip.state.world.generation}", clip.state.tick)
            for note in clip.notes:
                tracks[note.voice].play(note)
            for track in (tempo, *tracks):
                if len(track.data) > _KEPT_BYTES:
                    track.spill(lambda: spools.enter_context(tempfile.TemporaryFile(dir=scratch)))
        writer.write(file, tempo, tracks, clip.end_tick)


def _write(excerpt: Excerpt, file: BinaryIO) -> None:
    """Long tracks wait beside the file, since the folder for temporary files may be in memory."""
    draft = Path(file.name)
    _write_clips(excerpt.clips(), file, draft.resolve().parent if draft.is_file() else None)


def _check_count(count: int) -> None:
    if count > limits.MIDI_GENERATIONS:
        raise InputError("a .mid file holds at most 4 million generations; export fewer")


FORMAT = Format((".mid", ".midi"), "notes", _write, _check_count)
