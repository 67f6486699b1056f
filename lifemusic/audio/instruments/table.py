"""The table of instruments and kits, their levels, and the programs that each one plays."""

from collections.abc import Callable

import numpy as np

from lifemusic.audio.instruments import electronic, kits, plucked, struck, sustained
from lifemusic.audio.instruments.layers import Layer
from lifemusic.piece.voice import KITS, PROGRAMS
from lifemusic.theory.drums import DRUMS, KIT, stand_in

PITCHED: dict[str, tuple[Callable[[int], list[Layer]], dict[int, float]]] = {
    "keys": (struck.piano, {40: -18.0, 60: -16.4, 78: -18.4, 90: -14.7}),
    "electric-piano": (struck.electric_piano, {48: -18.9, 66: -13.5, 84: -15.9}),
    "glockenspiel": (struck.glockenspiel, {72: -18.5, 96: -19.8}),
    "vibraphone": (struck.vibraphone, {60: -21.7, 72: -21.6, 84: -27.8}),
    "mallet": (struck.marimba, {48: -16.9, 84: -12.1}),
    "bell": (struck.bell, {60: -17.6, 84: -18.3}),
    "pluck": (plucked.nylon_guitar, {48: -12.8, 78: -18.7}),
    "guitar": (plucked.steel_guitar, {48: -14.7, 78: -17.4}),
    "electric-guitar": (plucked.electric_guitar, {48: -12.9, 63: -17.8, 78: -15.7}),
    "harp": (plucked.harp, {48: -16.3, 70: -15.6, 84: -25.5}),
    "bass": (plucked.electric_bass, {33: -14.3, 51: -14.0}),
    "upright-bass": (plucked.upright_bass, {33: -14.0, 51: -13.1}),
    "strings": (sustained.strings, {48: -19.1, 57: -18.2, 84: -17.2}),
    "violin": (sustained.violin, {60: -17.6, 84: -18.4}),
    "flute": (sustained.flute, {66: -16.8, 90: -12.4}),
    "clarinet": (sustained.clarinet, {57: -14.6, 66: -15.0, 81: -11.3}),
    "accordion": (sustained.accordion, {54: -18.0, 66: -21.6, 84: -16.7}),
    "pad": (electronic.pad, {48: -23.2, 62: -22.4, 78: -28.3}),
    "lead": (electronic.lead, {60: -18.7, 84: -20.2}),
    "saw": (electronic.saw, {54: -19.5, 84: -17.5}),
    "pulse": (electronic.pulse, {54: -17.0, 84: -17.7}),
    "synth-bass": (electronic.synth_bass, {33: -17.0, 51: -17.5}),
    "triangle-bass": (electronic.triangle_bass, {33: -10.2, 51: -12.4}),
}
"""Each with its level in dB at a few pitches. The levels make it as loud as in FluidR3."""

_KITS = {
    DRUMS: (
        kits.ACOUSTIC,
        (-15, -15, -21, -30, -12, -11, -16, -16, -17, -25, -13, -15, -18, -10, -21),
    ),
    "drum-machine": (
        kits.MACHINE,
        (-4, -9, -8, -10, -7, -10, -4, -4, -6, -10, -13, -15, -11, -3, -20),
    ),
    "soft-drums": (
        kits.SOFT,
        (-10, -16, -15, -21, -12, -11, -15, -15, -17, -22, -12, -15, -18, -10, -17),
    ),
    "chip-drums": (
        kits.CHIP,
        (-9, -12, -15, -22, -11, -9, -9, -9, -12, -22, -12, -15, -16, -7, -16),
    ),
}
"""Each with the levels of its drums, in the order of `KIT`."""

_FROM_PROGRAM = {
    0: "keys", 4: "electric-piano", 6: "guitar", 7: "electric-guitar", 8: "glockenspiel",
    11: "vibraphone", 12: "mallet", 14: "bell", 15: "guitar", 16: "accordion", 24: "pluck",
    26: "electric-guitar", 33: "bass", 40: "violin", 42: "strings", 45: "pluck", 47: "mallet",
    48: "strings", 52: "pad", 55: "strings", 56: "accordion", 60: "clarinet", 61: "saw",
    64: "clarinet", 72: "flute", 80: "lead", 81: "saw", 82: "flute", 84: "saw", 88: "pad",
    98: "vibraphone", 99: "pad", 104: "guitar", 107: "harp", 108: "mallet", 109: "accordion",
    110: "violin", 111: "clarinet", 112: "glockenspiel", 113: "mallet", 119: "pad",
}  # fmt: skip
"""What plays the General MIDI programs from each number on, unless `PROGRAMS` has one."""
_NAMED = {program: name for name, program in PROGRAMS.items()}
_NAMED_KITS = {40: "soft-drums"} | {program: name for name, program in KITS.items()}  # Brushes.


def instrument(program: int, drums: bool = False) -> str:
    """Return the instrument or the kit that is nearest to a General MIDI program."""
    if drums:
        return _NAMED_KITS.get(program, DRUMS)
    return _NAMED.get(program) or _FROM_PROGRAM[max(n for n in _FROM_PROGRAM if n <= program)]


def _drum(name: str, key: int) -> tuple[list[Layer], float]:
    (kit, levels_db), drum = _KITS[name], stand_in(key)
    ratio, pan = 2 ** (kits.TUNING.get(key, 0) / 12), kits.PANS.get(drum, 0)
    tuned = [
        layer._replace(source=layer.source * (ratio, 1, 1, 1, 1))
        if layer.source.ndim == 2
        else layer._replace(hz=layer.hz * ratio)
        for layer in kit[drum]
    ]
    return [each._replace(pan=each.pan + pan) for each in tuned], levels_db[list(KIT).index(drum)]


def layers(name: str, pitch: int) -> list[Layer]:
    """Return the layers of a note on an instrument, or of a key on a kit."""
    if name in _KITS:
        sound, db = _drum(name, pitch)
    else:
        make, levels_db = PITCHED[name]
        sound, db = make(pitch), float(np.interp(pitch, list(levels_db), list(levels_db.values())))
    return [layer._replace(level=layer.level * 10 ** (db / 20)) for layer in sound]
