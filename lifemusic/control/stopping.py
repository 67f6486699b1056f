"""Which messages stop the music, and which start it. A stop goes ahead of all that wait."""

from lifemusic.control.control import FLIP, Control
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.studio import Studio

_MODES = {"/play_on": tuple(Mode), "/play_song": (Mode.SONG,), "/loop": (Mode.LOOP,)}
"""The switches that stop the music, each with the ways of playing in which it is on."""
PLAYS = {"/play", "/play_once", "/section", "/seek", "/pause", *_MODES}
"""These are dropped when a stop passes them."""
SILENT = {"/play_next": "/step", "/play_from": "/generation"}
"""These give way to an address that does the same without playing."""
COMPOSES = {"/compose", "/new_take", "/take", "/mood", "/seconds", "/as_loop"}
"""These are still done, but their song is not played."""


def stops(studio: Studio, control: Control, value: object) -> bool:
    """Whether a change stops or pauses the music as it is now."""
    if control.address == "/pause":
        return studio.mode is not None and (value is FLIP or bool(value))
    if control.address in _MODES:
        return studio.mode in _MODES[control.address] and (value is FLIP or not value)
    return control.address == "/stop"
