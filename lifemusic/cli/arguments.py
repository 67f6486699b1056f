"""The command line's grammar."""

import argparse
import re
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from lifemusic import limits
from lifemusic.errors import InputError, one_of, suggestion
from lifemusic.formats.files import expanded
from lifemusic.formats.midi_tune import parse_bars
from lifemusic.life.rule import parse_rule, parse_wrap
from lifemusic.midi.ports import APIS
from lifemusic.music import pitch, timing
from lifemusic.music.styles import STYLES
from lifemusic.music.voice import DIRECTIONS, INSTRUMENTS, RANGES
from lifemusic.values import parse_point, parse_real, parse_whole

COMMANDS = {
    "show": "print variations",
    "play": "play without a window, animated when in a terminal",
    "export": "write a .mid a generation, or all in one .mid, .wav or .png",
    "evolve": "give the population at a generation, and save the pattern",
    "discover": "search for seeds that sound good",
    "patterns": "list the patterns of the library",
    "styles": "list the styles",
    "ports": "list the MIDI ports",
}
WINDOW = "window"

_SOURCE = "a library name, a pattern file, a piece, a .mid file, - for standard input, or random"
_ABOUT = """Conway's Game of Life as a musical instrument.

  lifemusic [SOURCE]   open the window
{}

`lifemusic COMMAND --help` lists a command's options. Those of the window follow."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


class _BadValue(Exception):
    """Carries a message past argparse, which would reword a ValueError."""


def _option(group: Any, flags: str, read: Callable[[str], Any], text: str, **more: Any) -> None:
    """Add an option with a value. `flags` ends in the value's name."""
    *names, value = flags.split()

    def checked(typed: str) -> Any:
        try:
            return read(typed)
        except InputError as error:
            raise _BadValue(f"{names[-1]}: {error}") from None

    group.add_argument(*names, metavar=value, type=checked, help=text, **more)


def _whole(limit: limits.Limit) -> Callable[[str], int]:
    return lambda text: limit.check(parse_whole(text))


def _real(limit: limits.Limit) -> Callable[[str], float]:
    return lambda text: limit.check(parse_real(text))


def _source(parser: _Parser) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help=_SOURCE)
    group = parser.add_argument_group("the source")
    _option(group, "--at X,Y", parse_point, "put the pattern's lower-left corner here")
    _option(group, "--diameter N", _whole(limits.DIAMETER), "random fills -N..N (20)")
    _option(group, "--notes TEXT", str, 'a tune in place of SOURCE: "C5 E5+G5 . G5"')
    _option(group, "--track TRACK", str, "the number or name of a .mid file's track")
    _option(group, "--bars A-B", parse_bars, "the bars of a .mid file, such as 5-8")
    group.add_argument("--hold", action="store_true", help="keep the theme's cells alive")


def _span(parser: _Parser, default: str) -> None:
    first, count = _whole(limits.GENERATION), _whole(limits.GENERATIONS)
    _option(parser, "--from N", first, "the first generation, such as 1e12 (0)", dest="first")
    _option(parser, "-n --generations K", count, f"how many generations ({default})")


def _music(parser: _Parser) -> None:
    group = parser.add_argument_group("the world")
    _option(group, "--rule RULE", parse_rule, "B36/S23, HighLife, Seeds and the like")
    _option(group, "--wrap WxH", parse_wrap, "make the world a torus")
    _option(group, "--seed N", _whole(limits.SEED), "the seed of all that is random")
    _option(group, "--max-memory MB", _whole(limits.MEMORY_MB), "for the engine (1024)")

    group = parser.add_argument_group("the piece")
    _option(group, "--style NAME", lambda text: one_of("style", text, STYLES), ", ".join(STYLES))
    _option(group, "--bpm N", _real(limits.BPM), "the tempo (120)")
    _switch(group, "--revive", "seed new life when the music stops or loops")
    _switch(group, "--follow", "move the strip with the pattern")

    group = parser.add_argument_group("the first voice")
    scales = ", ".join([*pitch.SCALES, pitch.DRUMS])
    for flags, read, text in (
        ("-d --last-column D", _whole(limits.LAST_COLUMN), "hear columns 0..D (39)"),
        ("--rows N", _whole(RANGES["rows"]), "hear this many rows (15)"),
        ("--scale NAME", pitch.scale_name, f"{scales}, or semitones such as 0,3,7"),
        ("--root NOTE", str, "the note of the lowest row, such as D or Bb3 (C5)"),
        ("--octaves N", _whole(RANGES["octaves"]), "fold the rows into this many octaves"),
        ("--chords TEXT", pitch.progression, 'a chord to a bar: "Am F C G", or degrees: "1 6 4 5"'),
        ("--step LENGTH", timing.step_name, "a column lasts 1/1 to 1/32; 1/8t is a triplet (1/4)"),
        ("--gate N", _real(RANGES["gate"]), "a note lasts this many steps (1)"),
        ("--swing N", _real(RANGES["swing"]), "delay every second step by this part of one: 0.33"),
        ("--repeats N", _whole(RANGES["repeats"]), "play each variation this many times"),
        ("--direction WAY", str, ", ".join(DIRECTIONS)),
        ("--max-notes N", _whole(RANGES["max_notes"]), "thin each chord; 1 gives a melody"),
        ("--stray N", _whole(RANGES["stray"]), "sound only cells within N rows of the theme"),
        (
            "--instrument NAME",
            str,
            ", ".join(INSTRUMENTS) + ", or a General MIDI program, 0 to 127",
        ),
        ("--channel N", _whole(RANGES["channel"]), "the MIDI channel (1)"),
        ("--volume N", _whole(RANGES["volume"]), "the velocity of a note, 0 to 127 (80)"),
    ):
        _option(group, flags, read, text)
    _switch(group, "--trim", "drop the empty columns at both ends (on)")
    _switch(group, "--tie", "hold a run of cells in a row as one note")
    _switch(group, "--newborn", "sound only newborn cells")
    _switch(group, "--dynamics", "play births and downbeats more strongly")


