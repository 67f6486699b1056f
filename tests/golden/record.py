"""Records what a release offers: python -m tests.golden.record FOLDER

Run it with that release's code on the path. What it writes is never recorded again: a later
release gets a folder of its own, and the cases here are replaced by those that are new in it.
Which song `compose` chooses is not recorded, only what that song plays once it is saved.
"""

import inspect
import json
import re
import shlex
import subprocess
import sys
import tempfile
import zlib
from dataclasses import astuple, replace
from pathlib import Path

import mido

import lifemusic
from lifemusic import Piece, Voice

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "samples"
COMMANDS = [
    "", "show", "play", "export", "compose", "evolve", "discover", "patterns", "styles", "ports",
    "controls",
]  # fmt: skip
SONG_STYLES = ["pop", "waltz", "folk", "dance", "nocturne"]
OTHER_STYLES = ["classic", "ensemble", "ambient", "mallets", "blues", "harp"]
ROLES = {
    "melody": ["flowing", "syncopated"],
    "bass": ["steady", "held", "octaves"],
    "chords": ["held", "rhythm", "offbeat", "arpeggio"],
    "drums": ["backbeat", "four-on-the-floor", "light"],
}
VARIATIONS = ["ornamented", "running", "close", "thinned", "free"]
ACCOMPANIMENTS = [
    {"meter": "4/4", "step": "1/4"},
    {"meter": "4/4", "step": "1/8", "key": "F", "chords": "I V/7 vi [ii7 V7] bVII iv:1/2 V:1/2 I"},
    {"meter": "4/4", "step": "1/16", "key": "C# minor", "chords": "i VI III V7", "swing": 0.3},
    {"meter": "3/4", "step": "1/8", "key": "E dorian", "chords": "i IV Bm7/D i"},
    {"meter": "6/8", "step": "1/8", "chords": "G Em | C D7 | % | G"},
    {"meter": "7/8", "step": "1/8t", "key": "Bb", "chords": "Imaj7 vii° V7/vi vi"},
]
CHORDS = [
    "Cmadd9 Cmmaj7 CmM7 C7b9 C° Co C°7 Co7 Cø Cø7", "I ii iii IV V vi vii°", "i II bIII #iv° V/V",
    "I6 V6/4 I/3 V/b7 ii/A", "F d g C", "c g am f", "| C G | Am:2 | F G |", "C G | Am | % | % F",
    "[C G Am] [F G C Dm Em] C:0.5 G:3/2", "1 5 6 4", "C,G,Am,F", "B♭ F♯m",
]  # fmt: skip
ODE = "E5 E F G G F E D C C D E E:1.5 D:1/2 D:2 E E F# G G F E D C C D E D:1.5 C:1/2 C:2"
TUNES = [
    "melody-over-chords", "long-and-short", "waltz", "drum-loop", "played-at-100",
    "sixteenths-become-triplets",
]  # fmt: skip
LINES = [
    *(f"acorn --style {style} -n 6" for style in SONG_STYLES),
    "acorn --style pop --key Am --meter 3/4 --bpm 90 -n 4",
    "acorn --style waltz --key 'G dorian' --chords 'i IV' --swing 0.3 -n 4",
    "acorn --style ensemble --key Eb --meter 7/8 -n 4",
    "acorn --style blues --key 'D minor' -n 6",
    "r-pentomino --from 60 --role melody --pattern syncopated --chords 'Am F C G' -n 3",
    "r-pentomino --from 60 --role chords --pattern offbeat --step 1/8. -n 3",
    "random --seed 2 --diameter 8 --rule B3/S2-i34q -n 4",
    "--notes 'C5:2 E5+G5:1/2 F#5:1/2 . Bb4:3' --hold --stray 2 -n 4",
    f"--notes '{ODE}' --style folk --hold --key D -n 3",
]


def midi_contents(path):
    """Return each track's name and its other events, as text: the tick, the kind, the values."""
    tracks = []
    for track in mido.MidiFile(path).tracks:
        tick, events, down = 0, [], {}
        for event in track:
            tick += event.time
            if event.type == "note_on":
                down[event.channel, event.note] = len(events)
                events.append(f"{tick} {event.channel + 1} {event.note} {event.velocity}")
            elif event.type == "note_off":
                events[down.pop((event.channel, event.note))] += f" {tick}"
            elif event.type == "program_change":
                events.append(f"{tick} program {event.program}")
            elif event.type == "set_tempo":
                events.append(f"{tick} tempo {event.tempo}")
            elif event.type == "marker":
                events.append(f"{tick} {event.text}")
        tracks.append([track.name, ",".join([*events, f"{tick} end"])])
    return tracks


def signatures():
    """Return the parameters of every public function, class and method, and the attributes."""
    found = {}
    for name in lifemusic.__all__:
        thing = getattr(lifemusic, name)
        members = vars(thing).items() if isinstance(thing, type) else ()
        public = {f"{name}.{key}": value for key, value in members if not key.startswith("_")}
        for path, value in ({name: thing} | public).items():
            made_by_us = path in ("LifeMusicError", "Playback")
            parameters = () if made_by_us or not callable(value) else _parameters(value)
            found[path] = list(parameters)
    return found


def _parameters(function):
    for each in inspect.signature(function).parameters.values():
        default = "(Voice(),)" if isinstance(each.default, tuple) and each.default else each.default
        yield [each.name, each.kind.name, None if default is each.empty else repr(default)]


def flags(help_text):
    """Return each flag that a command's help lists, and whether it takes a value."""
    found = {}
    for names in re.findall(r"(?m)^  (-\S+(?: \S+)*)", help_text):
        takes_value = not all(word.startswith("-") for word in names.split())
        found |= dict.fromkeys(re.findall(r"(?<!\S)--?[a-z][a-z-]*", names), takes_value)
    return found


