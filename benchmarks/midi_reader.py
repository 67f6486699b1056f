"""Reads a .mid with mido alone, so that a fault in lifemusic's reader cannot hide itself."""

import contextlib
import io
import re
from bisect import bisect_left
from collections import defaultdict, deque
from pathlib import Path
from typing import NamedTuple

import mido

from lifemusic.cli.dispatch import main

DRUM_CHANNEL = 9


class Note(NamedTuple):
    tick: int
    length: int
    pitch: int
    velocity: int = 64
    track: int = 0
    channel: int = 0


class Score(NamedTuple):
    """Tempos, meters, keys and markers are lists of a tick and a value, in order."""

    beat: int
    notes: list
    tempos: list
    meters: list
    keys: list
    markers: list


def read(path) -> Score:
    """Read a file, or the first sequence with notes of a type 2 file.

    A note-off ends the oldest note of its key, and the end of a track ends the rest. A length
    includes the time for which the sustain pedal holds the note.
    """
    # Some real files give a key signature's mode as 255, which mido refuses.
    data = re.sub(rb"(?s)(\xff\x59\x02.)\xff", rb"\1\0", Path(path).read_bytes())
    file = mido.MidiFile(file=io.BytesIO(data), clip=True)
    notes, tempos, meters, keys, markers = [], [], [], [], []
    pedals = defaultdict(list)
    for number, track in enumerate(file.tracks):
        tick, down = 0, defaultdict(deque)
        for message in track:
            tick += message.time
            if message.type == "note_on" and message.velocity:
                note = Note(tick, 0, message.note, message.velocity, number, message.channel)
                down[message.channel, message.note].append(note)
            elif message.type in ("note_on", "note_off"):
                if held := down[message.channel, message.note]:
                    note = held.popleft()
                    notes.append(note._replace(length=tick - note.tick))
            elif message.is_cc(64) or message.is_cc(121):
                pedals[message.channel].append((tick, message.is_cc(64) and message.value >= 64))
            elif message.type == "set_tempo":
                tempos.append((tick, message.tempo))
            elif message.type == "time_signature":
                meters.append((tick, (message.numerator, message.denominator)))
            elif message.type == "key_signature":
                keys.append((tick, message.key))
            elif message.type == "marker":
                markers.append((tick, message.text))
        notes += [n._replace(length=tick - n.tick) for held in down.values() for n in held]
        if file.type == 2 and notes:
            break
    changes = [(0, 500_000), *tempos], [(0, (4, 4)), *meters], [(0, "C"), *keys], markers
    in_order = (sorted(each, key=lambda change: change[0]) for each in changes)
    return Score(file.ticks_per_beat, sorted(pedalled(notes, pedals)), *in_order)


def pedalled(notes, pedals):
    """Yield notes that last until their channel's pedal lifts, or their key is struck again."""
    end, again = max((note.tick + note.length for note in notes), default=0), {}
    for moves in pedals.values():
        moves.sort(key=lambda move: move[0])
    for note in sorted(notes, reverse=True):
        moves, key, up = pedals[note.channel], (note.channel, note.pitch), note.tick + note.length
        at = bisect_left(moves, up, key=lambda move: move[0])
        if at and moves[at - 1][1] and note.channel != DRUM_CHANNEL:
            lift = next((tick for tick, is_down in moves[at:] if not is_down), end)
            up = max(up, min(lift, again.get(key, lift)))
        again[key] = note.tick
        yield note._replace(length=up - note.tick)


def in_force(changes, tick):
    """Return the last change at or before a tick."""
    return [change for change in changes if change[0] <= tick][-1]


def pitched(notes):
    return [note for note in notes if note.channel != DRUM_CHANNEL]


def run(*arguments):
    """Run a lifemusic command quietly. If it fails, raise what it said."""
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        code = main([str(argument) for argument in arguments])
    if code:
        raise RuntimeError(said.getvalue().strip())
