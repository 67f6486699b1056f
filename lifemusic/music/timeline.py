"""The timeline: from one generation's clip to the state that the next is played from."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from lifemusic import limits
from lifemusic.life.world import Progress, World, universe_of, world_of
from lifemusic.music import revive
from lifemusic.music.clip import Clip, lead_part, make_clip
from lifemusic.music.follow import apply_follow
from lifemusic.music.play_state import PlayState
from lifemusic.piece.piece import Piece
from lifemusic.piece.settings import Effect, has

LONGEST_WALK = 4096
"""A jump further than this skips the music on the way, and starts afresh on a downbeat."""

Edits = Mapping[int, World]
"""The worlds that the user has edited, by generation."""


def initial_state(piece: Piece) -> PlayState:
    return apply_follow(piece, PlayState(piece.world))


def repeat_state(played: Clip) -> PlayState:
    """Return the state that plays a clip's generation once more, straight after it."""
    state = played.state
    earlier = state.last_chords + ((),) * len(played.parts)
    return replace(
        state,
        tick=played.end_tick,
        last_chords=tuple(
            next((step.chord for step in reversed(part.steps) if step.chord), before)
            for part, before in zip(played.parts, earlier, strict=False)
        ),
        ringing=tuple(n for n in (*state.ringing, *played.notes) if n.end_tick > played.end_tick),
    )


def next_state(
    piece: Piece, played: Clip, progress: Progress | None = None, edits: Edits | None = None
) -> PlayState:
    """Return the state of the generation after a clip's."""
    world = played.state.world
    later = world.advance(progress=progress)
    state = replace(repeat_state(played), world=later, previous=world, planted=())
    state = revive.apply_revive(piece, apply_follow(piece, revive.remembering(state, played)))
    edited = edits and edits.get(state.world.generation)
    return replace(state, world=edited) if edited else state


def _lead_clip(piece: Piece, state: PlayState) -> Clip:
    lead = lead_part(piece, state)
    return Clip(state, state.context(piece), lead.end_tick, (lead,), ())


def seek_cells(
    piece: Piece, state: PlayState, generation: int, progress: Progress | None = None
) -> PlayState:
    """Return a state with a later generation's cells as endless play has them, but not its notes.

    Only the first voice is played on the way, and only if it steers the cells.
    """
    distance = generation - state.world.generation
    if distance and has(Effect.STEERS, piece) and generation <= LONGEST_WALK:
        for done in range(distance):
            state = next_state(piece, _lead_clip(piece, state), _fixed(progress, done / distance))
    elif distance:
        previous = state.world.advance(distance - 1, progress=progress)
        state = PlayState(previous.advance(), previous, shift=state.shift)
        state = revive.apply_revive(piece, apply_follow(piece, state))
    return state


def seek(
    piece: Piece, state: PlayState, generations: int, progress: Progress | None = None
) -> PlayState:
    """Return the state some generations on. Where history matters, they are played unheard."""
    limits.GENERATION.check(state.world.generation + generations)
    if generations == 0:
        return state
    has_history = len(piece.voices) > 1 or has(Effect.HISTORY, piece, *piece.voices)
    if generations <= LONGEST_WALK and has_history:
        for done in range(generations):
            state = next_state(piece, make_clip(piece, state), _fixed(progress, done / generations))
        return state
    previous = None
    if has(Effect.BIRTHS, *piece.voices):
        previous = state.world.advance(generations - 1, progress=progress)
    world = previous.advance() if previous else state.world.advance(generations, progress=progress)
    state = PlayState(world, previous, shift=state.shift)
    return revive.apply_revive(piece, apply_follow(piece, state))


def seek_with_births(
    piece: Piece, state: PlayState, generations: int, progress: Progress | None = None
) -> PlayState:
    """Return a later state that always has the generation before it, to show what is newborn."""
    if generations == 0:
        return state
    limits.GENERATION.check(state.world.generation + generations)
    before = seek(piece, state, generations - 1, progress)
    return next_state(piece, make_clip(piece, before), _fixed(progress, 1))


def state_at(piece: Piece, generation: int, progress: Progress | None = None) -> PlayState:
    return seek(piece, initial_state(piece), generation - piece.world.generation, progress)


def starting_at(piece: Piece, state: PlayState) -> Piece:
    """Return the piece whose generation 0 is a state's world, moved back by the follow shift."""
    universe = universe_of(state.world).moved(-state.shift[0], -state.shift[1])
    return replace(piece, world=world_of(universe))


def checked_span(first: int, count: int) -> int:
    """Return the count, or refuse generations that run past the last."""
    limits.GENERATION.check(limits.GENERATION.check(first) + limits.GENERATIONS.check(count) - 1)
    return count


def last_generation(first: int, count: int | None) -> int:
    """Return where some generations end. With no count, that is the last there is."""
    return limits.LAST_GENERATION if count is None else first + checked_span(first, count) - 1


def clips(
    piece: Piece,
    state: PlayState,
    count: int,
    progress: Progress | None = None,
    edits: Edits | None = None,
) -> Iterator[Clip]:
    """Yield generations in a row."""
    for done in range(1, checked_span(state.world.generation, count) + 1):
        clip = make_clip(piece, state)
        yield clip
        if done < count:
            state = next_state(piece, clip, _fixed(progress, done / count), edits)


def _fixed(progress: Progress | None, fraction: float) -> Progress | None:
    """Return a callback that always reports one fraction, so that a sub-job can be cancelled."""
    return progress and (lambda _: progress(fraction))
