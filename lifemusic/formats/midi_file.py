"""Writing standard MIDI files: type 1, with tempo and markers first and then a track a voice.

Events are encoded as they come, so a long export takes the memory of its file and no more.
"""

import heapq
import struct
from collections.abc import Iterable
from functools import lru_cache

from lifemusic.formats.files import check_size
from lifemusic.midi import messages
from lifemusic.music import timing
from lifemusic.music.clip import Clip
from lifemusic.music.part import Note
from lifemusic.music.piece import Piece
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.voice import NO_PROGRAM

_LONGEST_WAIT = 0x0FFFFFFF
_WAY_OUT = "export fewer generations"


def _meta(kind: str, **fields: object) -> bytes:
    import mido

    return bytes(mido.MetaMessage(kind, **fields).bytes())


@lru_cache(1024)
def _wait(ticks: int) -> bytes:
    from mido.midifiles.meta import encode_variable_int

    return bytes(encode_variable_int(ticks))


class Track:
    """Events, added in order of time."""

    def __init__(self, name: str) -> None:
        self.data, self.tick = bytearray(), 0
        self.add(0, _meta("track_name", name=name.encode("latin-1", "replace").decode("latin-1")))

    def add(self, tick: int, event: bytes) -> None:
        while tick - self.tick > _LONGEST_WAIT:
            self.add(self.tick + _LONGEST_WAIT, _meta("text"))
        self.data += _wait(tick - self.tick) + event
        self.tick = tick

    def chunk(self, end_tick: int) -> bytes:
        self.add(end_tick, _meta("end_of_track"))
        return b"MTrk" + struct.pack(">I", len(self.data)) + self.data


class TempoTrack(Track):
    def __init__(self) -> None:
        super().__init__("lifemusic")
        self.add(0, _meta("time_signature"))

    def tempo(self, tick: int, bpm: float) -> None:
        self.add(tick, _meta("set_tempo", tempo=round(60e6 / bpm)))

    def marker(self, tick: int, text: str) -> None:
        self.add(tick, _meta("marker", text=text))


class NoteTrack(Track):
    def __init__(self, name: str, channel: int, program: int) -> None:
        super().__init__(name)
        self.last_end = 0
        self._channel, self._program = channel, NO_PROGRAM
        self._sounding: list[tuple[int, int]] = []
        self._choose(0, program)

    def play(self, note: Note, origin_tick: int) -> None:
        tick, end = note.tick - origin_tick, note.end_tick - origin_tick
        self._release(tick)
        self._choose(tick, note.program)
        self.add(tick, messages.note_on(self._channel, note.pitch, note.velocity))
        heapq.heappush(self._sounding, (end, note.pitch))
        self.last_end = max(self.last_end, end)

    def _choose(self, tick: int, program: int) -> None:
        if program not in (self._program, NO_PROGRAM):
            self.add(tick, messages.program_change(self._channel, program))
            self._program = program

    def _release(self, until_tick: int) -> None:
        while self._sounding and self._sounding[0][0] <= until_tick:
            tick, pitch = heapq.heappop(self._sounding)
            self.add(tick, messages.note_off(self._channel, pitch))

    def chunk(self, end_tick: int) -> bytes:
        self._release(end_tick)
        # Some players cut the rest before the end of a track unless an event stands there.
        self.add(end_tick, messages.all_notes_off(self._channel))
        return super().chunk(end_tick)


def encoded(tempo: TempoTrack, tracks: list[NoteTrack], end_tick: int) -> bytes:
    end_tick = max(end_tick, tempo.tick, *(track.last_end for track in tracks))
    header = b"MThd" + struct.pack(">IHHH", 6, 1, 1 + len(tracks), timing.BEAT)
    return header + b"".join(track.chunk(end_tick) for track in (tempo, *tracks))


def check_generations(count: int) -> None:
    check_size(count * len("generation 100,000"), _WAY_OUT)


def write(piece: Piece, clips: Iterable[Clip]) -> bytes:
    """Return generations in a row, with a marker at each."""
    tempo = TempoTrack()
    tempo.tempo(0, piece.bpm)
    tracks = [
        NoteTrack(resolved.name, resolved.channel, resolved.program)
        for resolved in resolved_voices(piece)
    ]
    origin, end = None, 0
    for clip in clips:
        origin = clip.state.tick if origin is None else origin
        tempo.marker(clip.state.tick - origin, f"generation {clip.state.world.generation}")
        for note in clip.notes:
            tracks[note.voice].play(note, origin)
        end = clip.end_tick - origin
        check_size(sum(len(track.data) for track in (tempo, *tracks)), _WAY_OUT)
    return encoded(tempo, tracks, end)
