"""The worker that computes passages ahead of need."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum

from lifemusic import limits
from lifemusic.life.world import World
from lifemusic.music import beats, course
from lifemusic.music.passage import Cue, Passage, passage
from lifemusic.music.piece import Piece
from lifemusic.player.jobs import Cancelled

_AHEAD_S = 1.0  # Besides one whole generation.
_MOST_LANDMARKS = 128


class Mode(Enum):
    ONCE = "this generation"
    LOOP = "this generation, again and again"
    ON = "generation after generation"


@dataclass(frozen=True, eq=False)
class Order:
    piece: Piece
    start: Cue | Passage
    """Where to play from, or what to follow."""
    mode: Mode
    last_generation: int = int(limits.GENERATION.high)
    edits: Mapping[int, World] | None = None
    """Edited generations, which come round again when another's clock loops."""
    revision: int = 0


class Conductor:
    """Any thread may give orders. A new one cancels the work on the one before."""

    def __init__(
        self,
        cursor: Callable[[], int],
        feed: Callable[[Passage, int, bool], None],
        fail: Callable[[Exception], None],
        landmarks: bool,
    ) -> None:
        """With `landmarks` it keeps cues along the way, so that it can `seek`."""
        self._cursor, self._feed, self._fail = cursor, feed, fail
        self._changed = threading.Condition()
        self._order: Order | None = None
        self._given: Order | None = None
        self._landmarks: list[Cue] | None = [] if landmarks else None
        self._revision, self._closed = 0, False
        self._thread = threading.Thread(target=self._run, name="conductor", daemon=True)
        self._thread.start()

    def give(self, order: Order | None, afresh: bool = False) -> int:
        """Returns the revision that the order's passages will carry."""
        with self._changed:
            if afresh and self._landmarks is not None:
                self._landmarks.clear()
            self._revision += 1
            self._order = self._given = order and replace(order, revision=self._revision)
            self._changed.notify()
            return self._revision

    def seek(self, tick: int) -> int:
        """Take up the latest order again from before a tick. Returns the new revision."""
        with self._changed:
            if not self._given or not self._landmarks:
                return self.give(self._given)
            cues = [self._landmarks[0], *(cue for cue in self._landmarks if cue.tick <= tick)]
            return self.give(replace(self._given, start=cues[-1]))

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self.give(None)
        self._thread.join(2)

    def _is_wanted(self, order: Order) -> bool:
        if isinstance(order.start, Cue):
            return True
        ahead = order.start.cue.tick - self._cursor()
        return ahead * beats.tick_seconds(order.piece.bpm) < _AHEAD_S

    def _run(self) -> None:
        while True:
            with self._changed:
                while not self._closed and not (self._order and self._is_wanted(self._order)):
                    self._changed.wait(0.05 if self._order else None)
                if self._closed or (order := self._order) is None:
                    return
            try:
                self._deliver(order, self._compute(order))
            except Cancelled:
                pass
            except Exception as error:
                with self._changed:
                    if self._order is order:
                        self._order = None
                        self._fail(error)

    def _compute(self, order: Order) -> Passage:
        def check(_: float) -> None:
            if self._order is not order:
                raise Cancelled

        if isinstance(order.start, Cue):
            return passage(order.piece, order.start)
        if order.mode is Mode.LOOP:
            return passage(order.piece, course.again(order.start))
        cue = course.following(order.piece, order.start, check)
        return passage(order.piece, course.as_edited(cue, order.edits))

    def _deliver(self, order: Order, played: Passage) -> None:
        final = order.mode is Mode.ONCE or (
            order.mode is Mode.ON and played.cue.world.generation >= order.last_generation
        )
        with self._changed:
            if self._order is order:
                self._order = None if final else replace(order, start=played)
                self._feed(played, order.revision, final)
                if self._landmarks is not None:
                    _mark(self._landmarks, played.cue)


def _mark(landmarks: list[Cue], cue: Cue) -> None:
    """Make a cue the latest landmark. An edit within a generation counts for all of it."""
    while len(landmarks) > 1 and landmarks[-1].tick > cue.tick:
        landmarks.pop()
    if landmarks and (cue.playhead or landmarks[-1].tick >= cue.tick):
        landmarks[-1] = replace(landmarks[-1], world=cue.world, previous=cue.previous)
    else:
        landmarks.append(cue)
    if len(landmarks) > _MOST_LANDMARKS:
        del landmarks[1:-1:2]
