"""Getting the kernels ready, so that none is compiled in the middle of the music.

On a first start another process compiles them, where it cannot hold up a note or a frame: the
built-in synth, then the tile engine, then the rest. It prints how far it has got, a line at a time.
`python -m lifemusic.playback.warmup` compiles them all into the cache.
"""

import math
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from lifemusic.life import engine
from lifemusic.life.geometry import Rect
from lifemusic.life.rule import CONWAY
from lifemusic.life.soup import soup
from lifemusic.runtime import compiling, priority

_CELLS = soup(Rect(0, 0, 8, 8), 0)
_WITH_PARENT, _SYNTH_DONE, _TILES_DONE = "--with-parent", "synth", "tiles"
_once = threading.Lock()
_looked = threading.Event()  # At the cache. Another process is then at work, if one is needed.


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


def start() -> None:
    """Have whatever the cache lacks compiled in the background. It returns at once."""
    if _once.acquire(blocking=False):
        compiling.engine_pending = True
        compiling.synth_settled.clear()
        threading.Thread(target=_fill_cache, name="compiling", daemon=True).start()


def warm_up() -> None:
    """Get ready to play. On a first start this waits for no kernel."""
    start()
    _looked.wait()
    if not compiling.engine_pending:
        load_engines()


def _fill_cache() -> None:
    try:
        import_module("lifemusic.runtime.jit")
        from lifemusic.analysis import metrics_kernel
        from lifemusic.audio import tone
        from lifemusic.life import hash_tables
        from lifemusic.runtime.kernel_cache import is_cached

        has_synth = is_cached(tone.apply)
        has_rest = is_cached(hash_tables.compact) and is_cached(metrics_kernel.count)
        if not compiling.uncached and not (has_synth and has_rest):
            with suppress(OSError), _compiler() as child:  # Or each is compiled when it is needed.
                _follow(child, has_synth)
    finally:
        compiling.engine_pending = False
        _settle_synth()
        _looked.set()


def _compiler() -> "subprocess.Popen[str]":
    folder = os.environ.get("NUMBA_CACHE_DIR")
    return subprocess.Popen(
        [sys.executable, "-m", __name__, _WITH_PARENT],
        cwd=Path(__file__).parents[2],  # So that it finds this very package.
        env=os.environ | ({"NUMBA_CACHE_DIR": os.path.abspath(folder)} if folder else {}),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        text=True,
    )


def _follow(child: "subprocess.Popen[str]", has_synth: bool) -> None:
    """Take in what the other process prints, until it ends."""
    if has_synth:
        _settle_synth()
    else:
        compiling.synth_fraction = 0.0
    compiling.started()
    _looked.set()
    for line in map(str.strip, child.stdout or ()):
        if line == _SYNTH_DONE:
            _settle_synth()
        elif line == _TILES_DONE:
            compiling.engine_pending = False
            priority.lower_priority()  # No sooner, as the first sound waits for this thread.
            _load_tiles()
        elif not has_synth:
            with suppress(ValueError):  # numba's debugging switches print here too.
                compiling.synth_fraction = float(line)


def _settle_synth() -> None:
    compiling.synth_fraction = None
    compiling.synth_settled.set()


def _compile_synth(report: Callable[[object], None]) -> None:
    from numba.extending import is_jitted

    from lifemusic.audio import limiter, reverb, synth_kernel, tone

    stages = synth_kernel, reverb, tone, limiter
    kernels = [each for stage in stages for each in vars(stage).values() if is_jitted(each)]
    with ThreadPoolExecutor(1) as pool:
        chain = pool.submit(import_module, "lifemusic.audio.chain")  # It is compiled on import.
        while not wait([chain], 0.1).done:
            report(sum(bool(each.signatures) for each in kernels) / (len(kernels) + 1))
        chain.result()


def _compile_all(report: Callable[[object], None]) -> None:
    _compile_synth(report)
    report(_SYNTH_DONE)
    priority.lower_priority()  # Nobody waits for the rest.
    _load_tiles()
    report(_TILES_DONE)

    from lifemusic.analysis import metrics
    from lifemusic.audio import limiter, shared_words
    from lifemusic.formats.patterns import runs

    _load_hashlife()
    runs.load_kernels()
    shared_words.load_kernels()
    import_module("lifemusic.audio.ring_stream")
    limiter.apply(np.zeros((0, 2), np.float32), np.zeros(1, limiter.STATE)[0])
    metrics.measured(np.zeros((1, 1, 1), np.uint64), 1, True, [0])


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # The pipe closes however the parent ends.
    os._exit(0)


if __name__ == "__main__":
    if _WITH_PARENT in sys.argv:
        threading.Thread(target=_end_with_parent, daemon=True).start()
        _compile_all(partial(print, flush=True))
    else:
        _compile_all(lambda _: None)
