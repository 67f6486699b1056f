"""Running each kernel once, so that none is compiled or loaded in the middle of the music.

`python -m lifemusic.playback.warmup` compiles them all into the cache.
"""

import math
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np

from lifemusic.life import engine
from lifemusic.life.geometry import Rect
from lifemusic.life.rule import CONWAY
from lifemusic.life.soup import soup
from lifemusic.runtime import compiling, priority

_CELLS = soup(Rect(0, 0, 8, 8), 0)
_WITH_PARENT = "--with-parent"
_starting = threading.Lock()  # `play` warms up on the main thread, and its studio on a worker.


def _load_tiles() -> None:
    engine.advance(_CELLS, CONWAY, 1, lambda _: None)


def _load_hashlife() -> None:
    from lifemusic.life import hashlife

    engine.by_hashlife(_CELLS, CONWAY, 0, 1, math.inf, lambda _: None)
    with hashlife.borrowed(CONWAY) as store:
        store.collect()


def load_engines() -> None:
    _load_tiles()
    _load_hashlife()


def warm_up() -> None:
    """Get ready to play. On a first run only the tile engine is waited for, and the rest is
    compiled by another process, where it cannot hold up a note."""
    from lifemusic.analysis import metrics_kernel
    from lifemusic.life import hash_tables
    from lifemusic.runtime import jit

    is_first = not (jit.is_cached(hash_tables.compact) and jit.is_cached(metrics_kernel.count))
    if is_first and compiling.cacheable:
        with _starting:
            _compile_elsewhere()
        _load_tiles()
    else:
        load_engines()


@cache
def _compile_elsewhere() -> None:
    folder = os.environ.get("NUMBA_CACHE_DIR")
    with suppress(OSError):  # Then each kernel is compiled when it is needed.
        child = subprocess.Popen(
            [sys.executable, "-m", __name__, _WITH_PARENT],
            cwd=Path(__file__).parents[2],  # So that it finds this very package.
            env=os.environ | ({"NUMBA_CACHE_DIR": os.path.abspath(folder)} if folder else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

        def reap() -> None:
            with child:
                child.wait()

        threading.Thread(target=reap, name="compiling", daemon=True).start()


def _compile_all() -> None:
    """Compile every kernel. Those that a first run compiles for itself come late in the order."""
    from lifemusic.analysis import metrics
    from lifemusic.audio import limiter, shared_words
    from lifemusic.formats.patterns import runs

    _load_hashlife()
    runs.load_kernels()
    _load_tiles()
    shared_words.load_kernels()
    for callbacks in ("ring_stream", "chain"):  # These are compiled on import.
        import_module(f"lifemusic.audio.{callbacks}")
    limiter.apply(np.zeros((0, 2), np.float32), np.zeros(1, limiter.STATE)[0])
    metrics.measured(np.zeros((1, 1, 1), np.uint64), 1, True, [0])


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # The pipe closes however the parent ends.
    os._exit(0)


if __name__ == "__main__":
    if _WITH_PARENT in sys.argv:
        priority.lower_priority()
        threading.Thread(target=_end_with_parent, daemon=True).start()
    _compile_all()
