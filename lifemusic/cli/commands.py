"""The commands that do not play. Each is the function of its name, which `dispatch` calls."""

import json
import secrets
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from lifemusic.analysis.discover import Search
from lifemusic.analysis.forecast import forecast
from lifemusic.analysis.metrics import GENERATIONS, SeedMetrics
from lifemusic.cli import start
from lifemusic.cli.messages import progress, say
from lifemusic.composer import band, composer, redo
from lifemusic.composer.choices import CHOICES
from lifemusic.control import addresses
from lifemusic.editing.styles import STYLES
from lifemusic.formats import files, piece_file, sources
from lifemusic.formats.exports.export import Export
from lifemusic.formats.exports.format import Excerpt
from lifemusic.formats.patterns import library, pattern_file
from lifemusic.life.memory import MemoryLimitError
from lifemusic.life.world import World, universe_of
from lifemusic.midi import ports as midi_ports
from lifemusic.music import timeline
from lifemusic.music.clip import Clip
from lifemusic.music.play_state import PlayState
from lifemusic.piece.piece import Piece
from lifemusic.terminal import lines
from lifemusic.text import printable

DEFAULT_GENERATIONS = 8


def _counts(world: World) -> dict[str, Any]:
    return {"generation": world.generation, "population": world.population}


def _as_json(clip: Clip) -> str:
    line = _counts(clip.state.world) | {"chords": clip.chords}
    if clip.placement:
        line["section"] = str(clip.placement.entry)
    if clip.parts[1:]:
        line["voices"] = [{"name": p.voice.name, "chords": p.chords} for p in clip.parts]
    return json.dumps(line)


def show(args: Namespace) -> None:
    print_variations(start.opened(args).piece, args, args.json)


def print_variations(piece: Piece, args: Namespace, as_json: bool = False) -> None:
    state = None
    for clip in start.clips(piece, args, args.generations or DEFAULT_GENERATIONS):
        print(_as_json(clip) if as_json else lines.described(clip), flush=True)
        state = state or clip.state
    if state and not (as_json or piece.form):
        try:
            with progress("looking ahead") as report:
                summary = forecast(piece, state, report).summary
        except MemoryLimitError as error:
            summary = f"none, as {error}"
        print(f"forecast: {summary}")


def export(args: Namespace) -> None:
    source = start.opened(args)
    piece, count = source.piece, args.generations or DEFAULT_GENERATIONS
    if piece.form:
        job = Export.of_song(args.output, piece, start.checked_first(piece, args), source.path)
        state, place = PlayState(piece.world), job.first
    else:
        job = Export.to(args.output, args.first or 0, count, source.path)
        state, place = start.first_state(piece, job.first), 0
    job = job.shaped(args.loop, args.stems, bool(args.first))
    _write(job.sized(args.size), piece, state, place, args.soundfont)


def _write(job: Export, piece: Piece, state: PlayState, place: int, soundfont: Path | None) -> None:
    with progress("exporting") as report:
        excerpt = Excerpt(piece, state, job.count, soundfont, report, place=place)
        paths = job.run(excerpt)
    what = f"{len(paths):,} files, {paths[0]} to {paths[-1].name}" if paths[1:] else paths[0]
    say(f"wrote {what}")
    for remark in excerpt.remarks("--revive or --hold keeps the music going"):
        say(remark)


def compose(args: Namespace) -> None:
    path, source = files.expanded(args.output), start.opened(args, to_compose=True)
    as_piece = path.suffix.lower() == piece_file.SUFFIX
    if as_piece:
        files.check_not_source(path, source.path)
        files.check_replaceable(path)
    options = start.options(args)
    choices = {key: getattr(args, key) for key in CHOICES} | {"voice": options.voice}
    if args.redo is not None:
        song = redo.redone(source.piece, ",".join(args.redo), args.seed, choices)
        new = [name for name, each in song.sections.items() if each != source.piece.sections[name]]
        say(f"made a new take of {', '.join(new)}" if new else "found no other take; try a --seed")
    else:
        with progress("composing") as report:
            song = composer.composed(source.piece, choices, args.seed, report)
        unused = [key for key in ("revive", "follow", "hold") if getattr(args, key)]
        for key in [*unused, *band.unused_settings(song, options.voice)]:
            say(f"--{key.replace('_', '-')} has no effect on a composed song")
    job = None if as_piece else Export.of_song(args.output, song, 0, source.path)
    print(*lines.form_and_generations(song), sep="\n", flush=True)
    if job:
        job = replace(
            job, loop=bool(song.choices.get("loop") and job.format and job.format.can_loop)
        )
        _write(job.sized(args.size), song, PlayState(song.world), 0, args.soundfont)
    else:
        files.write_bytes(path, piece_file.write(song))
        say(f"wrote {path}")


