"""A damaged kernel cache is built again, and one that cannot work is done without."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from lifemusic.runtime import compiling, jit

DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "one byte": lambda data: data[:200] + bytes([data[200] ^ 0xFF]) + data[201:],
}


@pytest.fixture(autouse=True)
def _cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compiling, "uncached", None)


def comes_from_the_cache():
    @jit.kernel
    def double(number):
        return 2 * number

    assert double(21) == 42
    return bool(double.stats.cache_hits)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_is_replaced(suffix, damage):
    comes_from_the_cache()
    (path,) = Path().rglob(f"*.{suffix}")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [comes_from_the_cache(), comes_from_the_cache()] == [False, True]


def test_a_file_that_cannot_be_replaced_is_done_without():
    comes_from_the_cache()
    (path,) = Path().rglob("*.nbi")
    path.unlink()
    path.mkdir()
    assert not comes_from_the_cache()
    assert "writable folder" in compiling.uncached


USES_KERNELS = """
from numba import types
from lifemusic.runtime import compiling, jit, kernel_cache

@jit.kernel
def double(number):
    return 2 * number

def treble(number):
    return 3 * number

compiled = jit.callback(types.int64(types.int64), treble)
print(double(21), compiled.ctypes(2), kernel_cache.is_cached(double))
"""
PRIVATE_NAMES = [
    *("caching", "FunctionCache", "IndexDataCacheFile", "CFunc", "_cache", "_cache_file"),
    *("_impl", "_index_path", "_load_index", "_open_for_write"),
]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["nothing_at_all", *PRIVATE_NAMES])
def test_a_numba_that_renames_a_private_name_costs_only_the_cache(name):
    """A copy of numba has the name changed wherever it stands. Its other files are links."""
    installed, word = Path(numba.__file__).parent, re.compile(rf"\b{name}\b".encode())

    def copy(source, target):
        text = Path(source).read_bytes() if source.endswith(".py") else b""
        target = re.sub(rf"core/{name}\.py$", "core/renamed.py", target)
        if name.encode() in text and word.search(text):
            Path(target).write_bytes(word.sub(b"renamed", text))
        else:
            os.symlink(source, target)

    shutil.copytree(installed, "numba", copy_function=copy, ignore=shutil.ignore_patterns("tests"))
    Path("script.py").write_text(USES_KERNELS)
    environment = os.environ | {"NUMBA_CACHE_DIR": "cache", "PYTHONDONTWRITEBYTECODE": "1"}
    run = subprocess.run([sys.executable, "script.py"], env=environment, capture_output=True)
    still_cached = name in ("nothing_at_all", "CFunc")
    assert run.stdout.decode().split() == ["42", "6", str(still_cached)], run.stderr.decode()
