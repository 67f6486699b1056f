"""Choosing among a SoundFont's presets."""

from collections.abc import Iterable
from typing import NamedTuple

DRUM_BANK = 128
_FAMILY = 8  # General MIDI groups its programs in eights: pianos, organs, guitars and so on.


class Preset(NamedTuple):
    bank: int
    program: int

    def __str__(self) -> str:
        if self.bank == DRUM_BANK:
            return f"drum kit {self.program}"
        return f"program {self.program}" + (f" of bank {self.bank}" if self.bank else "")


def nearest(wanted: Preset, presets: Iterable[Preset]) -> Preset:
    """Return the closest preset: by drums or pitched, then by family, then by number."""
    return min(
        presets,
        key=lambda each: (
            (each.bank == DRUM_BANK) != (wanted.bank == DRUM_BANK),
            each.program // _FAMILY != wanted.program // _FAMILY,
            abs(each.program - wanted.program),
            each,
        ),
    )
