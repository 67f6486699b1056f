"""A variation: one generation's chords, left to right."""

from dataclasses import dataclass

import numpy as np

from lifemusic.errors import InputError
from lifemusic.life.world import World, universe_of
from lifemusic.music.piece import Piece
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.voice import Voice
from lifemusic.runtime.arrays import Array

Chord = tuple[int, ...]


@dataclass(frozen=True)
class Variation:
    """Each chord is MIDI pitches from low to high. An empty chord is a rest."""

    chords: tuple[Chord, ...]


def variation(world: World, d: int = 39) -> Variation:
    """Return a world's chords under the classic mapping, for columns 0..d."""
    if not isinstance(world, World):
        raise InputError("variation() needs a World; get one from load() or World(cells)")
    (resolved,) = resolved_voices(Piece(World(), [Voice(last_column=d)]))
    keys, cells = resolved.row_pitches(0), universe_of(world).grid(resolved.strip)
    columns = live_rows(cells)
    return Variation(
        tuple(tuple(keys[row] for row in columns[x]) for x in played(cells, trim=True))
    )


def live_rows(cells: Array) -> list[list[int]]:
    """Return the live rows of each column of a strip, from the bottom."""
    columns: list[list[int]] = [[] for _ in range(cells.shape[1])]
    for x, y in np.argwhere(cells.T).tolist():
        columns[x].append(y)
    return columns


def played(cells: Array, trim: bool) -> range:
    """Return the columns that are played: with `trim`, from the first chord to the last."""
    if not trim:
        return range(cells.shape[1])
    sounding = np.flatnonzero(cells.any(axis=0))
    return range(sounding[0], sounding[-1] + 1) if len(sounding) else range(0)
