"""Records what a release offers: python -m tests.golden.record FOLDER

Run it with that release's code on the path. It uses only public names and the command line, and
what it writes is never recorded again: a later release gets a folder of its own.
"""

import inspect
import json
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import mido

import lifemusic
from lifemusic import Piece, Voice, World

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMANDS = ["", "show", "play", "export", "evolve", "discover", "patterns", "styles", "ports"]
STYLES = ["classic", "ensemble", "ambient", "mallets", "blues", "harp"]
SCALES = [
    "major", "minor", "dorian", "phrygian", "lydian", "mixolydian", "locrian", "major-pentatonic",
    "minor-pentatonic", "blues", "harmonic-minor", "whole-tone", "chromatic", "thirds", "drums",
    "ionian", "aeolian", "natural-minor", "pentatonic", "pentatonic-major", "pentatonic-minor",
    "wholetone", "stacked-thirds", "0,3,7", "2 2 3 2 3", "0,1,17",
]  # fmt: skip
QUALITIES = [
    "", "maj", "M", "m", "min", "-", "5", "6", "m6", "7", "m7", "min7", "-7", "maj7", "M7", "9",
    "m9", "maj9", "add9", "sus2", "sus4", "sus", "7sus4", "dim", "dim7", "m7b5", "aug", "+",
]  # fmt: skip
SETTINGS = {
    "name": ["tune"],
    "x": [-3],
    "y": [4],
    "last_column": [0, 20],
    "rows": [1, 40],
    "root": ["F#", "Bb2"],
    "octave": [-1, 9],
    "octaves": [1, 3],
    "chords": ["1 2 3 4 5 6 7", "C/G F#m Bb7/D", ""],
    "step": [f"1/{n}{t}" for n in (1, 2, 4, 8, 16, 32) for t in ("", "t")],
    "gate": [0.05, 0.6, 16],
    "swing": [0.33, 0.75],
    "trim": [False],
    "repeats": [3],
    "direction": ["backward", "bounce"],
    "max_notes": [1, 3],
    "tie": [True],
    "newborn": [True],
    "dynamics": [True],
    "stray": [0, 2],
    "instrument": ["bell", "mallet", "pluck", "pad", "bass", "drums", "none", "40"],
    "channel": [7, 10],
    "volume": [0, 127],
    "mute": [True],
}
LINES = [
    "glider -n 60",
    "glider --follow --from 1e15",
    "pentagenarian --revive --seed 7 -n 12",
    "blinker --revive --from 5000 -n 3",
    "acorn --style ensemble --from 70 -n 4",
    "acorn --style harp --from 5000 -n 4",
    "acorn --style mallets --root D --scale dorian --bpm 133.5 -n 4",
    "r-pentomino --from 30 --max-notes 1 --swing 0.2 --dynamics -n 4",
    "r-pentomino --from 30 --newborn --tie --no-trim -d 12 -n 4",
    "random --seed 3 --diameter 6 --at 2,1 --rule highlife --wrap 20x12 -n 6",
    "pulsar --hold -n 4",
    "--notes 'C5 E5+G5 . G5 A5 G5 E5 .' --hold --stray 2",
    "--notes 'D4 F#4 A4 . D5' --step 1/8 --style ensemble --hold",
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


def _run(*words):
    command = [sys.executable, "-m", "lifemusic", *map(str, words)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def _pieces(scratch):
    soup = lifemusic.load("r-pentomino").advance(40)
    ladder = World([(x, y) for x in range(4) for y in range(x, 15, 4)])
    for scale in SCALES:
        yield f"scale {scale}", Piece(ladder, [Voice(scale=scale, root="D4")]), 1
        yield f"degrees in {scale}", Piece(ladder, [Voice(scale=scale, chords="2 5 7")]), 3
    for quality in QUALITIES:
        yield f"chord Eb{quality}", Piece(ladder, [Voice(chords=f"Eb{quality} g{quality}")]), 2
    first = Voice(last_column=11, step="1/8")
    second = Voice(x=2, last_column=8, step="1/8t", octave=3, max_notes=2)
    for key, values in SETTINGS.items():
        for value in values:
            one, other = (replace(voice, **{key: value}) for voice in (first, second))
            yield f"{key} {value}", Piece(soup, [one]), 3
            yield f"{key} {value} in voice 2", Piece(soup, [replace(first, max_notes=1), other]), 3
    for style in STYLES:
        for source in ("glider", "acorn"):
            yield f"{style} on {source}", lifemusic.style(style, lifemusic.load(source)), 24
    for path in sorted(EXAMPLES.glob("*.toml")):
        yield path.name, path, 16
    yield "revive", Piece(lifemusic.load("blinker"), [first], revive=True, seed=9), 24
    yield "follow", Piece(lifemusic.load("lwss"), [first, second], follow=True), 24
    yield "revive and follow", Piece(ladder, [first], revive=True, follow=True), 24
    for line in LINES[-4:]:
        _run("export", *shlex.split(line), "-o", scratch / "made.toml")
        yield f"saved from {line}", lifemusic.load_piece(scratch / "made.toml"), 12


def record(folder, scratch):
    saved, notes = scratch / "piece.toml", scratch / "notes.mid"
    with (folder / "pieces.jsonl").open("x", encoding="utf-8") as file:
        for name, piece, generations in _pieces(scratch):
            if isinstance(piece, Path):
                saved.write_bytes(piece.read_bytes())
            else:
                lifemusic.save(piece, saved)
            lifemusic.export(lifemusic.load_piece(saved), notes, generations=generations)
            case = {"name": name, "generations": generations, "piece": saved.read_text("utf-8")}
            print(json.dumps(case | {"tracks": midi_contents(notes)}), file=file)
    with (folder / "commands.jsonl").open("x", encoding="utf-8") as file:
        for line in LINES:
            _run("export", *shlex.split(line), "-o", notes)
            print(json.dumps({"name": line, "tracks": midi_contents(notes)}), file=file)
    with (folder / "signatures.jsonl").open("x", encoding="utf-8") as file:
        for name, parameters in signatures().items():
            print(json.dumps({"name": name, "parameters": parameters}), file=file)
    with (folder / "flags.jsonl").open("x", encoding="utf-8") as file:
        for name in COMMANDS:
            print(json.dumps({"name": name, "flags": flags(_run(*name.split(), "-h"))}), file=file)


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        record(Path(sys.argv[1]), Path(temporary))
