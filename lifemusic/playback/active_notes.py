"""The one table of sounding notes, and the only place that starts or stops them."""

from contextlib import suppress

from lifemusic.midi import messages
from lifemusic.music.part import Note
from lifemusic.music.voice import NO_PROGRAM
from lifemusic.playback.outputs.output import Output

Key = tuple[int, int]  # A channel and a pitch.


class ActiveNotes:
    def __init__(self, output: Output) -> None:
        self.output = output
        self.volume = 1.0
        self._down: set[Key] = set()
        self._programs: dict[int, int] = {}

    def press(self, note: Note, due_s: float) -> None:
        self.lift((note.channel, note.pitch), due_s)
        if not self.volume:
            return
        if note.program not in (self._programs.get(note.channel), NO_PROGRAM):
            self.output.send(messages.program_change(note.channel, note.program), due_s)
        self._programs[note.channel] = note.program
        self._down.add((note.channel, note.pitch))
        velocity = max(round(note.velocity * self.volume), 1)
        self.output.send(messages.note_on(note.channel, note.pitch, velocity), due_s)

    def lift(self, key: Key, due_s: float) -> None:
        if key in self._down:
            self.output.send(messages.note_off(*key), due_s)
            self._down.remove(key)

    def lift_all(self, due_s: float) -> None:
        """Release the pitches that were sent, and then the channels that were used.

        This is also the way out of an error, so one failed message does not stop the rest.
        """
        offs = [messages.note_off(*key) for key in sorted(self._down)]
        for message in (*offs, *map(messages.all_notes_off, sorted(self._programs))):
            with suppress(Exception):
                self.output.send(message, due_s)
        self._down.clear()
        self._programs.clear()
