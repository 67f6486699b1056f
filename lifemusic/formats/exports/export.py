"""An export job: the format and files that a path asks for, and writing them."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.formats import files
from lifemusic.formats.exports import midi, table
from lifemusic.formats.exports.format import Excerpt, Format
from lifemusic.formats.exports.stems import stems_of
from lifemusic.music import timeline
from lifemusic.piece import form
from lifemusic.piece.piece import Piece
from lifemusic.piece.section import VoiceId
from lifemusic.text import name_key

_OTHER_FORMATS = r"\.(aiff?|m4a|opus|abc|ly|mscz|mxl|xml|jpe?g|pdf|svg|mkv|mov|webm|rle)"


@dataclass(frozen=True)
class Export:
    """Generations first..first+count-1, to one file, or with no format to a folder.

    Of a song, `first` and `count` are places in its form.
    """

    path: Path
    first: int
    count: int
    format: Format | None
    sections: tuple[str, ...] = ()
    """The different sections of a song, in the order that they first come."""
    size: tuple[int, int] | None = None
    loop: bool = False
    stems: bool = False
    only_section: bool = False
    """Whether a song stops after the place `first`."""

    def __post_init__(self) -> None:
        if self.loop:
            self._check("a loop", lambda each: each.can_loop)
        if self.stems:
            self._check("stems", lambda each: each.has_stems)

    def _check(self, what: str, can: Callable[[Format], bool]) -> None:
        if not (self.format and can(self.format)):
            kind = f"a {self.path.suffix.lower()} file" if self.format else "a folder"
            others = ", ".join(each.suffixes[0] for each in table.FORMATS if can(each))
            raise InputError(f"cannot export {what} as {kind}; end the name in {others}")

    def sized(self, size: tuple[int, int] | None) -> "Export":
        if size and not (self.format and self.format.has_size):
            raise InputError("a size is only for .mp4 and .gif; leave it out")
        return replace(self, size=size)

    def shaped(self, loop: bool, stems: bool, names_start: bool) -> "Export":
        """Return it as a loop or with stems. A song's loop from a named section is that alone."""
        only_section = loop and names_start and bool(self.sections)
        return replace(self, loop=loop, stems=stems, only_section=only_section)

    @classmethod
    def of_song(cls, target: str, piece: Piece, place: int, source: Path | None = None) -> "Export":
        names = [str(entry) for entry in form.entries(piece.form or "")[place:]]
        return cls.to(target, place, len(names), source, tuple(dict.fromkeys(names)))

    @classmethod
    def to(
        cls,
        target: str,
        first: int,
        count: int,
        source: Path | None = None,
        sections: tuple[str, ...] = (),
    ) -> "Export":
        """Return the export that a path asks for, or refuse it before any work is done."""
        if not target:
            raise InputError("the path to export to is empty; name a folder or a .mid file")
        path, named_as_folder = files.expanded(target), target.endswith(("/", "\\"))
        timeline.checked_span(first, count)
        chosen = None if named_as_folder else table.BY_SUFFIX.get(path.suffix.lower())
        if chosen and not sections and count > chosen.limit[0]:
            raise InputError(f"{chosen.limit[1]}; export fewer")
        if not (chosen or named_as_folder or os.path.isdir(path)):
            _check_folder_name(path.name)
        if not chosen and count > limits.EXPORTED_FILES:
            raise InputError("one export makes at most 100,000 files; export fewer, or one .mid")
        export = cls(path, first, count, chosen, sections)
        if source:
            for each in export.paths():
                files.check_not_source(each, source)
        return export

    def _stems(self, piece: Piece | None) -> dict[VoiceId, Path]:
        places = slice(self.first, self.first + 1 if self.only_section else None)
        return stems_of(piece, places, self.path) if piece and self.stems else {}

    def paths(self, piece: Piece | None = None) -> Iterator[Path]:
        """Yield the files that it writes. The stems are among them only if given their piece."""
        if self.format:
            return iter([self.path, *self._stems(piece).values()])
        if names := self.sections[: 1 if self.only_section else None]:
            digits = max(len(str(len(names))), 2)
            return (self.path / f"{n:0{digits}}-{name}.mid" for n, name in enumerate(names, 1))
        generations = range(self.first, self.first + self.count)
        return (self.path / f"gen-{generation:04d}.mid" for generation in generations)

    def run(self, excerpt: Excerpt) -> list[Path]:
        """Write the files. Afterwards `excerpt.remarks` has what the user should be told."""
        excerpt.size, excerpt.loop, excerpt.only_section = self.size, self.loop, self.only_section
        excerpt.count = 1 if self.only_section else excerpt.count
        if self.stems:
            self._write_stems(excerpt)
        elif self.format:
            with files.replacing(self.path) as file:
                self.format.write(excerpt, file)
        else:
            for path in self.paths():  # Before the work, as well as after it.
                files.check_replaceable(path)
            each = (midi.encoded(clips, excerpt.title) for clips in excerpt.groups())
            files.write_folder(self.path, zip((p.name for p in self.paths()), each, strict=True))
        excerpt.notices += self._warnings(excerpt.piece)
        return list(self.paths(excerpt.piece))

    def _warnings(self, piece: Piece) -> Iterator[str]:
        suffix = self.path.suffix.lower()
        if piece.choices.get("loop") and self.format and self.format.has_stems and not self.loop:
            yield "the song is a loop, but this file rings out; to close it, export it as a loop"
        if self.loop and suffix in (".mp3", ".mp4"):
            yield f"players may leave a gap where an {suffix} loops; an .ogg or a .wav has none"
        if self.stems and suffix in (".ogg", ".mp3"):
            yield f"{suffix} stems add up to the mix only roughly; a .wav or a .flac is exact"

    def _write_stems(self, excerpt: Excerpt) -> None:
        assert self.format and self.format.write_stems
        stems = self._stems(excerpt.piece)
        with files.replacing_all([self.path, *stems.values()]) as (mix, *others):
            self.format.write_stems(excerpt, mix, dict(zip(stems, others, strict=True)))
        alike = self.path.parent.glob(f"{glob.escape(self.path.stem)}-*{self.path.suffix}")
        ours = {name_key(each.name) for each in stems.values()}
        if older := sorted(each.name for each in alike if name_key(each.name) not in ours):
            names = ", ".join(older[:4]) + f" and {len(older) - 4} more" * bool(older[4:])
            excerpt.notices.append(f"left from an earlier export, and not in this mix: {names}")


def _check_folder_name(name: str) -> None:
    """Refuse a name that ends in a common format's suffix, or in a typo of one of ours."""
    suffix = Path(name.rstrip(". ")).suffix.lower()
    if re.fullmatch(_OTHER_FORMATS, suffix):
        guess = ""
    elif meant := [ours for ours in table.BY_SUFFIX if _is_typo(suffix, ours)]:
        guess = f" (did you mean {meant[0]}?)"
    else:
        return
    raise InputError(
        f"cannot export {suffix}{guess}; end the name in {table.LISTING}, or in / for a folder"
    )


def _is_typo(typed: str, meant: str) -> bool:
    """Return whether at most one letter is wrong, missing or extra, or two are transposed."""
    while typed and typed[:1] == meant[:1]:
        typed, meant = typed[1:], meant[1:]
    swapped = typed[1:2] + typed[:1] + typed[2:]
    return meant in (typed[1:], swapped) or meant[1:] in (typed, typed[1:])
