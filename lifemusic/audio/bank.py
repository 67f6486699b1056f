"""The notes that the synth has played so far, laid out where its kernel reads them.

A note is written when it is first asked for, and never changed, so the kernel needs no lock.
Three neighbouring keys share one, so that fewer have to wait for that.
"""

import math
from typing import Any

from lifemusic.audio import synth_kernel as sk
from lifemusic.audio.instruments import table
from lifemusic.audio.instruments.layers import Layer
from lifemusic.runtime.arrays import Array


def sides(pan: float) -> tuple[float, float]:
    """Return the left and right gains of a pan from -1 to 1. They are 1 in the middle."""
    angle = (pan + 1) * math.pi / 4
    return math.sqrt(2) * math.cos(angle), math.sqrt(2) * math.sin(angle)


class Bank:
    def __init__(self, state: Any, rate: int) -> None:
        self._arrays = {name: state[name] for name in ("layers", "modes", "waves")}
        self._used, self._rate = dict.fromkeys(self._arrays, 0), rate
        self._notes: dict[tuple[str, int], tuple[int, int]] = {}
        self._waves: dict[int, tuple[int, Array]] = {}  # By `id`, which holding the wave keeps.

    def note(self, instrument: str, pitch: int) -> tuple[int, int, float]:
        """Return a note's first layer, how many it has, and the ratio by which to tune them."""
        root = 3 * round(pitch / 3) if instrument in table.PITCHED else pitch
        if (instrument, root) not in self._notes:
            self._notes[instrument, root] = self.add(table.layers(instrument, root))
        return *self._notes[instrument, root], 2 ** ((pitch - root) / 12)

    def add(self, layers: list[Layer]) -> tuple[int, int]:
        return self._append("layers", [self._record(layer) for layer in layers]), len(layers)

    def _append(self, name: str, rows: Any) -> int:
        first = self._used[name]
        self._arrays[name][first : first + len(rows)] = rows
        self._used[name] += len(rows)
        return first

    def _place(self, layer: Layer) -> tuple[int, int, int]:
        """Return where a layer's source starts, and how many frames or else modes it has."""
        source = layer.source
        if source.ndim == 2:
            return self._append("modes", source), 0, len(source)
        if id(source) not in self._waves:
            self._waves[id(source)] = self._append("waves", source), source
            self._append("waves", source[:1])  # The loop's last frame is joined to this.
        return self._waves[id(source)][0], len(source), 0

    def _record(self, layer: Layer) -> tuple[object, ...]:
        """Return the fields of a `LAYER`."""
        block_s = sk.BLOCK / self._rate
        return (
            *self._place(layer),
            round(layer.delay_s * self._rate),
            layer.hz * len(layer.source) / self._rate * 2**32,
            layer.phase,
            layer.level,
            layer.bite,
            layer.vary,
            2 ** (layer.detune_cents / 1200) - 1,
            min(block_s / layer.attack_s, 1) if layer.attack_s else 2,
            math.exp(-block_s / layer.decay_s),
            layer.sustain,
            math.exp(-block_s / layer.release_s),
            2 ** (layer.bend_cents / 1200) - 1,
            math.exp(-block_s / layer.bend_s),
            2 ** (layer.vibrato_cents / 1200) - 1,
            layer.tremolo,
            2 * math.pi * layer.vibrato_hz * block_s,
            sides(layer.pan),
        )
