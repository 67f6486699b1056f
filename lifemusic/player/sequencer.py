"""Decides what to send and when. It has no thread and no clock: every method is told the time."""

import math
from collections import deque
from typing import NamedTuple

from lifemusic.music import beats, messages
from lifemusic.music.part import Note
from lifemusic.music.passage import Passage
from lifemusic.player.keys import Key, Keys
from lifemusic.player.tape import Mark, Tape
from lifemusic.player.timebase import Pulses, Tempo
from lifemusic.sound.output import Output

_LATE_S = 0.08  # After a stall, a note that is later than this is skipped.
_SIXTEENTH = beats.BEAT // 4
_COUNT_IN_S = 0.01
_AUDITION_S = 0.25
_LONGEST_SLEEP_S = 0.1  # The cursor must move on through rests, as the conductor watches it.


class Position(NamedTuple):
    passage: Passage
    revision: int
    """Which of the player's orders the passage came from."""
    tick: float


class Sequencer:
    def __init__(self, output: Output, send_clock: bool = False, follow: bool = False) -> None:
        self.keys, self.tape = Keys(output), Tape()
        self.timebase = Pulses() if follow else Tempo()
        self.cursor = 0
        """All before this tick has been sent."""
        self.active = False
        self._send_clock = send_clock
        self._timeline: tuple[tuple[Passage, int], ...] = ()
        self._pending: deque[tuple[Note, str]] = deque()
        self._sounding: dict[Key, tuple[int, Mark]] = {}  # Each with the tick that it ends on.
        self._auditions: dict[Key, float] = {}
        self._fed_to, self._final, self._revision = 0, False, 0
        self._next_pulse: int | None = None
        self._first_pulse, self._floating = 0, False

    def _soonest(self, now_s: float) -> float:
        return now_s + self.keys.output.lead_s

    def position(self, now_s: float) -> Position | None:
        """Return what is being heard. Any thread may ask."""
        timeline, tick = self._timeline, self.timebase.tick(now_s)
        if not timeline:
            return None
        passage, revision = [timeline[0], *(e for e in timeline if e[0].cue.tick <= tick)][-1]
        return Position(passage, revision, min(max(tick, passage.cue.tick), passage.end_tick))

    def start(self, tick: int, now_s: float, floating: bool = False) -> None:
        """Get ready to play from a tick. Time starts when the first passage is fed.

        Under another's clock the tick is the start of their song, or if `floating` their next beat.
        """
        self.stop(now_s)
        self.active, self._final, self.cursor = True, False, tick
        if isinstance(self.timebase, Pulses):
            self.timebase.origin_tick = tick
            if floating:
                self.timebase.origin_tick -= beats.rounded_up(
                    self.timebase.next_tick - tick, beats.BEAT
                )
            self.cursor, self._floating = max(tick, self.timebase.next_tick), floating
        self._fed_to = self.cursor

    def stop(self, now_s: float) -> None:
        self.release(now_s)
        self.active, self._timeline = False, ()
        self._pending.clear()
        self.tape.splice()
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
        if isinstance(self.timebase, Tempo):
            self.timebase.change(bpm, self._soonest(now_s))

    def audition(self, note: Note, now_s: float) -> None:
        if (note.channel, note.pitch) not in self._sounding:
            self.keys.press(note, self._soonest(now_s))
            self._auditions[note.channel, note.pitch] = now_s + _AUDITION_S

    def feed(self, passage: Passage, revision: int, final: bool, now_s: float) -> None:
        """Add a passage. The first of a revision replaces all that has not been sent."""
        self.run(now_s)
        if not self.active or revision < self._revision:
            return
        if isinstance(self.timebase, Tempo) and self.cursor >= self._fed_to:
            self._wait_no_more(self.timebase, now_s)
        notes = [(note, passage.parts[note.voice].staff.name) for note in passage.notes]
        if not self._timeline or self._timeline[-1][1] != revision:
            self._pending.clear()
            self._retime([*passage.cue.ringing, *passage.notes])
        self._pending += [each for each in notes if each[0].tick >= self.cursor]
        self._fed_to, self._final = passage.end_tick, final
        heard = self.position(now_s)
        since = heard.passage.cue.tick if heard else -math.inf
        kept = [entry for entry in self._timeline if since <= entry[0].cue.tick < passage.cue.tick]
        self._timeline = (*kept, (passage, revision))

    def expect(self, revision: int) -> None:
        """Ignore passages of earlier revisions that are still on their way."""
        self._revision = revision

    def finish(self) -> None:
        """Stop at the end of what has been fed."""
        self._final = True

    def _wait_no_more(self, tempo: Tempo, now_s: float) -> None:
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
            end = ends.get(key, min(end, beats.rounded_up(self.cursor, beats.BEAT // 8)))
            self._sounding[key], mark.ticks = (end, mark), end - mark.note.tick

    def hear_clock(self, message: bytes, time_s: float) -> bool:
        """Follow another's clock. Returns whether the position jumped, so that feeding must too."""
        pulses, kind = self.timebase, messages.kind(message)
        assert isinstance(pulses, Pulses)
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
            if self._floating:
                pulses.origin_tick += before - pulses.next_tick
            elif self.active and pulses.next_tick != before:
                self.release(time_s)
                self.tape.splice()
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
            due_s = self.timebase.seconds(tick)
            if due_s is None or due_s > soonest:
                reached = min(math.floor(self.timebase.tick(soonest)) + 1, tick, self._fed_to)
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
            self._next_pulse = tick + beats.PULSE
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
            mark = self.tape.record(note, name, due_s, self.timebase.bpm)
            self._sounding[key] = note.end_tick, mark
        self.cursor = max(self.cursor, min(tick + 1, self._fed_to))

    def _cut(self, key: Key, tick: int) -> None:
        if key in self._sounding:
            mark = self._sounding.pop(key)[1]
            mark.ticks = min(mark.ticks, tick - mark.note.tick)
