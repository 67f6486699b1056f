"""A written tune: the theme's own notes, whatever the chords are.

In a generation where a note's cell is dead, the note moves to a live cell near it in its column,
or else rests. So later generations vary the tune's pitches and keep its rhythm.
"""

from collections import defaultdict
from collections.abc import Iterator

from lifemusic.music.part import Reading
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.step import Step, StepNote
from lifemusic.piece.theme import ThemeNote
from lifemusic.runtime.arrays import Array
from lifemusic.theory.timing import QUARTER

_MOVES = (0, 1, -1, 2, -2)  # In rows, from the best to the worst.
_SUSTAINED = frozenset((*range(16, 24), *range(40, 45), *range(48, 96)))  # General MIDI programs
_SWELL = (120, 123, 127, 127, 122, 115, 108, 101)


def steps(reading: Reading) -> tuple[Step, ...]:
    voice, columns = reading.voice, defaultdict[int, list[StepNote]](list)
    for note in live_notes(voice, reading.cells):
        columns[note.x].append(voice.sounded(note, voice.tuning.rows[0]))
    played = (
        Step(tick, playhead, (), ()).with_notes(columns[playhead.column])
        for tick, playhead in reading.route
    )
    if voice.pattern == "as-written" or voice.program not in _SUSTAINED:
        return tuple(played)
    return tuple(step._replace(expression=_swell(step, voice)) for step in played)


def _swell(step: Step, voice: ResolvedVoice) -> tuple[tuple[float, int], ...]:
    """A long note grows and then fades. A short one takes the expression back to where it was."""
    if step.length * voice.step_ticks <= QUARTER:
        return ((0, _SWELL[0]),) if step.chord else ()
    return tuple((n * step.length / len(_SWELL), value) for n, value in enumerate(_SWELL))


def live_notes(voice: ResolvedVoice, cells: Array) -> Iterator[ThemeNote]:
    """Yield a voice's notes as they fall on a strip's live cells."""
    for note in voice.theme.notes if voice.theme else ():
        rows = (note.y + move for move in _MOVES if 0 <= note.y + move < len(cells))
        y = next((row for row in rows if cells[row, note.x]), None)
        if y is not None and note.track in voice.tracks:
            yield note if y == note.y else note._replace(y=y, accidental=None)