def _switch(group: Any, flag: str, text: str) -> None:
    group.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)


def _midi_api(group: Any) -> None:
    _option(
        group, "--midi-api NAME", lambda text: one_of("MIDI system", text, APIS), ", ".join(APIS)
    )


def _soundfont(group: Any) -> None:
    _option(group, "--soundfont FILE", expanded, "sound an .sf2 or .sf3 through FluidSynth")


def _output(parser: _Parser) -> None:
    group = parser.add_argument_group("the output (the built-in synth unless one is named)")
    _option(group, "--port NAME", str, "a MIDI port's name, or a unique part of it")
    group.add_argument("--virtual", action="store_true", help="open a port named lifemusic")
    _soundfont(group)
    group.add_argument("--silent", action="store_true", help="only animate")
    _midi_api(group)
    group.add_argument("--send-clock", action="store_true", help="send Start, clock and Stop")
    _option(group, "--clock-in PORT", str, "follow the clock that comes from a port")
    _option(group, "--midi-in PORT", str, "plant the keys of a keyboard at the playhead")


def _parser(command: str) -> _Parser:
    listing = "\n".join(f"  lifemusic {name:10} {text}" for name, text in COMMANDS.items())
    takes_source = command in (WINDOW, "show", "play", "export", "evolve")
    parser = _Parser(
        prog="lifemusic" if command == WINDOW else f"lifemusic {command}",
        usage="%(prog)s"
        + " [COMMAND]" * (command == WINDOW)
        + " [SOURCE]" * takes_source
        + " [options]",
        description=COMMANDS.get(command, _ABOUT.format(listing)),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(command=command)
    if command == WINDOW:
        parser.add_argument("--version", action="store_true", help="print the version")
    if command in (WINDOW, "play"):
        _span(parser, "until stopped")
        _output(parser)
    if command in ("show", "export"):
        _span(parser, "8")
    if command in ("show", "evolve", "discover"):
        parser.add_argument("--json", action="store_true", help="print JSON, an object a line")
    if command == "export":
        text = "a folder for a .mid a generation; or one .mid, .wav, .png or .toml"
        _option(parser, "-o --output PATH", str, text, required=True)
        _soundfont(parser)
    if command == "evolve":
        _option(parser, "--to N", _whole(limits.GENERATION), "the generation", required=True)
        _option(parser, "-o --output FILE", expanded, "save as .rle, .cells, .mc or .toml")
    if command == "discover":
        _option(parser, "-o --output FOLDER", expanded, "where the pieces go", required=True)
        _option(parser, "--tries N", _whole(limits.TRIES), "seeds to try (10,000)", default=10**4)
        _option(parser, "--top K", _whole(limits.TOP), "pieces to keep (10)", default=10)
    if command == "ports":
        _midi_api(parser)
    if takes_source:
        _source(parser)
    if takes_source or command == "discover":
        _music(parser)
    return parser


def parse(argv: Sequence[str]) -> argparse.Namespace:
    words: list[str] = []
    for word in argv:  # argparse would take a value such as -3,-2 for an option.
        if re.match(r"-[0-9]", word) and words and re.fullmatch(r"--?[a-z][a-z-]*", words[-1]):
            words[-1] += f"={word}"
        else:
            words.append(word)
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    command = words.pop(0) if words and words[0] in COMMANDS else WINDOW
    parser = _parser(command)
    try:
        args, extra = parser.parse_known_args(words)
    except _BadValue as error:
        raise InputError(str(error)) from None
    if extra:
        parser.error(_unexpected(extra[0], args, parser))
    return args


def _unexpected(word: str, args: argparse.Namespace, parser: _Parser) -> str:
    if args.command == WINDOW and args.source in COMMANDS:
        return f"the command must come first, as in `lifemusic {args.source} SOURCE ...`"
    if args.command == WINDOW and args.source and (near := suggestion(args.source, COMMANDS)):
        return f"unknown command {args.source!r}{near}"
    if word.startswith("-"):
        flags = re.findall(r"--[a-z][a-z-]+", parser.format_help())
        return f"unknown option {word}{suggestion(word.partition('=')[0], flags)}"
    return f"unexpected {word!r}; quote a name that has spaces"
