"""A part: what one voice plays during one generation, first as steps and then as notes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lifemusic.life.geometry import Rect
from lifemusic.music import timing
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.variation import Chord, live_rows
from lifemusic.music.voicing import thinned
from lifemusic.runtime.arrays import Array


class Playhead(NamedTuple):
    """A column of the strip, the way to the next one (1 or -1), and which repeat this is."""

    column: int
    heading: int
    lap: int = 0


class Step(NamedTuple):
    tick: int
    """Before swing."""
    playhead: Playhead
    chord: Chord
    rows: tuple[int, ...]
    """The rows whose cells sound."""


class Note(NamedTuple):
    tick: int
    end_tick: int
    channel: int
    """From 1 to 16."""
    pitch: int
    velocity: int
    program: int
    voice: int


class Part(NamedTuple):
    resolved: ResolvedVoice
    strip: Rect
    """Where the staff's strip is now: `follow` moves it."""
    steps: tuple[Step, ...]

    @property
    def chords(self) -> list[Chord]:
        """The chords in the order that they are played, without the repeats."""
        return [step.chord for step in self.steps if step.playhead.lap == 0]


def one_lap(columns: range, direction: str) -> Iterator[Playhead]:
    """Yield the playheads of one pass. A bounce goes there and back, and plays each wall once."""
    heading = -1 if direction == "backward" else 1
    column = columns.stop - 1 if heading < 0 else columns.start
    for _ in range(len(columns) + max(len(columns) - 2, 0) * (direction == "bounce")):
        yield Playhead(column, heading)
        if column + heading not in columns:
            heading = -heading
        column += heading


def distance(playhead: Playhead, direction: str) -> tuple[int, bool, int]:
    """Return a key that puts a generation's playheads in the order that they are reached."""
    heading = {"forward": 1, "backward": -1}.get(direction, playhead.heading)
    return playhead.lap, heading < 0, playhead.column * heading


def steps(
    resolved: ResolvedVoice, cells: Array, route: Iterable[tuple[int, Playhead]], before: Chord
) -> tuple[Step, ...]:
    """Read a strip's cells at each tick and playhead of a route."""
    columns, result = live_rows(cells), []
    for tick, playhead in route:
        keys, rows = resolved.row_pitches(tick), columns[playhead.column]
        chord = thinned(tuple(sorted({keys[row] for row in rows})), before, resolved, tick)
        result.append(Step(tick, playhead, chord, tuple(y for y in rows if keys[y] in chord)))
        before = chord or before
    return tuple(result)


def notes(part: Part, voice: int, born: Array, end_tick: int) -> Iterator[Note]:
    """Yield a part's notes. None rings past both `end_tick` and the end of its own step."""
    resolved, tied = part.resolved, set()
    for index, step in enumerate(part.steps):
        keys = resolved.row_pitches(step.tick)
        for pitch in step.chord:
            if (index, pitch) in tied:
                continue
            last = index
            while resolved.voice.tie and _runs_on(part.steps[last : last + 2], pitch, resolved):
                last += 1
                tied.add((last, pitch))
            tick = part.steps[last].tick
            start, stop = resolved.onset(tick), resolved.onset(tick + resolved.step_ticks)
            end = min(
                start + max(round((stop - start) * resolved.voice.gate), 1), max(stop, end_tick)
            )
            velocity = resolved.voice.volume
            if resolved.voice.dynamics:
                birth = any(born[y, step.playhead.column] for y in step.rows if keys[y] == pitch)
                velocity = min(max(velocity * _stress(step.tick, birth) // 100, 1), 127)
            onset = resolved.onset(step.tick)
            yield Note(onset, end, resolved.channel, pitch, velocity, resolved.program, voice)


def _runs_on(pair: Sequence[Step], pitch: int, resolved: ResolvedVoice) -> bool:
    """Say whether a pitch comes from neighbouring cells of one row in both of two steps."""
    if len(pair) < 2 or abs(pair[0].playhead.column - pair[1].playhead.column) != 1:
        return False
    one, other = (
        {y for y in step.rows if resolved.row_pitches(step.tick)[y] == pitch} for step in pair
    )
    return bool(one & other) and pair[0].playhead.lap == pair[1].playhead.lap


def _stress(tick: int, birth: bool) -> int:
    """Return a note's strength, in percent of its voice's volume."""
    metre = 20 if tick % timing.BAR == 0 else 4 if tick % timing.BEAT == 0 else -12
    return 100 + metre + (10 if birth else -10)
