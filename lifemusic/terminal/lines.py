"""Variations as plain lines of note names."""

from collections.abc import Iterator

from lifemusic.life.world import World
from lifemusic.music.clip import Clip
from lifemusic.music.note import Chord
from lifemusic.music.part import Part
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.song import Song
from lifemusic.piece.piece import Piece
from lifemusic.text import printable


def chord_name(chord: Chord, voice: ResolvedVoice) -> str:
    return "+".join(map(voice.note_name, chord)) or "rest"


def heading(world: World) -> str:
    return f"generation {world.generation:,}, population {world.population:,}"


def title(clip: Clip) -> str:
    section = f"section {clip.placement.entry}, " if clip.placement else ""
    return section + heading(clip.state.world)


def _chords(part: Part) -> str:
    chords = part.chords
    return ", ".join(chord_name(each, part.voice) for each in chords) if any(chords) else "silent"


def described(clip: Clip) -> str:
    """Return a line for a generation, or one more for each voice if there are several."""
    if len(clip.parts) == 1:
        return f"{title(clip)}: {_chords(clip.parts[0])}"
    voices = [f"  {printable(part.voice.name)}: {_chords(part)}" for part in clip.parts]
    return "\n".join([title(clip), *voices])


def form_and_generations(piece: Piece) -> Iterator[str]:
    """Yield a song's form and length, and the generations and chords of each section."""
    song = Song(piece)
    length = song.length_s() + (song.tail_s or 0)
    minutes, seconds = divmod(round(length), 60)
    yield f"form: {piece.form}"
    yield f"{minutes}:{seconds:02} in {piece.key}, {piece.meter} at {piece.bpm:g} bpm"
    width = max(map(len, piece.sections))
    for name, section in piece.sections.items():
        own = song.section_piece(name)
        words = [
            f"in {own.key}" if own.key != piece.key else "",
            f"at {own.bpm:g} bpm" if own.bpm != piece.bpm else "",
            f"chords {own.chords}",
        ]
        about = ", ".join(filter(None, words))
        yield f"{name:{width}}  generation {section.earliest:<3}  {about}"
