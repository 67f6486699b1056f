"""The chords of a clip, as a score or a video names them."""

from collections.abc import Iterator

from lifemusic.music.clip import Clip
from lifemusic.piece.piece import Piece
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.key import Key


def chord_changes(clip: Clip, piece: Piece, key: Key) -> Iterator[tuple[int, ChordSymbol]]:
    """Yield the changes of the voice that plays the chords, or else of any that follows some."""
    if place := clip.placement:
        if piece.sections[place.entry.name].ending and clip.end_tick == place.end_tick:
            yield clip.state.tick, ChordSymbol(key.tonic, (0, key.intervals[2], 7))
            return
        piece = place.piece
    if not (piece.chords or any(voice.chords for voice in piece.voices)):
        return
    voices = sorted((part.voice for part in clip.parts), key=lambda voice: not voice.plays_chords)
    harmony, tick = next(filter(None, (v.tuning.harmony for v in voices)), None), clip.state.tick
    while harmony and tick < clip.end_tick:
        yield tick, harmony.chords[harmony.index_at(clip.context, tick)]
        tick = harmony.next_change(clip.context, tick)
