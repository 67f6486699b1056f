"""The one pure function from a piece to notes: `passage`, which plays one generation.

Live playback, .mid and .wav all take their notes from here, so what is exported is what was heard.
"""

from bisect import bisect_right
from dataclasses import dataclass, replace

from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.world import World, universe_of
from lifemusic.music import part, timing
from lifemusic.music.part import Note, Part, Playhead, Step
from lifemusic.music.piece import Piece
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.music.variation import Chord, played
from lifemusic.runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class PlayState:
    """A place in a piece to play from: a generation, and what the music remembers by then."""

    world: World
    previous: World | None = None
    """The generation before. With none, every cell counts as newborn."""
    tick: int = 0
    playhead: Playhead | None = None
    """Where the first voice takes up, if not at its beginning."""
    shift: Cell = (0, 0)
    """How far `follow` has moved the strips."""
    last_chords: tuple[Chord, ...] = ()
    ringing: tuple[Note, ...] = ()
    """Earlier notes that still sound."""
    recent: tuple[int, ...] = ()
    """Hashes of the first voice's last few variations, for `revive`."""
    quiet_ticks: int = 0
    """How long the first voice has been silent."""


@dataclass(frozen=True, eq=False)
class Clip:
    """One generation as it is played. Its notes are in order, and start before `end_tick`."""

    state: PlayState
    end_tick: int
    parts: tuple[Part, ...]
    notes: tuple[Note, ...]


def make_clip(piece: Piece, state: PlayState) -> Clip:
    notes: list[Note] = []
    parts, end_tick = [], 0
    for voice, resolved in enumerate(resolved_voices(piece)):
        strip = resolved.strip.moved(*state.shift)
        alive, born = cells(state, strip, resolved.voice.newborn or resolved.voice.dynamics)
        heard = resolved.heard(alive, born)
        lap = list(part.one_lap(played(heard, resolved.voice.trim), resolved.voice.direction))
        if voice == 0:
            route = _leading(resolved, lap, state)
            end_tick = state.tick + (len(route) * resolved.step_ticks if lap else timing.BEAT)
        else:
            route = _looping(resolved, lap, state.tick, end_tick)
        before = state.last_chords[voice] if voice < len(state.last_chords) else ()
        parts.append(Part(resolved, strip, part.steps(resolved, heard, route, before)))
        if resolved.voice.volume and not resolved.voice.mute:
            notes += part.notes(parts[-1], voice, born, end_tick)
    return Clip(state, end_tick, tuple(parts), _without_overlaps(notes, state.ringing))


def cells(state: PlayState, rect: Rect, births: bool = True) -> tuple[Array, Array]:
    """Return the live cells of a rectangle, and those of them that are newborn."""
    alive = universe_of(state.world).grid(rect)
    if state.previous is None or not births:
        return alive, alive
    return alive, alive & ~universe_of(state.previous).grid(rect)


def _leading(
    resolved: ResolvedVoice, lap: list[Playhead], state: PlayState
) -> list[tuple[int, Playhead]]:
    """Return the first voice's route: its laps, from the cue on."""
    heads = [
        Playhead(x, heading, n) for n in range(resolved.voice.repeats) for x, heading, _ in lap
    ]
    if state.playhead:
        reached = part.distance(state.playhead, resolved.voice.direction)
        heads = [head for head in heads if part.distance(head, resolved.voice.direction) >= reached]
    return [(state.tick + i * resolved.step_ticks, head) for i, head in enumerate(heads)]


def _looping(
    resolved: ResolvedVoice, lap: list[Playhead], tick: int, end: int
) -> list[tuple[int, Playhead]]:
    """Return another voice's route. Its place in its loop depends on the tick alone."""
    step = resolved.step_ticks
    ticks = range(tick - tick % step, end, step) if lap else ()
    return [(at, lap[at // step % len(lap)]) for at in ticks if tick <= resolved.onset(at) < end]


def _without_overlaps(notes: list[Note], ringing: tuple[Note, ...]) -> tuple[Note, ...]:
    """Sort notes, and let a key that is struck again end its note before.

    A note of an earlier passage cannot be shortened any more, so it keeps its key.
    """
    busy = {(note.channel, note.pitch): note.end_tick for note in ringing}
    latest: dict[tuple[int, int], int] = {}
    kept: list[Note] = []
    for note in sorted(notes):
        key = note.channel, note.pitch
        if note.tick < busy.get(key, 0):
            continue
        if key in latest and (before := kept[latest[key]]).end_tick > note.tick:
            if before.tick == note.tick:
                kept[latest[key]] = note
                continue
            kept[latest[key]] = before._replace(end_tick=note.tick)
        latest[key] = len(kept)
        kept.append(note)
    return tuple(kept)


def step_at(steps: tuple[Step, ...], tick: float) -> Step | None:
    """Return the last step that has begun by a tick."""
    index = bisect_right(steps, tick, key=lambda step: step.tick)
    return steps[index - 1] if index else None


def resumed(playing: Clip, tick: float, piece: Piece) -> PlayState:
    """Return the cue that takes up a passage at the step being played, for a changed piece."""
    first, step_ticks = playing.parts[0], resolved_voices(piece)[0].step_ticks
    step = step_at(first.steps, tick)
    if step is None:
        return playing.state
    off_grid = step.tick % step_ticks if step_ticks != first.resolved.step_ticks else 0
    return replace(
        playing.state,
        tick=step.tick - off_grid,
        playhead=step.playhead,
        last_chords=last_chords(playing, step.tick),
    )


def last_chords(playing: Clip, tick: int) -> tuple[Chord, ...]:
    """Return the last chord that each voice sounded before a tick."""
    earlier = playing.state.last_chords + ((),) * len(playing.parts)
    return tuple(
        next((step.chord for step in each.steps[::-1] if step.chord and step.tick < tick), before)
        for each, before in zip(playing.parts, earlier, strict=False)
    )
