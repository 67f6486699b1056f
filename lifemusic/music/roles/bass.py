"""A bass line: the root where the chord changes, a step towards the next, and what cells add."""

from lifemusic.music.part import Reading
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.roles.beats import Beat, beats, in_range, legato
from lifemusic.music.step import Step
from lifemusic.music.tuning import LOWEST_PLAYABLE
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.timing import Context

_BUSY = 3  # Live cells in a column that add a note off the beat.


def steps(reading: Reading) -> tuple[Step, ...]:
    voice, cells, route, context, *_ = reading
    result: list[Step] = []
    for beat in beats(voice, cells, route, context):
        pitch, by_cells = _note(voice, beat, context, is_first=not result)
        chord, level = () if pitch is None else (in_range(pitch),), 100 if beat.new_chord else 88
        rows = tuple(beat.rows[:1]) if by_cells and chord else ()
        result.append(Step(beat.tick, beat.playhead, chord, rows, levels=(level,)))
    return legato(result, 1 if voice.pattern == "octaves" else len(result))


def root_note(voice: ResolvedVoice, chord: ChordSymbol) -> int:
    floor = max(voice.tuning.lowest - 7, min(LOWEST_PLAYABLE, voice.tuning.lowest))
    return floor + ((chord.root if chord.bass is None else chord.bass) - floor) % 12


def _note(
    voice: ResolvedVoice, beat: Beat, context: Context, is_first: bool
) -> tuple[int | None, bool]:
    """Return a step's pitch if it has one, and whether its cells decided that."""
    root, target, meter = (
        root_note(voice, beat.chord),
        root_note(voice, beat.next_chord),
        context.meter,
    )
    if beat.new_chord or is_first or beat.pulse == 0:
        return root, False
    if voice.pattern == "octaves":
        if beat.ticks_left <= voice.step_ticks and target != root:
            return _approach(voice, beat, root, target), False
        jumps = beat.pulse is None and bool(beat.rows)
        return root + 12 * jumps, jumps
    last_pulse = beat.ticks_left <= meter.bar_ticks - meter.pulses[-1] and beat.pulse is not None
    if last_pulse and target != root and (beat.rows or voice.pattern == "steady"):
        return _approach(voice, beat, root, target), voice.pattern == "held"
    if voice.pattern == "held":
        return None, False
    if beat.pulse is not None and not meter.is_backbeat(beat.pulse):
        above = nearest_chord_tone(beat.chord, root + 7)
        if not beat.rows or beat.rows[-1] < voice.strip.height // 2:
            return root, False
        return above if above <= voice.tuning.lowest + 9 else above - 12, True
    next_pulse, late = meter.pulse_at(context.ticks_into_bar(beat.tick + voice.step_ticks))
    leads_in = not late and next_pulse and not meter.is_backbeat(next_pulse)
    if beat.pulse is None and leads_in and len(beat.rows) >= _BUSY:
        return root, True
    return None, False


def nearest_chord_tone(chord: ChordSymbol, to: int) -> int:
    return min(
        (to + way for way in range(-6, 7) if (to + way) % 12 in chord.classes),
        key=lambda p: abs(p - to),
    )


def _approach(voice: ResolvedVoice, beat: Beat, root: int, target: int) -> int:
    """Return the note of the scale or the chord next to the coming root, on the way there."""
    scale = {(voice.tuning.lowest + each) % 12 for each in voice.tuning.scale.intervals}
    foreign = beat.chord.classes - scale
    usable = beat.chord.classes | {n for n in scale if not {(n + 1) % 12, (n - 1) % 12} & foreign}
    way = 1 if root > target else -1
    near = (target + way * distance for distance in (1, 2, 3, 4))
    pitch = next((each for each in near if each % 12 in usable), root)
    if pitch == root:  # The roots are neighbours, so it comes from the other side.
        pitch = next((p for p in (target - way, target - 2 * way) if p % 12 in usable), root)
    return pitch if pitch >= min(LOWEST_PLAYABLE, root) else root
