"""Each style's line-ups: who plays which part, and where each sits in the mix."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from lifemusic.editing.mixing import mixed
from lifemusic.piece.voice import Voice


class LineUp(NamedTuple):
    """The instrument of each part, with its pattern after a colon. `-` leaves the part out."""

    groove: str
    melody: str
    second: str
    """It takes the tune in the second verse and the bridge."""
    chords: str
    rhythm: str
    bass: str
    drums: str
    pad: str
    counter: str
    harmony: str
    doubling: str


def _line_ups(*rows: str) -> tuple[LineUp, ...]:
    return tuple(LineUp(*row.split()) for row in rows)


# fmt: off
LINE_UPS = {  # From the gentlest to the liveliest.
    "pop": _line_ups(
        "pop keys violin pluck:broken guitar:strummed "
        "bass drums strings flute clarinet strings:octave-down",
        "pop flute electric-piano keys:pushed guitar:strummed "
        "bass drums strings electric-guitar clarinet glockenspiel",
        "pop electric-piano violin guitar:strummed keys:broken "
        "bass drums pad vibraphone electric-guitar glockenspiel",
    ),
    "waltz": _line_ups(
        "waltz keys clarinet keys:pushed harp:broken "
        "upright-bass soft-drums strings flute vibraphone glockenspiel",
        "waltz violin flute keys:pushed harp:broken "
        "upright-bass soft-drums strings clarinet clarinet glockenspiel",
        "waltz accordion violin pluck:strummed mallet:pushed "
        "upright-bass soft-drums strings clarinet clarinet glockenspiel",
    ),
    "folk": _line_ups(
        "jig flute violin pluck:broken guitar:strummed "
        "upright-bass soft-drums accordion harp clarinet violin:octave-down",
        "jig violin flute guitar:strummed harp:broken "
        "upright-bass soft-drums accordion pluck accordion glockenspiel",
        "jig accordion violin guitar:strummed pluck:broken "
        "bass drums strings flute violin flute",
    ),
    "dance": _line_ups(
        "dance vibraphone saw electric-piano:pushed harp:broken "
        "synth-bass drum-machine pad pulse electric-piano glockenspiel",
        "dance saw keys keys:pushed pulse:broken "
        "synth-bass drum-machine strings mallet pulse glockenspiel",
        "dance pulse mallet saw:pushed electric-guitar:broken "
        "synth-bass drum-machine pad vibraphone saw saw:octave-down",
    ),
    "nocturne": _line_ups(
        "half-time keys violin keys:broken harp:strummed "
        "keys - strings clarinet vibraphone keys",
        "half-time flute keys harp:broken keys:pushed "
        "upright-bass - strings violin clarinet glockenspiel",
        "half-time violin keys keys:broken harp:strummed "
        "upright-bass - strings flute clarinet flute",
    ),
    "lofi": _line_ups(
        "hip-hop keys vibraphone electric-piano:strummed pluck:broken "
        "upright-bass soft-drums pad clarinet electric-guitar glockenspiel",
        "hip-hop vibraphone flute keys:strummed electric-guitar:pushed "
        "upright-bass soft-drums strings electric-guitar electric-piano harp",
        "hip-hop electric-guitar vibraphone electric-piano:strummed keys:broken "
        "bass soft-drums pad clarinet vibraphone flute",
    ),
    "chip": _line_ups(
        "pop pulse saw pulse:broken saw:pushed "
        "triangle-bass chip-drums saw triangle-bass pulse pulse",
        "driving pulse saw saw:pushed pulse:broken "
        "triangle-bass chip-drums saw pulse pulse pulse",
        "driving saw pulse pulse:broken pulse:pushed "
        "triangle-bass chip-drums saw pulse pulse pulse",
    ),
    # The styles that have no tune of their own keep their first instrument.
    "classic": _line_ups(
        "half-time keys violin keys:broken harp:strummed "
        "keys - strings flute clarinet keys",
        "half-time keys flute keys:pushed harp:broken "
        "upright-bass - strings clarinet violin glockenspiel",
    ),
    "ensemble": _line_ups(
        "half-time keys clarinet harp:broken electric-piano:pushed "
        "bass drums pad violin vibraphone strings:octave-down",
        "pop keys violin guitar:strummed electric-piano:broken "
        "bass drums strings flute clarinet glockenspiel",
    ),
    "ambient": _line_ups(
        "half-time bell flute harp:broken vibraphone:strummed "
        "pad - strings keys electric-piano glockenspiel",
        "half-time bell keys electric-piano:broken guitar:broken "
        "upright-bass - strings flute vibraphone harp",
    ),
    "mallets": _line_ups(
        "half-time mallet vibraphone mallet:broken harp:strummed "
        "upright-bass soft-drums pad glockenspiel vibraphone glockenspiel",
        "driving mallet vibraphone mallet:broken vibraphone:pushed "
        "upright-bass soft-drums strings flute mallet glockenspiel",
    ),
    "blues": _line_ups(
        "hip-hop keys clarinet pluck:strummed electric-piano:pushed "
        "upright-bass soft-drums accordion electric-guitar vibraphone clarinet:octave-down",
        "pop keys electric-guitar guitar:strummed electric-piano:pushed "
        "bass drums accordion clarinet electric-guitar keys",
    ),
    "harp": _line_ups(
        "half-time pluck flute harp:broken guitar:strummed "
        "upright-bass - strings violin vibraphone glockenspiel",
        "half-time pluck violin harp:broken keys:pushed "
        "upright-bass - strings flute clarinet harp",
    ),
}

_PARTS = {
    "chords": Voice(name="chords", role="chords", octave=3, volume=68),
    "bass": Voice(name="bass", role="bass", pattern="groove", octave=2, volume=88),
    "drums": Voice(name="drums", role="drums", pattern="groove", volume=88),
    "counter": Voice(name="counter-line", role="counter", octave=4, volume=82, min_energy=0.45),
    "rhythm": Voice(name="rhythm", role="chords", octave=3, volume=66, min_energy=0.6),
    "pad": Voice(name="pad", role="pad", octave=3, volume=66, min_energy=0.65),
    "harmony": Voice(name="harmony", role="harmony", volume=78, min_energy=0.7),
    "doubling": Voice(
        name="doubling", role="harmony", pattern="octave-up", volume=72, min_energy=0.95),
}
# fmt: on

_GATES = {"pulse": 0.8, "saw": 0.85, "accordion": 0.88, "triangle-bass": 0.8, "synth-bass": 0.75}
_GATES |= {"flute": 0.92, "clarinet": 0.96, "bass": 0.97, "upright-bass": 0.97}
"""How much of its length a note sounds for. Bowed notes join, and struck ones ring."""
_RINGING_STEPS = 4.0  # Of a broken chord's note, on an instrument that is struck or plucked.
_LOWER = {"flute": (60, "violin"), "violin": (55, "clarinet"), "vibraphone": (53, "electric-piano")}
"""An instrument's lowest note, and the one that takes a tune that goes under it."""


