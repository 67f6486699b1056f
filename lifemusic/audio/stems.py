"""Rendering each voice apart, so that the stems add up to the mix.

Each stem has a renderer of its own, and so its own share of the reverb. The limiter is the one
stage that is not linear, so it runs on their sum, and its gain curve is then put on every stem.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from lifemusic.audio import limiter, offline
from lifemusic.audio.rendering import Events, Renderer, fill
from lifemusic.midi import messages
from lifemusic.midi.events import ChannelState
from lifemusic.music.clip import Clip
from lifemusic.piece.section import VoiceId
from lifemusic.runtime.arrays import Array


def blocks(
    sources: Mapping[VoiceId, Renderer], clips: Iterable[Clip], rate: int, tail_s: float | None
) -> Iterator[Array]:
    """As `offline.blocks`, with the mix and then each stem. The renderers must not limit."""
    stems = _Stems(sources, rate)
    return offline.played(stems, map(stems.noted, clips), rate, tail_s)


class _Stems:
    def __init__(self, sources: Mapping[VoiceId, Renderer], rate: int) -> None:
        self._sources, self._events = sources, {voice: Events() for voice in sources}
        self._coming = deque[VoiceId]()  # Whose each note-on is, as voices may share a channel.
        self._players, self._settings = defaultdict[int, set[VoiceId]](set), ChannelState()
        self._frames = np.zeros((1 + len(sources), offline.BLOCK, 2), np.float32)
        self._limiter = np.zeros(1, limiter.STATE)[0]
        limiter.prepare(self._limiter, rate)

    def noted(self, clip: Clip) -> Clip:
        voices = [voice for voice, _ in clip.voices]
        self._coming.extend(voices[note.voice] for note in clip.notes)
        return clip

    @property
    def silent(self) -> bool:
        return all(source.silent for source in self._sources.values())

    def _route(self, frame: int, message: bytes) -> None:
        """Give a note-on to its voice, and any other message to all that have used its channel."""
        players = self._players[channel := messages.channel(message)]
        if messages.kind(message) != messages.NOTE_ON:
            self._settings.update(message)
            for voice in players:
                self._events[voice].append((frame, message))
            return
        if (voice := self._coming.popleft()) not in players:
            players.add(voice)
            self._events[voice].extend((frame, each) for each in self._settings.of(channel))
        self._events[voice].append((frame, message))

    def rendered(self, first: int, count: int, events: Events) -> Array:
        while events and events[0][0] < first + count:
            self._route(*events.popleft())
        mix, stems = self._frames[0, :count], self._frames[1:, :count]
        for frames, (voice, source) in zip(stems, self._sources.items(), strict=True):
            if source.silent and not self._events[voice]:
                frames[:] = 0
            else:
                fill(frames, first, source, self._events[voice])
        before = _sizes(stems.sum(axis=0, out=mix))
        limiter.apply(mix, self._limiter)
        stems *= np.repeat(_sizes(mix) / before, 2).reshape(-1, 2)
        return self._frames[:, :count]


def _sizes(frames: Array) -> Array:
    """Return how far each frame is from silence. None is 0, so that one can divide by it."""
    sizes: Array = np.abs(frames[:, 0]) + np.abs(frames[:, 1]) + np.float32(1e-20)
    return sizes
