"""Who plays in each kind of section, in what register, and how one section leads to the next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

from lifemusic.composer import kinds, line_ups
from lifemusic.composer.band import Band
from lifemusic.composer.chance import noise
from lifemusic.composer.kinds import Kind
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.roles.table import follows_groove
from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece, meter_of, theme_of, with_voice
from lifemusic.piece.theme import Theme, ThemeNote
from lifemusic.piece.voice import Voice
from lifemusic.theory import pitch
from lifemusic.theory.key import Key
from lifemusic.theory.timing import STEPS

_CHORDS_FROM = 48, 56  # The range of the lowest note of a close voicing.
_ABOVE_CHORDS = {"rhythm": 3}  # In semitones, so that the two take other inversions.
_STRIP = ("x", "y", "last_column", "rows", "step", "trim")
_QUOTED_BARS = 3  # The counter-line's loop. So in a phrase's last bar it reads the first again.


def tune_pitches(piece: Piece) -> list[int]:
    """Return the pitches of the theme's first track, from low to high."""
    voice = resolved_voices(piece)[0]
    notes = (note for note in theme_of(piece).notes if note.track == 1)
    return sorted(voice.sounded(note, voice.tuning.rows[0]).pitch for note in notes)


def with_chords_under(piece: Piece) -> Piece:
    """Return a piece whose chords are voiced in the octave under most of its tune."""
    pitches = tune_pitches(piece)
    lowest = min(max(pitches[len(pitches) // 4] - 12, _CHORDS_FROM[0]), _CHORDS_FROM[1])
    voices = [
        replace(each, root=pitch.note_name(lowest + _ABOVE_CHORDS.get(each.name or "", 0)))
        if each.role in ("chords", "pad")
        else each
        for each in piece.voices
    ]
    return replace(piece, voices=voices)


def on_one_strip(piece: Piece) -> Piece:
    """Return a piece whose band reads the tune's cells, and so agrees on each bar's figure."""
    lead, strip = piece.voices[0], {key: getattr(piece.voices[0], key) for key in _STRIP}
    bar = meter_of(piece).bar_ticks // STEPS[lead.step]
    quoted = strip | {"last_column": min(max(_QUOTED_BARS * bar - 1, 0), lead.last_column)}
    voices = [
        replace(each, **(quoted if each.role == "counter" else strip))
        if follows_groove(each)
        else each
        for each in piece.voices
    ]
    return replace(piece, voices=voices)


def arranged(base: Piece, kind: Kind, has_band: bool) -> Piece:
    """Return the endless piece that plays a kind of section.

    Without `has_band` the tune was given with no style, and a piano fills in for its own backing.
    """
    changes = zip(base.voices, _changes(base, kind, has_band), strict=True)
    voices = [replace(voice, **own) for voice, own in changes]
    if all(voice.mute or voice.min_energy > kind.energy for voice in voices):
        voices[0] = replace(voices[0], mute=False)
    is_slower = kind.tune == "bridge" and any(map(follows_groove, voices))
    groove = "half-time" if is_slower and base.groove not in ("waltz", "jig") else base.groove
    piece = replace(base, voices=voices, energy=kind.energy, groove=groove)
    if kind.other_mode:
        key = tonality.key_of(base)
        return tonality.with_key(piece, Key(key.fifths, "major" if key.is_minor else "minor"))
    return piece


def _changes(base: Piece, kind: Kind, has_band: bool) -> Iterator[dict[str, Any]]:
    """Yield what differs in each voice."""
    first_chords = next((n for n, each in enumerate(base.voices) if each.role == "chords"), None)
    for index, voice in enumerate(base.voices):
        changes: dict[str, Any] = {}
        rests = voice.role in kind.rests
        if voice.track:
            rests = kind.is_bare or kind.tune == "chorus"
        elif not index and kind.in_the_bass:
            down = max(round((median(tune_pitches(base)) - 47) / 12), 1)
            instrument = "keys" if voice.instrument == "keys" and not has_band else "bass"
            changes = {"octave": max(voice.octave - down, -1), "instrument": instrument}
        elif voice.name in kind.joins and follows_groove(voice):
            changes = {"min_energy": 0.0}
            if voice.role == "harmony":  # It hints at the tune, and so must be on top.
                changes["pattern"] = "octave-up"
        elif index == first_chords:
            is_accompanied = any(each.track for each in base.voices) and not kind.is_bare
            rests = not has_band and (is_accompanied or not kind.chords)
            changes = _chords(voice, kind, has_band)
        elif voice.role == "bass" and kind.is_bare and not follows_groove(voice):
            changes = {"pattern": "held"}
        if voice.role == "chords" and kind.in_the_bass:
            changes["octave"] = (68 - tonality.key_of(base).tonic) // 12 - 1
        yield changes | {"mute": voice.mute or rests}


def _chords(voice: Voice, kind: Kind, has_band: bool) -> dict[str, Any]:
    """Return how the chords change their texture: broken ones are struck, and the reverse."""
    if follows_groove(voice):
        if not (kind.is_bare and kind.tune != "theme"):
            return {}
        other = "strummed" if voice.pattern == "broken" else "broken"
        changed = line_ups.played_by(replace(voice, name="chords"), f"{voice.instrument}:{other}")
        return {"pattern": other, "gate": changed.gate}
    if kind.chords and (kind.is_bare or not has_band):
        return {"pattern": kind.chords, "gate": {"arpeggio": 2, "held": 1}.get(kind.chords, 0.8)}
    return {}


def with_soloist(piece: Piece, band: Band, kind: Kind, notes: Sequence[ThemeNote]) -> Piece:
    """Return a section's piece with the instrument that is to play its tune."""
    first, own = piece.voices[0], band.own_lead
    if not (band.line_up and notes) or own is None or "instrument" in own:
        return piece
    lowest = tune_pitches(replace(piece, theme=Theme(notes=notes)))[0]
    wanted = band.line_up.second if kind.is_second else first.instrument
    if (instrument := line_ups.reaching(wanted, lowest)) == first.instrument:
        return piece
    voice = line_ups.played_by(first, instrument, own)
    return with_voice(piece, 0, instrument=instrument, gate=voice.gate, level=voice.level)


def shaping(name: str, names: Sequence[str], of: Mapping[str, Kind], base: Piece) -> dict[str, Any]:
    """Return a section's energy, how that builds, and its way into the section after it."""
    kind, place = of[name], names.index(name)
    energy, build = kind.energy, kind.build
    if names.count(name) == 1:  # It is its own last time, unless another chorus follows.
        is_last = all(of[later].tune != kind.tune for later in names[place + 1 :])
        energy, build = energy + build * is_last, 0
    if kinds.is_ending(name) and place:
        energy = min(max(of[names[place - 1]].energy, 0.35), 0.7)
    found = {"energy": round(energy, 2), "build": build or None}
    if not any(map(follows_groove, base.voices)):
        return found
    has_drums = any(voice.role == "drums" for voice in base.voices)
    is_over = place + 1 == len(names) and kinds.is_ending(name)  # A loop goes on to its start.
    after = kind if is_over else of[names[(place + 1) % len(names)]]
    if after.tune == "chorus" != kind.tune and energy >= 0.5:
        stops = noise(base.seed, f"stop {base.chords}", 1)[0] < 0.6
        return found | {"transition": "stop" if stops else "fill" if has_drums else "pickup"}
    is_rising = after.energy > kind.energy + 0.2 or energy > 0.65 or kinds.is_ending(name)
    return found | {"transition": "fill" if has_drums and is_rising else "pickup"}
