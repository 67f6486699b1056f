"""Conway's Game of Life as a musical instrument.

The names in `__all__` are the public ones. Each is imported when it is first used, so that the
command line starts quickly.
"""

TYPE_CHECKING = False  # Importing `typing` takes long enough for a Ctrl-C to land in it.
if TYPE_CHECKING:
    from lifemusic.api import compose, export, load, load_piece, notes, play, save
    from lifemusic.control.background import Playback
    from lifemusic.editing.styles import style
    from lifemusic.errors import LifeMusicError
    from lifemusic.life.world import World
    from lifemusic.music.variation import Variation, variation
    from lifemusic.piece.piece import Piece
    from lifemusic.piece.section import Section
    from lifemusic.piece.voice import Voice

__all__ = [
    "LifeMusicError",
    "Piece",
    "Playback",
    "Section",
    "Variation",
    "Voice",
    "World",
    "compose",
    "export",
    "load",
    "load_piece",
    "notes",
    "play",
    "save",
    "style",
    "variation",
]

_HOMES = {
    "LifeMusicError": "errors",
    "Piece": "piece.piece",
    "Playback": "control.background",
    "Section": "piece.section",
    "Variation": "music.variation",
    "Voice": "piece.voice",
    "World": "life.world",
    "style": "editing.styles",
    "variation": "music.variation",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "errors":
            return import_module("lifemusic.errors")
        if name not in __all__:
            raise AttributeError(f"module 'lifemusic' has no attribute {name!r}")
        return getattr(import_module(f"lifemusic.{_HOMES.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return __all__
