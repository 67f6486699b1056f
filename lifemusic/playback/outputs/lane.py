"""One output of a router: what waits to be sent to it, and what it has been sent."""

from collections import deque
from contextlib import suppress

from lifemusic.midi import messages
from lifemusic.midi.channel_state import ChannelState
from lifemusic.playback.outputs.output import Output


class Lane:
    """An output with its delayed messages and its MIDI state. The router's lock guards it."""

    def __init__(self, output: Output) -> None:
        self.output = output
        self.waiting: deque[tuple[bytes, float]] = deque()
        self.keys: set[tuple[int, int]] = set()
        """The channel and pitch of each note that is on, or will be once nothing waits."""
        self.channels: set[int] = set()
        """Those that it has used since their last All Notes Off."""
        self.state = ChannelState()
        self.started = False
        """Whether it has been sent Start or Continue, and no Stop since."""

    def send(self, message: bytes, due_s: float, hold: bool) -> None:
        """Send a message, or with `hold` queue it for `send_due`. Messages keep their order."""
        kind, channel = messages.kind(message), messages.channel(message)
        if kind == messages.NOTE_ON:
            self.keys.add((channel, message[1]))
        if kind in (messages.NOTE_ON, messages.PROGRAM):
            self.channels.add(channel)
        if hold or self.waiting:
            self.waiting.append((message, due_s))
        else:
            self.output.send(message, due_s)
        self.state.update(message)
        if kind == messages.NOTE_OFF:
            self.keys.discard((channel, message[1]))
        elif kind in (messages.START, messages.CONTINUE, messages.STOP):
            self.started = kind != messages.STOP
        elif messages.is_all_notes_off(message):
            self.channels.discard(channel)
            self.state.forget(channel)
            self.keys = {key for key in self.keys if key[0] != channel}

    def send_due(self, now_s: float) -> float:
        """Send the queued messages that are due. Returns when the next one is."""
        while self.waiting:
            if (send_s := self.waiting[0][1] - self.output.lead_s) > now_s:
                return send_s
            self.output.send(*self.waiting.popleft())
        return float("inf")

    def release(self, due_s: float) -> None:
        """End its notes and its clock without waiting. A failed message does not stop the rest."""
        skipped = (messages.NOTE_ON, messages.CLOCK)
        last = [message for message, _ in self.waiting if messages.kind(message) not in skipped]
        last += [messages.note_off(*key) for key in sorted(self.keys)]
        last += [
            each for channel in sorted(self.channels) for each in self.state.silencing(channel)
        ]
        last += [bytes([messages.STOP])] * self.started
        self.waiting.clear()
        self.keys, self.channels, self.state, self.started = set(), set(), ChannelState(), False
        for message in last:
            with suppress(Exception):
                self.output.send(message, due_s)
