"""Clips as a standard MIDI file, with a marker at each generation or section."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import BinaryIO

from lifemusic import limits
from lifemusic.formats.exports.format import Excerpt, Format
from lifemusic.formats.exports.loop import measured
from lifemusic.midi import events, writer
from lifemusic.midi.events import ChannelState
from lifemusic.music.clip import Clip, VoiceKey
from lifemusic.piece.piece import meter_of


def encoded(clips: Iterable[Clip], title: str | None = None, loop: bool = False) -> bytes:
    """Return the file, with one track for each voice, whichever sections it plays in."""
    rest = iter(clips)
    first = next(rest)
    start, state = first.state.tick, ChannelState()
    tempo, tracks = writer.TempoTrack(start, title), dict[VoiceKey, writer.NoteTrack]()
    for clip in chain([first], rest):
        _add_tempos_and_marker(tempo, clip)
        by_index = []
        for key, voice in clip.voices.items():
            if key not in tracks:
                tracks[key] = writer.NoteTrack(voice.name, start, state)
            tracks[key].select_program(voice.channel, voice.program, clip.state.tick)
            by_index.append(tracks[key])
        for event in events.in_order(clip):
            by_index[event.voice].play(event)
    return writer.encoded(tempo, tracks.values(), clip.end_tick, cuts=loop)


def _add_tempos_and_marker(tempo: writer.TempoTrack, clip: Clip) -> None:
    tempo.set_context(clip.context, clip.state.tick)
    if clip.placement is None:
        tempo.marker(f"generation {clip.state.world.generation}", clip.state.tick)
    elif clip.opens_section:
        tempo.marker(str(clip.placement.entry), clip.state.tick)
    for tick, bpm in clip.ramp:
        tempo.set_context(clip.context._replace(bpm=bpm), tick)


def _write(excerpt: Excerpt, file: BinaryIO) -> None:
    file.write(encoded(excerpt.clips(), excerpt.title, excerpt.loop))
    if excerpt.loop and not excerpt.piece.form:
        bars = measured(excerpt, (1, 1)).ticks / meter_of(excerpt.piece).bar_ticks
        if not bars.is_integer():
            excerpt.notices.append(
                f"the loop ends inside bar {math.ceil(bars):,}, with its last generation"
            )


_LIMIT = limits.MIDI_GENERATIONS, "a .mid file holds at most 4 million generations"
FORMAT = Format((".mid", ".midi"), "notes", _write, _LIMIT, can_loop=True)
