"""Exporting songs to .mid: python -m benchmarks.songs"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import lifemusic
from benchmarks.common import verdict
from lifemusic import Section


def song(length):
    """Five minutes, or a multiple, in which no section comes twice."""
    sections = {f"S{n}": Section(start=4 * n, bars=8) for n in range(17 * length)}
    band = lifemusic.style("ensemble", lifemusic.load("acorn"))
    return replace(band, sections=sections, form=" ".join(sections))


def seconds(piece, path):
    start = time.perf_counter()
    lifemusic.export(piece, path)
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, "song.mid")
        seconds(song(1), target)
        short, long = (min(seconds(song(length), target) for _ in range(3)) for length in (1, 10))
    minutes = lifemusic.notes(song(1))[-1].end_s / 60
    verdict(f"{minutes:.1f} minutes of four voices within a second", f"{short:.2f} s", short < 1)
    figure = f"{long:.2f} s, {long / short:.1f} times"
    verdict("ten times the length at about ten times the cost", figure, long < 13 * short)
