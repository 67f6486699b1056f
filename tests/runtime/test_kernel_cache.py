"""A damaged kernel cache is built again."""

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
    monkeypatch.setattr(compiling, "cacheable", True)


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
    assert (comes_from_the_cache(), compiling.cacheable) == (False, False)
