"""The interface of an export format: `Format`, and the `Excerpt` that it writes."""

import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

from lifemusic.life.world import Progress
from lifemusic.music import timeline
from lifemusic.music.clip import Clip
from lifemusic.music.part import Placement
from lifemusic.music.play_state import PlayState
from lifemusic.music.song import Song, SongStart
from lifemusic.piece.piece import Piece
from lifemusic.piece.section import VoiceId

Share = tuple[float, float]
"""Where the progress of one pass over the clips starts and ends, as parts of the whole job."""
WHOLE_JOB = 0.0, 1.0
_LONGEST_REST_BARS = 2


@dataclass
class _Silence:
    """A tally of silence: generations with no notes, and rests of over two bars."""

    generations: int = 0
    silent_generations: int = 0
    ticks: int = 0
    silent_ticks: int = 0

    def add(self, clip: Clip) -> None:
        heard_until, length = clip.state.tick, clip.end_tick - clip.state.tick
        self.generations += 1
        self.ticks += length
        if not clip.notes:
            self.silent_generations += 1
            self.silent_ticks += length
            return
        longest = _LONGEST_REST_BARS * clip.context.meter.bar_ticks
        for note in clip.notes:
            if note.tick - heard_until > longest:
                self.silent_ticks += note.tick - heard_until
            heard_until = max(heard_until, note.end_tick)
        if clip.end_tick - heard_until > longest:
            self.silent_ticks += clip.end_tick - heard_until

    def described(self) -> str | None:
        """Return a remark if most of the generations, or most of the time, is silent."""
        if 0 < self.silent_generations == self.generations:
            return "the whole export is silent"
        if 2 * self.silent_generations > self.generations:
            return f"{self.silent_generations:,} of the {self.generations:,} generations are silent"
        if 2 * self.silent_ticks > self.ticks:
            return (
                f"the export is silent for {100 * self.silent_ticks // self.ticks}% of its length"
            )
        return None


@dataclass(eq=False)
class Excerpt:
    """The music to export: `count` generations from `state`, or a song from `place` to its end."""

    piece: Piece
    state: PlayState
    count: int
    soundfont: Path | None = None
    progress: Progress | None = None
    edits: timeline.Edits | None = None
    place: int = 0
    size: tuple[int, int] | None = None
    """The width and height of a video, in pixels."""
    loop: bool = False
    only_section: bool = False
    notices: list[str] = field(default_factory=list)
    """What the export has to tell the user, besides how silent it is."""
    _done: float = 0
    _share: Share = WHOLE_JOB
    _silence: _Silence = field(default_factory=_Silence)

    @property
    def title(self) -> str | None:
        return self.piece.title

    @cached_property
    def song(self) -> Song:
        return Song(self.piece, self.report)

    @property
    def tail_s(self) -> float | None:
        """How long the sound goes on after the last bar, if a song sets that."""
        return self.song.tail_s if self.piece.form and not self.only_section else None

    def placements(self) -> Iterator[Placement]:
        """Yield a song's places. A section that is looped alone leads into itself."""
        places = self.song.placements(SongStart(self.place), self.loop and self.only_section)
        return islice(places, 1 if self.only_section else None)

    def clips(self, share: Share = WHOLE_JOB) -> Iterator[Clip]:
        """Compute the clips one at a time, so that any length takes little memory."""
        self._done, self._share, self._silence = 0, share, _Silence()
        clips: Iterable[Clip]
        if self.piece.form:
            clips = chain.from_iterable(map(self.song.section_clips, self.placements()))
        else:
            clips = timeline.clips(self.piece, self.state, self.count, self.report, self.edits)
        yield from self._counted(clips)

    def groups(self) -> Iterator[Iterable[Clip]]:
        """Yield the clips of each file of a folder: a generation, or a section's first playing."""
        if not self.piece.form:
            yield from ([clip] for clip in self.clips())
            return
        seen = set()
        for place in self.placements():
            if place.entry not in seen:
                seen.add(place.entry)
                yield self._counted(self.song.section_clips(place))

    def _counted(self, clips: Iterable[Clip]) -> Iterator[Clip]:
        for clip in clips:
            self._silence.add(clip)
            yield clip
            if place := clip.placement:
                share = (clip.end_tick - place.tick) / (place.end_tick - place.tick)
                self._done = place.number - self.place + share
                self.report()
            else:
                self._done += 1

    def remarks(self, remedy: str) -> list[str]:
        """Return the notices, after a remark that ends in `remedy` if it was mostly silent."""
        if all(voice.mute or not voice.volume for voice in self.piece.voices):
            remedy = "every voice is muted or has a volume of 0"
        silent = self._silence.described()
        return [f"{silent}; {remedy}", *self.notices] if silent else self.notices

    def report(self, _: float = 0) -> None:
        """Show progress, and give the user a chance to cancel. Call it often in slow work."""
        if self.progress:
            start, end = self._share
            self.progress(start + (end - start) * self._done / self.count)


class Format(NamedTuple):
    """An export format: its suffixes, its description and its writer."""

    suffixes: tuple[str, ...]
    """The suffixes that choose this format, the usual one first."""
    about: str
    write: Callable[[Excerpt, BinaryIO], object]
    """Writes to a file that takes the place of the old one only if this returns."""
    limit: tuple[float, str] = math.inf, ""
    """The most generations that can fit, and the words that say so."""
    has_size: bool = False
    can_loop: bool = False
    write_stems: Callable[[Excerpt, BinaryIO, Mapping[VoiceId, BinaryIO]], object] | None = None
    """Writes the mix, and some voices each to its own file."""

    @property
    def has_stems(self) -> bool:
        return self.write_stems is not None


def scratch_folder(file: BinaryIO) -> str | None:
    """Return a folder for temporary files, beside `file`, as the system's may be in memory."""
    draft = Path(file.name)
    return str(draft.resolve().parent) if draft.is_file() else None


@contextmanager
def written_by_name(file: BinaryIO) -> Iterator[Path]:
    """Yield a temporary path for code that needs a file name, and then copy it into `file`."""
    with TemporaryDirectory(dir=scratch_folder(file)) as folder:
        yield (path := Path(folder, "output"))
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)
