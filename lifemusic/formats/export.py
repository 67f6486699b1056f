"""Generations to files: a .mid each, or all in a row as .mid, .wav or .png."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from lifemusic import limits
from lifemusic.audio import rendering
from lifemusic.errors import InputError
from lifemusic.formats import files, midi_file, piano_roll, piece_file
from lifemusic.life.world import Progress, World
from lifemusic.music import timeline, timing
from lifemusic.music.clip import Clip, PlayState
from lifemusic.music.piece import Piece

MIDI, WAV, PICTURE, PIECE = (".mid", ".midi"), ".wav", ".png", ".toml"
_OTHER_KINDS = re.compile(r"\.(mp3|ogg|flac|aiff|m4a|jpg|svg|pdf|rle|mc|cells|lif|txt|json|gz)")
_PICTURED_GENERATIONS = 1000


@dataclass(frozen=True)
class Export:
    """Generations first..first+count-1, to one file or to a folder."""

    path: Path
    first: int
    count: int
    folder: bool

    @classmethod
    def to(cls, target: str, first: int, count: int, source: Path | None = None) -> "Export":
        """Work out what a path asks for, and refuse what cannot be done before any work starts."""
        if not target:
            raise InputError("the path to export to is empty; name a folder or a .mid file")
        path, suffix = files.expanded(target), Path(target).suffix.lower()
        timeline.checked_span(first, count)
        named_as_folder = target.endswith(("/", "\\"))
        folder = named_as_folder or suffix not in (*MIDI, WAV, PICTURE, PIECE)
        if _OTHER_KINDS.fullmatch(suffix) and not (named_as_folder or path.is_dir()):
            raise InputError(f"cannot export {suffix}; name a folder, or .mid, .wav, .png or .toml")
        if folder and count > limits.EXPORTED_FILES:
            raise InputError("one export makes at most 100,000 files; export fewer, or one .mid")
        if not folder and suffix in MIDI:
            midi_file.check_generations(count)
        if not folder and suffix == PICTURE and count > _PICTURED_GENERATIONS:
            raise InputError("a piano roll shows at most 1,000 generations; export fewer")
        export = cls(path, first, count, folder)
        if source:
            for each in export.paths():
                files.check_not_source(each, source)
        return export

    def paths(self) -> Iterator[Path]:
        if not self.folder:
            return iter([self.path])
        generations = range(self.first, self.first + self.count)
        return (self.path / f"gen-{generation:04d}.mid" for generation in generations)

    def _check_length(self, piece: Piece, state: PlayState, report: Progress) -> None:
        """Refuse a .wav that would be too long. Where it may be, the notes are counted through."""
        voice = piece.voices[0]
        step = timing.STEPS[voice.step]
        rendering.check_length(self.count * min(step, timing.BEAT), piece.bpm)
        longest = 2 * (voice.last_column + 1) * voice.repeats * step + timing.BAR
        if not rendering.fits(self.count * longest, piece.bpm):
            for clip in timeline.clips(piece, state, self.count, report):
                rendering.check_length(clip.end_tick - state.tick, piece.bpm)

    def run(
        self,
        piece: Piece,
        state: PlayState,
        soundfont: Path | None = None,
        progress: Progress | None = None,
        edits: Mapping[int, World] | None = None,
    ) -> list[Path]:
        """`cue` is that of the first generation."""
        done = 0

        def report(_: float = 0) -> None:
            if progress:
                progress(done / self.count)

        def clips() -> Iterator[Clip]:
            nonlocal done
            for clip in timeline.clips(piece, state, self.count, report, edits):
                yield clip
                done += 1

        suffix = self.path.suffix.lower()
        if self.folder:
            each = (midi_file.write(piece, [clip]) for clip in clips())
            files.write_folder(self.path, zip((p.name for p in self.paths()), each, strict=True))
        elif suffix == WAV:
            self._check_length(piece, state, report)
            stretches = ((clip.notes, clip.end_tick) for clip in clips())
            with (
                closing(rendering.renderer(soundfont, rendering.WAV_RATE)) as source,
                files.replacing(self.path) as file,
            ):
                rendering.write_wav(file, source, stretches, state.tick, piece.bpm, report)
        elif suffix == PICTURE:
            files.write_bytes(self.path, piano_roll.write(piece, list(clips())))
        elif suffix == PIECE:
            files.write_bytes(self.path, piece_file.write(timeline.starting_at(piece, state)))
        else:
            files.write_bytes(self.path, midi_file.write(piece, clips()))
        return list(self.paths())
