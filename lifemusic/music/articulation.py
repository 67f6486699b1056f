"""Articulation: from a voice's steps to notes, with their ties, lengths, swing and velocities."""

from collections.abc import Iterator, Sequence

from lifemusic.life.geometry import Rect
from lifemusic.music.note import Note
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.step import Step, StepNote
from lifemusic.piece.theme import AS_PLAYED
from lifemusic.runtime.arrays import Array
from lifemusic.theory.timing import Context


def articulated(
    voice: ResolvedVoice,
    strip: Rect,
    steps: Sequence[Step],
    born: Array,
    context: Context,
    end_tick: int,
) -> Iterator[Note]:
    """Yield a voice's notes. None rings past both `end_tick` and the end of its own step."""
    settings, tied = voice.settings, set()
    ties = settings.tie and not settings.role
    for index, step in enumerate(steps):
        onset, pitches = voice.onset(context, step.tick), voice.row_pitches(context, step.tick)
        for place, pitch in enumerate([each.pitch for each in step.own_notes] or step.chord):
            if (index, pitch) in tied:
                continue
            last = index
            while ties and _is_tied(steps[last : last + 2], pitch, voice, context):
                last += 1
                tied.add((last, pitch))
            start, velocity, x = onset, settings.volume, step.playhead.column
            rows: Sequence[int] = [y for y in step.rows if pitches[y] == pitch] or step.rows
            if step.own_notes:
                own = step.own_notes[place]
                start, end = _span(voice, context, step, own, steps[0].tick, end_tick)
                if last > index:
                    tail = next(s for s in steps[last].own_notes if s.pitch == pitch)
                    end = _span(voice, context, steps[last], tail, start, end_tick)[1]
                velocity = _scaled(own.velocity, velocity, AS_PLAYED)
                rows = [] if own.row is None else [own.row]
            else:
                end = _end_tick(voice, context, steps[last], end_tick)
                velocity = _scaled(velocity, step.levels[place]) if step.levels else velocity
            if settings.dynamics:
                birth = any(born[y, x] for y in rows)
                velocity = _scaled(velocity, _accent(context, step.tick, birth))
            cell = (strip.x + x, strip.y + rows[0]) if rows else None
            yield Note(start, end, voice.channel, pitch, velocity, voice.program, voice.index, cell)


def _scaled(velocity: int, share: int, whole: int = 100) -> int:
    return min(max(velocity * share // whole, 1), 127)


def _span(
    voice: ResolvedVoice, context: Context, step: Step, own: StepNote, tick: int, end_tick: int
) -> tuple[int, int]:
    """Return when a note starts and ends, between two ticks."""
    start = voice.onset(context, step.tick) + round(own.offset * voice.step_ticks)
    start = min(max(start, tick), end_tick - 1)
    ticks = own.length * voice.step_ticks
    if not step.is_swung and (whole := int(own.length)):  # Swing stretches the steps that it lasts.
        stop = step.tick + whole * voice.step_ticks
        ticks += voice.onset(context, stop) - stop - voice.onset(context, step.tick) + step.tick
    return start, min(start + max(round(ticks * voice.settings.gate), 1), end_tick)


def _is_tied(pair: Sequence[Step], pitch: int, voice: ResolvedVoice, context: Context) -> bool:
    """Return whether a pitch comes from neighbouring cells of one row in both of two steps."""
    if len(pair) < 2 or abs(pair[0].playhead.column - pair[1].playhead.column) != 1:
        return False
    if any(pitch not in step.chord for step in pair):
        return False
    one, other = (
        {y for y in step.rows if voice.row_pitches(context, step.tick)[y] == pitch} for step in pair
    )
    return bool(one & other) and pair[0].playhead.lap == pair[1].playhead.lap


def _end_tick(voice: ResolvedVoice, context: Context, step: Step, clip_end_tick: int) -> int:
    start = voice.onset(context, step.tick)
    stop = voice.onset(context, step.tick + step.length * voice.step_ticks)
    gated = start + max(round((stop - start) * voice.settings.gate), 1)
    return min(gated, max(stop, clip_end_tick))


def _accent(context: Context, tick: int, birth: bool) -> int:
    """Return a note's strength, in percent of its voice's volume."""
    into_bar = context.ticks_into_bar(tick)
    metric = 20 if into_bar == 0 else 4 if into_bar in context.meter.pulses else -12
    return 100 + metric + (10 if birth else -10)


def without_overlaps(notes: list[Note], ringing: tuple[Note, ...]) -> tuple[Note, ...]:
    """Sort notes, and let a key that is struck again end its note before.

    A note that rings on from an earlier clip cannot be shortened any more, so it keeps its key.
    """
    busy = {(note.channel, note.pitch): note.end_tick for note in ringing}
    latest: dict[tuple[int, int], int] = {}
    kept: list[Note] = []
    for note in sorted(notes):
        key = note.channel, note.pitch
        if key in busy and note.tick < busy[key]:
            continue
        if key in latest and (before := kept[latest[key]]).end_tick > note.tick:
            if before.tick == note.tick:
                kept[latest[key]] = note
                continue
            kept[latest[key]] = before._replace(end_tick=note.tick)
        latest[key] = len(kept)
        kept.append(note)
    return tuple(kept)
