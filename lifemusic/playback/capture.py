"""The last ten minutes played, with the pauses cut out."""

from collections import deque
from dataclasses import dataclass

from lifemusic import limits
from lifemusic.formats import midi_file
from lifemusic.music import timing
from lifemusic.music.part import Note

LENGTH_S = 600


@dataclass(slots=True)
class Mark:
    """A note as it was sent. `ticks` is cut if it is released early."""

    note: Note
    name: str
    tick: int
    ticks: int
    time_s: float
    bpm: float


class MidiCapture:
    """The player's thread records. Any thread may take the `midi`."""

    def __init__(self) -> None:
        self._marks: deque[Mark] = deque()
        self._offset: tuple[int, float] | None = None
        self._end = 0, 0.0

    def __bool__(self) -> bool:
        return bool(self._marks)

    def splice(self) -> None:
        """Let what comes next follow on, at its own place in the bar."""
        self._offset = None

    def record(self, note: Note, name: str, time_s: float, bpm: float) -> Mark:
        if self._offset is None:
            bar_line = timing.rounded_up(self._end[0], timing.BAR)
            self._offset = bar_line - (note.tick - note.tick % timing.BAR), self._end[1] - time_s
        tick, time_s = note.tick + self._offset[0], time_s + self._offset[1]
        mark = Mark(note, name, tick, note.end_tick - note.tick, time_s, bpm)
        self._end = max(self._end[0], tick + mark.ticks), time_s
        self._marks.append(mark)
        while self._marks[0].time_s < time_s - LENGTH_S:
            self._marks.popleft()
        return mark

    def midi(self) -> bytes:
        marks = list(self._marks.copy())
        origin = marks[0].tick - marks[0].tick % timing.BAR
        tempo, bpm = midi_file.TempoTrack(), 0.0
        tracks: dict[tuple[int, int], midi_file.NoteTrack] = {}
        for mark in marks:
            if abs(mark.bpm - bpm) > 0.004 * bpm:  # Another's clock wobbles.
                tempo.tempo(mark.tick - origin if bpm else 0, limits.BPM.clamp(mark.bpm))
                bpm = mark.bpm
            note = mark.note._replace(tick=mark.tick, end_tick=mark.tick + max(mark.ticks, 1))
            if (key := (note.voice, note.channel)) not in tracks:
                tracks[key] = midi_file.NoteTrack(mark.name, note.channel, note.program)
            tracks[key].play(note, origin)
        return midi_file.encoded(tempo, [tracks[key] for key in sorted(tracks)], 0)