def played_by(voice: Voice, instrument: str, own: Mapping[str, Any] = {}) -> Voice:
    """Return a voice on an instrument, articulated and mixed for it, but for the user's `own`."""
    name, _, pattern = instrument.partition(":")
    voice = replace(voice, **{"instrument": name, "pattern": pattern or voice.pattern, **own})
    usual = _RINGING_STEPS if voice.pattern == "broken" else 1.0
    return replace(mixed(voice), **{"gate": _GATES.get(voice.instrument, usual), **own})


def backing(line_up: LineUp, own: Mapping[str, Mapping[str, Any]]) -> list[Voice]:
    """Return a line-up's voices but the first. `own` has the user's settings, by voice name."""
    return [
        played_by(voice, getattr(line_up, part), own.get(voice.name or "", {}))
        for part, voice in _PARTS.items()
        if getattr(line_up, part) != "-"
    ]


def chosen(style: str, is_lively: bool | None, number: int) -> LineUp:
    """Return one of a style's line-ups by a number. A mood rules out the one at the other end."""
    line_ups = LINE_UPS[style]
    fitting = line_ups if is_lively is None else line_ups[1:] if is_lively else line_ups[:-1]
    return fitting[number % len(fitting)]


def reaching(instrument: str, pitch: int) -> str:
    """Return an instrument, or one like it that can play a low note."""
    lowest, other = _LOWER.get(instrument, (0, ""))
    return instrument if pitch >= lowest else reaching(other, pitch)
