"""Keeps what is heard and what is shown in step."""

from dataclasses import replace

from lifemusic import limits
from lifemusic.music.clip import PlayState, resumed
from lifemusic.playback.lookahead import Mode, PlayRequest
from lifemusic.playback.player import Player
from lifemusic.playback.sequencer import Position
from lifemusic.studio.document import Snapshot


class Transport:
    """Only the main thread uses it."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._request: PlayRequest | None = None
        self.position: Position | None = None
        """What was being heard at the last `update`."""
        self.attached = False
        """Whether that is the generation on show. If not, it plays on as it was."""

    @property
    def mode(self) -> Mode | None:
        """None while stopped."""
        return self._request.mode if self._request else None

    def play(self, snapshot: Snapshot, mode: Mode, last_generation: int | None = None) -> None:
        last = int(limits.GENERATION.high) if last_generation is None else last_generation
        request = PlayRequest(
            snapshot.piece, replace(snapshot.state, ringing=()), mode, last, snapshot.edits
        )
        self._request = replace(request, revision=self._player.play(request))
        self.position, self.attached = None, True

    def stop(self) -> None:
        self._player.stop()
        self._request = self.position = None

    def revise(self, snapshot: Snapshot, mode: Mode | None = None) -> None:
        """Let a change be heard from the step that is playing."""
        if self._request is None:
            return
        start, heard = self._request.start, self.position
        assert isinstance(start, PlayState)
        if heard and (latest := self._player.position()) and latest.clip is heard.clip:
            heard = latest
        if heard:
            start = resumed(heard.clip, heard.tick, snapshot.piece)
        if self.attached:
            state = snapshot.state
            start = replace(start, world=state.world, previous=state.previous, shift=state.shift)
        request = replace(
            self._request,
            piece=snapshot.piece,
            start=start,
            edits=snapshot.edits,
            mode=mode or self._request.mode,
        )
        self._request = replace(request, revision=self._player.revise(request))

    def update(self) -> PlayState | None:
        """Return the cue of the generation being heard, if the view should follow it."""
        if self._request is None:
            return None
        if not self._player.playing:
            self._request = self.position = None
            return None
        position = self._player.position()
        if position is None:
            return None
        if position.revision < self._request.revision:
            # The latest change has not reached the player yet, so stay with the passage it was for.
            if self.position and position.clip is self.position.clip:
                self.position = position
            return None
        self.position = position
        return position.clip.state if self.attached and self.mode is Mode.ON else None
