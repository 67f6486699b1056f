"""MIDI capture: a take of the last ten minutes that were played, with the pauses cut out."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lifemusic import limits
from lifemusic.midi import writer
from lifemusic.midi.events import ChannelState, SoundingNote
from lifemusic.music.note import UNSET, ControlChange, Note
from lifemusic.music.part import Placement
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.theory import timing
from lifemusic.theory.timing import Context

LENGTH_S = 600
_LONGEST_REST_S = 3  # While nothing plays, a longer wait between two keys is a pause.

_JITTER_S = 0.03  # How unevenly the pulses of an external clock may arrive.


class _Captured(NamedTuple):
    event: SoundingNote | ControlChange
    voice: ResolvedVoice
    tick: int
    """In the take."""
    time_s: float
    context: Context
    run: int | None
    """Where the tempo is only an estimate: which stretch between stops of the clock this is."""
    section: tuple[int, str] | None
    """The tick in the take where its section starts, and that one's name."""
    tempos: tuple[tuple[int, float], ...]
    """The tick in the take and the bpm of each change of tempo since the event before."""

    @property
    def track(self) -> tuple[int, str, bool]:
        """Its track's key, which stays when a pitched voice changes instrument or channel."""
        return self.voice.index, self.voice.settings.name or "", self.voice.drums

    def placed(self) -> Note | ControlChange:
        """Return the event with the ticks of the take."""
        if isinstance(self.event, ControlChange):
            return self.event._replace(tick=self.tick)
        length = max(self.event.end_tick - self.event.note.tick, 1)
        return self.event.note._replace(tick=self.tick, end_tick=self.tick + length)


class MidiCapture:
    """Records what is played, on the player's thread. Any thread may call `midi`."""

    def __init__(self) -> None:
        self._events: deque[_Captured] = deque()
        self._has_notes = False
        self._tempos: dict[int, float] = {}  # Since the last event.
        self._values: dict[tuple[int, int], int] = {}  # By channel and controller.
        self._offset: tuple[int, float] | None = None
        self._end_tick, self._end_s, self._run = 0, 0.0, 0
        self._free: tuple[float, float, Context] | None = None  # Its first and latest times.

    def __bool__(self) -> bool:
        return self._has_notes

    def pause(self) -> None:
        """Note that the clock has stopped, and will go on from the same tick."""
        self._run += 1

    def splice(self) -> None:
        """Put the next event in the take's next bar, at its own position within a bar."""
        self._offset = self._free = None
        self._tempos.clear()
        self.pause()

    def record_tempo(self, tick: int, bpm: float) -> None:
        """Note a tempo, which may begin between two events."""
        if self._offset and not self._free:
            self._tempos[tick + self._offset[0]] = bpm

    def record(
        self,
        event: SoundingNote | ControlChange,
        voice: ResolvedVoice,
        time_s: float,
        context: Context,
        leader: str | None = None,
        place: Placement | None = None,
    ) -> None:
        """Record an event. A note's end is read on saving, so that an early release counts.

        Under a `leader`, the context's tempo is only an estimate of that clock's.
        """
        if isinstance(event, ControlChange) and not self._note_value(event):
            return
        if self._free:
            self.splice()
        run = self._run if leader else None
        if isinstance(event, ControlChange):
            tick = end_tick = event.tick
        else:
            tick, end_tick, self._has_notes = event.note.tick, event.note.end_tick, True
        if self._offset is None:
            last = self._events[-1].context if self._events else context._replace(origin_tick=0)
            bar_line = last.next_bar_line(self._end_tick) + context.ticks_into_bar(tick)
            self._offset = bar_line - tick, self._end_s - time_s
        ticks, time_s = self._offset[0], time_s + self._offset[1]
        context = context._replace(origin_tick=context.origin_tick + ticks)
        self._end_tick, self._end_s = max(self._end_tick, end_tick + ticks), time_s
        section = place and (place.tick + ticks, str(place.entry))
        tempos, self._tempos = tuple(self._tempos.items()), {}
        self._events.append(
            _Captured(event, voice, tick + ticks, time_s, context, run, section, tempos)
        )
        while self._events[0].time_s < time_s - LENGTH_S:
            self._events.popleft()

    def _note_value(self, change: ControlChange) -> bool:
        """Remember a controller's value. Returns whether it is set, or has been until now."""
        key = change.channel, change.number
        before, self._values[key] = self._values.get(key, UNSET), change.value
        return not before == change.value == UNSET

    def record_before_last(self, changes: Iterable[ControlChange]) -> None:
        """Record the controller changes that came with the latest note."""
        last = self._events[-1]
        for change in filter(self._note_value, changes):
            self._events.insert(-1, last._replace(event=change))

    def record_freely(
        self, note: Note, voice: ResolvedVoice, time_s: float, length_s: float, context: Context
    ) -> SoundingNote:
        """Record a note that sounds while no clock runs. The first of a phrase starts a bar."""
        if not self._free or time_s > self._free[1] + _LONGEST_REST_S:
            self.splice()
        start_s, _, context = self._free or (time_s, time_s, context._replace(origin_tick=0))
        tick_s = timing.tick_seconds(context.bpm)
        tick, ticks = round((time_s - start_s) / tick_s), round(length_s / tick_s)
        note = note._replace(tick=tick, end_tick=tick + ticks)
        self._free = None  # So that `record` does not splice.
        self.record(sounding := SoundingNote(note, note.end_tick), voice, time_s, context)
        self._free = start_s, time_s, context
        return sounding

    def midi(self) -> bytes:
        """Return the take as a standard MIDI file."""
        captured = sorted(self._events.copy(), key=lambda each: each.tick)
        changes = deque(sorted(change for each in captured for change in each.tempos))
        played = {each.voice.channel for each in captured if isinstance(each.event, SoundingNote)}
        captured = [each for each in captured if each.voice.channel in played] or captured
        start = captured[0].tick - captured[0].context.ticks_into_bar(captured[0].tick)
        tempo, tracks = writer.TempoTrack(start), dict[tuple[int, str, bool], writer.NoteTrack]()
        section, state, before = None, ChannelState(), None

        def change_tempo_before(tick: int) -> None:
            nonlocal before
            while changes and changes[0][0] < tick:
                since, bpm = changes.popleft()
                if before and since >= tempo.tick:
                    tempo.set_context(before := before._replace(bpm=bpm), since)

        for each, bpm in zip(captured, _tempos(captured), strict=True):
            context = each.context._replace(bpm=limits.BPM.clamp(bpm))
            at = each.tick if tracks else start
            if each.section and each.section != section:
                section = each.section
                at = min(max(section[0], tempo.tick), at)
                change_tempo_before(at)
                tempo.marker(section[1], at)
                if before and changes and changes[0][0] < each.tick:  # It opens with a rest.
                    bpm = changes[0][1] if changes[0][0] == at else before.bpm
                    tempo.set_context(before := context._replace(bpm=bpm), at)
                    at = each.tick
            change_tempo_before(at)
            tempo.set_context(before := context, at)
            if each.track not in tracks:
                voice = each.voice
                tracks[each.track] = track = writer.NoteTrack(voice.name, start, state)
                since = each.tick if state.of(voice.channel) else start
                track.select_program(voice.channel, voice.program, since)
            tracks[each.track].play(each.placed())
        return writer.encoded(tempo, [tracks[key] for key in sorted(tracks)], start)


