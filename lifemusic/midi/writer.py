"""Writing standard MIDI files: type 1, with tempo and markers first and then a track a voice.

Events are encoded as they come, so a long export takes the memory of its file and no more.
"""

import struct
from functools import lru_cache

from lifemusic.midi.events import ActiveNotes
from lifemusic.music import timing
from lifemusic.music.note import Note

_LONGEST_DELTA = 0x0FFFFFFF


def _meta(kind: str, **fields: object) -> bytes:
    import mido

    return bytes(mido.MetaMessage(kind, **fields).bytes())


@lru_cache(1024)
def _delta(ticks: int) -> bytes:
    from mido.midifiles.meta import encode_variable_int

    return bytes(encode_variable_int(ticks))


class Track:
    """Events, added in order of time. The file starts at `start_tick`."""

    def __init__(self, name: str, start_tick: int) -> None:
        self.data, self.tick = bytearray(), start_tick
        name = name.encode("latin-1", "replace").decode("latin-1")
        self.add(_meta("track_name", name=name), start_tick)

    def add(self, event: bytes, tick: float) -> None:
        while tick - self.tick > _LONGEST_DELTA:
            self.add(_meta("text"), self.tick + _LONGEST_DELTA)
        self.data += _delta(int(tick) - self.tick) + event
        self.tick = int(tick)

    def chunk(self, end_tick: int) -> bytes:
        self.add(_meta("end_of_track"), end_tick)
        return b"MTrk" + struct.pack(">I", len(self.data)) + self.data


class TempoTrack(Track):
    def __init__(self, start_tick: int) -> None:
        super().__init__("lifemusic", start_tick)
        self._context: timing.Context | None = None

    def set_context(self, context: timing.Context, tick: int) -> None:
        """Add a time signature and a tempo, where they differ from the last."""
        before, self._context = self._context, context
        if before is None or before.meter != context.meter:
            beats, unit = context.meter
            self.add(_meta("time_signature", numerator=beats, denominator=unit), tick)
        if before is None or before.bpm != context.bpm:
            self.add(_meta("set_tempo", tempo=round(60e6 / context.bpm)), tick)

    def marker(self, text: str, tick: int) -> None:
        self.add(_meta("marker", text=text), tick)


class NoteTrack(Track):
    def __init__(self, name: str, channel: int, program: int, start_tick: int) -> None:
        super().__init__(name, start_tick)
        self.end_tick = start_tick
        self._notes = ActiveNotes(self.add)
        self._notes.select_program(channel, program, start_tick)

    def play(self, note: Note) -> None:
        self._notes.play(note)
        self.end_tick = max(self.end_tick, note.end_tick)

    def chunk(self, end_tick: int) -> bytes:
        self._notes.end_until(end_tick)
        # Some players cut the rest before the end of a track unless an event stands there.
        self._notes.end_all(end_tick, end_tick)
        return super().chunk(end_tick)


def encoded(tempo: TempoTrack, tracks: list[NoteTrack], end_tick: int) -> bytes:
    end_tick = max(end_tick, tempo.tick, *(track.end_tick for track in tracks))
    header = b"MThd" + struct.pack(">IHHH", 6, 1, 1 + len(tracks), timing.QUARTER)
    return header + b"".join(track.chunk(end_tick) for track in (tempo, *tracks))
