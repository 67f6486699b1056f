"""Plucked strings: guitars, the harp and the basses."""

from dataclasses import dataclass

import numpy as np

from lifemusic.audio.instruments import noises
from lifemusic.audio.instruments.layers import (
    Layer,
    curve,
    frequency,
    harmonics,
    modes,
    pair,
    scatter,
    spread,
    unit,
)
from lifemusic.audio.instruments.noises import noise


@dataclass(frozen=True)
class Plucked:
    point: float
    """Where it is plucked, as a part of its length. Harmonics with a node there are weak."""
    slope: float
    """The power of its number by which a harmonic is weaker."""
    body: dict[int, float]
    """The response in dB of the body or the pickup. No partial lies above its last frequency."""
    decay_s: float
    """That of the fundamental at middle C."""
    damping_hz: float
    """A partial this high decays once more each second, and one twice as high three times."""
    release_s: float
    width: float
    knock_hz: tuple[float, ...]
    """The body's lowest resonances, which every pluck sets off."""
    knock: float
    scrape: float
    ring: float
    """The level of the body's many higher resonances."""

    def __call__(self, pitch: int) -> list[Layer]:
        hz = frequency(pitch)
        n = harmonics(hz, 40, max(self.body))
        partials = hz * n * np.sqrt(1 + 2e-5 * (n * n - 1))
        level = (0.12 + np.abs(np.sin(np.pi * n * self.point))) * n**-self.slope
        level *= curve(partials, self.body) * 10 ** (0.17 * scatter(pitch, len(n)) * (n > 1))
        rate = (hz / 262) ** 0.55 / self.decay_s * n**0.4 + (partials / self.damping_hz) ** 1.6
        level, bite, phase = unit(level), 0.35 * np.log(n), np.pi * scatter(pitch + 1, len(n))
        # A string swings both toward the body, which soon takes its energy, and along it.
        toward = modes(partials, 0.75 * level, 0.75 / rate, bite, phase)
        along = modes(partials * 1.0005, 0.25 * level, 1.7 / rate, bite, phase)[:8]
        rows, body = np.vstack((toward, along)), np.array(self.knock_hz)
        layers = [
            *spread(rows, self.width, attack_s=0.002, release_s=self.release_s, vary=0.1),
            Layer(modes(body, self.knock, 7 / body), vary=0.25),
            noise(noises.SCRAPE, self.scrape, 0.009, bite=0.8),
        ]
        ring = noise(noises.CASE, self.ring, 0.14, attack_s=0.003, release_s=0.12)
        return layers + pair(ring, 0.8) if self.ring else layers


nylon_guitar = Plucked(
    point=0.19, slope=1.25, decay_s=1.1, damping_hz=1200, release_s=0.08, width=0.5,
    body={70: -8, 110: 0, 220: 3, 320: -1, 450: 2, 800: -3, 2400: -2, 5000: -12, 9000: -24},
    knock_hz=(98, 196, 245, 410, 560), knock=0.09, scrape=0.07, ring=0.035,
)  # fmt: skip
steel_guitar = Plucked(
    point=0.13, slope=1.1, decay_s=1.4, damping_hz=2300, release_s=0.08, width=0.55,
    body={70: -8, 110: 0, 200: 3, 300: -1, 420: 1, 800: -4, 2600: 1, 6000: -1, 13000: -14},
    knock_hz=(104, 188, 232, 385, 620), knock=0.08, scrape=0.16, ring=0.035,
)  # fmt: skip
electric_guitar = Plucked(
    point=0.16, slope=0.9, decay_s=1.9, damping_hz=2400, release_s=0.04, width=0.4,
    body={80: -4, 200: 0, 700: -1, 1200: -4, 2800: 3, 4200: -4, 7500: -26},
    knock_hz=(140, 310), knock=0.04, scrape=0.1, ring=0.012,
)  # fmt: skip
harp = Plucked(
    point=0.39, slope=1.45, decay_s=1.2, damping_hz=1400, release_s=0.4, width=0.6,
    body={50: -6, 150: 0, 400: 2, 1000: 0, 3000: -2, 10000: -16},
    knock_hz=(135, 178, 262, 345, 480), knock=0.07, scrape=0.06, ring=0.04,
)  # fmt: skip
electric_bass = Plucked(
    point=0.17, slope=1.2, decay_s=1.0, damping_hz=800, release_s=0.03, width=0.15,
    body={30: -5, 70: 0, 160: 0, 400: -2, 800: 0, 1600: -3, 4000: -20},
    knock_hz=(90, 170), knock=0.07, scrape=0.04, ring=0,
)  # fmt: skip
upright_bass = Plucked(
    point=0.22, slope=1.25, decay_s=0.42, damping_hz=480, release_s=0.05, width=0.2,
    body={30: -8, 65: 0, 110: 2, 250: -1, 450: 0, 900: -2, 3000: -16},
    knock_hz=(62, 105, 165, 240, 410), knock=0.13, scrape=0.035, ring=0.018,
)  # fmt: skip
