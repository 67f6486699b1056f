"""Finding the settings that can have no effect, by trying two values of each."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from lifemusic.editing import arrangement
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.song import section_piece
from lifemusic.piece import settings
from lifemusic.piece.piece import Piece, tune_voices, with_voice
from lifemusic.piece.section import DEFAULT, Section, voice_indices
from lifemusic.piece.theme import SHARED_SETTINGS
from lifemusic.piece.voice import PATTERNS

_TRIALS: dict[str, tuple[object, object]] = {
    "scale": ("whole-tone", "0,1,2,3,5"),
    "root": ("C", "F#"),
    "octave": (2, 6),
    "chords": ("C", "F#m"),
    "channel": (15, 16),
    "instrument": ("bell", "pad"),
}


def _sound(piece: Piece) -> list[object]:
    return [(each.tuning.rows, each.channel, each.program) for each in resolved_voices(piece)]


def idle_settings(piece: Piece, index: int, keys: Collection[str]) -> Iterator[str]:
    """Yield a remark on each of these settings of a voice that has no effect."""
    piece = arrangement.endless(piece)  # A trial may rename a voice that a section names.
    voice = resolved_voices(piece)[index]
    for key in keys:
        why = ""
        if key in SHARED_SETTINGS and index in tune_voices(piece)[1:]:
            continue
        if key == "repeats" and index:
            why = "as only the first voice's repeats count"
        elif key == "pattern" and voice.settings.pattern not in (None, voice.pattern):
            role = voice.settings.role
            why = (
                f"on {role}, which takes {', '.join(PATTERNS[role])}" if role else "without a role"
            )
        elif voice.settings.role and key in ("max_notes", "tie"):
            why = "under a role"
        elif key == "swing" and piece.swing and voice.settings.swing:
            why = "under the piece's swing"
        elif key == "root" and piece.key and not index and not voice.drums:
            why = "under a key, but for its octave"
        elif key in _TRIALS and not (voice.drums and key in ("scale", "instrument")):
            one, other = (_sound(with_voice(piece, index, **{key: v})) for v in _TRIALS[key])
            why = _reason(piece, index, key) if one == other else ""
        if why:
            yield f"the {key} setting of the voice {voice.name} has no effect {why}"


def _reason(piece: Piece, index: int, key: str) -> str:
    if resolved_voices(piece)[index].drums:
        return "on drums"
    if key == "instrument":
        return "on a channel that an earlier voice has, or on the drums'"
    return "under the piece's chords" if piece.chords else "under named chords"


def idle_piece_settings(piece: Piece, keys: Collection[str]) -> Iterator[str]:
    voices = resolved_voices(piece)
    if "chords" in keys and not piece.chords:  # A flag has given them to the first voice.
        yield from idle_settings(piece, 0, ["chords"])
    if "key" in keys and piece.key and all(voice.drums for voice in voices):
        yield "the key has no effect on drums"
    if "chords" in keys and piece.chords and _sound(piece) == _sound(replace(piece, chords=None)):
        yield "the chords have no effect, as no voice follows them"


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
    """Only what the section changes is tried, as a song may have many."""
    changed = section.voices if isinstance(section.voices, Mapping) else {}
    own = [key for key in ("key", "chords") if getattr(section, key)]
    if not (changed or own):
        return
    flat = section_piece(piece, section)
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
