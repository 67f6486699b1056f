"""The argument parser. The flags of settings, outputs and clocks come from their tables."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

from lifemusic import limits
from lifemusic.composer.choices import CHOICES, MOODS
from lifemusic.editing.styles import STYLES
from lifemusic.errors import InputError, one_of, suggestion
from lifemusic.formats.exports.table import LISTING
from lifemusic.formats.exports.video import SIZES, parse_size
from lifemusic.formats.files import expanded
from lifemusic.formats.tunes.midi_tune import parse_bars
from lifemusic.life.rule import parse_rule, parse_wrap
from lifemusic.midi.ports import APIS
from lifemusic.piece.piece import PIECE_SETTINGS
from lifemusic.piece.settings import Setting, Switch, Text
from lifemusic.piece.voice import VOICE_SETTINGS
from lifemusic.playback.clocks.clock import Clock
from lifemusic.playback.clocks.table import CLOCKS
from lifemusic.playback.outputs.output import Output
from lifemusic.playback.outputs.speaker import SoundFontSpeaker
from lifemusic.playback.outputs.table import OUTPUTS
from lifemusic.values import parse_point, parse_whole

COMMANDS = {
    "show": "print variations",
    "play": "play without a window, animated when in a terminal",
    "export": "write a .mid a generation or section, or all in one file",
    "compose": "make a whole song from a drawn line, any cells or a tune",
    "evolve": "give the population at a generation, and save the pattern",
    "discover": "search for seeds that sound good",
    "patterns": "list the patterns of the library",
    "styles": "list the styles",
    "ports": "list the MIDI ports",
    "controls": "list what a knob or OSC can reach",
}
WINDOW = "window"

_SOURCE = "a library name, a pattern file, a piece, a .mid file, - for standard input, or random"
_OVERVIEW = """Conway's Game of Life as a musical instrument. Try:

  lifemusic                             open the window: M plays, J makes a song
  lifemusic pulsar                      open it on a ready-made pattern
  lifemusic tune.mid                    or on a tune of your own
  lifemusic play glider                 play in the terminal
  lifemusic play glider --port NAME     play to a synth or a DAW
  lifemusic export pulsar -o pulsar     write a .mid for each variation
  lifemusic compose hill -o song.mp3    make a song: .mid, .wav and .mp4 too

usage: lifemusic [COMMAND] [SOURCE] [options]

A SOURCE is a pattern's name, a pattern file, a saved piece, a .mid file, or
the word random. With no COMMAND, the window opens.

commands:
{commands}

common options:
  --style NAME  such as pop, waltz or lofi
  --bpm N       the tempo
  --key KEY     such as "D minor"
  --port NAME   play to a MIDI port, in place of the built-in synth
  --version     print the version

`lifemusic help COMMAND` lists all of a command's options, and
`lifemusic help window` those of the window."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        more = f"{self.prog} --help" if self.add_help else f"lifemusic help {WINDOW}"
        raise InputError(f"{message}; see `{more}`")


