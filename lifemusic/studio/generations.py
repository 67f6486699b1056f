"""Moving through the generations: stepping, jumping, and evolving automatically."""

from collections.abc import Callable

from lifemusic import limits
from lifemusic.life.world import Progress
from lifemusic.music import timeline
from lifemusic.music.play_state import PlayState
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.document import Document
from lifemusic.studio.evolve_rate import EvolveRate
from lifemusic.studio.notices import Notices
from lifemusic.studio.transport import Transport
from lifemusic.studio.worker import Workers


class Generations:
    """Steps, jumps and automatic evolving, computed on the engine's worker."""

    def __init__(
        self,
        document: Document,
        transport: Transport,
        workers: Workers,
        notices: Notices,
        now: Callable[[], float],
    ) -> None:
        self._document, self._transport, self._now = document, transport, now
        self._engine, self._edits = workers.engine, workers.edits
        self._notices = notices
        self.rate = EvolveRate()
        self.evolving = False
        self._target: int | None = None  # Of the latest jump.
        self._steps = 0  # Asked for, and not yet shown.

    @property
    def busy(self) -> bool:
        """Whether a step or a jump that was asked for is still to come."""
        return bool(self._steps or (self._engine.jobs and not self.evolving))

    @property
    def target(self) -> int:
        """The generation that will be shown once the pending jump and steps are done."""
        jump = self._target if self._engine.jobs else None
        return (self._document.world.generation if jump is None else jump) + self._steps

    def step(self) -> None:
        self._transport.stop_song()
        limits.GENERATION.check(self._document.world.generation + self._steps + 1)
        self._steps += 1
        self.update()

    def step_back(self) -> None:
        if self.target:
            self.go_to(self.target - 1)

    def go_to(self, generation: int) -> None:
        limits.GENERATION.check(generation)
        self._transport.stop_song()
        self.cancel()
        piece, start = self._document.piece, self._document.nearest(generation)
        distance = generation - start.world.generation
        if not distance:
            self._show(start)
            return

        def work(progress: Progress) -> PlayState:
            return timeline.seek_with_births(piece, start, distance, progress)

        def arrive(state: PlayState) -> None:
            if self._document.piece.world is piece.world:
                self._show(state)
            else:  # The cells were edited on the way.
                self.go_to(generation)

        self._target = generation
        self._engine.submit(work, arrive, f"Going to generation {generation:,}")

    def toggle_evolving(self) -> None:
        self._transport.stop_song()
        self.evolving = not self.evolving
        self.rate.start()
        self.rejoin_loop()
        if self.evolving and self._transport.playing is Mode.ON:
            self._transport.revise(Mode.ONCE)
        if self.evolving and self._transport.armed is Mode.ON:
            self._transport.armed = None

    def cancel(self) -> None:
        self._engine.cancel()
        self._steps, self.evolving = 0, False
        self.rejoin_loop()

    def rejoin_loop(self) -> None:
        """Let a loop play the generation on show again, unless the world is evolving."""
        transport = self._transport
        if transport.playing is Mode.LOOP and not (transport.attached or self.evolving):
            transport.attached = True
            transport.revise()

    def update(self) -> None:
        """Start on the steps that are due, once earlier work on the world is done."""
        if self._engine.jobs or self._edits.jobs:
            return
        asked, piece, state = self._steps, self._document.piece, self._document.state
        count = asked or (self.rate.take(self._now()) if self.evolving else 0)

        def work(progress: Progress) -> tuple[PlayState, float]:
            started_s = self._now()
            later = timeline.seek_with_births(piece, state, count, progress)
            return later, self._now() - started_s

        def arrive(result: tuple[PlayState, float]) -> None:
            if self._document.world is state.world and (asked or self.evolving):  # Else redo it.
                self._steps -= asked
                self.rate.done(count, result[1], self._now())
                self._show(result[0])

        if count:
            self._target = None
            self._engine.submit(work, arrive, "Stepping")

    def _show(self, state: PlayState) -> None:
        edited = self._document.piece.world.generation
        self._document.show(state)
        if state.world.generation < edited:
            self._notices.say(f"Took back your edit at generation {edited:,}; undo restores it")
        self._transport.attached = not (self.evolving or self._transport.playing is Mode.ONCE)
        if self._transport.attached:
            self._transport.revise()
