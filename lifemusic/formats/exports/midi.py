"""Clips as a standard MIDI file, with a marker at each generation."""

from collections.abc import Iterable
from itertools import chain

from lifemusic.formats.exports.format import Format
from lifemusic.formats.files import check_size
from lifemusic.midi import writer
from lifemusic.music.clip import Clip

_WAY_OUT = "export fewer generations"


def encoded(clips: Iterable[Clip]) -> bytes:
    rest = iter(clips)
    first = next(rest)
    start, voices = first.state.tick, (part.voice for part in first.parts)
    tempo = writer.TempoTrack(start)
    tracks = [writer.NoteTrack(each.name, each.channel, each.program, start) for each in voices]
    for clip in chain([first], rest):
        tempo.set_context(clip.context, clip.state.tick)
        tempo.marker(f"generation {clip.state.world.generation}", clip.state.tick)
        for note in clip.notes:
            tracks[note.voice].play(note)
        check_size(sum(len(track.data) for track in (tempo, *tracks)), _WAY_OUT)
    return writer.encoded(tempo, tracks, clip.end_tick)


FORMAT = Format(
    (".mid", ".midi"),
    "notes",
    lambda excerpt, file: file.write(encoded(excerpt.clips())),
    lambda count: check_size(count * len("generation 100,000"), _WAY_OUT),
)
