"""Notes as plain data, for programs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lifemusic.life.geometry import Cell
from lifemusic.music.clip import Clip, with_tempo


@dataclass(frozen=True, slots=True, kw_only=True)
class PlayedNote:
    """A note, timed from the start of what was asked for. A quarter note has 480 ticks."""

    tick: int
    end_tick: int
    start_s: float
    end_s: float
    pitch: int
    velocity: int
    channel: int
    voice: str
    """The name of its track."""
    generation: int
    cell: Cell | None
    """The live cell that it comes from. A backing's steady notes and the last chord have none."""
    section: str | None


def played_notes(clips: Iterable[Clip]) -> Iterator[PlayedNote]:
    origin = None
    for clip, tempo in with_tempo(clips):
        origin = clip.state.tick if origin is None else origin
        for note in clip.notes:
            yield PlayedNote(
                tick=note.tick - origin,
                end_tick=note.end_tick - origin,
                start_s=tempo.seconds(note.tick),
                end_s=tempo.seconds(note.end_tick),
                pitch=note.pitch,
                velocity=note.velocity,
                channel=note.channel,
                voice=clip.parts[note.voice].voice.name,
                generation=clip.state.world.generation,
                cell=note.cell,
                section=str(clip.placement.entry) if clip.placement else None,
            )
