"""Variations as plain lines of note names."""

from lifemusic.life.world import World
from lifemusic.music.clip import Clip, Part
from lifemusic.music.note import Chord
from lifemusic.music.pitch import note_name
from lifemusic.text import printable


def chord_name(chord: Chord, drums: bool) -> str:
    return "+".join(note_name(pitch, drums) for pitch in chord) or "rest"


def heading(world: World) -> str:
    return f"generation {world.generation:,}, population {world.population:,}"


def _chords(part: Part) -> str:
    chords = part.chords
    return (
        ", ".join(chord_name(each, part.voice.drums) for each in chords)
        if any(chords)
        else "silent"
    )


def described(clip: Clip) -> str:
    """Return a line for a generation, or one more for each voice if there are several."""
    if len(clip.parts) == 1:
        return f"{heading(clip.state.world)}: {_chords(clip.parts[0])}"
    voices = [f"  {printable(part.voice.name)}: {_chords(part)}" for part in clip.parts]
    return "\n".join([heading(clip.state.world), *voices])