def evolve(args: Namespace) -> None:
    source, path = start.opened(args), args.output
    as_piece = path and path.suffix.lower() == piece_file.SUFFIX
    if path and not as_piece:
        pattern_file.writer(path)
    if path:
        files.check_not_source(path, source.path)
        files.check_replaceable(path)
    with progress(f"going to generation {args.to:,}") as report:
        if source.piece.revive:
            start.warn_of_skipped_revivals(source.piece, args.to)
            world = timeline.state_at(source.piece, args.to, report).world
        else:
            world = source.piece.world.advance(args.to, progress=report)
    if as_piece:
        files.write_bytes(path, piece_file.write(replace(source.piece, world=world)))
    elif path and (advice := pattern_file.save(universe_of(world), path)):
        say(advice)
    print(json.dumps(_counts(world)) if args.json else lines.heading(world))


def discover(args: Namespace) -> None:
    seed = secrets.randbelow(10**6) if args.seed is None else args.seed
    if args.seed is None:
        say(f"to get these again, add --seed {seed}")
    world = World(rule=str(args.rule or "B3/S23"), wrap=args.wrap)
    search = Search(sources.with_options(Piece(world), start.options(args)), seed, args.top)
    files.write_folder(args.output, [])  # A folder that cannot be written is refused first.
    try:
        with progress(f"trying {args.tries:,} seeds") as report:
            search.run(args.tries, report)
    finally:
        _keep_finds(search, seed, args)


def _keep_finds(search: Search, seed: int, args: Namespace) -> None:
    finds, digits = search.best(), max(len(str(args.top)), 2)
    names = [f"{n:0{digits}}-seed-{seed}-{find.index}.toml" for n, find in enumerate(finds, 1)]
    texts = [piece_file.write(search.piece(find.index)) for find in finds]
    paths = files.write_folder(args.output, zip(names, texts, strict=True))
    if not args.json:
        print("score  variations  density  consonance  familiarity  piece")
    for find, path in zip(finds, paths, strict=True):
        distinct, *shares = find.metrics
        if args.json:
            values = [int(distinct), *(round(share, 4) for share in shares)]
            metrics = dict(zip(SeedMetrics._fields, values, strict=True))
            print(json.dumps({"piece": str(path), "score": round(find.score, 4)} | metrics))
        else:
            row = f"{distinct:6.0f}/{GENERATIONS}  " + "{:7.2f}  {:10.0%}  {:11.0%}".format(*shares)
            print(f"{find.score:5.3f}  {row}  {printable(str(path))}")
    rough = "" if search.as_heard else "; stopped early, so these measures are of the raw cells"
    say(f"kept the best {len(finds)} of {search.tried:,} seeds{rough}")


def patterns(_: Namespace) -> None:
    for entry in library.entries().values():
        kind = entry.kind + (f", period {entry.period}" if entry.period else "")
        print(f"{entry.name:19}{kind:23}{entry.about}")


def styles(_: Namespace) -> None:
    for name, style in STYLES.items():
        print(f"{name:10}{style.about}")


def controls(_: Namespace) -> None:
    for address, takes, text in addresses.listing():
        print(f"{address:22}{takes:36}{text}")


def ports(args: Namespace) -> None:
    outputs, inputs = (midi_ports.names(args.midi_api, inputs) for inputs in (False, True))
    for title, names in (
        ("outputs, for --port", outputs),
        ("inputs, for --clock-in and --midi-in", inputs),
    ):
        if names:
            print(f"{title}:", *map(printable, names), sep="\n  ")
    if not outputs:
        say("no MIDI port to play to was found; start a synth, or use the built-in one")
