"""Accompanying chords: held, struck in rhythm or arpeggiated."""

from lifemusic.music.note import Chord
from lifemusic.music.playhead import Route
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.roles.beats import Beat, beats, in_range, legato
from lifemusic.music.step import Step
from lifemusic.runtime.arrays import Array
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.timing import Context

_BUSY = 3  # Live cells in a column that add a stroke.


def close_voicing(chord: ChordSymbol, lowest: int) -> Chord:
    """Each note has one place in the octave from `lowest`. So common notes stay, the others move
    to their neighbours, and all lie under a tune that starts an octave higher."""
    intervals = [each for each in chord.intervals if each != 7 or len(chord.intervals) < 4]
    return tuple(sorted({in_range(lowest + (chord.root + i - lowest) % 12) for i in intervals}))


def steps(voice: ResolvedVoice, cells: Array, route: Route, context: Context) -> tuple[Step, ...]:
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


def _is_struck(voice: ResolvedVoice, beat: Beat, context: Context) -> bool:
    if voice.pattern == "held":
        return beat.new_chord
    if voice.pattern == "offbeat":
        return beat.pulse is None
    is_waltz = context.meter.groups == (1, 1, 1)  # There the bass has the first beat to itself.
    return beat.pulse is not None and not (is_waltz and beat.pulse == 0)
