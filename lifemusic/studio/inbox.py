"""The edit queue. Edits are applied in order, each to the document as it is by then."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from lifemusic.life.universe import Universe
from lifemusic.life.world import World, universe_of, world_of
from lifemusic.studio.document import Document
from lifemusic.studio.transport import Transport
from lifemusic.studio.worker import Worker

_BUDGET_S = 0.02  # Of one frame. What is left waits for the next.


class Edit(NamedTuple):
    """A change to the cells, as a function of the universe."""

    change: Callable[[Universe], Universe]
    gesture: object = None
    """Edits in a row with the same gesture are undone together."""
    slow: str = ""
    """The title of its progress bar. With one, it runs on a worker."""
    clears: bool = False
    """Whether it erases the whole pattern, so that the piece loses its name."""
    plays_on: bool = False
    """Whether a song goes on playing, even if it does not loop."""


Operation = Edit | Callable[[], object]
"""An edit of the cells, or anything else that must keep its place among them, such as undo."""


class Inbox:
    """The queue of operations. A slow edit runs on a worker, and holds up those behind it."""

    def __init__(
        self,
        document: Document,
        transport: Transport,
        worker: Worker,
        wake: Callable[[], object],
        now: Callable[[], float],
    ) -> None:
        self._document, self._transport, self._worker = document, transport, worker
        self._wake, self._now = wake, now
        self._waiting: deque[Operation] = deque()
        self._running = False
        self.idle_s = now()
        """When an `update` last left the queue empty."""

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._worker.jobs)

    def post(self, operation: Operation) -> None:
        """Queue an operation from any thread. The main thread applies it at its next `update`."""
        self._waiting.append(operation)
        self._wake()

    def apply(self, operation: Operation) -> None:
        """Apply an operation now, or queue it behind a slow edit. For the main thread.

        What an operation applies in its own turn is part of it, and comes before those that wait.
        """
        if self._running and not self._worker.jobs:
            self._run(operation)
        else:
            self._waiting.append(operation)
            self.update()

    def update(self) -> None:
        deadline_s = self._now() + _BUDGET_S
        for _ in range(len(self._waiting)):
            if self._worker.jobs or self._now() > deadline_s:
                break
            self._running = True
            try:
                self._run(self._waiting.popleft())
            finally:
                self._running = False
        if not self.busy:
            self.idle_s = self._now()
        elif not self._worker.jobs:
            self._wake()

    def _run(self, operation: Operation) -> None:
        if isinstance(operation, Edit):
            self._begin(operation, self._document.world)
        else:
            operation()

    def _begin(self, edit: Edit, before: World) -> None:
        def work(_: object) -> Universe:
            return edit.change(universe_of(before))

        if edit.slow:
            self._transport.before_drawing(edit.plays_on)
            self._worker.submit(work, partial(self._finish, edit, before), edit.slow)
        else:
            self._finish(edit, before, work(None))

    def _finish(self, edit: Edit, before: World, after: Universe) -> None:
        if after is not universe_of(before):
            self._transport.before_drawing(edit.plays_on)
        if self._document.world is not before:  # A step, a jump or a song's stop came first.
            self._begin(edit, self._document.world)
        elif after is not universe_of(before):
            self._document.edit(world_of(after, before.generation), edit.gesture, edit.clears)
            self._transport.revise()
