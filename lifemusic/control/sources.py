"""What a MIDI controller's knobs and pads send, read from its messages.

A fine knob sends its value in two halves, and a parameter's number comes before its value. Yet any
of those controllers may also be a knob of its own, so each is passed on as it is, too.
"""

from typing import NamedTuple

from lifemusic.midi import messages

LOW = 32
"""What a controller's number gains for the low half of its value."""
DATA, _INCREMENT, _DECREMENT = 6, 96, 97
SELECTS = {98: "nrpn", 99: "nrpn", 100: "rpn", 101: "rpn"}
"""The controllers that send the low and the high half of a parameter's number."""
PARAMETERS = ("nrpn", "rpn", "nrpn_steps")
_NO_PARAMETER = 16383
KINDS = {"cc": 127, "cc14": LOW - 1, "note": 127, "program": 127}
KINDS |= dict.fromkeys(PARAMETERS, _NO_PARAMETER - 1)
"""Each kind of source, with its highest number."""
_NAMES = {"cc": "CC", "cc14": "14-bit CC", "nrpn": "NRPN", "rpn": "RPN", "nrpn_steps": "NRPN"}
_OF_MESSAGE = {messages.CONTROL: "cc", messages.NOTE_ON: "note", messages.PROGRAM: "program"}
_PAIR_S = 0.02  # How long one half of a value waits for the other.


class Source(NamedTuple):
    """A knob, a button or a pad."""

    kind: str
    number: int
    channel: int | None = None
    """The MIDI channel, or None for any."""

    def __str__(self) -> str:
        name = f"{_NAMES.get(self.kind, self.kind)} {self.number}"
        return f"{name} on channel {self.channel}" if self.channel else name

    @property
    def is_pad(self) -> bool:
        return self.kind in ("note", "program")

    @property
    def parts(self) -> list["Source"]:
        """The plain sources that it is sent as."""
        if self.kind == "cc14":
            numbers = [self.number, self.number + LOW]
        elif self.kind in PARAMETERS:
            numbers = [*SELECTS, DATA, DATA + LOW, _INCREMENT, _DECREMENT]
        else:
            return [self]
        return [Source("cc", number, self.channel) for number in numbers]

    def overlaps(self, other: "Source") -> bool:
        """Whether both would move together. The other may be for any channel."""
        other = other._replace(channel=other.channel or self.channel)
        return other == self or other in self.parts or self in other.parts


Move = tuple[Source, float]
"""A source and its value, from 0 to 127. A value of 14 bits has a fraction."""


def plain_move(message: bytes) -> tuple[Source, int] | None:
    if not (kind := _OF_MESSAGE.get(messages.kind(message))):
        return None
    source = Source(kind, message[1], messages.channel(message))
    return source, 127 if kind == "program" else message[-1]


class _Half(NamedTuple):
    is_low: bool
    value: int
    time_s: float


class Reader:
    """Joins the plain moves that belong together."""

    def __init__(self) -> None:
        self._selects: dict[Source, int] = {}
        self._parameters: dict[int | None, Source | None] = {}  # By channel.
        self._waiting: dict[Source, _Half] = {}
        self._high: dict[Source, int] = {}

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def forget_halves(self) -> None:
        self._waiting.clear()

    def read(self, plain: list[tuple[Source, int]], now_s: float) -> list[Move]:
        """Return the plain moves, each followed by any that it completes."""
        moves: list[Move] = []
        for source, value in plain:
            moves.append((source, value))
            if source.kind == "cc":
                moves += self._completed(source, value, now_s)
        for source, half in list(self._waiting.items()):
            if now_s >= half.time_s + _PAIR_S:
                moves += self._joined(source, self._waiting.pop(source))
        return moves

    def _completed(self, source: Source, value: int, now_s: float) -> list[Move]:
        _, number, channel = source
        parameter = self._parameters.get(channel)
        if number in SELECTS:
            self._select(source, value)
        elif number in (_INCREMENT, _DECREMENT) and parameter and parameter.kind == "nrpn":
            return [(parameter._replace(kind="nrpn_steps"), 1 if number == _INCREMENT else 127)]
        elif number < 2 * LOW:
            is_data = number % LOW == DATA
            whole = parameter if parameter and is_data else Source("cc14", number % LOW, channel)
            return self._paired(whole, _Half(number >= LOW, value, now_s))
        return []

    def _select(self, source: Source, value: int) -> None:
        self._selects[source] = value
        pair = source.number & ~1, source.number | 1
        low, high = (self._selects.get(source._replace(number=each)) for each in pair)
        if low is not None and high is not None:
            parameter = Source(SELECTS[source.number], high << 7 | low, source.channel)
            is_none = parameter.number == _NO_PARAMETER
            self._parameters[source.channel] = None if is_none else parameter

    def _paired(self, source: Source, half: _Half) -> list[Move]:
        earlier = self._waiting.pop(source, None)
        if earlier and earlier.is_low != half.is_low:
            return self._joined(source, earlier, half)
        self._waiting[source] = half
        return self._joined(source, earlier) if earlier else []

    def _joined(self, source: Source, *halves: _Half) -> list[Move]:
        """A low half alone keeps the high one, and a high half alone is a value of 7 bits."""
        by_half = {half.is_low: half.value for half in halves}
        if (high := by_half.get(False, self._high.get(source))) is None:
            return []
        self._high[source] = high
        return [(source, (high << 7 | by_half.get(True, high)) / 129)]
