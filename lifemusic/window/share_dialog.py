"""The dialog that asks what an export is for, and then shows where it went."""

import os
import re
import webbrowser
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pygame

from lifemusic.formats.exports.export import Export
from lifemusic.formats.exports.format import Format
from lifemusic.formats.exports.table import BY_SUFFIX, FORMATS
from lifemusic.formats.exports.video import SIZES
from lifemusic.graphics import palette
from lifemusic.piece.section_titles import section_title
from lifemusic.text import file_name
from lifemusic.values import parse_whole
from lifemusic.window.dialog import MARGIN, TALL, Dialog
from lifemusic.window.dialogs import MenuItem, menu
from lifemusic.window.file_dialogs import confirm_replace
from lifemusic.window.icons import icon
from lifemusic.window.shell import Shell
from lifemusic.window.widgets import Button, Entry, Face, Readout

_FIELD, _WIDE = 110, 490  # Where the fields start, and how wide they are together.
_GENERATIONS = 8  # Of an endless piece, to begin with.


class Purpose(NamedTuple):
    label: str
    icon: str
    suffix: str
    about: str


# fmt: off
SEND, _POST, _GAME, DAW, _PRINT = _PURPOSES = (
    Purpose("To send", "speaker", ".mp3", "A small sound file that plays on any phone or computer"),
    Purpose("To post", "video", ".mp4", "A video: wide, square, or upright for a phone"),
    Purpose("For a game", "loop", ".ogg", "A sound file that loops, with its loop points"),
    Purpose("For a DAW", "keys", ".mid", "The notes, a track to a voice. For sound, add Stems"),
    Purpose("To print", "compose", ".musicxml", "A score, for a program such as MuseScore"),
)
# fmt: on


def _label(kind: Format | None) -> str:
    return f"{kind.suffixes[0]}  {kind.about}" if kind else "choose…"


