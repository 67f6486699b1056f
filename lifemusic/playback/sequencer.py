"""The sequencer, which sends the events of clips to an output when a clock says they are due."""

import math
import sys
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from lifemusic.midi.events import ActiveNotes, Key, SoundingNote
from lifemusic.music.clip import Clip
from lifemusic.music.controls import plain_mix
from lifemusic.music.note import ControlChange, Note
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.playback.auditions import Audition, Auditions
from lifemusic.playback.capture import MidiCapture
from lifemusic.playback.clock_sender import ClockSender
from lifemusic.playback.clocks.clock import Clock
from lifemusic.playback.outputs.output import Output
from lifemusic.theory import timing
from lifemusic.theory.timing import Context

_LATE_S = 0.08  # After a stall, a note that is later than this is skipped.
_COUNT_IN_S = 0.01
_AUDITION_S = 0.25
_TAIL_S = 1.0  # Expression is reset this long after a stop, so that the last notes do not jump.
_LONGEST_SLEEP_S = 0.1  # The cursor must move on through rests, as the lookahead watches it.
_RELEASE_TICKS = timing.QUARTER // 8  # A note that a change removes ends on this grid.
_SHORTEST_HELD = timing.QUARTER // 4  # With less of it left, a note is not struck again.
_NEVER = sys.maxsize


class Position(NamedTuple):
    """The clip and the tick that are being heard."""

    clip: Clip
    revision: int
    """Which of the player's requests the clip came from."""
    tick: float


def _with_held_notes(clip: Clip, tick: int) -> Clip:
    """Return a clip in which the notes that would be sounding at a tick start there."""
    held = [
        note._replace(tick=tick)
        for note in (*clip.state.ringing, *clip.notes)
        if note.tick < tick <= note.end_tick - _SHORTEST_HELD
        and note.voice < len(clip.parts)
        and not clip.parts[note.voice].voice.drums
    ]
    return replace(clip, notes=tuple(sorted([*clip.notes, *held], key=lambda note: note.tick)))


