"""A generation and a tune for a section. Early generations stay near the theme, and later stray."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from lifemusic.composer import harmonise
from lifemusic.composer.chance import noise
from lifemusic.composer.kinds import Kind
from lifemusic.composer.outline import filled
from lifemusic.composer.phrases import PHRASE_BARS, Guide, best_tune
from lifemusic.life.world import World, universe_of
from lifemusic.music.clip import lead_part
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.piece import Piece, meter_of, theme_of, with_voice
from lifemusic.piece.theme import ThemeNote

_GENERATIONS = {"theme": (0, 3), "verse": (1, 8), "chorus": (8, 104), "bridge": (104, 168)}
_TRIED, _MOST_TRIED = 6, 40  # Generations for one variation.
_LEAST_NEW, _MOST_SHARED = 0.27, 0.7


class Take(NamedTuple):
    generation: int
    notes: Sequence[ThemeNote]
    """Those of the first voice."""


def phrases(piece: Piece, kind: Kind, line: Guide, seed: int, used: int | None = None) -> Take:
    """Return a verse, a chorus or a bridge on a drawn line, over the piece's chords.

    It is not from the generation `used`, unless it is the line itself.
    """
    voice, meter, (first, stop) = (
        resolved_voices(piece)[0],
        meter_of(piece),
        _GENERATIONS[kind.tune],
    )
    (history,), _ = universe_of(piece.world).recorded([voice.strip], stop)
    if used is not None and kind.tune != "theme":
        history[used : used + 1] = False
    guide = _guide(kind, line, meter.bar_ticks // voice.step_ticks, seed)
    guide = guide._replace(chords=harmonise.column_chords(voice, meter))
    generation, notes = best_tune(voice, meter, history[first:stop], guide, seed)
    return Take(first + generation, notes)


def _guide(kind: Kind, line: Guide, bar: int, seed: int) -> Guide:
    if kind.tune == "theme":
        return line._replace(whim=1)
    width, rows, drawn = len(line.line), line.rows, filled(line.line)
    period = min(width, PHRASE_BARS * bar)
    along, turn = np.arange(width) % period / period, noise(seed, "contour", 1)[0]
    if kind.tune == "verse":  # The line, with a ripple on it.
        rippled = line.line + 0.5 + 1.3 * np.sin(2 * np.pi * (4 * along + turn))
        closeness, notes = line.closeness / 2.5, 1.08 * line.notes
        return Guide(rippled, closeness, notes, rows, whim=4, repeat=3, leaves_room=True)
    shape = drawn[:period] - drawn[:period].mean()
    shape *= min(2.5 / max(np.abs(shape).max(), 0.1), 1)
    if kind.tune == "chorus":  # The line, twice as fast, around a peak.
        centre, notes = min(drawn.mean() + 4, rows.stop - 4), line.notes
        shape = 0.6 * np.resize(shape[::2], width) + 2 * np.sin(np.pi * (1.4 * along + turn / 2))
    else:  # The line upside down, in longer notes.
        centre, notes = min(max(drawn.mean() + 1, rows.start + 3), rows.stop - 6), 0.72 * line.notes
        shape = -np.resize(shape, width) + 2 * np.sin(2 * np.pi * (along + turn))
    closeness, leaves_room = np.full(width, 1.3), kind.tune == "chorus"
    return Guide(centre + shape, closeness, notes, rows, None, 3, 3.5, leaves_room)


def variation(
    piece: Piece, kind: Kind, after: int, others: Collection[Take], seed: int | None
) -> Take:
    """Return the best of a few generations as a variation on a given tune, unlike some others."""
    piece = with_voice(piece, 0, role="variation", pattern=kind.tune)
    first = after + 1 + (0 if seed is None else int(16 * noise(seed, "generation", 1)[0]))
    own = {note[:2] for note in theme_of(piece).notes if note.track == 1}
    earlier = [{note[:2] for note in each.notes} for each in others]
    world, tried = piece.world.advance(first - 1), list[tuple[float, Take]]()
    while len(tried) < _MOST_TRIED and (len(tried) < _TRIED or min(tried)[0] >= 1):
        world = world.advance()
        take = Take(world.generation, _played(piece, world))
        cells = {note[:2] for note in take.notes}  # So another octave or mode is nothing new.
        new = len(cells - own) / max(len(cells), 1)
        shared = max((len(cells & n) / max(len(cells), len(n), 1) for n in earlier), default=0)
        faults = (new < _LEAST_NEW) + (shared > _MOST_SHARED) if others else 0
        tried.append((faults + abs(new - kind.new), take))
    return min(tried)[1]


def _played(piece: Piece, world: World) -> list[ThemeNote]:
    part = lead_part(piece, PlayState(world))
    return [
        ThemeNote(
            part.strip.x + step.playhead.column,
            part.strip.y + note.row,
            note.offset,
            round(note.length, 4),
            note.velocity,
            accidental=part.voice.accidental(note.row, note.pitch),
        )
        for step in part.steps
        for note in step.own_notes
        if note.row is not None
    ]
