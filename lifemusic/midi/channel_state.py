"""The program and controller values of each MIDI channel, as a receiver would hold them."""

from collections.abc import Iterator

from lifemusic.midi import messages


class ChannelState:
    """The latest program change and control changes on each channel, as messages."""

    def __init__(self) -> None:
        self._channels: dict[int, dict[bytes, bytes]] = {}  # By a message without its value.

    def __iter__(self) -> Iterator[bytes]:
        return (message for channel in self._channels for message in self.of(channel))

    def __contains__(self, message: bytes) -> bool:
        return self._channels.get(messages.channel(message), {}).get(message[:-1]) == message

    def of(self, channel: int) -> list[bytes]:
        return [*self._channels.get(channel, {}).values()]

    def update(self, message: bytes) -> None:
        """Remember a program change or a control change. Other messages are ignored."""
        if messages.kind(message) == messages.PROGRAM or messages.is_control_change(message):
            self._channels.setdefault(messages.channel(message), {})[message[:-1]] = message

    def forget(self, channel: int) -> None:
        self._channels.pop(channel, None)

    def silencing(self, channel: int) -> list[bytes]:
        """Return All Notes Off, after a sustain pedal off if the pedal has been used."""
        pedal_off = messages.control_change(channel, messages.SUSTAIN, 0)
        used = pedal_off[:-1] in self._channels.get(channel, {})
        return [pedal_off] * used + [messages.all_notes_off(channel)]
