"""Accompanying chords: held, struck in rhythm or arpeggiated."""

from lifemusic.music.note import Chord
from lifemusic.music.part import Reading
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.roles.beats import Beat, beats, in_range, legato
from lifemusic.music.step import Playhead, Step, StepNote
from lifemusic.piece.theme import AS_PLAYED
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.timing import Context

_BUSY = 3  # Live cells in a column that add a chord.


def close_voicing(chord: ChordSymbol, lowest: int) -> Chord:
    """Return a chord in close position, within the octave from `lowest`.

    So common notes stay, the others move by step, and all lie under a tune an octave higher.
    """
    intervals = [each for each in chord.voiced if each != 7 or len(chord.intervals) < 4]
    return tuple(sorted({in_range(lowest + (chord.root + i - lowest) % 12) for i in intervals}))


def steps(reading: Reading) -> tuple[Step, ...]:
    voice, cells, route, context, *_ = reading
    if voice.pattern == "upbeat":
        return tuple(_upbeats(voice, tick, playhead, context) for tick, playhead in route)
    result: list[Step] = []
    place = 0
    for beat in beats(voice, cells, route, context):
        chord, steady = close_voicing(beat.chord, voice.tuning.lowest), True
        if voice.pattern == "arpeggio":
            # It climbs, and turns back where the column's lowest cell is in the upper half.
            steady = beat.new_chord or beat.pulse == 0 or not beat.rows
            turns = not steady and beat.rows[0] >= voice.strip.height // 2
            place = 0 if beat.new_chord or beat.pulse == 0 else place + (-1 if turns else 1)
            circuit = chord + chord[-2:0:-1]
            chord = (circuit[place % len(circuit)],)
        elif not (
            steady := _is_struck(voice, beat, context) or (voice.pattern == "held" and not result)
        ):
            extra = voice.pattern != "held" and beat.pulse is None and len(beat.rows) >= _BUSY
            chord = chord if extra and context.meter.groups != (1, 1, 1) else ()
        level = 100 if beat.pulse is not None or voice.pattern == "offbeat" else 82
        rows = tuple(beat.rows[:1]) if chord and not steady else ()
        result.append(Step(beat.tick, beat.playhead, chord, rows, levels=(level,) * len(chord)))
    pulse_steps = max(context.meter.beat_ticks * context.meter.groups[0] // voice.step_ticks, 1)
    longest = {"held": len(result), "rhythm": pulse_steps}.get(voice.pattern or "", 1)
    return legato(result, longest)


def _upbeats(voice: ResolvedVoice, tick: int, playhead: Playhead, context: Context) -> Step:
    """Return a step with a chord on each off-beat that falls within it, whatever its length."""
    meter, harmony, own_notes = context.meter, voice.tuning.harmony, list[StepNote]()
    assert harmony
    unit = meter.beat_ticks if max(meter.groups) > 1 else meter.beat_ticks // 2
    for at in range(tick + (context.origin_tick - tick) % unit, tick + voice.step_ticks, unit):
        if context.ticks_into_bar(at) not in meter.pulses:
            chord = close_voicing(
                harmony.chords[harmony.index_at(context, at)], voice.tuning.lowest
            )
            offset, length = (at - tick) / voice.step_ticks, unit / voice.step_ticks
            own_notes += [StepNote(pitch, None, offset, length, AS_PLAYED) for pitch in chord]
    return Step(tick, playhead, (), ()).with_notes(own_notes)


def _is_struck(voice: ResolvedVoice, beat: Beat, context: Context) -> bool:
    if voice.pattern == "held":
        return beat.new_chord
    if voice.pattern == "offbeat":
        return beat.pulse is None
    is_waltz = context.meter.groups == (1, 1, 1)  # There the bass has the first beat to itself.
    return beat.pulse is not None and not (is_waltz and beat.pulse == 0)
