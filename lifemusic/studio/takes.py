"""The takes: the songs that were composed, each with the edits made to it since."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

from lifemusic.piece.piece import Piece
from lifemusic.studio.document import Document
from lifemusic.studio.snapshot import Origin

MOST_TAKES = 36
STEERING = ("mood", "seconds", "minutes", "loop")
"""The choices that compose again at once."""


class Take(NamedTuple):
    number: int
    about: str
    origin: Origin

    @property
    def label(self) -> str:
        return f"Take {self.number} · {self.about}"


class Takes:
    """The last takes, oldest first. Undo takes nothing away from them."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.all: deque[Take] = deque(maxlen=MOST_TAKES)

    @property
    def current(self) -> Take | None:
        return next((take for take in self.all if take.origin is self._document.origin), None)

    @property
    def as_composed(self) -> list[Piece]:
        """Each take's song before any edit, and that of an opened song."""
        origins = (*(take.origin for take in self.all), self._document.origin)
        return [origin.first for origin in origins if origin.first]

    def numbered(self, number: int) -> Take | None:
        return next((take for take in self.all if take.number == number), None)

    def add(self, about: str, origin: Origin) -> Take:
        self.all.append(Take(self.all[-1].number + 1 if self.all else 1, about, origin))
        return self.all[-1]

    def keep_current(self) -> None:
        """List a song that was opened or arranged by hand, before another takes its place."""
        if self._document.song.form and not self.current:
            self.add(self._document.origin.name, self._document.origin)


def give_back_drawing(origin: Origin) -> None:
    """Restore a take's own drawing, mood and length, once changes to them have made a new take."""
    first, latest = origin.first, origin.latest
    if not (first and first.drawing and latest and latest.drawing):
        return
    choices = {**first.choices, **{k: v for k, v in latest.choices.items() if k not in STEERING}}
    if latest.drawing is not first.drawing or choices != latest.choices:
        origin.latest = replace(latest, drawing=first.drawing, choices=choices)
