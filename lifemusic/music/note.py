"""Notes and controller changes, as every output and export takes them."""

from typing import NamedTuple

NO_PROGRAM = -1
"""Leaves a synth's sound as it is."""
UNSET = -1
"""Takes a controller of the mix back to its default if we have moved it, and else sends nothing."""

Chord = tuple[int, ...]
"""MIDI pitches from low to high. An empty chord is a rest."""


class Note(NamedTuple):
    tick: int
    end_tick: int
    channel: int
    """From 1 to 16."""
    pitch: int
    velocity: int
    program: int
    voice: int
    """The index of its voice in the piece."""
    cell: tuple[int, int] | None = None
    """The live cell that it comes from. A backing's steady notes and the last chord have none."""


class ControlChange(NamedTuple):
    """A MIDI controller's value, which holds from a tick on."""

    tick: int
    channel: int
    number: int
    value: int
    voice: int