class ShareDialog(Dialog):
    """A purpose sets the format and its options. Each of those can then be changed."""

    def __init__(
        self, shell: Shell, purpose: Purpose, of_song: bool | None = None, title: str | None = None
    ) -> None:
        super().__init__(shell, "Share: what is it for?", (_FIELD + _WIDE + MARGIN, 436))
        self._studio, self._document = shell.studio, shell.studio.document
        self._of_song = bool(self._document.song.form) if of_song is None else of_song
        self._is_quick = purpose is DAW  # It offers one generation, and reports in a notice.
        self._shape, self._only_section = "wide", False
        self._typed_path: str | None = None
        self._choose(purpose)
        for number, each in enumerate(_PURPOSES):
            self._purpose_button(MARGIN + 117 * number, each)
        Readout(self, (MARGIN, 120, 580, 22), lambda: self._purpose.about, "", palette.QUIET)
        for y, text in (154, "Title"), (194, "What"), (234, "Format"), (314, "File"):
            self.label(text, (MARGIN, y, _FIELD - MARGIN, TALL))
        title = self._document.song.title or "" if title is None else title
        self._title = Entry(self, (_FIELD, 154, _WIDE, TALL), lambda: title, blank="Name your song")
        (self._song_row if self._of_song else self._generations_row)()
        self._format_rows()
        self._path = Entry(self, (_FIELD, 314, _WIDE, TALL), self._offered_path)
        for y, warning in (346, self._solo_warning), (366, self._ending_warning):
            Readout(self, (_FIELD, y, _WIDE, 20), warning, "", palette.ACCENT)
        self.or_cancel("Export", self._start)
        self.on_event = self._keep_typed_path
        first = self._path if self._of_song else self._count
        (first if self._is_quick else self._title).select()

    def _choose(self, purpose: Purpose, each: bool = False) -> None:
        self._purpose, self._loop, self._stems = purpose, purpose is _GAME, False
        self._set_suffix(purpose.suffix, each)

    def _keep_typed_path(self, _: pygame.Event) -> None:
        if self._path.edited:
            self._typed_path = self._path.text

    def _set_suffix(self, suffix: str, each: bool = False) -> None:
        """Choose the format. A name that was typed keeps all but its suffix."""
        self._suffix, self._each = suffix, each
        if typed := (self._typed_path or "").strip():
            stem, old = os.path.splitext(typed)
            self._typed_path = (stem if old.lower() in BY_SUFFIX else typed) + suffix * (not each)
        else:
            self._typed_path = None

    def _purpose_button(self, x: int, purpose: Purpose) -> None:
        picture = icon(purpose.icon, self.screen.px(34), palette.TEXT)

        def face() -> Face:
            return Face(purpose.label, lit=self._purpose is purpose, picture=picture)

        Button(self, (x, 52, 112, 64), face, partial(self._choose, purpose))

    def _menu(
        self, x: int, y: int, width: int, get: Callable[[], str], items: list[MenuItem]
    ) -> None:
        def face() -> Face | None:
            return Face(get(), menu=True) if get() else None

        Button(self, (x, y, width, TALL), face, lambda: menu(self.shell, items, get()))

    def _song_row(self) -> None:
        song, place = self._studio.song, self._studio.song.place
        texts = [f"The whole song, {song.minutes}"]
        if place is not None:
            texts.append(f"Only {section_title(self._document.song, song.entries[place])}")
        self._place = place or 0

        def generations() -> None:
            self.close()
            ShareDialog(self.shell, DAW if self._is_quick else SEND, False, self._title.text)

        items: list[MenuItem] = [
            (text, partial(setattr, self, "_only_section", bool(n))) for n, text in enumerate(texts)
        ]
        items.append(("Generations instead…", generations))
        self._menu(_FIELD, 194, 300, lambda: texts[self._only_section], items)

    def _generations_row(self) -> None:
        now, count = self._document.world.generation, "1" if self._is_quick else str(_GENERATIONS)
        self._count = Entry(
            self, (_FIELD, 194, 90, TALL), lambda: count, tip="How many generations"
        )
        self.label("generations, from", (_FIELD + 98, 194, 116, TALL))
        self._first = Entry(self, (_FIELD + 216, 194, 190, TALL), lambda: str(now))

    @property
    def _format(self) -> Format | None:
        """That of the name in the field, which may have been typed."""
        return None if self._each else BY_SUFFIX.get(Path(self._path.text.strip()).suffix.lower())

    def _set_format(self, kind: Format) -> None:
        self._set_suffix(kind.suffixes[0])
        self._loop, self._stems = self._loop and kind.can_loop, self._stems and kind.has_stems

    def _toggle_loop(self) -> None:
        if not (self._format and self._format.can_loop):
            self._set_format(BY_SUFFIX[_GAME.suffix])
        self._loop = not self._loop

    def _toggle_stems(self) -> None:
        if not (self._format and self._format.has_stems):
            self._set_format(BY_SUFFIX[".wav"])
        self._stems = not self._stems

    def _toggle_each(self) -> None:
        self._choose(DAW, not self._each)

    def _format_rows(self) -> None:
        def kind() -> str:
            return _label(FORMATS[0] if self._each else self._format)

        def shape() -> str:
            return self._shape if self._format and self._format.has_size else ""

        self._menu(
            _FIELD, 234, 300, kind, [(_label(f), partial(self._set_format, f)) for f in FORMATS]
        )
        shapes: list[MenuItem] = [(each, partial(setattr, self, "_shape", each)) for each in SIZES]
        self._menu(_FIELD + 304, 234, 186, shape, shapes)
        each = f"A .mid for each {'section' if self._of_song else 'generation'}"
        for x, width, face, toggle, text in (
            (
                0,
                148,
                lambda: Face("Loop", lit=self._loop),
                self._toggle_loop,
                "It joins its own start",
            ),
            (
                152,
                148,
                lambda: Face("Stems", lit=self._stems),
                self._toggle_stems,
                "A sound file for each voice, too",
            ),
            (
                304,
                186,
                lambda: Face(each, lit=self._each),
                self._toggle_each,
                "They go into a folder",
            ),
        ):
            Button(self, (_FIELD + x, 274, width, TALL), face, toggle, text)

    def _offered_path(self) -> str:
        if self._typed_path is not None:
            return self._typed_path
        title = self._title.text.strip()
        name = file_name(title) if title else self._document.origin.name
        if self._only_section:
            entry = self._studio.song.entries[self._place]
            name += f"-{file_name(section_title(self._document.song, entry))}"
        if not self._of_song and self._count.text.strip() == "1" and self._first.text.isdigit():
            name += "" if self._each else f"-gen-{self._first.text:0>4}"
        return str(self._studio.files.folder / (name + ("" if self._each else self._suffix)))

    def _solo_warning(self) -> str:
        if self._studio.mixer.has_solo:
            return "A solo is on. It is left out: the file has every voice that is not muted"
        return ""

    def _ending_warning(self) -> str:
        if self._loop and self._of_song and self._studio.song.has_ending and not self._only_section:
            return "This song has an ending. Export one section, or choose Length: as a loop"
        return ""

    def _job(self) -> Export:
        target = str(self._studio.files.folder / os.path.expanduser(self._path.text.strip()))
        has_suffix = re.fullmatch(r"\.[A-Za-z]\w*", Path(target).suffix)  # Not as in "take 2.5".
        target += "/" if self._each else "" if has_suffix else self._suffix
        source, song = self._document.origin.source, self._document.song
        if self._of_song:
            job = Export.of_song(target, song, self._place * self._only_section, source)
        else:
            count = max(parse_whole(self._count.text), 0)
            job = Export.to(target, parse_whole(self._first.text), count, source)
        has_shape = job.format and job.format.has_size and self._shape != "wide"
        job = job.sized(SIZES[self._shape] if has_shape else None)
        return replace(job, loop=self._loop, stems=self._stems, only_section=self._only_section)

    def _start(self) -> None:
        shell, job = self.shell, self._job()
        if self._title.text.strip() != (self._document.song.title or ""):
            shell.perform("title", self._title.text)
        then = (lambda *_: None) if self._is_quick else partial(_show_result, shell)
        paths = job.paths(self._document.song if self._of_song else self._document.piece)
        confirm_replace(shell, paths, partial(shell.perform, "export", job, then))


def _show_result(shell: Shell, paths: list[Path], remarks: list[str]) -> None:
    if shell.dialogs or shell.on_stage or shell.pointer.dragging:  # The notice will do.
        return
    folder, more = Path(os.path.abspath(paths[0])).parent, len(paths) - 1
    shell.studio.notices.say("")
    dialog = Dialog(shell, "It is ready", (560, 230))
    names = paths[0].name + (f", and {more:,} more" if more else "")
    dialog.label(names, (MARGIN, 48, 520, 24), palette.HEADING, bold=14)
    dialog.label(f"in {folder}", (MARGIN, 72, 520, 40), palette.TEXT)
    dialog.label("; ".join(remarks), (MARGIN, 116, 520, 60), palette.ACCENT)
    dialog.answers(
        ("Done", None, dialog.close),
        ("Show the folder", pygame.K_f, partial(webbrowser.open, folder.as_uri())),
    )
    dialog.keys[pygame.K_ESCAPE], dialog.popup = dialog.close, True
