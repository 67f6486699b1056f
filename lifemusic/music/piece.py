"""A piece: all that is needed to get the same notes again."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.life.geometry import Cell
from lifemusic.life.world import World
from lifemusic.music import settings
from lifemusic.music.settings import Effect, Number, Switch, Whole, setting
from lifemusic.music.voice import Voice
from lifemusic.values import native, pair

_STEERS = Effect.HISTORY | Effect.STEERS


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
    # fmt: off
    bpm: float = setting(120, Number(
        "Beats a minute", limits.BPM, flag="N", page="Piece", label="Tempo", slider=(30, 240, 1)))
    revive: bool = setting(False, Switch(
        "Seed new life when the music stops or loops", effects=_STEERS, flag="", page="Piece"))
    follow: bool = setting(False, Switch(
        "Move the strips with the pattern", effects=_STEERS, flag="", page="Piece"))
    seed: int = setting(0, Whole("The seed of all that is random", limits.SEED, flag="N"))
    # fmt: on
    theme: Sequence[Cell] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.world, World):
            raise InputError("a piece starts from a World; get one from load() or World(cells)")
        if not isinstance(self.voices, Sequence) or not all(
            isinstance(voice, Voice) for voice in self.voices
        ):
            raise InputError("voices must be a list of Voice; for a style, use style(name, world)")
        limits.VOICES.check(len(self.voices))
        settings.check_all(self)
        if not isinstance(native(self.theme), Iterable):
            raise InputError("a theme is a list of (x, y) cells; leave it out to have none")
        theme = sorted(pair(cell, "a cell of the theme") for cell in self.theme)
        object.__setattr__(self, "voices", tuple(self.voices))
        object.__setattr__(self, "theme", tuple(theme))


PIECE_SETTINGS = settings.settings_of(Piece)


def with_voice(piece: Piece, index: int, **changes: Any) -> Piece:
    voices = list(piece.voices)
    voices[index] = replace(voices[index], **changes)
    return replace(piece, voices=voices)
