"""Composing beside the music: a song from the drawing, or a new take of one section."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from lifemusic import limits
from lifemusic.composer import band, composer, redo
from lifemusic.editing import styles
from lifemusic.errors import InputError
from lifemusic.life.world import Progress, universe_of, world_of
from lifemusic.piece.form import Entry
from lifemusic.piece.piece import Piece, titled
from lifemusic.piece.section_titles import section_title
from lifemusic.studio import sketch
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.notices import Notices
from lifemusic.studio.outline import outline
from lifemusic.studio.snapshot import Origin
from lifemusic.studio.takes import STEERING, Takes, give_back_drawing
from lifemusic.studio.worker import Job, Worker


class _Request(NamedTuple):
    """All that a take is composed from."""

    drawing: Piece
    choices: Mapping[str, Any]
    seed: int
    avoid: Sequence[Piece] = ()
    """Earlier takes. The seed moves on until it would repeat none of them."""


def _composed(request: _Request, progress: Progress) -> Piece:
    drawing, choices, seed, avoid = request
    used = {
        song.seed
        for song in avoid
        if all(song.choices.get(key) == choices.get(key) for key in STEERING)
        and song.drawing == drawing
    }
    while seed in used:
        seed = (seed + 1) % (int(limits.SEED.high) + 1)
    return composer.composed(drawing, choices, seed, progress)


def _about(song: Piece) -> str:
    kind = "variations" if sketch.sketch_of(song).theme else None
    style = sketch.composed_style(song)
    words = kind if style in (None, "classic") else style, song.choices.get("mood")
    loop = "loop" if song.choices.get("loop") else None
    return ", ".join(filter(None, (*words, loop, outline(song).minutes())))


class ComposeAction:
    """Only the main thread uses it."""

    def __init__(
        self,
        document: Document,
        inbox: Inbox,
        worker: Worker,
        notices: Notices,
        play: Callable[[Piece, Origin, int], None],
    ) -> None:
        """`play` makes a song the document, and plays it from a place in its form."""
        self._document, self._inbox, self._worker = document, inbox, worker
        self._say, self._play = notices.say, play
        self.takes = Takes(document)
        self._job: Job | None = None
        self._request: _Request | None = None
        self._retakable: tuple[Piece | None, set[str]] = None, set()  # A song, and its sections.

    @property
    def busy(self) -> bool:
        return self._job in self._worker.jobs

    def cancel(self) -> bool:
        """Drop the take that is being composed, and return whether there was one."""
        if (was_busy := self.busy) and self._job:
            self._job.cancelled.set()
        return was_busy

    @property
    def _running(self) -> _Request | None:
        return self._request if self.busy else None

    @property
    def _choices(self) -> Mapping[str, Any]:
        return (self._running or self._document.song).choices

    @property
    def mood(self) -> str | None:
        return self._choices.get("mood")

    @property
    def seconds(self) -> float | None:
        return self._choices.get("seconds") or 60 * self._choices.get("minutes", 0) or None

    @property
    def loop(self) -> bool:
        return bool(self._choices.get("loop"))

    def run(self) -> None:
        """Compose with the song's seed, or the next if that take has been made."""
        song = self._document.song
        self._start(_Request(self._drawing(), song.choices, song.seed, self.takes.as_composed))

    def set_mood(self, mood: str | None) -> None:
        if mood != self.mood:
            self._steer({"mood": mood})

    def set_style(self, name: str) -> None:
        self._steer({"style": name})

    def set_seconds(self, seconds: float | None) -> None:
        if seconds != self.seconds:
            self._steer({"seconds": seconds, "minutes": None})

    def set_loop(self, loop: bool) -> None:
        if loop != self.loop:
            self._steer({"loop": loop or None})

    def _steer(self, changes: Mapping[str, Any]) -> None:
        """Compose the song on show again with other choices, or keep them for the next Compose."""
        document = self._document
        song = sketch.with_choices(replace(document.song, choices=self._choices), changes)
        if running := self._running:
            self._start(running._replace(choices=song.choices))
        elif sketch.is_composed(song) and document.section:
            self._start(_Request(self._drawing(), song.choices, song.seed))
        else:
            document.set_song(song, document.section)
            self._say("Press Make a song to hear it")

    def _drawing(self) -> Piece:
        """Return the cells on show with their voices, or behind a section, the song's drawing."""
        document, song = self._document, self._document.song
        piece, card = sketch.sketch_of(song), song.sections.get(document.section or "")
        world = piece.world
        if card and card.world and not sketch.is_composed(song):  # It was kept by hand.
            piece = document.piece if styles.style_of(document.piece) else piece
            piece, world = replace(piece, theme=()), document.world
        elif not (card or band.has_theme(piece)):
            piece, world = replace(piece, theme=()), document.world
        world = world_of(universe_of(world))
        return replace(piece, world=world, drawing=None, choices={}, title=None)

    def _submit(
        self, work: Callable[[Progress], Piece], then: Callable[[Piece, str], None]
    ) -> None:
        """Start a job in place of any earlier one. `then` gets its song and what to call that."""
        self.cancel()
        self._job = self._worker.submit(
            lambda progress: (song := work(progress), _about(song)),
            lambda found: self._inbox.apply(lambda: then(*found)),
            "Composing",
        )

    def _start(self, request: _Request) -> None:
        source = self._document.origin

        def arrive(song: Piece, about: str) -> None:
            song = titled(song, self._document.song.title)
            self._add(song, Origin(source.name, source.source), about, 0)
            give_back_drawing(source)

        self._request = request
        self._submit(lambda progress: _composed(request, progress), arrive)

    def can_retake(self, name: str) -> bool:
        if (song := self._document.song) is not self._retakable[0]:
            self._retakable = song, {each for each in song.sections if redo.can_redo(song, each)}
        return name in self._retakable[1]

    def retake(self, name: str, place: int) -> None:
        """Give one section a tune that it has not had, and play the song from a place."""
        document, song = self._document, self._document.song
        earlier = [each for each in self.takes.as_composed if each.world is song.world]
        heard = [each.sections[name].tune for each in earlier if name in each.sections]

        def work(progress: Progress) -> Piece:
            new = redo.redone(song, name)
            for _ in heard:
                if new.sections[name].tune in heard:
                    progress(0)
                    new = redo.redone(new, name)
            return new

        def arrive(new: Piece, about: str) -> None:
            if document.song is song:
                title = section_title(new, Entry(name))
                self._add(new, replace(document.origin), f"{about}, new {title}", place)
            elif document.song.world is song.world and self.can_retake(name):
                self.retake(name, place)  # It was edited meanwhile.

        self._request = None
        self._submit(work, arrive)

    def _add(self, song: Piece, origin: Origin, about: str, place: int) -> None:
        self.takes.keep_current()
        # A section's new take does not use up a change to the drawing.
        origin.first = replace(song, drawing=origin.first.drawing) if origin.first else song
        take = self.takes.add(about, origin)
        self._play(song, origin, place)
        self._say(take.label)

    def go_to_take(self, number: int) -> None:
        if not ((take := self.takes.numbered(number)) and take.origin.latest):
            raise InputError(f"there is no take {number}")
        self.cancel()
        self.takes.keep_current()
        song = take.origin.latest
        self._play(titled(song, song.title or self._document.song.title), take.origin, 0)
        self._say(take.label)
