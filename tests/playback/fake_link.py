"""Ableton Link with no network: one timeline, on a clock that is far from the player's."""

import math
from copy import copy

AHEAD_S = 1234.5


class State:
    """`_beat` counts the session's beats, and `_shift` makes them this program's."""

    def __init__(self, link, bpm):
        self._link, self._bpm, self._micros, self._beats, self._shift = link, bpm, 0, 0.0, 0.0
        self._playing = False, 0

    def _beat(self, micros):
        return self._beats + (micros - self._micros) * self._bpm / 60e6

    def tempo(self):
        return self._bpm

    def setTempo(self, bpm, micros):
        self._beats, self._micros, self._bpm = self._beat(micros), micros, bpm

    def beatAtTime(self, micros, quantum):
        return self._beat(micros) + self._shift

    def requestBeatAtTime(self, beat, micros, quantum):
        if self._link.peers:
            self._shift = -quantum * math.ceil((self._beat(micros) - beat) / quantum)
        else:
            self._beats, self._micros, self._shift = beat, micros, 0.0

    def isPlaying(self):
        return self._playing[0]

    def timeForIsPlaying(self):
        return self._playing[1]

    def setIsPlaying(self, playing, micros):
        self._playing = playing, micros


class FakeLink:
    def __init__(self, now, bpm, peers):
        """A bar of the session starts at time 0."""
        self._now, self.peers, self.enabled = now, peers, False
        self.startStopSyncEnabled = self.peer_playing = False
        self.state = State(self, bpm)
        self.state._micros = round(AHEAD_S * 1e6)

    def clock(self):
        return self

    def micros(self):
        return round((self._now() + AHEAD_S) * 1e6)

    def numPeers(self):
        return self.peers

    def captureSessionState(self):
        return copy(self.state)

    def commitSessionState(self, state):
        if self.startStopSyncEnabled and state._playing != self.state._playing:
            self.peer_playing = state.isPlaying()
        self.state = state

    def peer_plays(self, playing):
        self.peer_playing = playing
        if self.startStopSyncEnabled:
            self.state.setIsPlaying(playing, self.micros())

    def peer_sets(self, bpm):
        self.state.setTempo(bpm, self.micros())
