"""The last stage of every renderer."""

from lifemusic.audio import synth_kernel
from lifemusic.runtime.arrays import Array


class Limiter:
    """Keeps frames from clipping, and notices when they have died away."""

    def __init__(self, rate: int) -> None:
        self._rate, self._gain, self._quiet_frames = float(rate), 1.0, rate

    @property
    def quiet(self) -> bool:
        return self._quiet_frames >= synth_kernel.QUIET_S * self._rate

    def apply(self, frames: Array) -> None:
        self._gain, peak = synth_kernel.limit(frames, self._gain, self._rate)
        self._quiet_frames = self._quiet_frames + len(frames) if peak < synth_kernel.QUIET else 0
