"""The table of clocks that can take the place of our own. Each has a flag."""

from lifemusic.playback.clocks import midi_follower
from lifemusic.playback.clocks.clock import Clock

CLOCKS: tuple[type[Clock], ...] = (midi_follower.MidiClockFollower,)
