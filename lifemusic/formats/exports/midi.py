"""Clips as a standard MIDI file, with a marker at each generation or section."""

import io
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from typing import BinaryIO

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.formats.exports.format import Excerpt, Format, scratch_folder
from lifemusic.midi import writer
from lifemusic.music.clip import Clip, VoiceKey
from lifemusic.music.note import NO_PROGRAM

_KEPT_BYTES = 2**20  # Of each track. The rest waits on the disk.


def encoded(clips: Iterable[Clip]) -> bytes:
    file = io.BytesIO()
    _write_clips(clips, file, None)
    return file.getvalue()


def _write_clips(clips: Iterable[Clip], file: BinaryIO, scratch: str | None) -> None:
    rest = iter(clips)
    clip = next(rest)
    start = clip.state.tick
    tempo, tracks = writer.TempoTrack(start), _Tracks(start)
    with ExitStack() as spools:
        for clip in chain([clip], rest):  # noqa: B020
            tempo.set_context(clip.context, clip.state.tick)
            if clip.placement is None:
                tempo.marker(f"generation {clip.state.world.generation}", clip.state.tick)
            elif clip.opens_section:
                tempo.marker(str(clip.placement.entry), clip.state.tick)
            for tick, bpm in clip.ramp:
                tempo.set_context(clip.context._replace(bpm=bpm), tick)
            by_voice = tracks.of(clip)
            for note in clip.notes:
                by_voice[note.voice].play(note)
            for track in (tempo, *by_voice):
                if len(track.data) > _KEPT_BYTES:
                    track.spill(lambda: spools.enter_context(tempfile.TemporaryFile(dir=scratch)))
        writer.write(file, tempo, list(tracks.all.values()), clip.end_tick)


class _Tracks:
    """A track for each voice. Sections may bring voices of their own, or change an instrument."""

    def __init__(self, start_tick: int) -> None:
        self.all: dict[VoiceKey, writer.NoteTrack] = {}
        self._start_tick = start_tick
        self._programs: dict[int, int] = {}

    def of(self, clip: Clip) -> list[writer.NoteTrack]:
        found = []
        for key, voice in clip.voices.items():
            is_new = key not in self.all
            if is_new:
                self.all[key] = writer.NoteTrack(
                    voice.name, voice.channel, NO_PROGRAM, self._start_tick
                )
            if is_new or self._programs.get(voice.channel) != voice.program:
                self.all[key].select_program(voice.channel, voice.program, clip.state.tick)
                self._programs[voice.channel] = voice.program
            found.append(self.all[key])
        return found


def _write(excerpt: Excerpt, file: BinaryIO) -> None:
    _write_clips(excerpt.clips(), file, scratch_folder(file))


def _check_count(count: int) -> None:
    if count > limits.MIDI_GENERATIONS:
        raise InputError("a .mid file holds at most 4 million generations; export fewer")


FORMAT = Format((".mid", ".midi"), "notes", _write, _check_count)
