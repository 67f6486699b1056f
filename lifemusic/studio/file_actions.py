"""The actions that read or write files, or search. All run on a worker, beside the music."""

import os
import secrets
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lifemusic.analysis.discover import Search
from lifemusic.analysis.strip_hints import outside_strips
from lifemusic.errors import InputError
from lifemusic.formats import files, piece_file, sources
from lifemusic.formats.exports.export import Export
from lifemusic.formats.exports.format import Excerpt
from lifemusic.formats.patterns import pattern_file, rle
from lifemusic.formats.sources import Opened
from lifemusic.life.universe import Universe
from lifemusic.life.world import Progress, universe_of
from lifemusic.music import timeline
from lifemusic.piece.piece import Piece, titled
from lifemusic.playback.player import Player
from lifemusic.runtime import cores
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.notices import Notices
from lifemusic.studio.sketch import sketch_of, with_a_drawing, with_sketch
from lifemusic.studio.transport import Transport
from lifemusic.studio.worker import Workers

_TRIES = 3000
_WITHOUT_LAYER = "the master tempo and the mixer are not in it: Keep mix, and save again"
_Exported = Callable[[list[Path], list[str]], object]  # Given the files, and the remarks.


class FileActions:
    """Open, save, export, copy, paste and discover."""

    def __init__(
        self,
        document: Document,
        transport: Transport,
        inbox: Inbox,
        player: Player,
        workers: Workers,
        notices: Notices,
        open_piece: Callable[[Piece, bool], None],
    ) -> None:
        self._document, self._player, self._open_piece = document, player, open_piece
        self._transport, self._in_turn = transport, inbox.apply
        self._workers, self._notices, self._say = workers, notices, notices.say
        self.confirm_discard: Callable[[Callable[[], object]], object] = lambda proceed: proceed()
        """Called before unsaved work is replaced. A view sets it, to ask the user first."""
        self.folder = Path.cwd()
        """The folder that was last used."""

    @property
    def has_mix(self) -> bool:
        """Whether a master tempo or a mix lies over a song, and so would not be saved with it."""
        return bool(self._document.song.form) and not self._transport.layer.neutral

    def set_origin(self, opened: Opened) -> None:
        """Record where the piece came from, and show the remarks made on opening it."""
        origin = self._document.origin
        if opened.is_pattern and self._document.song.sections:
            self._say("; ".join(opened.remarks))  # It has only gone into the song's sketch.
            return
        origin.name, origin.source = opened.name, opened.path
        is_piece = opened.path and opened.path.suffix.lower() == piece_file.SUFFIX
        origin.piece_path = opened.path if is_piece else None
        outside = not opened.piece.form and outside_strips(opened.piece, self._document.state)
        hint = [f"{outside}; turn on Follow"] if outside else []
        self._say("; ".join([*opened.remarks, *hint]))

    def open(self, source: str | Path, then: Callable[[], object] = lambda: None) -> None:
        """Open any source. A bare pattern is played by the voices that are there."""
        document = self._document

        def arrive(opened: Opened) -> None:
            cells_only = opened.is_pattern and bool(
                document.song.sections or not document.piece.theme
            )

            def proceed() -> None:
                piece = self._with_sketch(world=opened.piece.world) if cells_only else opened.piece
                piece = titled(piece, "") if cells_only and not piece.sections else piece
                self._load(opened._replace(piece=piece), cells_only)
                then()

            if document.cells_unsaved if cells_only else document.unsaved or self.has_mix:
                self.confirm_discard(proceed)
            else:
                proceed()

        self._workers.files.submit(
            lambda _: sources.open_source(source),
            lambda opened: self._in_turn(partial(arrive, opened)),
            "Opening",
        )

    def _with_sketch(self, **changes: Any) -> Piece:
        """Return the song with another sketch. Its sections stay as they are."""
        song = self._document.song
        return with_sketch(song, replace(sketch_of(song), **changes))

    def _load(self, opened: Opened, same_settings: bool = False) -> None:
        self._open_piece(opened.piece, same_settings)
        self.set_origin(opened)

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """Save the piece, or under a pattern file's name the generation on show."""
        self._in_turn(partial(self._save, path, then))

    def _save(self, path: Path, then: Callable[[], object]) -> None:
        piece, state, origin = self._document.song, self._document.state, self._document.origin
        is_piece = path.suffix.lower() == piece_file.SUFFIX
        unkept = _WITHOUT_LAYER if is_piece and not self._transport.layer.neutral else ""

        def work(_: Progress) -> str:
            if not is_piece:
                return pattern_file.save(universe_of(state.world), path)
            files.write_bytes(path, piece_file.write(with_a_drawing(piece, origin.first)))
            edited = 0 if piece.form else piece.world.generation
            return f"it starts from your edit at generation {edited:,}" if edited else ""

        def arrive(remark: str) -> None:
            if is_piece:
                self._document.mark_saved(piece)
                origin.name, origin.piece_path = path.stem, path
            elif state.world is piece.world and not remark:  # Else the file lacks something.
                self._document.mark_cells_saved(piece.world)
            self._say("; ".join(filter(None, [f"Saved {os.path.abspath(path)}", remark, unkept])))
            then()

        self._say("Saving…")
        self._workers.saving.submit(work, arrive)

    def copy(self, then: Callable[[str], object]) -> None:
        universe = universe_of(self._document.world)

        def arrive(text: bytes) -> None:
            then(text.decode())
            self._say("Copied this generation as RLE")

        self._workers.files.submit(lambda _: rle.write(universe), arrive, "Copying")

    def paste(self, text: str, then: Callable[[Universe], object]) -> None:
        def work(_: Progress) -> Universe:
            try:
                return pattern_file.read(files.plain_text(text.encode(errors="replace"))).cells
            except InputError as error:
                raise InputError(f"the clipboard: {error}") from None

        self._workers.files.submit(work, then, "Pasting")

    def export(self, export: Export, then: _Exported = lambda paths, remarks: None) -> None:
        self._in_turn(partial(self._export, export, then))

    def _export(self, export: Export, then: _Exported) -> None:
        transport, song = self._transport, self._document.song
        piece = transport.layer.over_song(song) if export.sections else transport.heard_piece()
        piece = titled(piece, song.title)  # A composed song's drawing has none of its own.
        start = self._document.nearest(export.first)
        edits, soundfont = self._document.snapshot.edits, self._player.output.spec.soundfont

        def work(progress: Progress) -> tuple[list[Path], list[str]]:
            excerpt = Excerpt(piece, start, export.count, soundfont, progress, edits)
            if export.sections:
                excerpt.place = export.first
            else:
                distance = export.first - start.world.generation
                excerpt.state = timeline.seek(piece, start, distance, progress)
            return export.run(excerpt), excerpt.remarks("turn on Revive or Hold")

        def arrive(result: tuple[list[Path], list[str]]) -> None:
            paths, remarks = result
            what = f"{len(paths):,} files to " if len(paths) > 1 else ""
            where = export.path if len(paths) > 1 else paths[0]
            self._say("; ".join([f"Exported {what}{os.path.abspath(where)}", *remarks]))
            then(paths, remarks)

        self._workers.exports.submit(work, arrive, "Exporting")

    def after_exports(self, then: Callable[[], object]) -> None:
        """Call `then` once the running exports are written, unless one fails."""
        before = self._notices.latest

        def arrive(_: None) -> None:
            if self._notices.latest is before or not self._notices.latest.error:
                then()

        self._workers.exports.submit(lambda _: None, arrive)

    def save_take(self) -> None:
        """Save the last ten minutes played as a new .mid file."""
        capture, folder = self._player.capture, self.folder

        def work(_: Progress) -> Path:
            stem = time.strftime("take-%Y%m%d-%H%M%S")
            path = folder / f"{stem}.mid"
            while path.exists():
                path = folder / f"{stem}-{secrets.token_hex(2)}.mid"
            files.write_bytes(path, capture.midi())
            return path

        self._workers.saving.submit(
            work, lambda path: self._say(f"Saved what was played as {os.path.abspath(path)}")
        )

    def discover(self) -> None:
        """Search for a seed that suits these voices, and make it the sketch's world."""
        search = Search(sketch_of(self._document.song), secrets.randbelow(10**6), top=1)

        def work(progress: Progress) -> None:
            search.run(_TRIES, progress, workers=max(cores.count() - 1, 1))

        def arrive(_: None) -> None:
            find = search.best()[0]
            found = search.piece(find.index)
            piece = self._with_sketch(world=found.world, seed=found.seed, theme=())
            self._load(Opened(piece, "seed"), same_settings=True)
            self._document.mark_saved(None)
            self._say(f"Found a seed with {find.metrics[0]:.0f} variations in 256 generations")

        self._workers.search.submit(work, arrive, "Looking for a good seed")
