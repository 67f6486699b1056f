"""The course of a piece: from one generation's passage to the next one's cue."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import reduce

from lifemusic import limits
from lifemusic.life.geometry import Rect
from lifemusic.life.soup import random_words, soup
from lifemusic.life.world import Progress, World, layout_of, with_cells, world_of
from lifemusic.music import beats
from lifemusic.music.follow import followed
from lifemusic.music.passage import Cue, Passage, last_chords, passage
from lifemusic.music.piece import Piece
from lifemusic.music.staff import staves

LONGEST_WALK = 4096
"""A jump further than this skips the music on the way, and starts afresh on a downbeat."""

_LONGEST_SILENCE = 2 * beats.BAR - beats.BEAT  # The last beat is left for gate and swing.
_SHORT_LOOP = 16
_SEEDINGS = 8
_SEED_DENSITY = 0.3


def opening(piece: Piece) -> Cue:
    return placed(piece, Cue(piece.world))


def following(piece: Piece, played: Passage, progress: Progress | None = None) -> Cue:
    """Return the cue of the next generation."""
    world, steps = played.cue.world, played.parts[0].steps
    sounded = [step.tick + played.parts[0].staff.step_ticks for step in steps if step.chord]
    cue = replace(
        again(played),
        world=world.advance(progress=progress),
        previous=world,
        recent=(*played.cue.recent[1 - _SHORT_LOOP :], _signature(played)),
        quiet_ticks=played.end_tick - max([played.cue.tick - played.cue.quiet_ticks, *sounded]),
    )
    cue = placed(piece, cue)
    return _revived(piece, cue) if piece.revive and _is_stale(piece, cue) else cue


def as_edited(cue: Cue, edits: Mapping[int, World] | None) -> Cue:
    """Return a cue with the world that the user made of its generation, if they edited it."""
    world = edits and edits.get(cue.world.generation)
    return replace(cue, world=world) if world else cue


def again(played: Passage) -> Cue:
    """Return the cue that plays the same generation once more, straight after."""
    notes = (*played.cue.ringing, *played.notes)
    return replace(
        played.cue,
        tick=played.end_tick,
        playhead=None,
        last_chords=last_chords(played, played.end_tick),
        ringing=tuple(note for note in notes if note.end_tick > played.end_tick),
    )


def later(piece: Piece, cue: Cue, generations: int, progress: Progress | None = None) -> Cue:
    """Return the cue some generations on."""
    limits.GENERATION.check(cue.world.generation + generations)
    if generations == 0:
        return cue
    if generations <= LONGEST_WALK and _remembers(piece):
        for done in range(generations):
            cue = following(piece, passage(piece, cue), _stuck(progress, done / generations))
        return cue
    previous = None
    if any(voice.newborn or voice.dynamics for voice in piece.voices):
        previous = cue.world.advance(generations - 1, progress=progress)
    world = previous.advance() if previous else cue.world.advance(generations, progress=progress)
    cue = placed(piece, Cue(world, previous, shift=cue.shift))
    return _revived(piece, cue) if piece.revive and _is_stale(piece, cue) else cue


def stepped(piece: Piece, cue: Cue, generations: int, progress: Progress | None = None) -> Cue:
    """Return a later cue that knows the generation before it, as a view of births needs."""
    if generations == 0:
        return cue
    limits.GENERATION.check(cue.world.generation + generations)
    before = later(piece, cue, generations - 1, progress)
    return following(piece, passage(piece, before), _stuck(progress, 1))


def cue_at(piece: Piece, generation: int, progress: Progress | None = None) -> Cue:
    return later(piece, opening(piece), generation - piece.world.generation, progress)


def starting_at(piece: Piece, cue: Cue) -> Piece:
    """Return the piece that starts afresh, on its first bar, from what a cue has in the strips."""
    layout = layout_of(cue.world).moved(-cue.shift[0], -cue.shift[1])
    return replace(piece, world=world_of(layout))


def checked_span(first: int, count: int) -> int:
    """Return the count, or refuse generations that run past the last."""
    limits.GENERATION.check(limits.GENERATION.check(first) + limits.GENERATIONS.check(count) - 1)
    return count


def last_generation(first: int, count: int | None) -> int:
    """Return where some generations end. With no count, that is the last there is."""
    return int(limits.GENERATION.high) if count is None else first + checked_span(first, count) - 1


def passages(
    piece: Piece,
    cue: Cue,
    count: int,
    progress: Progress | None = None,
    edits: Mapping[int, World] | None = None,
) -> Iterator[Passage]:
    """Yield generations in a row."""
    for done in range(1, checked_span(cue.world.generation, count) + 1):
        played = passage(piece, cue)
        yield played
        if done < count:
            cue = as_edited(following(piece, played, _stuck(progress, done / count)), edits)


def _stuck(progress: Progress | None, fraction: float) -> Progress | None:
    """Return a callback for one step of a longer job, which can still cancel it."""
    return progress and (lambda _: progress(fraction))


def _remembers(piece: Piece) -> bool:
    """Say whether a generation's notes depend on what was played before it."""
    voice = piece.voices[0]
    in_time = voice.chords or voice.swing or voice.dynamics or len(piece.voices) > 1
    return bool(piece.revive or piece.follow or voice.max_notes or in_time)


def placed(piece: Piece, cue: Cue) -> Cue:
    """Return a cue with the strips where `follow` wants them, or at home."""
    if not piece.follow or (piece.theme and cue.world.generation == 0):
        return cue if cue.shift == (0, 0) else replace(cue, shift=(0, 0))
    home = staves(piece)[0].strip
    strip = followed(layout_of(cue.world), home.moved(*cue.shift))
    return replace(cue, shift=(strip.x - home.x, strip.y - home.y))


def _lead(piece: Piece, cue: Cue) -> Passage:
    return passage(replace(piece, voices=piece.voices[:1]), cue)


def _signature(played: Passage) -> int:
    return hash(tuple(step.rows for step in played.parts[0].steps))


def _is_stale(piece: Piece, cue: Cue) -> bool:
    """Say whether the first voice would be silent for too long, or repeat itself."""
    lead = _lead(piece, cue)
    staff, _, steps = lead.parts[0]
    onsets = [step.tick for step in steps if step.chord]
    ends = [cue.tick - cue.quiet_ticks, *(tick + staff.step_ticks for tick in onsets)]
    if not onsets or _signature(lead) in cue.recent:
        return True
    # A silence at the end must leave room for the wait for a bar line, and for the next note.
    onsets.append(beats.rounded_up(lead.end_tick, beats.BAR) + beats.BAR // 2)
    return any(on - off > _LONGEST_SILENCE for off, on in zip(ends, onsets, strict=True))


def _revived(piece: Piece, cue: Cue) -> Cue:
    """Wait for a bar line, and scatter cells over the strips."""
    wait = -cue.tick % beats.BAR
    cue = replace(cue, tick=cue.tick + wait, quiet_ticks=cue.quiet_ticks + wait)
    strips = {staff.strip.moved(*cue.shift) for staff in staves(piece)}
    ground = reduce(Rect.joined, strips)
    if ground.width * ground.height > sum(strip.width * strip.height for strip in strips):
        ground = staves(piece)[0].strip.moved(*cue.shift)
    age = max(cue.world.generation - piece.world.generation, 0)
    for seed in random_words(piece.seed, _SEEDINGS, _SEEDINGS * age).tolist():
        seeded = replace(cue, world=with_cells(cue.world, soup(ground, seed, _SEED_DENSITY)))
        if not _is_stale(piece, seeded):
            break
    return seeded
