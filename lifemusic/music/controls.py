"""A clip's controller changes: the mix of each channel that sounds in it, and its swells."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from lifemusic.music import theme_changes
from lifemusic.music.mix import DEFAULTS, EXPRESSION
from lifemusic.music.note import UNSET, ControlChange, Note
from lifemusic.music.part import Part
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.piece.theme import SWELL
from lifemusic.theory.timing import Context


def controls_of(
    parts: Sequence[Part], notes: Sequence[Note], context: Context
) -> tuple[ControlChange, ...]:
    """Return what the parts set, in order. `notes` includes those that ring on from before.

    A silent channel is left alone, so that its last notes die away at their own level.
    """
    heard = {(note.voice, note.channel) for note in notes}
    changes: dict[tuple[int, int, int], ControlChange] = {}
    for part in parts:
        voice = part.voice
        if (voice.index, voice.channel) in heard:
            mix = [(part.tick, number, value) for number, value in voice.mix.items()]
            for tick, number, value in (*mix, *_swells(part, context)):
                change = ControlChange(tick, voice.channel, number, value, voice.index)
                changes.setdefault(change[:3], change)
    return tuple(sorted(changes.values()))


def _swells(part: Part, context: Context) -> list[tuple[int, int, int]]:
    if played := dict(theme_changes.passed(part, SWELL, context)):
        return [(tick, EXPRESSION, int(value)) for tick, value in played.items()]
    voice = part.voice
    values = {  # Where one swell ends as the next begins, the later counts.
        max(voice.onset(context, step.tick) + round(offset * voice.step_ticks), part.tick): value
        for step in part.steps
        for offset, value in step.expression
    }
    return [(tick, EXPRESSION, value) for tick, value in values.items() if tick < part.end_tick]


def plain_mix(voice: ResolvedVoice, tick: int) -> list[ControlChange]:
    """Return the changes that give a voice's channel its mix, and no swell."""
    return [
        ControlChange(tick, voice.channel, number, voice.mix.get(number, UNSET), voice.index)
        for number in DEFAULTS
    ]


def with_unset(
    controls: Sequence[ControlChange], notes: Sequence[Note], tick: int
) -> list[ControlChange]:
    """Return a clip's controls, and `UNSET` for those that its notes would inherit from before."""
    return sorted([*_unset(controls, notes, tick), *controls], key=attrgetter("tick"))


def _unset(
    controls: Sequence[ControlChange], notes: Sequence[Note], start: int
) -> Iterator[ControlChange]:
    set_at = {(change.channel, change.number): change.tick for change in reversed(controls)}
    for channel, first in {note.channel: note for note in reversed(notes)}.items():
        for number in DEFAULTS:
            # Expression waits for the first note, or the tail of a swell that has died would jump.
            tick = max(first.tick, start) if number == EXPRESSION else start
            if set_at.get((channel, number), tick + 1) > tick:
                yield ControlChange(tick, channel, number, UNSET, first.voice)
