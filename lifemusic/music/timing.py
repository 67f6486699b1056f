"""Musical time. It is counted in whole ticks, and every bar has four beats."""

from lifemusic.errors import InputError

BEAT = 480
BAR = 4 * BEAT
PULSE = BEAT // 24
"""One pulse of MIDI clock."""

STEPS = {
    f"1/{part}{mark}": BAR * thirds // (3 * part)
    for part in (1, 2, 4, 8, 16, 32)
    for mark, thirds in (("", 3), ("t", 2))
}
"""The length of each step in ticks. A t marks a triplet."""


def step_name(text: str) -> str:
    """Return a step as `STEPS` spells it. A triplet may also be typed as 1/12 and the like."""
    name = text.strip().lower()
    name = {f"1/{3 * 2**n}": f"1/{2 ** (n + 1)}t" for n in range(5)}.get(name, name)
    name = "1/1" if name == "1" else name
    if name not in STEPS:
        raise InputError(f"unknown step {text!r}; use 1/1, 1/2 ... 1/32, or a triplet such as 1/8t")
    return name


def tick_seconds(bpm: float) -> float:
    return 60 / (bpm * BEAT)


def rounded_up(tick: int, unit: int) -> int:
    return -(-tick // unit) * unit
