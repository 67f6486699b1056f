"""The mapping: a column of cells is a chord. `variation()`, playback and exports all come here."""

from collections.abc import Sequence

import numpy as np

from lifemusic.music.note import Chord
from lifemusic.music.part import Reading
from lifemusic.music.step import Step
from lifemusic.music.voicing import over_slash_bass, theme_step, voiced
from lifemusic.runtime.arrays import Array


def column_chord(live_rows: Sequence[int], row_pitches: Sequence[int]) -> Chord:
    """Return the pitches of a column's live rows. By default those are the white keys from C5."""
    return tuple(sorted({row_pitches[row] for row in live_rows}))


def played_columns(cells: Array, trim: bool) -> range:
    """Return the columns of a strip that are played: with `trim`, first live one to last."""
    if not trim:
        return range(cells.shape[1])
    live = np.flatnonzero(cells.any(axis=0))
    return range(live[0], live[-1] + 1) if len(live) else range(0)


def steps(reading: Reading) -> tuple[Step, ...]:
    """Return the chord of each column that the playhead passes."""
    voice, cells, route, context, before, *_ = reading
    if voice.theme:
        cells = cells & voice.theme.cells_of(voice.tracks, new_too=True)
    live_rows: list[list[int]] = [[] for _ in range(cells.shape[1])]
    for x, y in np.argwhere(cells.T).tolist():
        live_rows[x].append(y)
    steps, last_tick = [], None
    for tick, playhead in route:
        rows, pitches = live_rows[playhead.column], voice.row_pitches(context, tick)
        if voice.theme:
            step = theme_step(voice, Step(tick, playhead, (), tuple(rows)), context, before)
        else:
            chord = voiced(column_chord(rows, pitches), before, voice, context, tick)
            sounding = tuple(y for y in rows if pitches[y] in chord)
            chord = over_slash_bass(chord, voice, context, tick, last_tick)
            step = Step(tick, playhead, chord, sounding)
        steps.append(step)
        if step.chord:
            before, last_tick = step.chord, tick
    return tuple(steps)
