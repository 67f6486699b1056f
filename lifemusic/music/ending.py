"""The close of a song: the tonic chord, held."""

from collections.abc import Iterator
from dataclasses import replace

from lifemusic.music.band.pad import open_voicing
from lifemusic.music.clip import Clip, lead_part
from lifemusic.music.controls import controls_of
from lifemusic.music.note import Chord, Note
from lifemusic.music.part import Part, Placement
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.music.roles.bass import nearest_chord_tone
from lifemusic.music.roles.beats import in_range
from lifemusic.music.roles.chords import close_voicing
from lifemusic.music.step import Playhead, Step
from lifemusic.music.tuning import LOWEST_PLAYABLE, nearest
from lifemusic.piece import tonality
from lifemusic.piece.voice import LEADING_ROLES
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.drums import CRASH, KICK
from lifemusic.theory.key import Key

_LOWEST_THIRD = 45  # Under A2, a close triad is muddy.


def final_chord(place: Placement, state: PlayState) -> Clip:
    """Return a section's last bar: each voice's part of the chord, near where it was."""
    piece, end_tick = place.piece, place.end_tick
    key, voices, lead = tonality.key_of(piece), resolved_voices(piece), lead_part(piece, state)
    heard = [voice for voice in voices if voice.settings.volume and not voice.settings.mute]
    pitched = [voice for voice in heard if not voice.drums]
    chordal = [voice for voice in pitched if voice.plays_chords]
    chordal = chordal or [voice for voice in pitched if not voice.is_bass][-1:] or pitched
    parts, notes = [], dict[tuple[int, int], Note]()
    for voice in voices:
        before = state.last_chords[voice.index] if voice.index < len(state.last_chords) else ()
        chord = (KICK, CRASH) if voice.drums else _voiced(voice, key, before, voice in chordal)
        step = Step(state.tick, Playhead(0, 1), chord if voice in heard else (), ())
        if voice in heard and not voice.index and voice.settings.role == "tune":
            step = _tune_again(lead, key, step)
        part = Part(voice, state.strip(voice), state.tick, end_tick, (step,), lead.born)
        parts.append(part)
        notes |= {(note.channel, note.pitch): note for note in _held(part)}
    state = replace(state, ringing=())
    context, held = state.context(piece), tuple(sorted(notes.values()))
    controls = controls_of(parts, held, context)
    return Clip(state, context, end_tick, tuple(parts), held, place, controls=controls)


def _voiced(voice: ResolvedVoice, key: Key, before: Chord, as_chord: bool) -> Chord:
    """Return a voice's notes, with the tonic on top for the first, and below for the others."""
    triad, role = ChordSymbol(key.tonic, (0, key.intervals[2], 7)), voice.settings.role
    if role in ("chords", "pad"):
        return (open_voicing if role == "pad" else close_voicing)(triad, voice.tuning.lowest)
    if role in ("counter", "harmony"):
        return (in_range(nearest_chord_tone(triad, before[-1])),) if before else ()
    rows = voice.tuning.rows[0]
    middle = (min(rows) + max(rows)) // 2
    near = voice.tuning.lowest if voice.is_bass else (before or (middle,))[0 if voice.index else -1]
    tonic = nearest(key.tonic, min(max(near, LOWEST_PLAYABLE + 6), 108))
    if voice.settings.role in LEADING_ROLES and min(rows) <= max(rows) - 12:  # Keep to its range.
        tonic += 12 if tonic < min(rows) else -12 if tonic > max(rows) else 0
    third = key.intervals[2]
    if not as_chord:
        return (tonic,)
    if voice.index or voice.is_bass:
        if tonic < _LOWEST_THIRD:
            return tonic, tonic + 7, tonic + 12 + third
        return tonic, tonic + third, tonic + 7
    return tonic - 12, tonic - 12 + third, tonic - 5, tonic


def _tune_again(lead: Part, key: Key, usual: Step) -> Step:
    """Return a written tune's last step once more, if that is in the tonic chord."""
    last = next((step for step in reversed(lead.steps) if step.chord), usual)
    fits = all((pitch - key.tonic) % 12 in (0, key.intervals[2], 7) for pitch in last.chord)
    return Step(usual.tick, last.playhead, last.chord[-1:], last.rows[-1:]) if fits else usual


def _held(part: Part) -> Iterator[Note]:
    voice, (step,), (x, y, *_) = part.voice, part.steps, part.strip
    cell = (x + step.playhead.column, y + step.rows[0]) if step.rows else None
    for pitch in step.chord:
        sound = pitch, voice.settings.volume, voice.program
        yield Note(part.tick, part.end_tick, voice.channel, *sound, voice.index, cell)
