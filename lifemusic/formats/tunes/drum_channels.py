"""Which channels play drums: channel 10, and those that a GS, XG or General MIDI 2 file names."""

import re
from bisect import bisect_right, insort, insort_left
from collections import defaultdict

from lifemusic.theory.drums import DRUM_CHANNEL

_GM_RESET = re.compile(rb"\x7e.\x09", re.DOTALL)
_GS_RESET = re.compile(rb"\x41.\x42\x12(\x40\x00\x7f|\x00\x00\x7f)", re.DOTALL)
_GS_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
_GS_CHANNELS = (DRUM_CHANNEL, *range(1, 10), *range(11, 17))  # By the number of a part.
_XG_ON = re.compile(rb"\x43[\x10-\x1f]\x4c\x00\x00\x7e")
_XG_PART = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\x00-\x0f])([\x01\x07])(.)", re.DOTALL)
_XG_BANK = b"\x01"
_GM2_DRUMS, GM2_PITCHED, _XG_KITS = 120, 121, (126, 127)

_Changes = list[tuple[float, int]]


class DrumChannels:
    """Is told a file's banks and system messages, from any of its tracks."""

    def __init__(self) -> None:
        self._banks = defaultdict[tuple[bytes, int], _Changes](list)  # By port and channel.
        self._modes = defaultdict[int, _Changes](list)
        self._is_gs = self._is_xg = False

    def select_bank(self, tick: float, port: bytes, channel: int, bank: int) -> None:
        insort(self._banks[port, channel], (tick, bank), key=_tick)

    def understands(self, tick: float, port: bytes, body: bytes) -> bool:
        """Take a system exclusive message. Returns whether it is a reset, or chooses drums."""
        self._is_gs |= bool(_GS_RESET.match(body))
        self._is_xg |= bool(_XG_ON.match(body))
        if part := _GS_PART.match(body):
            insort(self._modes[_GS_CHANNELS[part[1][0] % 16]], (tick, part[2][0]), key=_tick)
        elif part := _XG_PART.match(body):
            channel = part[1][0] + 1
            changes = self._banks[port, channel] if part[2] == _XG_BANK else self._modes[channel]
            insort(changes, (tick, part[3][0]), key=_tick)
        elif any(reset.match(body) for reset in (_GM_RESET, _GS_RESET, _XG_ON)):
            for channel in _GS_CHANNELS:  # What any track chooses at the same tick comes after it.
                insort_left(self._modes[channel], (tick, channel == DRUM_CHANNEL), key=_tick)
        else:
            return False
        return True

    def plays_drums(self, tick: float, port: bytes, channel: int) -> bool:
        bank = _at(self._banks[port, channel], tick, 0)
        if bank in (_GM2_DRUMS, GM2_PITCHED):
            return bank == _GM2_DRUMS
        has_kits = self._is_xg or not self._is_gs  # GS has the MT-32's sounds in those banks.
        if bank in _XG_KITS and has_kits:
            return True
        return bool(_at(self._modes[channel], tick, channel == DRUM_CHANNEL))


def _tick(change: tuple[float, int]) -> float:
    return change[0]


def _at(changes: _Changes, tick: float, otherwise: int) -> int:
    index = bisect_right(changes, tick, key=_tick)
    return changes[index - 1][1] if index else otherwise
