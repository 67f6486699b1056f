"""A pause: what was playing, and the beat that it goes on from."""

from dataclasses import replace
from typing import NamedTuple

from lifemusic.music.song import SongStart
from lifemusic.playback.lookahead import Cue, Mode, PlayRequest
from lifemusic.playback.sequencer import Position


class Pause(NamedTuple):
    request: PlayRequest
    """Its cue is where the music goes on."""
    heard: Position | None
    """None if nothing had been heard yet."""
    shown: object
    """What was on the grid. With something else there, the pause is over."""

    @classmethod
    def at(
        cls, request: PlayRequest, heard: Position | None, origin_tick: int, shown: object
    ) -> "Pause":
        """Return a pause at the start of the beat that is being heard."""
        request = replace(request, since_tick=0)
        if heard is None:
            return cls(request, None, shown)
        clip, tick = heard.clip, min(int(heard.tick), heard.clip.end_tick - 1)
        into_beat = clip.context.ticks_into_bar(tick) % clip.context.meter.beat_ticks
        cue = Cue(max(tick - into_beat, clip.state.tick), origin_tick)
        if place := clip.placement:
            request = replace(request, song_start=SongStart(place.number, place.tick))
        elif request.mode is Mode.SONG:  # It was about to be launched.
            return cls(replace(request, cue=Cue(request.song_start.tick, origin_tick)), None, shown)
        return cls(replace(request, cue=cue), heard._replace(tick=cue.tick), shown)

    @property
    def of_song(self) -> bool:
        return self.request.mode is Mode.SONG
