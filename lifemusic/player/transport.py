"""Keeps what is heard and what is shown in step."""

from dataclasses import replace

from lifemusic import limits
from lifemusic.music.passage import Cue, resumed
from lifemusic.player.conductor import Mode, Order
from lifemusic.player.document import State
from lifemusic.player.player import Player
from lifemusic.player.sequencer import Position


class Transport:
    """Only the main thread uses it."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._order: Order | None = None
        self.position: Position | None = None
        """What was being heard at the last `update`."""
        self.attached = False
        """Whether that is the generation on show. If not, it plays on as it was."""

    @property
    def mode(self) -> Mode | None:
        """None while stopped."""
        return self._order.mode if self._order else None

    def play(self, state: State, mode: Mode, last_generation: int | None = None) -> None:
        last = int(limits.GENERATION.high) if last_generation is None else last_generation
        order = Order(state.piece, replace(state.cue, ringing=()), mode, last, state.edits)
        self._order = replace(order, revision=self._player.play(order))
        self.position, self.attached = None, True

    def stop(self) -> None:
        self._player.stop()
        self._order = self.position = None

    def revise(self, state: State, mode: Mode | None = None) -> None:
        """Let a change be heard from the step that is playing."""
        if self._order is None:
            return
        start, heard = self._order.start, self.position
        assert isinstance(start, Cue)
        if heard and (latest := self._player.position()) and latest.passage is heard.passage:
            heard = latest
        if heard:
            start = resumed(heard.passage, heard.tick, state.piece)
        if self.attached:
            cue = state.cue
            start = replace(start, world=cue.world, previous=cue.previous, shift=cue.shift)
        order = replace(
            self._order,
            piece=state.piece,
            start=start,
            edits=state.edits,
            mode=mode or self._order.mode,
        )
        self._order = replace(order, revision=self._player.revise(order))

    def update(self) -> Cue | None:
        """Return the cue of the generation being heard, if the view should follow it."""
        if self._order is None:
            return None
        if not self._player.playing:
            self._order = self.position = None
            return None
        position = self._player.position()
        if position is None:
            return None
        if position.revision < self._order.revision:
            # The latest change has not reached the player yet, so stay with the passage it was for.
            if self.position and position.passage is self.position.passage:
                self.position = position
            return None
        self.position = position
        return position.passage.cue if self.attached and self.mode is Mode.ON else None
