"""Remarks on settings that can have no effect."""

from collections.abc import Collection, Iterator, Mapping

from lifemusic.editing import arrangement
from lifemusic.music.mix import UNSET_VALUES
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.music.roles.melody import MOST_ROWS
from lifemusic.music.song import section_piece
from lifemusic.piece import settings
from lifemusic.piece.piece import Piece, chords_of, meter_of, tune_voices
from lifemusic.piece.section import DEFAULT, Section, voice_indices
from lifemusic.piece.theme import SHARED_SETTINGS
from lifemusic.piece.voice import PATTERNS, is_drums, own_chords
from lifemusic.theory.drums import DRUM_CHANNEL


def idle_settings(piece: Piece, index: int, keys: Collection[str]) -> Iterator[str]:
    """Yield a remark on each of these settings of a voice that does not do what it says."""
    voice, shares_strip = resolved_voices(piece)[index], index in tune_voices(piece)[1:]
    for key in keys:
        if not (shares_strip and key in SHARED_SETTINGS) and (why := _why_idle(piece, voice, key)):
            yield f"the {key} setting of the voice {voice.name} has no effect {why}"
    if voice.pattern == "offbeat" and {"pattern", "step"} & {*keys} and _on_beats(piece, voice):
        yield f"the voice {voice.name} has no step off the beat; use the pattern upbeat"
    is_tall = voice.settings.role == "melody" and voice.strip.height > MOST_ROWS
    if is_tall and voice.pattern != "wide" and {"role", "rows", "pattern"} & {*keys}:
        yield f"the voice {voice.name} plays only its lowest {MOST_ROWS} rows; use the pattern wide"


def _on_beats(piece: Piece, voice: ResolvedVoice) -> bool:
    meter = meter_of(piece)
    return voice.step_ticks >= max(meter.groups) * meter.beat_ticks


def _why_idle(piece: Piece, voice: ResolvedVoice, key: str) -> str:
    own, role = voice.settings, voice.settings.role
    if key == "repeats" and voice.index:
        return "as only the first voice's repeats count"
    if key == "pattern" and own.pattern not in (None, voice.pattern):
        return f"on {role}, which takes {', '.join(PATTERNS[role])}" if role else "without a role"
    if key in ("max_notes", "tie") and role:
        return "under a role"
    if key == "swing" and piece.swing and own.swing:
        return "under the piece's swing"
    if key == "root" and piece.key and not voice.index and not voice.drums:
        return "under a key, but for its octave"
    if key == "instrument" and not voice.drums:
        taken = DRUM_CHANNEL, *(each.channel for each in resolved_voices(piece)[: voice.index])
        return "on a channel that an earlier voice has, or on the drums'" * (voice.channel in taken)
    if key in UNSET_VALUES:
        earlier = (
            each.settings
            for each in resolved_voices(piece)[: voice.index]
            if each.channel == voice.channel
        )
        is_set = any(getattr(each, key) is not None and not each.mute for each in earlier)
        return "on a channel where an earlier voice sets it" * is_set
    if key == "chords" and piece.chords and own.chords and not voice.drums:
        return "under the piece's chords"
    heirs = [each for each in piece.voices[1:] if not is_drums(each) and getattr(each, key) is None]
    if not voice.index and key in ("scale", "root", "chords") and heirs and voice.drums:
        return ""  # Other voices take it from the first.
    if voice.drums:
        return "on drums" * (key in ("root", "octave", "chords", "channel"))
    if key == "scale" and voice.tuning.harmony and not role and (voice.index or not heirs):
        if piece.chords and (piece.key or voice.index or chords_of(piece).is_named):
            return "under the piece's chords"
        chords = own_chords(piece.voices[0] if own.chords is None else own)
        return "under named chords" * (not piece.chords and chords.is_named)
    return ""


def idle_piece_settings(piece: Piece, keys: Collection[str]) -> Iterator[str]:
    voices = resolved_voices(piece)
    if "chords" in keys and not piece.chords:  # A flag has given them to the first voice.
        yield from idle_settings(piece, 0, ["chords"])
    if "key" in keys and piece.key and all(voice.drums for voice in voices):
        yield "the key has no effect on drums"
    if "chords" in keys and piece.chords and not any(map(_follows_chords, voices)):
        yield "the chords have no effect, as no voice follows them"


def _follows_chords(voice: ResolvedVoice) -> bool:
    return not voice.drums and (voice.settings.chords != "" or voice.settings.role == "variation")


def idle_in_file(piece: Piece) -> Iterator[str]:
    """Yield remarks on a whole piece. Under a key or chords, a style's own are not named."""
    yield from idle_piece_settings(piece, settings.changed(piece))
    if piece.sections and not piece.form:
        yield 'the sections have no effect without a form; add one, as in form = "A B A"'
    for index, voice in enumerate(piece.voices):
        keys = settings.changed(voice).keys() - (
            {"root", "scale"} if piece.key or piece.chords else set()
        )
        yield from idle_settings(piece, index, sorted(keys))
    played = _played(piece)
    if played and (unused := [name for name in piece.sections if name not in played]):
        yield f"the form leaves out {', '.join(unused)}; name a section there to hear it"
    for name, section in played.items():
        yield from (f"in section {name}, {remark}" for remark in _idle_in_section(piece, section))


def _played(piece: Piece) -> dict[str, Section]:
    return {entry.name: piece.sections[entry.name] for entry in arrangement.entries_of(piece)}


def _idle_in_section(piece: Piece, section: Section) -> Iterator[str]:
    """Yield remarks on what a section changes."""
    changed = section.voices if isinstance(section.voices, Mapping) else {}
    own = [key for key in ("key", "chords") if getattr(section, key)]
    if not (changed or own or section.tune):
        return
    flat = section_piece(piece, section)
    strip = resolved_voices(flat)[0].strip
    if lost := next((n for n in section.tune or () if not strip.holds(n.x, n.y)), None):
        yield (
            f"the note at {lost.x} {lost.y} is not played; keep x from {strip.x} to {strip.right} "
            f"and y from {strip.y} to {strip.top}"
        )
    yield from idle_piece_settings(flat, own)
    for name, changes in changed.items():
        keys = [key for key, value in changes.items() if value != DEFAULT]
        for index in voice_indices(piece.voices, name):
            yield from idle_settings(flat, index, keys)


def overridden(
    piece: Piece, of_piece: Collection[str], of_voice: Collection[str], of_world: Collection[str]
) -> Iterator[str]:
    """Yield a remark on each of these settings that every section of a song has its own of."""
    if not (sections := _played(piece).values()):
        return
    keys = [
        *(k for k in of_piece if k != "key" and all(getattr(s, k) is not None for s in sections)),
        *(k for k in of_voice if all(_sets_first_voice(piece, s, k) for s in sections)),
    ]
    for key in keys:
        yield f"the {key} setting has no effect, as every section has its own"
    if all(section.world is not None for section in sections):
        for key in of_world:
            yield f"the {key} setting has no effect, as every section has a world of its own"


def _sets_first_voice(piece: Piece, section: Section, key: str) -> bool:
    if not isinstance(section.voices, Mapping):
        return section.voices is not None
    changed = section.voices.items()
    return any(key in each and 0 in voice_indices(piece.voices, name) for name, each in changed)
