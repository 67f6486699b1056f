"""A variation: one generation's chords, left to right."""

from dataclasses import dataclass

from lifemusic.errors import InputError
from lifemusic.life.world import World
from lifemusic.music.clip import lead_part
from lifemusic.music.note import Chord
from lifemusic.music.play_state import PlayState
from lifemusic.piece.piece import Piece
from lifemusic.piece.voice import Voice


@dataclass(frozen=True)
class Variation:
    """One generation's chords, each of MIDI pitches from low to high. An empty one is a rest."""

    chords: tuple[Chord, ...]


def variation(world: World, d: int = 39) -> Variation:
    """Return a world's chords under the classic mapping, for columns 0..d."""
    if not isinstance(world, World):
        raise InputError("variation() needs a World; get one from load() or World(cells)")
    classic = Piece(world, [Voice(last_column=d)])
    return Variation(tuple(lead_part(classic, PlayState(world)).chords))
