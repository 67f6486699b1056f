"""The functions that Python programs call. docs/python.md shows them in use."""

import os
import warnings
from pathlib import Path

from lifemusic.composer import composer
from lifemusic.composer.redo import redone
from lifemusic.control.background import Playback
from lifemusic.errors import InputError, LifeMusicWarning
from lifemusic.formats import files, piece_file, sources
from lifemusic.formats.exports.export import Export
from lifemusic.formats.exports.format import Excerpt
from lifemusic.formats.exports.video import parse_size
from lifemusic.formats.patterns import pattern_file
from lifemusic.life.world import World, universe_of
from lifemusic.music import song, timeline
from lifemusic.music.play_state import PlayState
from lifemusic.music.played_notes import PlayedNote, played_notes
from lifemusic.piece.piece import Piece, titled
from lifemusic.playback.outputs.port import Port, VirtualPort
from lifemusic.playback.outputs.speaker import SoundFontSpeaker
from lifemusic.playback.outputs.table import chosen_output
from lifemusic.values import native, pair, switch, whole

PathLike = str | os.PathLike[str]
Start = int | str | None


def load(source: PathLike) -> World:
    """Return generation 0 of a library pattern, a pattern file, a piece or a .mid file."""
    return load_piece(source).world


def load_piece(source: PathLike) -> Piece:
    """Return what the command line would play. A bare pattern gets the classic voice."""
    files.spelled(source)
    return sources.open_source(source).piece


def save(music: World | Piece, path: PathLike) -> None:
    """Write a piece as .toml, or a world as .rle, .cells or .mc."""
    piece, target = _piece(music), files.expanded(path)
    if target.suffix.lower() == piece_file.SUFFIX:
        files.write_bytes(target, piece_file.write(piece))
    elif isinstance(music, Piece):
        raise InputError(f"a piece is saved as .toml, not as {target.name}; or save its world")
    else:
        pattern_file.save(universe_of(music), target)


def export(
    music: World | Piece,
    path: PathLike,
    *,
    generations: int = 8,
    soundfont: PathLike | None = None,
    start: Start = None,
    size: str | tuple[int, int] | None = None,
    loop: bool = False,
    stems: bool = False,
    title: str | None = None,
) -> list[Path]:
    """Write generations or a whole song as one file, or into a folder as a .mid each.

    `start` is a generation, or a section of a song. `size` is that of a video, such as "square" or
    (1920, 1080). A `loop` joins its own start, and with a song's `start` is that section alone.
    `stems` adds a sound file for each voice. `title` replaces the piece's own. Returns the files
    that were written.
    """
    piece, target = titled(_piece(music), title), files.spelled(path)
    first, count = _first(piece, start), whole(generations, "generations")
    job = Export.of_song(target, piece, first) if piece.form else Export.to(target, first, count)
    job = job.shaped(switch(loop, "loop"), switch(stems, "stems"), start is not None)
    if size is not None:
        text = size if isinstance(size, str) else "{}x{}".format(*pair(size, "size"))
        job = job.sized(parse_size(text))
    excerpt = _excerpt(piece, first, job.count, _soundfont(soundfont))
    paths = job.run(excerpt)
    for remark in excerpt.remarks("play it as a Piece with revive=True"):
        warnings.warn(remark, LifeMusicWarning, 2)
    return paths


def play(
    music: World | Piece,
    *,
    generations: int | None = None,
    port: str | None = None,
    virtual: bool = False,
    midi_api: str | None = None,
    soundfont: PathLike | None = None,
    start: Start = None,
) -> Playback:
    """Start playing, until stopped, for some generations or to a song's end, and return at once.

    With no `port`, `virtual` or `soundfont`, the built-in synth plays.
    """
    piece = _piece(music)
    count = None if generations is None else whole(generations, "generations")
    first = _first(piece, start)
    last = timeline.last_generation(first, count)
    for what, name in (("port", port), ("midi_api", midi_api)):
        if not isinstance(name, str | None) and native(name) is not False:
            raise InputError(f"{what} must be a name in quotes, not {name!r:.40}")
    if isinstance(native(virtual), list):
        raise InputError("virtual must be true or false, not a list")
    font = _soundfont(soundfont)
    given = {Port: port, VirtualPort: bool(virtual), SoundFontSpeaker: str(font) if font else None}
    return Playback(piece, first, last, chosen_output(given, midi_api))


def notes(music: World | Piece, *, start: Start = None, generations: int = 8) -> list[PlayedNote]:
    """Return the notes that `export` would write, in order, each with where it comes from."""
    piece = _piece(music)
    first = _first(piece, start)
    count = timeline.checked_span(first, whole(generations, "generations"))
    return list(played_notes(_excerpt(piece, first, count).clips()))


def compose(
    music: World | Piece,
    *,
    style: str | None = None,
    form: str | None = None,
    minutes: float | None = None,
    key: str | None = None,
    meter: str | None = None,
    chords: str | None = None,
    bpm: float | None = None,
    seed: int | None = None,
    mood: str | None = None,
    seconds: float | None = None,
    redo: str | None = None,
    loop: bool | None = None,
    title: str | None = None,
) -> Piece:
    """Return a song whose tune is the line that a world's cells draw, or a piece's own tune.

    Another `seed` gives another take. A composed song is composed again from the drawing and the
    choices that it keeps, or with `redo`, only the section of that name. A `loop` has no intro or
    ending, and its last chord leads back to its first.
    """
    given = {"style": style, "mood": mood, "form": form, "seconds": seconds, "minutes": minutes}
    given |= {"key": key, "meter": meter, "chords": chords, "bpm": bpm, "loop": loop}
    piece = titled(_piece(music), title)
    if redo is None:
        return composer.composed(piece, given, seed)
    return redone(piece, redo, seed, given)


def _first(piece: Piece, start: Start) -> int:
    """Return the first generation, or of a song the first place in its form."""
    if piece.form:
        return 0 if start is None else song.place_of(piece, str(start))
    first = piece.world.generation if start is None else whole(start, "start, with no form,")
    if first < piece.world.generation:
        raise InputError(
            f"start must be at least {piece.world.generation:,}, the world's own generation"
        )
    return first


def _excerpt(piece: Piece, first: int, count: int, soundfont: Path | None = None) -> Excerpt:
    if piece.form:
        return Excerpt(piece, PlayState(piece.world), count, soundfont, place=first)
    return Excerpt(piece, timeline.state_at(piece, first), count, soundfont)


def _soundfont(path: PathLike | None) -> Path | None:
    return files.expanded(path) if path is not None and native(path) else None


def _piece(music: World | Piece) -> Piece:
    return music if isinstance(music, Piece) else Piece(music)