class Sequencer:
    """Plays clips and auditions. It has no thread of its own: each method is told the time."""

    def __init__(self, output: Output, clock: Clock, send_clock: bool = False) -> None:
        self.output, self.clock, self.capture = output, clock, MidiCapture()
        self.volume = 1.0
        self._solo: frozenset[int] = frozenset()
        self.cursor = 0
        """All before this tick has been sent."""
        self.active = False
        self._notes, self._clock_sender = ActiveNotes(output.send), ClockSender(output.send)
        self._send_clock = send_clock
        self._clips: tuple[tuple[Clip, int], ...] = ()  # Each with its revision.
        self._pending: deque[tuple[Note, Clip]] = deque()
        self._controls: deque[tuple[ControlChange, Clip]] = deque()
        self._tempo_ticks: deque[int] = deque()  # Where the take must look at the tempo.
        self.auditions = Auditions()
        self._fed_to, self._final, self._revision, self._quantised = 0, False, 0, False
        self._swells_end_s = math.inf
        self._origin_tick: int | None = None

    def _soonest(self, now_s: float) -> float:
        return now_s + self.output.lead_s

    def position(self, now_s: float) -> Position | None:
        """Return what is being heard. Any thread may ask."""
        clips, tick = self._clips, self.clock.tick(now_s)
        if not clips:
            return None
        clip, revision = [clips[0], *(each for each in clips if each[0].state.tick <= tick)][-1]
        return Position(clip, revision, min(max(tick, clip.state.tick), clip.end_tick))

    def start(
        self, tick: int, now_s: float, quantised: bool = False, origin_tick: int | None = None
    ) -> None:
        """Get ready to play from a tick. Time starts when the first clip is fed.

        With `origin_tick` it goes on with music that began there, and strikes held notes again.
        """
        self.stop(now_s)
        self.active, self._final, self._origin_tick = True, False, origin_tick
        self._quantised = quantised
        self.cursor = self._fed_to = self.clock.start(tick, quantised)

    def stop(self, now_s: float) -> None:
        if self._clips:
            self.clock.stop(self.cursor)
        self.active = False
        self._clear(now_s)
        self._clock_sender.stop(self._soonest(now_s))

    def _clear(self, now_s: float) -> None:
        self._clips = ()
        self._pending.clear()
        self._tempo_ticks.clear()
        self._release(now_s)
        self.capture.splice()

    def _release(self, now_s: float) -> None:
        self.auditions.end_all(now_s)
        self._notes.end_all(self.cursor, self._soonest(now_s))
        self._controls.clear()
        for clip, _ in self._clips:
            self._cue_controls(clip, self.cursor)
        if self._notes.has_swells:
            self._swells_end_s = now_s + _TAIL_S

    def _interrupt(self, now_s: float) -> None:
        self._release(now_s)
        self.capture.pause()

    def set_clock(self, clock: Clock, send_clock: bool, now_s: float) -> None:
        """Stop, and keep time by another clock from now on."""
        try:
            self.stop(now_s)
        finally:
            self.clock, self._send_clock, self._revision = clock, send_clock, 0

    def hand_over(self, clock: Clock, now_s: float) -> None:
        """Play on by another clock, and send no MIDI clock. Neither clock is one that jumps."""
        old, soonest_s, heard = self.clock, self._soonest(now_s), self.position(now_s)
        tick = int(heard.tick) if heard and not old.waiting else self.cursor
        if self.active:
            clock.start(tick, self._quantised)
        for clip, _ in self._clips:
            for since, bpm in clip.tempos:
                clock.set_tempo(bpm, since, soonest_s)
        if heard and not old.waiting and (time_s := old.seconds(tick)) is not None:
            clock.take_over(tick, heard.clip.context._replace(bpm=old.bpm(tick)), time_s)
        elif heard:
            clock.begin(tick, heard.clip.context, soonest_s + _COUNT_IN_S)
        self.clock, self._send_clock = clock, False
        self._tempo_ticks.clear()
        self._clock_sender.stop(soonest_s)

    def pause(self, now_s: float) -> None:
        """Release all notes, and send Stop. Nothing else may be called until `resume`."""
        self._release(now_s)
        self._clock_sender.pause(now_s)

    def resume(self, now_s: float) -> None:
        """Continue from the tick of the `pause`."""
        if self._clips:
            self.clock.wait_for(self.cursor, self._soonest(now_s))
        self._clock_sender.resume(now_s)

    def solo(self, voices: frozenset[int], now_s: float) -> None:
        """Play only the voices with these indices, or all if there is none."""
        self._solo = voices
        for key, sounding in list(self._notes.sounding.items()):
            if voices and sounding.note.voice not in voices and key not in self.auditions.sounding:
                self._notes.end(key, self.cursor, self._soonest(now_s))

    def audition(
        self, note: Note, voice: ResolvedVoice, context: Context, now_s: float, held: bool = False
    ) -> None:
        """Sound a note briefly, or if `held` until `release`, unless the music holds its key.

        It has its voice's mix, unless the music has set its channel's.
        """
        self.run(now_s)
        key, due_s = (note.channel, note.pitch), self._soonest(now_s)
        if key in self._notes.sounding and key not in self.auditions.sounding:
            return
        self.auditions.end(key, now_s)
        heard = None if self.clock.waiting else self.position(due_s)
        mix = []
        if not (heard and any(each.channel == note.channel for each in heard.clip.control_changes)):
            mix = plain_mix(voice, self.cursor)
        for change in mix:
            self._notes.control(change, due_s)
        self._start_note(note._replace(tick=self.cursor, end_tick=_NEVER), voice, due_s)
        if heard is None:
            taken = self.capture.record_freely(note, voice, due_s, _AUDITION_S, context)
        else:
            context = heard.clip.context._replace(bpm=self.clock.bpm(self.cursor))
            end_tick = self.cursor + round(_AUDITION_S / timing.tick_seconds(context.bpm))
            taken = SoundingNote(note._replace(tick=self.cursor, end_tick=end_tick), end_tick)
            self.capture.record(taken, voice, due_s, context, self.clock.leader)
        self.capture.record_before_last(mix)
        end_s = math.inf if held else now_s + _AUDITION_S
        self.auditions.sounding[key] = Audition(now_s, end_s, context.bpm, taken)

    def release(self, key: Key, now_s: float) -> None:
        """End a note that `audition` holds, or leave that to the pedal."""
        self._silence(self.auditions.release(key), now_s)

    def pedal(self, is_down: bool, now_s: float) -> None:
        """Move the keyboard's pedal. No output is told, as it would hold the music's notes too."""
        self._silence(self.auditions.pedal(is_down), now_s)

    def _silence(self, keys: list[Key], now_s: float) -> None:
        for key in keys:
            audition = self.auditions.end(key, now_s)
            if audition and audition.written_end_tick > self.cursor and key in self._notes.sounding:
                audition.taken.end_tick = audition.written_end_tick
                self._notes.reschedule(key, audition.written_end_tick)
            else:
                self._notes.end(key, self.cursor, self._soonest(now_s))

    def feed(self, clip: Clip, revision: int, final: bool, now_s: float, since: int = 0) -> None:
        """Add a clip. A new revision replaces all that has not been sent, once it has caught up.

        It leaves what is before the tick `since` as it was.
        """
        self.run(now_s)
        if not self.active or revision < self._revision:
            return
        since = max(since, self.cursor)
        if not self._clips and self._origin_tick is not None:
            if clip.end_tick <= since and not final:
                return
            clip = _with_held_notes(clip, since)
        self._set_time(clip, self._soonest(now_s))
        if not self._clips or self._clips[-1][1] != revision:
            if clip.end_tick <= since and not final:
                return
            self._pending = deque(
                (note._replace(end_tick=min(note.end_tick, since)), old)
                for note, old in self._pending
                if note.tick < since and self.cursor < since
            )
            self._reschedule([*clip.state.ringing, *clip.notes], since)
        self._pending += [(note, clip) for note in clip.notes if note.tick >= since]
        self._fed_to, self._final = clip.end_tick, final
        heard = self.position(now_s)
        oldest = heard.clip.state.tick if heard else -math.inf
        kept = [each for each in self._clips if oldest <= each[0].state.tick < clip.state.tick]
        self._clips = (*kept, (clip, revision))
        self._cue_controls(clip, since)
        if not self.clock.leader:
            ticks = {tick for tick in self._tempo_ticks if tick < clip.state.tick}
            ticks |= {max(tick, self.cursor) for tick, _ in clip.tempos}
            self._tempo_ticks = deque(sorted(ticks))

    def _cue_controls(self, clip: Clip, since: int) -> None:
        """Queue a clip's controller changes from a tick on, after the values in force there."""
        since, changes = max(since, clip.state.tick), clip.control_changes
        while self._controls and self._controls[-1][0].tick >= since:
            self._controls.pop()
        in_force = {(each.channel, each.number): each for each in changes if each.tick <= since}
        self._controls += [(each._replace(tick=since), clip) for each in in_force.values()]
        self._controls += [(each, clip) for each in changes if each.tick > since]

    def _set_time(self, clip: Clip, soonest_s: float) -> None:
        """Take a clip's tempo. If the music has not begun, or ran out, it goes on from now."""
        if self._clips and self.cursor >= self._fed_to:
            self.clock.wait_for(self.cursor, soonest_s)
        for tick, bpm in clip.tempos:
            self.clock.set_tempo(bpm, tick, soonest_s)
        if not self._clips:
            first_s = None
            if self._send_clock:
                first_s = self._clock_sender.start(
                    self.cursor, soonest_s, self.clock.idle_pulse_s, self._origin_tick
                )
            self.clock.begin(self.cursor, clip.context, first_s or soonest_s + _COUNT_IN_S)

    def expect(self, revision: int) -> None:
        """Ignore clips of earlier revisions that are still on their way."""
        self._revision = revision

    def finish(self) -> None:
        """Stop at the end of what has been fed."""
        self._final = True

    def _reschedule(self, notes: list[Note], since: int) -> None:
        """Let each sounding note end as the revised music has it, or else almost at once."""
        ends = {(n.channel, n.pitch): n.end_tick for n in notes if n.tick < since < n.end_tick}
        soon = timing.rounded_up(since, _RELEASE_TICKS)
        for key, sounding in self._notes.sounding.items():
            if key not in self.auditions.sounding:
                self._notes.reschedule(key, ends.get(key, min(sounding.end_tick, soon)))

    def receive(self, message: bytes, time_s: float) -> bool:
        """Pass a message to the clock. Returns whether it jumped, so that feeding must too."""
        interruption = self.clock.receive(message, self._soonest(time_s))
        if interruption is None:
            return False
        if interruption.jump_tick is None or not self.active:
            self._interrupt(time_s)
            return False
        self._clear(time_s)
        self.cursor = self._fed_to = interruption.jump_tick
        self._final = False
        return True

    def run(self, now_s: float) -> float:
        """Send all that is due. Returns when to be called again, which may be infinity."""
        soonest, wake_s = self._soonest(now_s), math.inf
        poll_s = self.clock.poll(now_s)
        if self.clock.deadline_s <= soonest:
            self.clock.time_out()
            self._interrupt(now_s)
        self._silence(self.auditions.over(now_s), now_s)
        while self._clips and (tick := self._next_tick()) < _NEVER:
            due_s = self.clock.seconds(tick)
            if due_s is None or due_s > soonest:
                reached = min(math.floor(self.clock.tick(soonest)) + 1, tick, self._fed_to)
                self.cursor = max(self.cursor, reached)
                if due_s is not None:
                    wake_s = min(due_s - self.output.lead_s, now_s + _LONGEST_SLEEP_S)
                break
            self._send(tick, due_s, late=now_s - due_s > _LATE_S)
        ringing = self._notes.sounding.keys() - self.auditions.sounding.keys()
        if self.active and self._final and self.cursor >= self._fed_to and not ringing:
            self.stop(now_s)
        if self._swells_end_s <= now_s:
            self._swells_end_s = math.inf
            if not self._clips or self.clock.waiting:
                self._notes.end_swells(soonest)
        ends = self._swells_end_s, *(each.end_s for each in self.auditions.sounding.values())
        pulse_s = self._clock_sender.idle(
            self.clock.idle_pulse_s if self._send_clock else None, soonest
        )
        return min(wake_s, poll_s, min(self.clock.deadline_s, pulse_s) - self.output.lead_s, *ends)

    def _next_tick(self) -> int:
        ticks = [_NEVER, self._notes.next_end_tick]
        ticks += [queue[0][0].tick for queue in (self._pending, self._controls) if queue]
        if self.cursor < self._fed_to:
            ticks += [self._fed_to, self._tempo_ticks[0] if self._tempo_ticks else _NEVER]
        if self._clock_sender.next_tick < self._fed_to:
            ticks.append(self._clock_sender.next_tick)
        return int(min(ticks))

    def _send(self, tick: int, due_s: float, late: bool) -> None:
        if tick == self._clock_sender.next_tick and tick < self._fed_to:
            self._clock_sender.pulse(due_s)
        self._notes.end_until(tick, due_s)
        if self._tempo_ticks and self._tempo_ticks[0] <= tick:
            self.capture.record_tempo(self._tempo_ticks.popleft(), self.clock.bpm(tick))
        sent: list[tuple[SoundingNote | ControlChange, ResolvedVoice, Clip]] = []
        while self._controls and self._controls[0][0].tick <= tick:
            change, clip = self._controls.popleft()
            self._notes.control(change, due_s)
            sent.append((change, clip.parts[change.voice].voice, clip))
        while self._pending and self._pending[0][0].tick <= tick:
            note, clip = self._pending.popleft()
            voice = clip.parts[note.voice].voice
            if not late and (note.voice in self._solo or not self._solo):
                sent.append((self._strike(note, voice, due_s), voice, clip))
        for event, voice, clip in sent:  # Only now, so that a chord's notes leave together.
            context = clip.context._replace(bpm=self.clock.bpm(tick))
            self.capture.record(event, voice, due_s, context, self.clock.leader, clip.placement)
        self.cursor = max(self.cursor, min(tick + 1, self._fed_to))

    def _strike(self, note: Note, voice: ResolvedVoice, due_s: float) -> SoundingNote:
        """Start a note of the music. If the pedal holds its key, it rings until that lifts."""
        key, now_s = (note.channel, note.pitch), due_s - self.output.lead_s
        is_up, held = self.auditions.is_pedalled(key), self.auditions.end(key, now_s)
        if not (held and held.end_s == math.inf and self.auditions.is_pedal_down):
            return self._start_note(note, voice, due_s)
        self._start_note(note._replace(end_tick=_NEVER), voice, due_s)
        taken, bpm = SoundingNote(note, note.end_tick), self.clock.bpm(note.tick)
        self.auditions.sounding[key] = Audition(now_s, math.inf, bpm, taken, note.end_tick)
        if is_up:
            self.release(key, now_s)
        return taken

    def _start_note(self, note: Note, voice: ResolvedVoice, due_s: float) -> SoundingNote:
        """Send a note-on, scaled by the master volume. A take gets the unscaled note."""
        self.output.select_voice(voice.index, voice.name)
        if not self.volume:
            self._notes.end((note.channel, note.pitch), note.tick, due_s)
            return SoundingNote(note, note.end_tick)
        velocity = max(round(note.velocity * self.volume), 1)
        sounding = self._notes.start(note._replace(velocity=velocity), due_s)
        sounding.note = note
        return sounding
