"""MIDI capture: the last ten minutes that sounded, with the pauses cut out."""

from bisect import bisect_right
from collections import deque
from itertools import groupby
from typing import NamedTuple

from lifemusic import limits
from lifemusic.midi import writer
from lifemusic.midi.events import SoundingNote
from lifemusic.music.note import Note
from lifemusic.music.part import Placement
from lifemusic.playback.tempo_fit import Onset, steady_tempos
from lifemusic.theory import timing
from lifemusic.theory.timing import Context

LENGTH_S = 600
_LONGEST_REST_S = 3  # While nothing plays, a longer wait between two keys is a pause.


class _Captured(NamedTuple):
    sounding: SoundingNote
    track_name: str
    offset_ticks: int
    """From the note's own ticks to those of the take."""
    time_s: float
    context: Context
    run: int | None
    """Where the tempo is only an estimate: which stretch between stops of the clock this is."""
    section: tuple[int, str] | None
    """The tick in the take where its section starts, and that one's name."""

    @property
    def tick(self) -> int:
        return self.sounding.note.tick + self.offset_ticks


class MidiCapture:
    """The player's thread records. Any thread may take the `midi`."""

    def __init__(self) -> None:
        self._notes: deque[_Captured] = deque()
        self._offset: tuple[int, float] | None = None
        self._end_tick, self._end_s, self._run = 0, 0.0, 0
        self._free: tuple[float, float, Context] | None = None  # Its first and latest times.

    def __bool__(self) -> bool:
        return bool(self._notes)

    def pause(self) -> None:
        """The clock has stopped, and will go on from the same tick."""
        self._run += 1

    def splice(self) -> None:
        """Let what comes next follow on in the next bar, at its own place in the bar."""
        self._offset = self._free = None
        self.pause()

    def record(
        self,
        sounding: SoundingNote,
        name: str,
        time_s: float,
        context: Context,
        measured: bool = False,
        place: Placement | None = None,
    ) -> None:
        """The note's end is read when the take is saved, so that an early release counts.

        `measured` says that the context's tempo is an estimate of another's clock.
        """
        if self._free:
            self.splice()
        self._add(sounding, name, time_s, context, self._run if measured else None, place)

    def record_freely(
        self, note: Note, name: str, time_s: float, length_s: float, context: Context
    ) -> SoundingNote:
        """Record a note that sounds while no clock runs. The first of a phrase starts a bar."""
        if not self._free or time_s > self._free[1] + _LONGEST_REST_S:
            self.splice()
        start_s, _, context = self._free or (time_s, time_s, context._replace(origin_tick=0))
        self._free, tick_s = (start_s, time_s, context), timing.tick_seconds(context.bpm)
        tick, ticks = round((time_s - start_s) / tick_s), round(length_s / tick_s)
        note = note._replace(tick=tick, end_tick=tick + ticks)
        self._add(sounding := SoundingNote(note, note.end_tick), name, time_s, context, None, None)
        return sounding

    def _add(
        self,
        sounding: SoundingNote,
        name: str,
        time_s: float,
        context: Context,
        run: int | None,
        place: Placement | None,
    ) -> None:
        note = sounding.note
        if self._offset is None:
            last = self._notes[-1].context if self._notes else context._replace(origin_tick=0)
            bar_line = last.next_bar_line(self._end_tick) + context.ticks_into_bar(note.tick)
            self._offset = bar_line - note.tick, self._end_s - time_s
        ticks, time_s = self._offset[0], time_s + self._offset[1]
        context = context._replace(origin_tick=context.origin_tick + ticks)
        self._end_tick, self._end_s = max(self._end_tick, note.end_tick + ticks), time_s
        section = place and (place.tick + ticks, str(place.entry))
        self._notes.append(_Captured(sounding, name, ticks, time_s, context, run, section))
        while self._notes[0].time_s < time_s - LENGTH_S:
            self._notes.popleft()

    def midi(self) -> bytes:
        captured = sorted(self._notes.copy(), key=lambda each: each.tick)
        start = captured[0].tick - captured[0].context.ticks_into_bar(captured[0].tick)
        tempo, tracks = writer.TempoTrack(start), dict[tuple[int, int, str], writer.NoteTrack]()
        section = None
        for each, bpm in zip(captured, _tempos(captured), strict=True):
            end_tick = max(each.sounding.end_tick + each.offset_ticks, each.tick + 1)
            note = each.sounding.note._replace(tick=each.tick, end_tick=end_tick)
            context = each.context._replace(bpm=limits.BPM.clamp(bpm))
            at = each.tick if tracks else start
            if each.section and each.section != section:
                section = each.section
                at = min(max(section[0], tempo.tick), at)
                tempo.marker(section[1], at)
            tempo.set_context(context, at)
            if (key := (note.voice, note.channel, each.track_name)) not in tracks:
                tracks[key] = writer.NoteTrack(each.track_name, note.channel, note.program, start)
            tracks[key].play(note)
        return writer.encoded(tempo, [tracks[key] for key in sorted(tracks)], start)


def _tempos(captured: list[_Captured]) -> list[float]:
    """Return the tempo at each note. Under another's clock it is fitted to the notes' times."""
    runs = (
        [Onset(each.tick, each.time_s) for each in notes]
        for run, notes in groupby(captured, lambda each: each.run)
        if run is not None
    )
    fitted = steady_tempos(runs)

    def tempo(each: _Captured) -> float:
        if each.run is None or not fitted:
            return each.context.bpm
        return fitted[max(bisect_right(fitted, each.tick, key=lambda pair: pair[0]) - 1, 0)][1]

    return [tempo(each) for each in captured]
