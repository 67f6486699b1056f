"""N.C.: the backing rests, while the tune and the drums go on."""

from collections.abc import Iterator, Sequence

from lifemusic.music.note import Note
from lifemusic.music.part import Part
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.piece.voice import LEADING_ROLES
from lifemusic.theory.grooves import EIGHTH
from lifemusic.theory.harmony import Harmony
from lifemusic.theory.timing import Context


def without_backing_in_rests(
    notes: list[Note], parts: Sequence[Part], context: Context
) -> list[Note]:
    harmonies = [_harmony_with_rests(part.voice) for part in parts]
    if not any(harmonies):
        return notes
    kept = list[Note]()
    for note in notes:
        harmony = harmonies[note.voice]
        kept += _around_rests(note, harmony, context) if harmony else [note]
    return [note for note in kept if note.tick < parts[0].end_tick]


def _harmony_with_rests(voice: ResolvedVoice) -> Harmony | None:
    role, harmony = voice.settings.role, voice.tuning.harmony
    is_tune = role in LEADING_ROLES if role else not voice.index
    return harmony if harmony and not is_tune and any(c.is_rest for c in harmony.chords) else None


def _around_rests(note: Note, harmony: Harmony, context: Context) -> Iterator[Note]:
    """End a note at a rest. One that is held well into a chord that has it comes in again there."""
    tick = note.tick
    start: int | None = tick
    while tick < note.end_tick:
        chord = harmony.chords[harmony.index_at(context, tick)]
        if chord.is_rest:
            if start is not None and start < tick:
                yield note._replace(tick=start, end_tick=tick)
            start = None
        elif start is None and note.pitch % 12 in chord.classes and note.end_tick - tick >= EIGHTH:
            start = tick
        tick = harmony.next_change(context, tick)
    if start is not None:
        yield note._replace(tick=start)
