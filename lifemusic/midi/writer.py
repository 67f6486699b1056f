"""Writing standard MIDI files: type 1, with tempo and markers first and then a track a voice."""

import struct
from collections.abc import Collection
from functools import lru_cache

from lifemusic.midi import messages
from lifemusic.midi.events import ActiveNotes, ChannelState
from lifemusic.midi.reader import END, KEY, META, NAME, TEMPO, TIME_SIGNATURE
from lifemusic.music.mix import DEFAULTS, LEVEL
from lifemusic.music.note import UNSET, ControlChange, Note
from lifemusic.theory import timing

_LONGEST_DELTA = 0x0FFFFFFF
_TEXT, _MARKER = 0x01, 0x06
_SYNTH_LEADS = range(80, 88)
_NO_CHORUS = (99, 120), (98, 15), (6, 56), (101, 127), (100, 127)
"""SoundFont 2.01's NRPN for the chorus send, set to -102%, and then the null RPN."""


def _meta(kind: int, data: bytes = b"") -> bytes:
    return bytes((META, kind)) + _delta(len(data)) + data


@lru_cache(1024)
def _delta(ticks: int) -> bytes:
    from mido.midifiles.meta import encode_variable_int

    return bytes(encode_variable_int(ticks))


class Track:
    """A track's encoded events, added in order of time. The file starts at `start_tick`."""

    def __init__(self, name: str, start_tick: int) -> None:
        self.data, self.tick = bytearray(), start_tick
        self.add(_meta(NAME, name.encode(errors="replace")), start_tick)

    def add(self, event: bytes, tick: float) -> None:
        while tick - self.tick > _LONGEST_DELTA:
            self.add(_meta(_TEXT), self.tick + _LONGEST_DELTA)
        self.data += _delta(int(tick) - self.tick) + event
        self.tick = int(tick)

    def chunk(self, end_tick: int) -> bytes:
        """End the track, and return it as a chunk of the file."""
        self.add(_meta(END), end_tick)
        return b"MTrk" + struct.pack(">I", len(self.data)) + self.data


class TempoTrack(Track):
    """The first track: time and key signatures, tempos and markers. Its name is the song's."""

    def __init__(self, start_tick: int, title: str | None = None) -> None:
        super().__init__((title or "lifemusic").replace("\n", " "), start_tick)
        self._context: timing.Context | None = None

    def set_context(self, context: timing.Context, tick: int) -> None:
        """Add a time signature, a key signature and a tempo, where they differ from the last."""
        before, self._context = self._context, context
        if before is None or before.meter != context.meter:
            meter = context.meter
            even = len(set(meter.groups)) == 1
            click = min(meter.beat_ticks * (meter.groups[0] if even else 1) // timing.PULSE, 255)
            data = bytes((meter.beats, meter.unit.bit_length() - 1, click, 8))
            self.add(_meta(TIME_SIGNATURE, data), tick)
        if (key := context.key) and (before is None or before.key != key):
            self.add(_meta(KEY, struct.pack("b?", key.sharps, key.mode == "minor")), tick)
        if before is None or before.bpm != context.bpm:
            self.add(_meta(TEMPO, round(60e6 / context.bpm).to_bytes(3)), tick)

    def marker(self, text: str, tick: int) -> None:
        self.add(_meta(_MARKER, text.encode(errors="replace")), tick)


class NoteTrack(Track):
    """One voice's notes, programs and controllers. Its channel and program may change."""

    def __init__(self, name: str, start_tick: int, state: ChannelState) -> None:
        super().__init__(name, start_tick)
        self._start_tick = self.end_tick = start_tick
        self._notes, self._state = ActiveNotes(self.add, state), state
        self._opening_end = len(self.data)

    def select_program(self, channel: int, program: int, tick: int) -> None:
        self._notes.end_until(tick)
        self._notes.select_program(channel, program, tick)

    def play(self, event: Note | ControlChange) -> None:
        if isinstance(event, Note):
            self.end_tick = max(self.end_tick, event.end_tick)
            if event.program in _SYNTH_LEADS:
                self._turn_off_chorus(event)
        elif event.tick > self._start_tick:
            self.end_tick = max(self.end_tick, event.tick)
            self._open_with(event)
        self._notes.play(event)

    def _turn_off_chorus(self, note: Note) -> None:
        """Cancel a SoundFont's own chorus on a synth lead that has been mixed.

        In FluidSynth it makes FluidR3's leads 8 to 17 dB louder, with their sides out of phase.
        """
        changes = [messages.control_change(note.channel, *each) for each in _NO_CHORUS]
        if self._state.has_set(note.channel, LEVEL) and changes[0] not in self._state:
            self._notes.end_until(note.tick)
            self._state.update(changes[0])
            for change in changes:
                self.add(change, note.tick)

    def _open_with(self, change: ControlChange) -> None:
        """Put a controller of the mix at the start too, with the value of the channel's first note.

        A DAW sets its faders from there, and needs it to go back to the start.
        """
        _, channel, number, value, _ = change
        if number in DEFAULTS and value != UNSET and not self._state.has_set(channel, number):
            first = DEFAULTS[number] if channel in self._state.played else value
            self._state.update(message := messages.control_change(channel, number, first))
            self.data[self._opening_end : self._opening_end] = event = _delta(0) + message
            self._opening_end += len(event)

    def chunk(self, end_tick: int) -> bytes:
        self._notes.end_until(end_tick)
        # Some players cut the rest before the end of a track unless an event stands there.
        self._notes.end_all(end_tick, end_tick)
        return super().chunk(end_tick)


def encoded(
    tempo: TempoTrack, tracks: Collection[NoteTrack], end_tick: int, cuts: bool = False
) -> bytes:
    """Return the file. It ends at `end_tick`, or unless it `cuts` notes, with any later event."""
    if not cuts:
        end_tick = max(end_tick, tempo.tick, *(track.end_tick for track in tracks))
    header = b"MThd" + struct.pack(">IHHH", 6, 1, 1 + len(tracks), timing.QUARTER)
    return b"".join([header, *(track.chunk(end_tick) for track in (tempo, *tracks))])
