"""Composing a song from the grid, beside the music, and another take of the same cells."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from lifemusic import limits
from lifemusic.composer import band, composer
from lifemusic.editing import arrangement, changes, styles
from lifemusic.life.world import universe_of, world_of
from lifemusic.piece.piece import Piece
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.notices import Notices
from lifemusic.studio.worker import Worker

_REMEMBERED = 200
_CARRIED = ("bpm", "key", "meter", "swing")  # Set for a whole song, they last to the next take.


class ComposeAction:
    """Only the main thread uses it."""

    def __init__(
        self,
        document: Document,
        inbox: Inbox,
        worker: Worker,
        notices: Notices,
        play: Callable[[Piece], None],
    ) -> None:
        self._document, self._inbox, self._worker = document, inbox, worker
        self._say, self._play = notices.say, play
        self._asked: Piece | None = None
        # Each song, with what it was composed from. Undo can bring any of them back.
        self._made = deque[tuple[Piece, Piece]](maxlen=_REMEMBERED)
        self._take = 0

    def run(self) -> None:
        self._inbox.apply(self._start)

    def _start(self) -> None:
        piece, document = self._source(), self._document
        again = self._asked and self._asked.world == piece.world
        self._take = self._take + 1 if again else 1
        self._asked, take, name = piece, self._take, document.origin.name
        seeded = replace(piece, seed=(piece.seed + take - 1) % (int(limits.SEED.high) + 1))

        def arrive(song: Piece) -> None:
            self._made.append((song, piece))
            self._play(song)
            document.mark_saved(None)
            document.origin.name = name
            self._say(f"Composed take {take}. Compose again for another, or undo to go back")

        self._worker.submit(
            lambda progress: composer.composed(seeded, {}, progress=progress),
            lambda song: self._inbox.apply(lambda: arrive(song)),
            "Composing",
        )

    def _source(self) -> Piece:
        """Return the cells to compose from, with the voices to play them."""
        document = self._document
        style = styles.style_of(document.piece)
        card = document.song.sections.get(document.section or "")
        made = next((each for each in self._made if each[0].world is document.song.world), None)
        if made and not (card and card.world):
            song, piece = made
            if style and style != styles.style_of(piece):
                piece = styles.restyled(piece, style)
            else:
                now = {name: getattr(document.song, name) for name in _CARRIED}
                edits = {name: each for name, each in now.items() if each != getattr(song, name)}
                piece = changes.with_settings(piece, edits)
        elif band.has_theme(document.song):
            return arrangement.endless(document.song)
        else:
            piece = document.piece if style else arrangement.endless(document.song)
            piece = replace(piece, world=world_of(universe_of(document.world)), theme=())
        return piece
