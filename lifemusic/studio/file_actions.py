"""The Studio's commands that read or write files, or search. All run beside the music."""

import os
import secrets
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from lifemusic.analysis.discover import Search
from lifemusic.analysis.strip_hints import outside_strips
from lifemusic.errors import InputError
from lifemusic.formats import files, piece_file, sources
from lifemusic.formats.export import PIECE, Export
from lifemusic.formats.patterns import pattern_file, rle
from lifemusic.formats.sources import Opened
from lifemusic.life.universe import Universe
from lifemusic.life.world import Progress, universe_of
from lifemusic.music import timeline
from lifemusic.studio.document import Origin
from lifemusic.studio.studio import Studio

_TRIES = 3000


class FileActions:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio

    @property
    def origin(self) -> Origin:
        return self._studio.document.snapshot.origin

    def introduce(self, opened: Opened) -> None:
        """Take note of where the Studio's piece came from, and tell the user what was chosen."""
        self.origin.name, self.origin.source = opened.name, opened.path
        is_piece = opened.path and opened.path.suffix.lower() == PIECE
        self.origin.piece_path = opened.path if is_piece else None
        unheard = outside_strips(opened.piece, self._studio.state)
        self._studio.say(
            "; ".join([*opened.remarks, *([f"{unheard}; turn on Follow"] if unheard else [])])
        )

    def open(self, source: str | Path, then: Callable[[], object] = lambda: None) -> None:
        """Open any source. A bare pattern is played by the voices that are there."""
        studio = self._studio

        def arrive(opened: Opened) -> None:
            piece = opened.piece
            if opened.is_pattern and not studio.piece.theme:
                piece = replace(studio.piece, world=piece.world)
            self._take(opened._replace(piece=piece))
            then()

        studio.file_worker.submit(lambda _: sources.open_source(source), arrive, "Opening")

    def _take(self, opened: Opened) -> None:
        studio = self._studio
        studio.engine.cancel()
        studio.document.open(opened.piece)
        studio.voice_index = 0
        studio.changed()
        self.introduce(opened)

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """Save the piece, or under a pattern file's name the generation on show."""
        studio, origin = self._studio, self.origin
        piece, universe = studio.piece, universe_of(studio.world)
        is_piece = path.suffix.lower() == PIECE

        def work(_: Progress) -> str:
            if not is_piece:
                return pattern_file.save(universe, path)
            files.write_bytes(path, piece_file.write(piece))
            edited = piece.world.generation
            return f"it starts from your edit at generation {edited:,}" if edited else ""

        def arrive(remark: str) -> None:
            if is_piece:
                studio.document.saved(piece)
                origin.name, origin.piece_path = path.stem, path
            else:
                studio.document.saved_cells(piece)
            studio.say(f"Saved {os.path.abspath(path)}" + (f"; {remark}" if remark else ""))
            then()

        studio.file_worker.submit(work, arrive)

    def copy(self, then: Callable[[str], object]) -> None:
        universe = universe_of(self._studio.world)

        def arrive(text: bytes) -> None:
            then(text.decode())
            self._studio.say("Copied this generation as RLE")

        self._studio.file_worker.submit(lambda _: rle.write(universe), arrive, "Copying")

    def paste(self, text: str, then: Callable[[Universe], object]) -> None:
        def work(_: Progress) -> Universe:
            try:
                return pattern_file.read(files.plain_text(text.encode(errors="replace"))).cells
            except InputError as error:
                raise InputError(f"the clipboard: {error}") from None

        self._studio.file_worker.submit(work, then, "Pasting")

    def export(self, export: Export) -> None:
        studio = self._studio
        piece, start = studio.piece, studio.document.nearest(export.first)
        edits = studio.document.snapshot.edits

        def work(progress: Progress) -> list[Path]:
            state = timeline.seek(piece, start, export.first - start.world.generation, progress)
            return export.run(piece, state, studio.choice.soundfont, progress, edits)

        def arrive(paths: list[Path]) -> None:
            what = f"{len(paths):,} files to " if len(paths) > 1 else ""
            where = export.path if len(paths) > 1 else paths[0]
            studio.say(f"Exported {what}{os.path.abspath(where)}")

        studio.file_worker.submit(work, arrive, "Exporting")

    def save_take(self, folder: Path) -> None:
        """Save the last ten minutes played, under a name that is not taken."""
        studio, capture = self._studio, self._studio.devices.player.capture
        if not capture:
            raise InputError("nothing has been played yet; press M or Space first")

        def work(_: Progress) -> Path:
            stem = time.strftime("take-%Y%m%d-%H%M%S")
            path = folder / f"{stem}.mid"
            while path.exists():
                path = folder / f"{stem}-{secrets.token_hex(2)}.mid"
            files.write_bytes(path, capture.midi())
            return path

        studio.file_worker.submit(
            work, lambda path: studio.say(f"Saved what was played as {os.path.abspath(path)}")
        )

    def discover(self) -> None:
        """Put a good seed for these voices in place of the world."""
        studio = self._studio
        search = Search(studio.piece, secrets.randbelow(10**6), top=1)

        def work(progress: Progress) -> None:
            search.run(_TRIES, progress, workers=max((os.cpu_count() or 1) - 1, 1))

        def arrive(_: None) -> None:
            find = search.best()[0]
            found = search.piece(find.index)
            self._take(
                Opened(replace(studio.piece, world=found.world, seed=found.seed, theme=()), "seed")
            )
            studio.document.saved(None)
            studio.say(f"Found a seed with {find.metrics[0]:.0f} variations in 256 generations")

        studio.file_worker.submit(work, arrive, "Looking for a good seed")
