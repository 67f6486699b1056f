"""Composing a song from the grid, beside the music, and another take of the same cells."""

from collections.abc import Callable
from dataclasses import replace

from lifemusic import limits
from lifemusic.analysis.compose import composer
from lifemusic.life.world import World, universe_of, world_of
from lifemusic.music import arrangement, styles
from lifemusic.music.piece import Piece
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.notices import Notices
from lifemusic.studio.worker import Worker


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
        self._made: World | None = None  # The world of the song that was composed from that.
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
            self._made = song.world
            self._play(song)
            document.mark_saved(None)
            document.origin.name = name
            self._say(f"Composed take {take}. Compose again for another, or undo to go back")

        self._worker.submit(
            lambda progress: composer.composed(seeded, progress=progress),
            lambda song: self._inbox.apply(lambda: arrive(song)),
            "Composing",
        )

    def _source(self) -> Piece:
        """Return the cells to compose from, with the voices to play them."""
        document = self._document
        style = styles.style_of(document.piece)
        card = document.song.sections.get(document.section or "")
        if self._asked and document.song.world is self._made and not (card and card.world):
            is_new = style not in (None, styles.style_of(self._asked))
            piece = styles.restyled(self._asked, style) if style and is_new else self._asked
        elif composer.has_theme(document.song):
            return arrangement.endless(document.song)
        else:
            piece = document.piece if style else arrangement.endless(document.song)
            piece = replace(piece, world=world_of(universe_of(document.world)), theme=())
        is_ready = len(piece.voices) > 1 or composer.has_theme(piece)
        return piece if is_ready else composer.with_a_band(piece)
