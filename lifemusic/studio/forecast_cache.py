"""The forecast of the coming generations, computed in the background."""

from collections.abc import Callable

from lifemusic.analysis.forecast import Forecast, forecast
from lifemusic.errors import LifeMusicError
from lifemusic.life.world import Progress
from lifemusic.piece.piece import Piece
from lifemusic.runtime.arrays import Array
from lifemusic.studio.snapshot import Origin, Snapshot
from lifemusic.studio.worker import Worker

_LEAST_AHEAD = 32
_REST = 4  # While the world evolves, rest this many times as long as a forecast took.


class ForecastCache:
    """The latest forecast. It is made again when the piece changes or it runs short."""

    def __init__(self, worker: Worker, now: Callable[[], float]) -> None:
        self._worker, self._now = worker, now
        self._asked: tuple[Piece, int] | None = None
        self._rested_s = 0.0
        self._origin: Origin | None = None
        self.latest: Forecast | None = None

    def coming(self, generation: int, count: int) -> list[tuple[int, Array]]:
        """Return the next generations and their strips, as far as they are known."""
        if self.latest is None or generation < self.latest.generation:
            return []
        start = generation + 1 - self.latest.generation
        return list(enumerate(self.latest.strips[start : start + count], generation + 1))

    def update(self, snapshot: Snapshot, evolving: bool) -> None:
        piece, state, origin = snapshot.piece, snapshot.state, snapshot.origin
        if origin is not self._origin:
            self._origin, self.latest = origin, None
        generation, asked = state.world.generation, self._asked
        if asked and asked[0] is piece and asked[1] <= generation:
            enough = len(self.coming(generation, _LEAST_AHEAD)) == _LEAST_AHEAD
            if enough or asked[1] == generation or self._worker.jobs:
                return
            if evolving and self._now() < self._rested_s:
                return
        self._asked, started_s = (piece, generation), self._now()

        def work(progress: Progress) -> Forecast | None:
            try:
                return forecast(piece, state, progress)
            except LifeMusicError:  # The world itself will say so when it gets there.
                return None

        def keep(result: Forecast | None) -> None:
            now_s = self._now()
            self.latest, self._rested_s = result, now_s + min(_REST * (now_s - started_s), 5)

        self._worker.cancel(hidden_too=True)
        self._worker.submit(work, keep)
