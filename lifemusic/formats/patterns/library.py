"""The patterns that come with lifemusic."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lifemusic.formats.patterns import rle
from lifemusic.life.universe import Universe

OPENING = "hill"
"""What the window opens with when it is given no source."""


class Entry(NamedTuple):
    name: str
    kind: str
    at: tuple[int, int]
    rle: str
    about: str
    period: int | None = None

    def universe(self) -> Universe:
        return rle.read(self.rle.encode()).cells.at(*self.at)


@cache
def entries() -> dict[str, Entry]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: Entry(name, **fields) for name, fields in table.items()}


def find(name: str) -> Entry | None:
    return entries().get("-".join(name.lower().replace("_", " ").split()))
