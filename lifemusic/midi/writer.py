"""Writing standard MIDI files: type 1, with tempo and markers first and then a track a voice.

Events are encoded as they come, and a long track can wait on the disk until the file is written.
"""

import io
import shutil
import struct
from collections.abc import Callable
from functools import lru_cache
from typing import IO

from lifemusic.errors import InputError
from lifemusic.midi.events import ActiveNotes
from lifemusic.music.note import Note
from lifemusic.theory import timing

_LONGEST_DELTA = 0x0FFFFFFF
_LONGEST_TRACK = 2**32 - 2**12  # Its size has 32 bits, and its last events need room.


def _meta(kind: str, **fields: object) -> bytes:
    import mido

    return bytes(mido.MetaMessage(kind, **fields).bytes())


def _utf8(text: str) -> str:
    return text.encode(errors="replace").decode("latin-1")  # mido writes text as Latin-1.


@lru_cache(1024)
def _delta(ticks: int) -> bytes:
    from mido.midifiles.meta import encode_variable_int

    return bytes(encode_variable_int(ticks))


class Track:
    """Events, added in order of time. The file starts at `start_tick`."""

    def __init__(self, name: str, start_tick: int) -> None:
        self.data, self.tick = bytearray(), start_tick
        self._spool: IO[bytes] | None = None
        self.add(_meta("track_name", name=_utf8(name)), start_tick)

    def add(self, event: bytes, tick: float) -> None:
        while tick - self.tick > _LONGEST_DELTA:
            self.add(_meta("text"), self.tick + _LONGEST_DELTA)
        self.data += _delta(int(tick) - self.tick) + event
        self.tick = int(tick)

    def spill(self, new_file: Callable[[], IO[bytes]]) -> None:
        """Move the events so far out of memory. `new_file` is called the first time."""
        self._spool = self._spool or new_file()
        if self._spool.tell() + len(self.data) > _LONGEST_TRACK:
            raise InputError("a track of a .mid file holds at most 4 GiB; export fewer generations")
        self._spool.write(self.data)
        self.data.clear()

    def write(self, file: IO[bytes], end_tick: int) -> None:
        self.add(_meta("end_of_track"), end_tick)
        spool = self._spool or io.BytesIO()
        file.write(b"MTrk" + struct.pack(">I", spool.tell() + len(self.data)))
        spool.seek(0)
        shutil.copyfileobj(spool, file)
        file.write(self.data)


class TempoTrack(Track):
    def __init__(self, start_tick: int) -> None:
        super().__init__("lifemusic", start_tick)
        self._context: timing.Context | None = None

    def set_context(self, context: timing.Context, tick: int) -> None:
        """Add a time signature, a key signature and a tempo, where they differ from the last."""
        before, self._context = self._context, context
        if before is None or before.meter != context.meter:
            meter = context.meter
            even = len(set(meter.groups)) == 1
            click = min(meter.beat_ticks * (meter.groups[0] if even else 1) // timing.PULSE, 255)
            fields = {
                "numerator": meter.beats,
                "denominator": meter.unit,
                "clocks_per_click": click,
            }
            self.add(_meta("time_signature", **fields), tick)
        if (key := context.key) and (before is None or before.key != key):
            self.add(b"\xff\x59\x02" + struct.pack("b?", key.sharps, key.mode == "minor"), tick)
        if before is None or before.bpm != context.bpm:
            self.add(_meta("set_tempo", tempo=round(60e6 / context.bpm)), tick)

    def marker(self, text: str, tick: int) -> None:
        self.add(_meta("marker", text=_utf8(text)), tick)


class NoteTrack(Track):
    def __init__(self, name: str, channel: int, program: int, start_tick: int) -> None:
        super().__init__(name, start_tick)
        self.end_tick = start_tick
        self._notes = ActiveNotes(self.add)
        self._notes.select_program(channel, program, start_tick)

    def select_program(self, channel: int, program: int, tick: int) -> None:
        """Send it even if this track has before, as another may have changed it since."""
        self._notes.end_until(tick)
        self._notes.select_program(channel, program, tick, again=True)

    def play(self, note: Note) -> None:
        self._notes.play(note)
        self.end_tick = max(self.end_tick, note.end_tick)

    def write(self, file: IO[bytes], end_tick: int) -> None:
        self._notes.end_until(end_tick)
        # Some players cut the rest before the end of a track unless an event stands there.
        self._notes.end_all(end_tick, end_tick)
        super().write(file, end_tick)


def write(file: IO[bytes], tempo: TempoTrack, tracks: list[NoteTrack], end_tick: int) -> None:
    end_tick = max(end_tick, tempo.tick, *(track.end_tick for track in tracks))
    file.write(b"MThd" + struct.pack(">IHHH", 6, 1, 1 + len(tracks), timing.QUARTER))
    for track in (tempo, *tracks):
        track.write(file, end_tick)


def encoded(tempo: TempoTrack, tracks: list[NoteTrack], end_tick: int) -> bytes:
    file = io.BytesIO()
    write(file, tempo, tracks, end_tick)
    return file.getvalue()
