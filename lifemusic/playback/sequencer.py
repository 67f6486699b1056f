"""Decides what to send and when. It has no thread and no clock: every method is told the time."""

import math
from collections import deque
from typing import NamedTuple

from lifemusic.midi import messages
from lifemusic.music import timing
from lifemusic.music.clip import Clip
from lifemusic.music.part import Note
from lifemusic.playback.active_notes import ActiveNotes, Key
from lifemusic.playback.capture import Mark, MidiCapture
from lifemusic.playback.clocks import InternalClock, MidiClockFollower
from lifemusic.playback.outputs.output import Output

_LATE_S = 0.08  # After a stall, a note that is later than this is skipped.
_SIXTEENTH = timing.BEAT // 4
_COUNT_IN_S = 0.01
_AUDITION_S = 0.25
_LONGEST_SLEEP_S = 0.1  # The cursor must move on through rests, as the conductor watches it.


class Position(NamedTuple):
    clip: Clip
    revision: int
    """Which of the player's orders the passage came from."""
    tick: float


class Sequencer:
    def __init__(self, output: Output, send_clock: bool = False, follow: bool = False) -> None:
        self.keys, self.capture = ActiveNotes(output), MidiCapture()
        self.clock = MidiClockFollower() if follow else InternalClock()
        self.cursor = 0
        """All before this tick has been sent."""
        self.active = False
        self._send_clock = send_clock
        self._timeline: tuple[tuple[Clip, int], ...] = ()
        self._pending: deque[tuple[Note, str]] = deque()
        self._sounding: dict[Key, tuple[int, Mark]] = {}  # Each with the tick that it ends on.
        self._auditions: dict[Key, float] = {}
        self._fed_to, self._final, self._revision = 0, False, 0
        self._next_pulse: int | None = None
        self._first_pulse, self._quantised = 0, False

    def _soonest(self, now_s: float) -> float:
        return now_s + self.keys.output.lead_s

    def position(self, now_s: float) -> Position | None:
        """Return what is being heard. Any thread may ask."""
        timeline, tick = self._timeline, self.clock.tick(now_s)
        if not timeline:
            return None
        clip, revision = [timeline[0], *(e for e in timeline if e[0].state.tick <= tick)][-1]
        return Position(clip, revision, min(max(tick, clip.state.tick), clip.end_tick))

    def start(self, tick: int, now_s: float, quantised: bool = False) -> None:
        """Get ready to play from a tick. Time starts when the first passage is fed.

        Under another's clock the tick is the start of their song, or if `floating` their next beat.
        """
        self.stop(now_s)
        self.active, self._final, self.cursor = True, False, tick
        if isinstance(self.clock, MidiClockFollower):
            self.clock.origin_tick = tick
            if quantised:
                self.clock.origin_tick -= timing.rounded_up(
                    self.clock.next_tick - tick, timing.BEAT
                )
            self.cursor, self._quantised = max(tick, self.clock.next_tick), quantised
        self._fed_to = self.cursor

    def stop(self, now_s: float) -> None:
        self.release(now_s)
        self.active, self._timeline = False, ()
        self._pending.clear()
        self.capture.splice()
        if self._next_pulse is not None:
            self._next_pulse = None
            self.keys.output.send(bytes([messages.STOP]), self._soonest(now_s))

    def release(self, now_s: float) -> None:
        for key in list(self._sounding):
            self._cut(key, self.cursor)
        self._auditions.clear()
        self.keys.lift_all(self._soonest(now_s))

    def switch(self, output: Output, now_s: float) -> None:
        """Go on playing to another output."""
        self.release(now_s)
        if self._next_pulse is not None:
            self.keys.output.send(bytes([messages.STOP]), now_s)
            sixteenths = -((self._first_pulse - self._next_pulse) // _SIXTEENTH)
            self._next_pulse = self._first_pulse + sixteenths * _SIXTEENTH
            output.send(messages.song_position(sixteenths), now_s)
            output.send(bytes([messages.CONTINUE]), now_s)
        self.keys.output = output

    def set_tempo(self, bpm: float, now_s: float) -> None:
        if isinstance(self.clock, InternalClock):
            self.clock.change(bpm, self._soonest(now_s))

    def audition(self, note: Note, now_s: float) -> None:
        if (note.channel, note.pitch) not in self._sounding:
            self.keys.press(note, self._soonest(now_s))
            self._auditions[note.channel, note.pitch] = now_s + _AUDITION_S

    def feed(self, clip: Clip, revision: int, final: bool, now_s: float) -> None:
        """Add a passage. The first of a revision replaces all that has not been sent."""
        self.run(now_s)
        if not self.active or revision < self._revision:
            return
        if isinstance(self.clock, InternalClock) and self.cursor >= self._fed_to:
            self._wait_no_more(self.clock, now_s)
        notes = [(note, clip.parts[note.voice].resolved.name) for note in clip.notes]
        if not self._timeline or self._timeline[-1][1] != revision:
            self._pending.clear()
            self._retime([*clip.state.ringing, *clip.notes])
        self._pending += [each for each in notes if each[0].tick >= self.cursor]
        self._fed_to, self._final = clip.end_tick, final
        heard = self.position(now_s)
        since = heard.clip.state.tick if heard else -math.inf
        kept = [entry for entry in self._timeline if since <= entry[0].state.tick < clip.state.tick]
        self._timeline = (*kept, (clip, revision))

    def expect(self, revision: int) -> None:
        """Ignore passages of earlier revisions that are still on their way."""
        self._revision = revision

    def finish(self) -> None:
        """Stop at the end of what has been fed."""
        self._final = True

    def _wait_no_more(self, tempo: InternalClock, now_s: float) -> None:
        """Start time, or take it up again where the music ran out because the engine was slow."""
        soonest = self._soonest(now_s)
        if not self._timeline:
            tempo.place(self.cursor, soonest + _COUNT_IN_S)
            if self._send_clock:
                self._next_pulse = self._first_pulse = self.cursor
                self.keys.output.send(bytes([messages.START]), soonest)
        elif tempo.tick(soonest) > self.cursor + 1:
            tempo.place(self.cursor, soonest)

    def _retime(self, notes: list[Note]) -> None:
        """Let each sounding note end as the revised music has it, or else almost at once."""
        ends = {
            (n.channel, n.pitch): n.end_tick for n in notes if n.tick < self.cursor < n.end_tick
        }
        for key, (end, mark) in self._sounding.items():
            end = ends.get(key, min(end, timing.rounded_up(self.cursor, timing.BEAT // 8)))
            self._sounding[key], mark.ticks = (end, mark), end - mark.note.tick

    def hear_clock(self, message: bytes, time_s: float) -> bool:
        """Follow another's clock. Returns whether the position jumped, so that feeding must too."""
        pulses, kind = self.clock, messages.kind(message)
        assert isinstance(pulses, MidiClockFollower)
        if kind == messages.CLOCK:
            pulses.pulse(self._soonest(time_s))
        elif kind in (messages.START, messages.CONTINUE, messages.STOP):
            pulses.running = kind != messages.STOP
        if kind == messages.STOP:
            pulses.pause()
            self.release(time_s)
        elif kind == messages.START or (kind == messages.SONG_POSITION and len(message) == 3):
            before = pulses.next_tick
            pulses.locate(0 if kind == messages.START else 6 * (message[1] | message[2] << 7))
            if self._quantised:
                pulses.origin_tick += before - pulses.next_tick
            elif self.active and pulses.next_tick != before:
                self.release(time_s)
                self.capture.splice()
                self._pending.clear()
                self.cursor = self._fed_to = pulses.next_tick
                self._timeline, self._final = (), False
                return True
        return False

    def run(self, now_s: float) -> float:
        """Send all that is due. Returns when to be called again, which may be infinity."""
        soonest, wake = self._soonest(now_s), math.inf
        for key, until_s in list(self._auditions.items()):
            if until_s <= now_s:
                del self._auditions[key]
                self.keys.lift(key, soonest)
        while self._timeline and (tick := self._next_tick()) is not None:
            due_s = self.clock.seconds(tick)
            if due_s is None or due_s > soonest:
                reached = min(math.floor(self.clock.tick(soonest)) + 1, tick, self._fed_to)
                self.cursor = max(self.cursor, reached)
                if due_s is not None:
                    wake = min(due_s - self.keys.output.lead_s, now_s + _LONGEST_SLEEP_S)
                break
            self._send(tick, due_s, late=now_s - due_s > _LATE_S)
        if self.active and self._final and self.cursor >= self._fed_to and not self._sounding:
            self.stop(now_s)
        return min(wake, *self._auditions.values(), math.inf)

    def _next_tick(self) -> int | None:
        ticks = [end for end, _ in self._sounding.values()]
        if self._pending:
            ticks.append(self._pending[0][0].tick)
        if self.cursor < self._fed_to:
            ticks.append(self._fed_to)
        if self._next_pulse is not None and self._next_pulse < self._fed_to:
            ticks.append(self._next_pulse)
        return min(ticks, default=None)

    def _send(self, tick: int, due_s: float, late: bool) -> None:
        if tick == self._next_pulse and tick < self._fed_to:
            self.keys.output.send(bytes([messages.CLOCK]), due_s)
            self._next_pulse = tick + timing.PULSE
        for key in [key for key, (end, _) in self._sounding.items() if end <= tick]:
            del self._sounding[key]
            self.keys.lift(key, due_s)
        struck = []
        while self._pending and self._pending[0][0].tick <= tick:
            note, name = self._pending.popleft()
            if not late:
                self.keys.press(note, due_s)
                struck.append((note, name))
        for note, name in struck:
            self._auditions.pop(key := (note.channel, note.pitch), None)
            self._cut(key, tick)
            mark = self.capture.record(note, name, due_s, self.clock.bpm)
            self._sounding[key] = note.end_tick, mark
        self.cursor = max(self.cursor, min(tick + 1, self._fed_to))

    def _cut(self, key: Key, tick: int) -> None:
        if key in self._sounding:
            mark = self._sounding.pop(key)[1]
            mark.ticks = min(mark.ticks, tick - mark.note.tick)
