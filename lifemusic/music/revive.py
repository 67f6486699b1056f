"""Revive: scattering new cells when the first voice falls silent or loops."""

from dataclasses import replace
from functools import reduce

from lifemusic.life.geometry import Rect
from lifemusic.life.soup import random_words, soup
from lifemusic.life.world import with_cells
from lifemusic.music.clip import Clip, lead_part
from lifemusic.music.part import Part
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.step import Step
from lifemusic.piece.piece import Piece

_SHORT_LOOP = 16
_SEEDINGS = 8
_SEED_DENSITY = 0.3


def remembering(state: PlayState, played: Clip) -> PlayState:
    """Return the state after a clip, with that clip's variation and closing silence noted."""
    lead, before = played.parts[0], played.state
    ends = (_end(lead, step) for step in lead.steps if step.chord)
    return replace(
        state,
        recent=(*before.recent[1 - _SHORT_LOOP :], _signature(lead)),
        quiet_ticks=played.end_tick - max([before.tick - before.quiet_ticks, *ends]),
    )


def apply_revive(piece: Piece, state: PlayState) -> PlayState:
    """If the music would stall, wait for a bar line and scatter cells over the strips."""
    if not (piece.revive and _is_stale(piece, state)):
        return state
    wait = state.context(piece).next_bar_line(state.tick) - state.tick
    state = replace(state, tick=state.tick + wait, quiet_ticks=state.quiet_ticks + wait)
    strips = {state.strip(voice) for voice in resolved_voices(piece)}
    area = reduce(Rect.joined, strips)
    if area.width * area.height > sum(strip.width * strip.height for strip in strips):
        area = state.strip(resolved_voices(piece)[0])
    age = max(state.world.generation - piece.world.generation, 0)
    for seed in random_words(piece.seed, _SEEDINGS, _SEEDINGS * age).tolist():
        seeded = replace(state, world=with_cells(state.world, soup(area, seed, _SEED_DENSITY)))
        if not _is_stale(piece, seeded):
            break
    return seeded


def _end(lead: Part, step: Step) -> int:
    return step.tick + step.length * lead.voice.step_ticks


def _signature(lead: Part) -> int:
    return hash(tuple(step.rows for step in lead.steps))


def _is_stale(piece: Piece, state: PlayState) -> bool:
    """Return whether the first voice would be silent for too long, or repeat itself."""
    lead, context = lead_part(piece, state), state.context(piece)
    onsets = [step.tick for step in lead.steps if step.chord]
    ends = [state.tick - state.quiet_ticks, *(_end(lead, s) for s in lead.steps if s.chord)]
    if not onsets or _signature(lead) in state.recent:
        return True
    # A silence at the end must leave room for the wait for a bar line, and for the next note.
    onsets.append(context.next_bar_line(lead.end_tick) + context.meter.bar_ticks // 2)
    longest = 2 * context.meter.bar_ticks - context.meter.beat_ticks  # A beat for gate and swing.
    return any(on - off > longest for off, on in zip(ends, onsets, strict=True))