def _tempos(captured: list[_Captured]) -> list[float]:
    """Return the tempo at each note. Under an external clock it is fitted to the notes' times."""
    runs = (
        [_Onset(each.tick, each.time_s) for each in notes]
        for run, notes in groupby(captured, lambda each: each.run)
        if run is not None
    )
    fitted = _steady_tempos(runs)

    def tempo(each: _Captured) -> float:
        if each.run is None or not fitted:
            return each.context.bpm
        return fitted[max(bisect_right(fitted, each.tick, key=lambda pair: pair[0]) - 1, 0)][1]

    return [tempo(each) for each in captured]


class _Onset(NamedTuple):
    tick: int
    time_s: float


class _Span(NamedTuple):
    tick: int
    ticks: int
    seconds: float

    @property
    def bpm(self) -> float:
        return 60 * self.ticks / timing.QUARTER / self.seconds

    @property
    def uncertainty(self) -> float:
        """The relative error that jitter may put in its tempo."""
        return 2 * _JITTER_S / self.seconds


def _steady_tempos(runs: Iterable[Sequence[_Onset]]) -> list[tuple[int, float]]:
    """Return the tick and bpm of each tempo. A run is the onsets between two stops of the clock."""
    spans: list[_Span] = []
    for span in (each for run in runs for each in _straight_spans(run)):
        while (
            spans and abs(span.bpm / spans[-1].bpm - 1) <= span.uncertainty + spans[-1].uncertainty
        ):
            last = spans.pop()
            span = _Span(last.tick, last.ticks + span.ticks, last.seconds + span.seconds)
        spans.append(span)
    return [(span.tick, _rounded(span)) for span in spans]


def _straight_spans(run: Sequence[_Onset]) -> Iterator[_Span]:
    """Cut a run wherever one tempo no longer explains every onset, to within the jitter."""
    first = last = run[0]
    low, high = 0.0, math.inf  # Seconds a tick.
    for onset in run:
        if onset.tick <= last.tick or onset.time_s <= last.time_s:
            continue
        ticks, seconds = onset.tick - first.tick, onset.time_s - first.time_s
        if (seconds - _JITTER_S) / ticks > high or (seconds + _JITTER_S) / ticks < low:
            yield _Span(first.tick, last.tick - first.tick, last.time_s - first.time_s)
            first, low, high = last, 0.0, math.inf
            ticks, seconds = onset.tick - first.tick, onset.time_s - first.time_s
        low = max(low, (seconds - _JITTER_S) / ticks)
        high = min(high, (seconds + _JITTER_S) / ticks)
        last = onset
    if last is not first:
        yield _Span(first.tick, last.tick - first.tick, last.time_s - first.time_s)


def _rounded(span: _Span) -> float:
    """Return a whole tempo where that fits, as it is most likely what the leader was set to."""
    whole = round(span.bpm)
    return whole if abs(whole / span.bpm - 1) <= span.uncertainty / 4 else round(span.bpm, 2)
