"""Opening a source (a pattern's name or apgcode, a file, typed notes or a soup) as a piece."""

import os
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from lifemusic import limits
from lifemusic.editing import advice, changes, styles
from lifemusic.editing.hold import held
from lifemusic.errors import InputError, suggestion, within
from lifemusic.formats import files, piece_file
from lifemusic.formats.patterns import apgcode, library, pattern_file
from lifemusic.formats.patterns.pattern import lost_to_wrap
from lifemusic.formats.tunes import midi_tune
from lifemusic.life import soup
from lifemusic.life.geometry import Cell
from lifemusic.life.rule import Rule
from lifemusic.life.universe import Universe
from lifemusic.life.world import universe_of, world_of
from lifemusic.midi import reader
from lifemusic.piece.piece import Piece, theme_of
from lifemusic.tunes import placing
from lifemusic.tunes.summary import summary

RANDOM, STANDARD_INPUT = "random", "-"
_MOVED = "moved the cells to 0,0 from the place that the file names; --at {},{} puts them back"


@dataclass(frozen=True)
class Options:
    """The command line's options for a source. None keeps what the source has."""

    notes: str | None = None
    track: str | None = None
    bars: tuple[int, int] | None = None
    diameter: int | None = None
    seed: int | None = None
    at: Cell | None = None
    rule: Rule | None = None
    wrap: tuple[int, int] | None = None
    style: str | None = None
    hold: bool = False
    piece: Mapping[str, Any] = field(default_factory=dict)
    """Settings of the piece, by name."""
    voice: Mapping[str, Any] = field(default_factory=dict)
    """Settings of the first voice, by name."""


class Opened(NamedTuple):
    """A source that has been opened: its piece, its name, and remarks for the user."""

    piece: Piece
    name: str
    path: Path | None = None
    """The file that was read, which an export must not replace."""
    remarks: tuple[str, ...] = ()
    """What was chosen, changed or left out while opening it."""
    is_pattern: bool = True
    """Whether the source held cells alone, with no voices."""
    tune_notes: int = 0
    """How many notes it had, if it was a tune."""


def open_source(
    source: str | os.PathLike[str] | None,
    options: Options | None = None,
    to_compose: bool = False,
) -> Opened:
    """Open a library name, an apgcode, a file, '-' or 'random'. With None, open `options.notes`.

    With `to_compose` the musical options are left to the composer, and the others apply to the
    drawing of a song that keeps one.
    """
    options = options or Options()
    opened, rule = _read(source, options)
    if (options.track or options.bars) and not (source and opened.piece.theme):
        raise InputError("--track and --bars apply only to a .mid file; leave them out")
    piece = (to_compose and opened.piece.drawing) or opened.piece
    universe = universe_of(piece.world)
    rule = rule or universe.rule
    rule = (options.rule or rule).wrapped(
        options.wrap or (options.rule and options.rule.wrap) or rule.wrap
    )
    dx = dy = 0
    if options.at and universe.bounds:
        dx, dy = options.at[0] - universe.bounds.x, options.at[1] - universe.bounds.y
    flat = universe.under(rule.wrapped(None)).moved(dx, dy)
    folded = flat.under(rule)
    piece = replace(piece, world=world_of(folded), theme=theme_of(piece).moved(dx, dy))
    remarks = [*opened.remarks, *lost_to_wrap(flat, folded)]
    if not to_compose:
        piece = with_options(piece, options)
        remarks += dict.fromkeys(_idle(opened.piece, piece, options))
    if opened.tune_notes:
        remarks.insert(0, summary(piece, opened.tune_notes))
    if to_compose and opened.piece.drawing:
        piece = replace(opened.piece, drawing=piece)
    return opened._replace(piece=piece, remarks=tuple(remarks))


def _idle(in_file: Piece, piece: Piece, options: Options) -> Iterator[str]:
    of_world = [key for key in ("rule", "wrap", "at", "hold") if getattr(options, key)]
    yield from advice.idle_in_file(in_file)
    yield from advice.idle_piece_settings(piece, options.piece)
    yield from advice.idle_settings(piece, 0, options.voice)
    yield from advice.overridden(piece, options.piece, options.voice, of_world)


def with_options(piece: Piece, options: Options) -> Piece:
    """Return a piece with the options' style, and their other musical settings on top of it."""
    if options.style:
        piece = styles.restyled(piece, options.style)
    seed = piece.seed if options.seed is None else options.seed
    piece = changes.with_flags(piece, {"seed": seed, **options.piece}, options.voice)
    return held(piece) if options.hold else piece


def _read(source: str | os.PathLike[str] | None, options: Options) -> tuple[Opened, Rule | None]:
    """Return a source, and the rule of a pattern file, which is not yet applied."""
    if source is None:
        piece, count = placing.from_text(options.notes or "", options.voice.get("step"))
        return Opened(piece, "theme", is_pattern=False, tune_notes=count), None
    if source == STANDARD_INPUT:
        return _read_file(None, options)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a source is a name or a path, not {source!r:.40}")
    path = files.expanded(source)
    if isinstance(source, str) and not os.path.isfile(path):
        if entry := library.find(source):
            return Opened(Piece(world_of(entry.universe())), entry.name), None
        if apgcode.is_apgcode(source):
            return Opened(Piece(world_of(apgcode.read(source))), source.strip()[:40]), None
        if source.lower() == RANDOM:
            return _random(options), None
        if not source or not (os.path.exists(path) or path.suffix or len(path.parts) > 1):
            raise InputError(
                f"there is no pattern or file named {source!r}"
                f"{suggestion(source, [*library.entries(), RANDOM])}; "
                "run `lifemusic patterns` for the list"
            )
    return _read_file(path, options)


def _random(options: Options) -> Opened:
    seed = secrets.randbelow(10**6) if options.seed is None else limits.SEED.check(options.seed)
    square = soup.square(soup.DEFAULT_DIAMETER if options.diameter is None else options.diameter)
    piece = Piece(world_of(Universe(soup.soup(square, seed))), seed=seed)
    remarks = (f"to get this soup again, add --seed {seed}",) if options.seed is None else ()
    return Opened(piece, f"random-{seed}", remarks=remarks)


def _read_file(path: Path | None, options: Options) -> tuple[Opened, Rule | None]:
    name = path.name.partition(".")[0] or path.name if path else "pattern"
    with within(str(path or "standard input")):
        data = files.read_bytes(path)
        if reader.is_midi(data):
            tune, remarks = midi_tune.read(data, options.track, options.bars)
            piece, count, more = placing.from_file(tune, options.voice.get("step"))
            return Opened(piece, name, path, (*remarks, *more), False, count), None
        text = files.plain_text(data)
        if not text.strip():
            raise InputError("it is empty; give a pattern, a piece or a .mid file")
        if piece_file.is_piece(text) or (path and pattern_file.suffix(path) == piece_file.SUFFIX):
            return Opened(piece_file.read(data), name, path, is_pattern=False), None
        cells, rule, place = pattern_file.read(text)
        moved = [_MOVED.format(*place)] if place and not options.at else []
        return Opened(Piece(world_of(cells)), name, path, tuple(moved)), rule
