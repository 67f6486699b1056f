"""Notes and controller changes as MIDI messages, for live playback, .mid files and audio files."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter

from lifemusic.midi import messages
from lifemusic.music.clip import Clip
from lifemusic.music.mix import DEFAULTS, EXPRESSION
from lifemusic.music.note import NO_PROGRAM, UNSET, ControlChange, Note

Key = tuple[int, int]
"""A channel and a pitch."""


class ChannelState:
    """The latest program change and control changes on each channel, as messages."""

    def __init__(self) -> None:
        self._channels: dict[int, dict[bytes, bytes]] = {}  # By a message without its value.
        self.programs: dict[int, int] = {}
        """By channel, as every note looks its own up."""
        self.moved: set[tuple[int, int]] = set()
        """The channel and number of each controller of the mix that is off its default."""
        self.played: set[int] = set()
        """The channels that have had a note."""

    def __iter__(self) -> Iterator[bytes]:
        return (message for channel in self._channels for message in self.of(channel))

    def __contains__(self, message: bytes) -> bool:
        return self._channels.get(messages.channel(message), {}).get(message[:-1]) == message

    def has_set(self, channel: int, number: int) -> bool:
        return messages.control_change(channel, number, 0)[:-1] in self._channels.get(channel, {})

    def of(self, channel: int) -> list[bytes]:
        return [*self._channels.get(channel, {}).values()]

    def update(self, message: bytes) -> None:
        """Remember a program change or a control change. Other messages are ignored."""
        if messages.kind(message) == messages.PROGRAM or messages.is_control_change(message):
            self._channels.setdefault(messages.channel(message), {})[message[:-1]] = message
        if messages.kind(message) == messages.PROGRAM:
            self.programs[messages.channel(message)] = message[1]
        elif messages.kind(message) == messages.CONTROL and message[1] in DEFAULTS:
            mark = self.moved.discard if message[2] == DEFAULTS[message[1]] else self.moved.add
            mark((messages.channel(message), message[1]))

    def forget(self, channel: int) -> None:
        """Have everything sent again. What was `moved` stays so, as the synth still has it."""
        self._channels.pop(channel, None)
        self.programs.pop(channel, None)

    def silencing(self, channel: int) -> list[bytes]:
        """Return All Notes Off, after a sustain pedal off if the pedal has been used."""
        pedal_off = messages.control_change(channel, messages.SUSTAIN, 0)
        used = self.has_set(channel, messages.SUSTAIN)
        return [pedal_off] * used + [messages.all_notes_off(channel)]


@dataclass(slots=True)
class SoundingNote:
    note: Note
    end_tick: int
    """When it is due to end, or once it has, when it did."""


def in_order(clip: Clip) -> list[Note | ControlChange]:
    """Return a clip's events by tick, with controller changes before the notes of their tick."""
    return sorted([*clip.control_changes, *clip.notes], key=attrgetter("tick"))


class ActiveNotes:
    """The table of sounding notes, and the only code that starts or stops them.

    `send` gets each message with its time, in whatever unit the caller gives `when`.
    """

    def __init__(
        self, send: Callable[[bytes, float], object], state: ChannelState | None = None
    ) -> None:
        """The tracks of one file share a `state`, since a player merges their channels."""
        self._send, self._state, self._channels = send, state or ChannelState(), set[int]()
        self.sounding: dict[Key, SoundingNote] = {}
        self.next_end_tick = math.inf
        """No note ends before this."""

    def select_program(self, channel: int, program: int, when: float) -> None:
        if channel in self._channels and self._state.programs.get(channel) == program:
            return
        if program != NO_PROGRAM:
            self._set(channel, messages.program_change(channel, program), when)
        self._channels.add(channel)

    def control(self, change: ControlChange, when: float) -> None:
        _, channel, number, value, _ = change
        if value != UNSET:
            self._set(channel, messages.control_change(channel, number, value), when)
        elif (channel, number) in self._state.moved:
            self._set(channel, messages.control_change(channel, number, DEFAULTS[number]), when)

    @property
    def has_swells(self) -> bool:
        return any(number == EXPRESSION for _, number in self._state.moved)

    def end_swells(self, when: float) -> None:
        """Take expression back to its default on every channel."""
        for channel in range(1, 17):
            self.control(ControlChange(0, channel, EXPRESSION, UNSET, 0), when)

    def _set(self, channel: int, message: bytes, when: float) -> None:
        """Send a program or a controller's value, unless it has been sent and is still in force."""
        if channel not in self._channels or message not in self._state:
            self._send(message, when)
            self._state.update(message)
            self._channels.add(channel)

    def play(self, event: Note | ControlChange) -> None:
        """Send the note-offs that are due by an event's tick, and then the event, all in ticks."""
        self.end_until(event.tick)
        if isinstance(event, Note):
            self.start(event, event.tick)
        else:
            self.control(event, event.tick)

    def start(self, note: Note, when: float) -> SoundingNote:
        """Send a note-on, after a note-off if its key is already down."""
        key = note.channel, note.pitch
        self.end(key, note.tick, when)
        self.select_program(note.channel, note.program, when)
        self._state.played.add(note.channel)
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
        """Release every note and sustain pedal, and send All Notes Off on the channels used.

        This is also the way out of an error, so one failed message does not stop the rest.
        """
        for key in sorted(self.sounding):
            with suppress(Exception):
                self.end(key, tick, when)
        for channel in sorted(self._channels):
            for message in self._state.silencing(channel):
                with suppress(Exception):
                    self._send(message, when)
            self._state.forget(channel)
        self.sounding.clear()
        self._channels.clear()
        self.next_end_tick = math.inf
