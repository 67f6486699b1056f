"""The course of a piece: from one generation's passage to the next one's cue."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import reduce

from lifemusic import limits
from lifemusic.life.geometry import Rect
from lifemusic.life.soup import random_words, soup
from lifemusic.life.world import Progress, World, universe_of, with_cells, world_of
from lifemusic.music import timing
from lifemusic.music.clip import Clip, PlayState, last_chords, make_clip
from lifemusic.music.follow import followed
from lifemusic.music.piece import Piece
from lifemusic.music.resolved_voice import resolved_voices

LONGEST_WALK = 4096
"""A jump further than this skips the music on the way, and starts afresh on a downbeat."""

_LONGEST_SILENCE = 2 * timing.BAR - timing.BEAT  # The last beat is left for gate and swing.
_SHORT_LOOP = 16
_SEEDINGS = 8
_SEED_DENSITY = 0.3


def initial_state(piece: Piece) -> PlayState:
    return apply_follow(piece, PlayState(piece.world))


def next_state(piece: Piece, played: Clip, progress: Progress | None = None) -> PlayState:
    """Return the cue of the next generation."""
    world, steps = played.state.world, played.parts[0].steps
    sounded = [step.tick + played.parts[0].resolved.step_ticks for step in steps if step.chord]
    state = replace(
        repeat_state(played),
        world=world.advance(progress=progress),
        previous=world,
        recent=(*played.state.recent[1 - _SHORT_LOOP :], _signature(played)),
        quiet_ticks=played.end_tick - max([played.state.tick - played.state.quiet_ticks, *sounded]),
    )
    state = apply_follow(piece, state)
    return _revived(piece, state) if piece.revive and _is_stale(piece, state) else state


def as_edited(state: PlayState, edits: Mapping[int, World] | None) -> PlayState:
    """Return a cue with the world that the user made of its generation, if they edited it."""
    world = edits and edits.get(state.world.generation)
    return replace(state, world=world) if world else state


def repeat_state(played: Clip) -> PlayState:
    """Return the cue that plays the same generation once more, straight after."""
    notes = (*played.state.ringing, *played.notes)
    return replace(
        played.state,
        tick=played.end_tick,
        playhead=None,
        last_chords=last_chords(played, played.end_tick),
        ringing=tuple(note for note in notes if note.end_tick > played.end_tick),
    )


def seek(
    piece: Piece, state: PlayState, generations: int, progress: Progress | None = None
) -> PlayState:
    """Return the cue some generations on."""
    limits.GENERATION.check(state.world.generation + generations)
    if generations == 0:
        return state
    if generations <= LONGEST_WALK and _remembers(piece):
        for done in range(generations):
            state = next_state(piece, make_clip(piece, state), _stuck(progress, done / generations))
        return state
    previous = None
    if any(voice.newborn or voice.dynamics for voice in piece.voices):
        previous = state.world.advance(generations - 1, progress=progress)
    world = previous.advance() if previous else state.world.advance(generations, progress=progress)
    state = apply_follow(piece, PlayState(world, previous, shift=state.shift))
    return _revived(piece, state) if piece.revive and _is_stale(piece, state) else state


def seek_with_births(
    piece: Piece, state: PlayState, generations: int, progress: Progress | None = None
) -> PlayState:
    """Return a later cue that knows the generation before it, as a view of births needs."""
    if generations == 0:
        return state
    limits.GENERATION.check(state.world.generation + generations)
    before = seek(piece, state, generations - 1, progress)
    return next_state(piece, make_clip(piece, before), _stuck(progress, 1))


def state_at(piece: Piece, generation: int, progress: Progress | None = None) -> PlayState:
    return seek(piece, initial_state(piece), generation - piece.world.generation, progress)


def starting_at(piece: Piece, state: PlayState) -> Piece:
    """Return the piece that starts afresh, on its first bar, from what a cue has in the strips."""
    universe = universe_of(state.world).moved(-state.shift[0], -state.shift[1])
    return replace(piece, world=world_of(universe))


def checked_span(first: int, count: int) -> int:
    """Return the count, or refuse generations that run past the last."""
    limits.GENERATION.check(limits.GENERATION.check(first) + limits.GENERATIONS.check(count) - 1)
    return count


def last_generation(first: int, count: int | None) -> int:
    """Return where some generations end. With no count, that is the last there is."""
    return int(limits.GENERATION.high) if count is None else first + checked_span(first, count) - 1


def clips(
    piece: Piece,
    state: PlayState,
    count: int,
    progress: Progress | None = None,
    edits: Mapping[int, World] | None = None,
) -> Iterator[Clip]:
    """Yield generations in a row."""
    for done in range(1, checked_span(state.world.generation, count) + 1):
        played = make_clip(piece, state)
        yield played
        if done < count:
            state = as_edited(next_state(piece, played, _stuck(progress, done / count)), edits)


def _stuck(progress: Progress | None, fraction: float) -> Progress | None:
    """Return a callback for one step of a longer job, which can still cancel it."""
    return progress and (lambda _: progress(fraction))


def _remembers(piece: Piece) -> bool:
    """Say whether a generation's notes depend on what was played before it."""
    voice = piece.voices[0]
    in_time = voice.chords or voice.swing or voice.dynamics or len(piece.voices) > 1
    return bool(piece.revive or piece.follow or voice.max_notes or in_time)


def apply_follow(piece: Piece, state: PlayState) -> PlayState:
    """Return a cue with the strips where `follow` wants them, or at home."""
    if not piece.follow or (piece.theme and state.world.generation == 0):
        return state if state.shift == (0, 0) else replace(state, shift=(0, 0))
    home = resolved_voices(piece)[0].strip
    strip = followed(universe_of(state.world), home.moved(*state.shift))
    return replace(state, shift=(strip.x - home.x, strip.y - home.y))


def _lead(piece: Piece, state: PlayState) -> Clip:
    return make_clip(replace(piece, voices=piece.voices[:1]), state)


def _signature(played: Clip) -> int:
    return hash(tuple(step.rows for step in played.parts[0].steps))


def _is_stale(piece: Piece, state: PlayState) -> bool:
    """Say whether the first voice would be silent for too long, or repeat itself."""
    lead = _lead(piece, state)
    resolved, _, steps = lead.parts[0]
    onsets = [step.tick for step in steps if step.chord]
    ends = [state.tick - state.quiet_ticks, *(tick + resolved.step_ticks for tick in onsets)]
    if not onsets or _signature(lead) in state.recent:
        return True
    # A silence at the end must leave room for the wait for a bar line, and for the next note.
    onsets.append(timing.rounded_up(lead.end_tick, timing.BAR) + timing.BAR // 2)
    return any(on - off > _LONGEST_SILENCE for off, on in zip(ends, onsets, strict=True))


def _revived(piece: Piece, state: PlayState) -> PlayState:
    """Wait for a bar line, and scatter cells over the strips."""
    wait = -state.tick % timing.BAR
    state = replace(state, tick=state.tick + wait, quiet_ticks=state.quiet_ticks + wait)
    strips = {resolved.strip.moved(*state.shift) for resolved in resolved_voices(piece)}
    ground = reduce(Rect.joined, strips)
    if ground.width * ground.height > sum(strip.width * strip.height for strip in strips):
        ground = resolved_voices(piece)[0].strip.moved(*state.shift)
    age = max(state.world.generation - piece.world.generation, 0)
    for seed in random_words(piece.seed, _SEEDINGS, _SEEDINGS * age).tolist():
        seeded = replace(state, world=with_cells(state.world, soup(ground, seed, _SEED_DENSITY)))
        if not _is_stale(piece, seeded):
            break
    return seeded