def sources(piece, generations):
    """Return a checksum of all that `notes` says of each note: its cell, voice, time and so on."""
    rows = map(astuple, lifemusic.notes(piece, generations=generations))
    rounded = [[round(each, 6) if type(each) is float else each for each in row] for row in rows]
    return zlib.crc32(json.dumps(rounded).encode())


def addresses(listing):
    """Return what each address in the output of `lifemusic controls` takes."""
    return {line[:22].strip(): line[22:58].strip() for line in listing.splitlines()}


def _run(*words):
    command = [sys.executable, "-m", "lifemusic", *map(str, words)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def _songs(scratch):
    for style, source in zip(
        SONG_STYLES, ("glider", "acorn", "lwss", "r-pentomino", "pulsar"), strict=True
    ):
        yield f"composed {style}", lifemusic.compose(lifemusic.load(source), style=style)
    acorn = lifemusic.load("acorn")
    for style in OTHER_STYLES:
        yield f"composed {style}", lifemusic.compose(acorn, style=style, minutes=0.75)
    given = {"key": "B dorian", "meter": "5/4", "form": "intro A A' B", "minutes": 1}
    yield "composed to order", lifemusic.compose(acorn, **given)
    for name, words in {
        "typed notes": ["--notes", ODE],
        "typed notes with a band": ["--notes", ODE, "--style", "pop", "--minutes", 3],
        "a .mid": [SAMPLES / "melody-over-chords.mid"],
        "a waltz": [SAMPLES / "waltz.mid", "--style", "waltz"],
    }.items():
        _run("compose", *words, "-o", scratch / "made.toml")
        yield f"variations on {name}", lifemusic.load_piece(scratch / "made.toml")
    for path in (SAMPLES / "song-v2.toml", *sorted(ROOT.glob("examples/*.toml"))):
        if lifemusic.load_piece(path).form:
            yield path.name, path


def _pieces(scratch):
    for name, song in _songs(scratch):
        yield name, song, 1
    yield "tune-v2.toml", SAMPLES / "tune-v2.toml", 4
    for name in TUNES:
        _run("export", SAMPLES / f"{name}.mid", "--hold", "-o", scratch / "made.toml")
        yield f"imported {name}", lifemusic.load_piece(scratch / "made.toml"), 3
    for style in SONG_STYLES:
        yield f"{style} without end", lifemusic.style(style, lifemusic.load("glider")), 16
    soup = lifemusic.load("r-pentomino").advance(110)
    for role, pattern in ((name, each) for name in ROLES for each in ROLES[name]):
        for settings in map(dict, ACCOMPANIMENTS):
            step, octave = settings.pop("step"), {"bass": 2, "chords": 3}.get(role, 4)
            voice = Voice(role=role, pattern=pattern, step=step, octave=octave, last_column=23)
            piece = Piece(soup, [voice], revive=True, **settings)
            yield f"{role} {pattern} in {piece.meter} by {step}", piece, 6
    tall = Voice(role="melody", y=-20, x=-20, rows=48, octave=1, last_column=47)
    yield "a melody of 48 rows", Piece(soup, [tall]), 3
    _run("export", "--notes", ODE, "--step", "1/4", "--hold", "-o", scratch / "made.toml")
    for tune in (scratch / "made.toml", SAMPLES / "tune-v2.toml"):
        theme = lifemusic.load_piece(tune)
        for pattern in VARIATIONS:
            voices = [replace(theme.voices[0], role="variation", pattern=pattern)]
            piece = replace(theme, voices=[*voices, *theme.voices[1:]], chords="I IV V I")
            yield f"variation {pattern} of {tune.name}", piece, 6
    short = [Voice(x=-4, last_column=7, step="1/8"), Voice(x=-2, instrument="bass", octave=2)]
    for chords in CHORDS:
        for key in (None, "G minor"):
            yield f"{chords} in {key}", Piece(soup, short, chords=chords, key=key), 12


def _write(path, cases):
    with path.open("x", encoding="utf-8") as file:
        file.writelines(json.dumps(case) + "\n" for case in cases)


def _piece_cases(scratch):
    saved, notes = scratch / "piece.toml", scratch / "notes.mid"
    for name, piece, generations in _pieces(scratch):
        if isinstance(piece, Path):
            saved.write_bytes(piece.read_bytes())
        else:
            lifemusic.save(piece, saved)
        opened = lifemusic.load_piece(saved)
        lifemusic.export(opened, notes, generations=generations)
        case = {"name": name, "generations": generations, "piece": saved.read_text("utf-8")}
        yield case | {"sources": sources(opened, generations), "tracks": midi_contents(notes)}


def _command_cases(scratch):
    for line in LINES:
        _run("export", *shlex.split(line), "-o", scratch / "notes.mid")
        yield {"name": line, "tracks": midi_contents(scratch / "notes.mid")}


def record(folder, scratch):
    _write(folder / "pieces.jsonl", _piece_cases(scratch))
    _write(folder / "commands.jsonl", _command_cases(scratch))
    _write(
        folder / "signatures.jsonl",
        ({"name": name, "parameters": each} for name, each in signatures().items()),
    )
    _write(
        folder / "flags.jsonl",
        ({"name": name, "flags": flags(_run(*name.split(), "-h"))} for name in COMMANDS),
    )
    _write(folder / "addresses.jsonl", [{"name": "all", "takes": addresses(_run("controls"))}])


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        record(Path(sys.argv[1]), Path(temporary))
