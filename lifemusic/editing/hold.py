"""Holding a theme's cells alive."""

from dataclasses import replace

from lifemusic.life.soup import soup
from lifemusic.life.tiles import Tiles
from lifemusic.life.universe import Universe
from lifemusic.life.world import universe_of, world_of
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.piece import Piece

_TRIAL = 64  # Generations over which companions are judged.
_CANDIDATES = 48
_COMPANION_ROWS = 7


def held(piece: Piece) -> Piece:
    """Keep the theme alive in every generation. With no theme, keep the first strip's cells.

    Held cells with no neighbours stir nothing. So a theme that does not vary by itself gets
    companions: random cells just outside the strip, silent at first, that grow into it. Seeds are
    tried in order until one makes every generation differ, so the choice is always the same.
    """
    universe, strip = universe_of(piece.world), resolved_voices(piece)[0].strip
    universe = universe.pinned(Tiles.from_grid(universe.grid(strip)).shifted(strip.x, strip.y))
    best, most = universe, _variety(piece, universe)
    inside = Tiles.filling(strip)
    for seed in range(_CANDIDATES if piece.theme else 0):
        if most == _TRIAL:
            break
        around = Universe(soup(strip.grown(_COMPANION_ROWS), seed)).under(universe.rule)
        candidate = universe.edited(around.edited(killed=inside).placed())
        if (variety := _variety(piece, candidate)) > most:
            best, most = candidate, variety
    return replace(piece, world=world_of(best))


def _variety(piece: Piece, universe: Universe) -> int:
    voice = resolved_voices(piece)[0]
    near = voice.strip.grown(_TRIAL)
    (history,), _ = (universe if universe.rule.wrap else universe.cropped(near)).recorded(
        [voice.strip], _TRIAL - 1
    )
    return len({frame.tobytes() for frame in voice.heard(history, history)})
