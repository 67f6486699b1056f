"""The worker that computes passages ahead of need."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum

from lifemusic import limits
from lifemusic.errors import Cancelled
from lifemusic.life.world import World
from lifemusic.music import timeline, timing
from lifemusic.music.clip import Clip, PlayState, make_clip
from lifemusic.music.piece import Piece

_AHEAD_S = 1.0  # Besides one whole generation.
_MOST_CHECKPOINTS = 128


class Mode(Enum):
    ONCE = "this generation"
    LOOP = "this generation, again and again"
    ON = "generation after generation"


@dataclass(frozen=True, eq=False)
class PlayRequest:
    piece: Piece
    start: PlayState | Clip
    """Where to play from, or what to follow."""
    mode: Mode
    last_generation: int = int(limits.GENERATION.high)
    edits: Mapping[int, World] | None = None
    """Edited generations, which come round again when another's clock loops."""
    revision: int = 0


class Lookahead:
    """Any thread may give orders. A new one cancels the work on the one before."""

    def __init__(
        self,
        cursor: Callable[[], int],
        feed: Callable[[Clip, int, bool], None],
        fail: Callable[[Exception], None],
        checkpoints: bool,
    ) -> None:
        """With `landmarks` it keeps cues along the way, so that it can `seek`."""
        self._cursor, self._feed, self._fail = cursor, feed, fail
        self._changed = threading.Condition()
        self._request: PlayRequest | None = None
        self._given: PlayRequest | None = None
        self._checkpoints: list[PlayState] | None = [] if checkpoints else None
        self._revision, self._closed = 0, False
        self._thread = threading.Thread(target=self._run, name="conductor", daemon=True)
        self._thread.start()

    def give(self, request: PlayRequest | None, afresh: bool = False) -> int:
        """Returns the revision that the order's passages will carry."""
        with self._changed:
            if afresh and self._checkpoints is not None:
                self._checkpoints.clear()
            self._revision += 1
            self._request = self._given = request and replace(request, revision=self._revision)
            self._changed.notify()
            return self._revision

    def seek(self, tick: int) -> int:
        """Take up the latest order again from before a tick. Returns the new revision."""
        with self._changed:
            if not self._given or not self._checkpoints:
                return self.give(self._given)
            states = [
                self._checkpoints[0],
                *(state for state in self._checkpoints if state.tick <= tick),
            ]
            return self.give(replace(self._given, start=states[-1]))

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self.give(None)
        self._thread.join(2)

    def _is_wanted(self, request: PlayRequest) -> bool:
        if isinstance(request.start, PlayState):
            return True
        ahead = request.start.state.tick - self._cursor()
        return ahead * timing.tick_seconds(request.piece.bpm) < _AHEAD_S

    def _run(self) -> None:
        while True:
            with self._changed:
                while not self._closed and not (self._request and self._is_wanted(self._request)):
                    self._changed.wait(0.05 if self._request else None)
                if self._closed or (request := self._request) is None:
                    return
            try:
                self._deliver(request, self._compute(request))
            except Cancelled:
                pass
            except Exception as error:
                with self._changed:
                    if self._request is request:
                        self._request = None
                        self._fail(error)

    def _compute(self, request: PlayRequest) -> Clip:
        def check(_: float) -> None:
            if self._request is not request:
                raise Cancelled

        if isinstance(request.start, PlayState):
            return make_clip(request.piece, request.start)
        if request.mode is Mode.LOOP:
            return make_clip(request.piece, timeline.repeat_state(request.start))
        state = timeline.next_state(request.piece, request.start, check)
        return make_clip(request.piece, timeline.as_edited(state, request.edits))

    def _deliver(self, request: PlayRequest, played: Clip) -> None:
        final = request.mode is Mode.ONCE or (
            request.mode is Mode.ON and played.state.world.generation >= request.last_generation
        )
        with self._changed:
            if self._request is request:
                self._request = None if final else replace(request, start=played)
                self._feed(played, request.revision, final)
                if self._checkpoints is not None:
                    _mark(self._checkpoints, played.state)


def _mark(checkpoints: list[PlayState], state: PlayState) -> None:
    """Make a cue the latest landmark. An edit within a generation counts for all of it."""
    while len(checkpoints) > 1 and checkpoints[-1].tick > state.tick:
        checkpoints.pop()
    if checkpoints and (state.playhead or checkpoints[-1].tick >= state.tick):
        checkpoints[-1] = replace(checkpoints[-1], world=state.world, previous=state.previous)
    else:
        checkpoints.append(state)
    if len(checkpoints) > _MOST_CHECKPOINTS:
        del checkpoints[1:-1:2]
