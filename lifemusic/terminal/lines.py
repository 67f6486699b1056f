"""Variations as plain lines of note names."""

from lifemusic.life.world import World
from lifemusic.music.part import Part
from lifemusic.music.passage import Passage
from lifemusic.music.pitch import note_name
from lifemusic.music.variation import Chord


def chord_name(chord: Chord, drums: bool) -> str:
    return "+".join(note_name(pitch, drums) for pitch in chord) or "rest"


def heading(world: World) -> str:
    return f"generation {world.generation:,}, population {world.population:,}"


def _chords(part: Part) -> str:
    chords = part.chords
    return (
        ", ".join(chord_name(each, part.staff.drums) for each in chords)
        if any(chords)
        else "silent"
    )


def described(passage: Passage) -> str:
    """Return a line for a generation, or one more for each voice if there are several."""
    if len(passage.parts) == 1:
        return f"{heading(passage.cue.world)}: {_chords(passage.parts[0])}"
    voices = [f"  {part.staff.name}: {_chords(part)}" for part in passage.parts]
    return "\n".join([heading(passage.cue.world), *voices])
