"""Running each kernel once, so that none is compiled or loaded in the middle of the music."""

import math
from importlib import import_module

import numpy as np

from lifemusic.runtime import compiling


def load_engines() -> None:
    from lifemusic.life import engine, hashlife
    from lifemusic.life.geometry import Rect
    from lifemusic.life.rule import CONWAY
    from lifemusic.life.soup import soup

    cells = soup(Rect(0, 0, 8, 8), 0)
    engine.advance(cells, CONWAY, 1, lambda _: None)
    engine.by_hashlife(cells, CONWAY, 0, 1, math.inf, lambda _: None)
    with hashlife.borrowed(CONWAY) as store:
        store.collect()


def warm_up() -> None:
    load_engines()
    compile_the_rest()


def compile_the_rest() -> None:
    """After a first compilation, do all the others too, so that the wait comes only once."""
    if compiling.happened and compiling.cacheable:
        from lifemusic.analysis import metrics
        from lifemusic.audio import shared_words, synth
        from lifemusic.formats.patterns import runs

        load_engines()
        shared_words.load_kernels()
        for callbacks in ("live_kernel", "ring_stream"):  # These are compiled on import.
            import_module(f"lifemusic.audio.{callbacks}")
        runs.load_kernels()
        metrics.measured(np.zeros((1, 1, 1), np.uint64), 1, True, [0])
        synth.Synth(48000)
