"""Values as people type them."""

import pytest

from lifemusic.values import parse_whole


@pytest.mark.parametrize(
    ("text", "value"),
    [("1_000_000", 10**6), ("1e18", 10**18), ("10^6", 10**6), ("2^20", 2**20), ("1.5e3", 1500),
     ("999999999999999999", 10**18 - 1), ("1.23456789012345678e17", 123456789012345678)],
)  # fmt: skip
def test_generations_are_read_exactly(text, value):
    assert parse_whole(text) == value
