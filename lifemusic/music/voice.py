"""A voice: a strip of the world, and how it is read and sounded."""

import numbers
from dataclasses import dataclass, fields
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError, one_of
from lifemusic.life.world import whole
from lifemusic.limits import Limit
from lifemusic.music import pitch, timing

DRUM_CHANNEL = 10
NO_PROGRAM = -1
DIRECTIONS = ("forward", "backward", "bounce")

PROGRAMS = {"keys": 0, "bell": 14, "mallet": 12, "pluck": 24, "pad": 89, "bass": 33}
"""The General MIDI program of each instrument, counted from 0."""
INSTRUMENTS = (*PROGRAMS, pitch.DRUMS, "none")

RANGES = {
    "x": limits.COORDINATE,
    "y": limits.COORDINATE,
    "last_column": limits.LAST_COLUMN,
    "rows": Limit("the number of rows", 1, 128),
    "octave": Limit("the octave", -1, 9),
    "octaves": Limit("the number of octaves", 1, 10),
    "gate": Limit("the gate, in steps,", 0.05, 16),
    "swing": Limit("the swing, as a fraction of a step,", 0, 0.75),
    "repeats": Limit("the number of repeats", 1, 64),
    "max_notes": Limit("the most notes in a chord", 1, 128),
    "stray": Limit("stray, in rows,", 0, 128),
    "channel": Limit("the channel", 1, 16),
    "volume": Limit("the volume", 0, 127),
}
_PROGRAM = Limit("a General MIDI program", 0, 127)


@dataclass(frozen=True, kw_only=True)
class Voice:
    """The defaults are the classic mapping. docs/pieces.md describes each setting.

    Where `scale`, `root` or `chords` is None, the piece's first voice decides it.
    """

    name: str | None = None
    x: int = 0
    y: int = 0
    last_column: int = 39
    rows: int = 15
    scale: str | None = None
    root: str | None = None
    octave: int = 5
    octaves: int | None = None
    chords: str | None = None
    step: str = "1/4"
    gate: float = 1.0
    swing: float = 0.0
    trim: bool = True
    repeats: int = 1
    direction: str = "forward"
    max_notes: int | None = None
    tie: bool = False
    newborn: bool = False
    dynamics: bool = False
    stray: int | None = None
    instrument: str = "keys"
    channel: int | None = None
    volume: int = 80
    mute: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, _tidied(field.name, value, field.default))
        if self.root is not None:
            root, octave = pitch.parse_note(self.root)
            object.__setattr__(self, "root", root)
            object.__setattr__(self, "octave", self.octave if octave is None else octave)


def _instrument(text: str) -> str:
    if text.isascii() and text.isdigit() and len(text) < 10:
        return str(_PROGRAM.check(int(text)))
    return one_of("instrument", "keys" if text.lower() == "piano" else text, INSTRUMENTS)


_SPELLINGS = {
    "scale": pitch.scale_name,
    "chords": pitch.progression,
    "step": timing.step_name,
    "direction": lambda text: one_of("direction", text, DIRECTIONS),
    "instrument": _instrument,
}


def real(value: Any, what: str) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or not value < 1e30
        or value < -1e30
    ):
        raise InputError(f"{what} must be a number, not {value!r:.40}")
    return float(value)


def switch(value: Any, what: str) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{what} must be true or false, not {value!r:.40}")
    return value


def _tidied(key: str, value: Any, default: Any) -> Any:
    if isinstance(default, bool):
        return switch(value, key)
    if key in RANGES:
        return RANGES[key].check(real(value, key) if type(default) is float else whole(value, key))
    if key == "scale" and isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    if key in ("root", "instrument") and type(value) is int:
        value = str(value)
    if not isinstance(value, str):
        raise InputError(f"{key} must be text in quotes, not {value!r:.40}")
    return _SPELLINGS[key](value) if key in _SPELLINGS else value