class _Overview(argparse.Action):
    """`lifemusic --help`, which is one screen, and leaves the options to each command's help."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        commands = "\n".join(f"  {name:10}{text}" for name, text in COMMANDS.items())
        print(_OVERVIEW.format(commands=commands))
        parser.exit()


class _BadValue(Exception):
    """An InputError in a form that argparse passes on, as it would reword a ValueError."""


def _option(group: Any, flags: str, read: Callable[[str], Any], text: str, **more: Any) -> None:
    """Add an option that takes a value. `flags` ends in its metavar, as in "-o --output PATH"."""
    *names, value = flags.split()

    def checked(typed: str) -> Any:
        try:
            return read(typed)
        except InputError as error:
            raise _BadValue(f"{names[-1]}: {error}") from None

    group.add_argument(*names, metavar=value, type=checked, help=text, **more)


def _whole(limit: limits.Limit) -> Callable[[str], int]:
    return lambda text: limit.check(parse_whole(text))


def _source(parser: _Parser) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help=_SOURCE)
    group = parser.add_argument_group("the source")
    _option(group, "--at X,Y", parse_point, "put the pattern's lower-left corner here")
    _option(group, "--diameter N", _whole(limits.DIAMETER), "random fills -N..N (20)")
    _option(group, "--notes TEXT", str, 'a tune in place of SOURCE: "C5 E5+G5 . G5:2"')
    _option(group, "--track TRACK", str, "the number or name of a .mid file's track")
    _option(group, "--bars A-B", parse_bars, "the bars of a .mid file, such as 5-8")
    group.add_argument("--hold", action="store_true", help="keep the theme's cells alive")


def _start(text: str) -> int | str:
    return text if re.match(r"[^\W\d]", text) else limits.GENERATION.check(parse_whole(text))


def _span(parser: _Parser, default: str) -> None:
    count, text = _whole(limits.GENERATIONS), "the first generation, such as 1e12 (0), or a section"
    _option(parser, "--from N", _start, text, dest="first")
    _option(parser, "-n --generations K", count, f"how many generations ({default})")


def _music(parser: _Parser) -> None:
    group = parser.add_argument_group("the world")
    _option(
        group, "--rule RULE", parse_rule, "HighLife, 'Open Chords', B36/S23, B2-a/S12 and the like"
    )
    _option(group, "--wrap WxH", parse_wrap, "make the world a torus")
    _option(group, "--max-memory MB", _whole(limits.MEMORY_MB), "for the engine (1024)")

    group = parser.add_argument_group("the piece")
    _option(group, "--style NAME", lambda text: one_of("style", text, STYLES), ", ".join(STYLES))
    _settings(group, PIECE_SETTINGS)
    _settings(parser.add_argument_group("the first voice"), VOICE_SETTINGS)


def _settings(group: Any, table: Mapping[str, Setting]) -> None:
    for key, setting in table.items():
        if setting.flag is None:
            continue
        flag, text = "--" + key.replace("_", "-"), setting.help[0].lower() + setting.help[1:]
        if isinstance(setting, Switch):
            text += " (on)" if setting.default else ""
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
            continue
        if isinstance(setting, Text) and (setting.choices or setting.other):
            text += ": " + ", or ".join(filter(None, [", ".join(setting.choices), setting.other]))
        if default := setting.inherited or setting.default:
            text += f" ({default:g})" if isinstance(default, float) else f" ({default})"
        *others, value = setting.flag.split()
        _option(group, " ".join([*others, flag, value]), setting.parse, text)


def _kind(group: Any, kind: type[Output | Clock]) -> None:
    """Add the flag of an output or a clock."""
    if " " in kind.flag:
        read = (lambda text: str(expanded(text))) if kind.flag.endswith(" FILE") else str
        _option(group, kind.flag, read, kind.help, dest=kind.__name__)
    elif kind.flag:
        group.add_argument(kind.flag, action="store_true", help=kind.help, dest=kind.__name__)


def _midi_api(group: Any) -> None:
    _option(
        group, "--midi-api NAME", lambda text: one_of("MIDI system", text, APIS), ", ".join(APIS)
    )


def _output(parser: _Parser) -> None:
    group = parser.add_argument_group("the output (the built-in synth unless one is named)")
    for output in OUTPUTS:
        _kind(group, output)
    _midi_api(group)
    group.add_argument("--send-clock", action="store_true", help="send Start, clock and Stop")
    for clock in CLOCKS:
        _kind(group, clock)
        for name, _, text in clock.offers:
            group.add_argument(f"--{name}", action="store_true", help=text, dest=name)
    _option(group, "--midi-in PORT", str, "plant the keys of a keyboard at the playhead")
    _option(group, "--route VOICE=PORT", str, "send a voice to its own output", action="append")
    text = "how many milliseconds late the main output sounds, or the one named"
    _option(group, "--latency [OUTPUT=]MS", str, text, action="append")
    _option(group, "--map FILE", expanded, "the knobs and pads to use, in place of those learnt")
    _option(
        group, "--osc [HOST:]PORT", str, "take OSC messages, on loopback unless a host is given"
    )


def _parser(command: str) -> _Parser:
    takes_source = command in (WINDOW, "show", "play", "export", "compose", "evolve")
    operands = "[SOURCE] " if takes_source else ""
    parser = _Parser(
        prog="lifemusic" if command == WINDOW else f"lifemusic {command}",
        usage=f"%(prog)s {operands}[options]",
        description=COMMANDS.get(command, "open the window"),
        allow_abbrev=False,
        add_help=command != WINDOW,
    )
    parser.set_defaults(command=command)
    if command == WINDOW:
        parser.add_argument("-h", "--help", action=_Overview, nargs=0, help="show the overview")
        parser.add_argument("--version", action="store_true", help="print the version")
    if command in (WINDOW, "play"):
        _span(parser, "until stopped")
        _output(parser)
    if command in ("show", "export"):
        _span(parser, "8")
    if command in ("show", "evolve", "discover"):
        parser.add_argument("--json", action="store_true", help="print JSON, an object a line")
    if command == "export":
        text = f"a folder for a .mid a generation, or one file: {LISTING}"
        _option(parser, "-o --output PATH", str, text, required=True)
        text = "join its end to its start; with --from SECTION, of that section alone"
        parser.add_argument("--loop", action="store_true", help=text)
        parser.add_argument("--stems", action="store_true", help="add a sound file for each voice")
    if command == "compose":
        text = f"the song as .toml, a folder for a .mid a section, or one file: {LISTING}"
        _option(parser, "-o --output PATH", str, text, required=True)
        _option(parser, "--form FORM", str, 'the order of the sections, such as "A A B A"')
        _option(parser, "--mood MOOD", CHOICES["mood"].parse, ", ".join(MOODS))
        _option(parser, "--minutes N", CHOICES["minutes"].parse, "about how long it lasts (2.5)")
        _option(parser, "--seconds N", CHOICES["seconds"].parse, "exactly how long its sound lasts")
        text = "no intro or ending, and a file that joins its own start"
        parser.add_argument("--loop", action=argparse.BooleanOptionalAction, help=text)
        _option(
            parser, "--redo SECTION", str, "a new take of a section, such as B", action="append"
        )
    if command in ("export", "compose"):
        _option(parser, SoundFontSpeaker.flag, expanded, SoundFontSpeaker.help)
        text = f"of a video or GIF: {', '.join(SIZES)}, or pixels such as 1920x1080"
        _option(parser, "--size SIZE", parse_size, text)
        _option(parser, "--title TEXT", str, "the song's name, for the file's tags and picture")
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


def _unquoted(argv: Sequence[str]) -> list[str]:
    """Join the words between single quotes, which cmd.exe does not treat as quotes."""
    words, rest = [], list(argv)
    while rest:
        opening = re.match(r"(--[a-z-]+=)?'", rest[0])
        ends = (n for n, word in enumerate(rest, 1) if word.endswith("'"))
        count = next(ends, 0) if opening else 0
        text = " ".join(rest[: count or 1])
        if opening and count and len(text) > opening.end() and not os.path.exists(text):
            text = (opening[1] or "") + text[opening.end() : -1]
        words.append(text)
        del rest[: count or 1]
    return words


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Return the parsed arguments, with the command's name as `command`, or raise InputError."""
    words: list[str] = []
    argv = _unquoted(argv) if sys.platform == "win32" else argv
    for word in argv:  # argparse would take a value such as -3,-2 for an option.
        if re.match(r"-[0-9]", word) and words and re.fullmatch(r"--?[a-z][a-z-]*", words[-1]):
            words[-1] += f"={word}"
        else:
            words.append(word)
    if words[:2] in (["help", WINDOW], [WINDOW, "--help"], [WINDOW, "-h"]):
        _parser(WINDOW).print_help()
        raise SystemExit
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
