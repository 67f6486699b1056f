"""MIDI capture: the last ten minutes played, with the pauses cut out."""

from collections import deque
from typing import NamedTuple

from lifemusic import limits
from lifemusic.midi import writer
from lifemusic.midi.events import SoundingNote
from lifemusic.music.timing import Context

LENGTH_S = 600


class _Captured(NamedTuple):
    sounding: SoundingNote
    track_name: str
    offset_ticks: int
    """From the note's own ticks to those of the take."""
    time_s: float
    context: Context


class MidiCapture:
    """The player's thread records. Any thread may take the `midi`."""

    def __init__(self) -> None:
        self._notes: deque[_Captured] = deque()
        self._offset: tuple[int, float] | None = None
        self._end_tick, self._end_s = 0, 0.0

    def __bool__(self) -> bool:
        return bool(self._notes)

    def splice(self) -> None:
        """Let what comes next follow on in the next bar, at its own place in the bar."""
        self._offset = None

    def record(self, sounding: SoundingNote, name: str, time_s: float, context: Context) -> None:
        """The note's end is read when the take is saved, so that an early release counts."""
        note = sounding.note
        if self._offset is None:
            last = self._notes[-1].context if self._notes else context._replace(origin_tick=0)
            bar_line = last.next_bar_line(self._end_tick) + context.ticks_into_bar(note.tick)
            self._offset = bar_line - note.tick, self._end_s - time_s
        ticks, time_s = self._offset[0], time_s + self._offset[1]
        context = context._replace(origin_tick=context.origin_tick + ticks)
        self._end_tick, self._end_s = max(self._end_tick, note.end_tick + ticks), time_s
        self._notes.append(_Captured(sounding, name, ticks, time_s, context))
        while self._notes[0].time_s < time_s - LENGTH_S:
            self._notes.popleft()

    def midi(self) -> bytes:
        captured = self._notes.copy()
        first_tick = captured[0].sounding.note.tick + captured[0].offset_ticks
        start = first_tick - captured[0].context.ticks_into_bar(first_tick)
        tempo, bpm = writer.TempoTrack(start), 0.0
        tracks: dict[tuple[int, int], writer.NoteTrack] = {}
        for sounding, name, offset, _, context in captured:
            tick = sounding.note.tick + offset
            note = sounding.note._replace(
                tick=tick, end_tick=max(sounding.end_tick + offset, tick + 1)
            )
            if abs(context.bpm - bpm) > 0.004 * bpm:  # Another's clock wobbles.
                bpm = context.bpm
            tempo.set_context(
                context._replace(bpm=limits.BPM.clamp(bpm)), tick if tracks else start
            )
            if (key := (note.voice, note.channel)) not in tracks:
                tracks[key] = writer.NoteTrack(name, note.channel, note.program, start)
            tracks[key].play(note)
        return writer.encoded(tempo, [tracks[key] for key in sorted(tracks)], start)
