"""A piece: all that is needed to get the same notes again."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.life.geometry import Cell
from lifemusic.life.world import World, pair, whole
from lifemusic.music.voice import Voice, real, switch


@dataclass(frozen=True)
class Piece:
    """A starting world, its voices and its tempo.

    The first voice decides when the generation changes. `revive` seeds new life, drawn from `seed`,
    when that voice falls silent or loops. `follow` moves the strips with the pattern. `theme` holds
    the cells of the tune that the world was made from, if it was.
    """

    world: World
    voices: Sequence[Voice] = (Voice(),)
    _: KW_ONLY
    bpm: float = 120
    revive: bool = False
    follow: bool = False
    seed: int = 0
    theme: Sequence[Cell] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.world, World):
            raise InputError("a piece starts from a World; get one from load() or World(cells)")
        if not isinstance(self.voices, Sequence) or not all(
            isinstance(voice, Voice) for voice in self.voices
        ):
            raise InputError("voices must be a list of Voice; for a style, use style(name, world)")
        limits.VOICES.check(len(self.voices))
        tidy = {
            "voices": tuple(self.voices),
            "bpm": limits.BPM.check(real(self.bpm, "bpm")),
            "revive": switch(self.revive, "revive"),
            "follow": switch(self.follow, "follow"),
            "seed": limits.SEED.check(whole(self.seed, "the seed")),
            "theme": tuple(sorted(pair(cell, "a cell of the theme") for cell in self.theme)),
        }
        for key, value in tidy.items():
            object.__setattr__(self, key, value)


def with_voice(piece: Piece, index: int, **settings: Any) -> Piece:
    voices = list(piece.voices)
    voices[index] = replace(voices[index], **settings)
    return replace(piece, voices=voices)
