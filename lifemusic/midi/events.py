"""Notes as MIDI messages. Live playback, .mid files and rendered audio all get theirs from here."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from lifemusic.midi import messages
from lifemusic.music.note import NO_PROGRAM, Note

Key = tuple[int, int]
"""A channel and a pitch."""


@dataclass(slots=True)
class SoundingNote:
    note: Note
    end_tick: int
    """When it is due to end, or once it has, when it did."""


class ActiveNotes:
    """The table of sounding notes, and the only code that starts or stops them.

    `send` gets each message with its time, in whatever unit the caller gives `when`.
    """

    def __init__(self, send: Callable[[bytes, float], object]) -> None:
        self._send = send
        self._programs: dict[int, int] = {}
        self.sounding: dict[Key, SoundingNote] = {}
        self.next_end_tick = math.inf
        """No note ends before this."""

    def select_program(self, channel: int, program: int, when: float, again: bool = False) -> None:
        if program != NO_PROGRAM and (again or program != self._programs.get(channel)):
            self._send(messages.program_change(channel, program), when)
            self._programs[channel] = program
        self._programs.setdefault(channel, NO_PROGRAM)

    def play(self, note: Note) -> None:
        """Send the note-offs that are due by a note's onset, and then its note-on, all in ticks."""
        self.end_until(note.tick)
        self.start(note, note.tick)

    def start(self, note: Note, when: float) -> SoundingNote:
        """A key that is already down is released first."""
        key = note.channel, note.pitch
        self.end(key, note.tick, when)
        self.select_program(note.channel, note.program, when)
        self.sounding[key] = sounding = SoundingNote(note, note.end_tick)
        self.next_end_tick = min(self.next_end_tick, note.end_tick)
        self._send(messages.note_on(note.channel, note.pitch, note.velocity), when)
        return sounding

    def reschedule(self, key: Key, end_tick: int) -> None:
        self.sounding[key].end_tick = end_tick
        self.next_end_tick = min(self.next_end_tick, end_tick)

    def end(self, key: Key, tick: int, when: float) -> None:
        if sounding := self.sounding.get(key):
            self._send(messages.note_off(*key), when)
            sounding.end_tick = min(sounding.end_tick, tick)
            del self.sounding[key]

    def end_until(self, tick: float, when: float | None = None) -> None:
        """End the notes that are due by a tick. With no `when`, each is timed by its own tick."""
        if tick < self.next_end_tick:
            return
        ends = sorted((each.end_tick, key) for key, each in self.sounding.items())
        for end_tick, key in ends:
            if end_tick > tick:
                self.next_end_tick = end_tick
                return
            self.end(key, end_tick, end_tick if when is None else when)
        self.next_end_tick = math.inf

    def end_all(self, tick: int, when: float) -> None:
        """Release the pitches that were sent, and then send All Notes Off on the channels used.

        This is also the way out of an error, so one failed message does not stop the rest.
        """
        for key in sorted(self.sounding):
            with suppress(Exception):
                self.end(key, tick, when)
        for channel in sorted(self._programs):
            with suppress(Exception):
                self._send(messages.all_notes_off(channel), when)
        self.sounding.clear()
        self._programs.clear()
        self.next_end_tick = math.inf
