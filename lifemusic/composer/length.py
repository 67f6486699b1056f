"""Fitting a song to an exact length, by its tempo or by how much its ending slows down."""

from dataclasses import replace

from lifemusic import limits
from lifemusic.composer.forms import tail_seconds
from lifemusic.editing import arrangement
from lifemusic.music.song import Song
from lifemusic.piece.piece import Piece

_SLOWEST_ENDING = 0.5


def fitted(song: Piece, seconds: float, has_fixed_tempo: bool) -> Piece:
    """Return a song whose sound lasts some seconds, with the tail of its last chord."""
    name, wanted = arrangement.entries_of(song)[-1].name, seconds - tail_seconds(seconds)
    song = _slowed(song, name, wanted) if has_fixed_tempo else _scaled(song, wanted)
    tail = limits.TAIL.clamp(round(seconds - Song(song).length_s(), 3))
    return arrangement.with_section(song, name, replace(song.sections[name], tail=tail))


def fitted_loop(song: Piece, seconds: float, has_fixed_tempo: bool) -> Piece:
    """Return a song whose bars last some seconds. At a fixed tempo, its form was planned so."""
    return song if has_fixed_tempo else _scaled(song, seconds, digits=4)


def _scaled(song: Piece, wanted_s: float, digits: int = 2) -> Piece:
    factor = Song(song).length_s() / wanted_s

    def scaled(bpm: float | None) -> float | None:
        return bpm and limits.BPM.clamp(round(bpm * factor, digits))

    sections = {
        name: replace(each, bpm=scaled(each.bpm), end_bpm=scaled(each.end_bpm))
        for name, each in song.sections.items()
    }
    return replace(song, bpm=scaled(song.bpm) or song.bpm, sections=sections)


def _slowed(song: Piece, name: str, wanted_s: float) -> Piece:
    """Return the song whose ending slows the most, and is still over in time."""

    def ending_at(share: float) -> Piece:
        end_bpm = limits.BPM.clamp(round(share * song.bpm, 2)) if share < 1 else None
        return arrangement.with_section(song, name, replace(song.sections[name], end_bpm=end_bpm))

    slow, quick = _SLOWEST_ENDING, 1.0
    for _ in range(5):
        middle = (slow + quick) / 2
        slow, quick = (
            (middle, quick) if Song(ending_at(middle)).length_s() > wanted_s else (slow, middle)
        )
    return ending_at(quick)
