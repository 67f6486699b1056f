"""Whether a band plays an arrangement: python -m benchmarks.band [SONGS [STYLE ...]]

People's figures are of 99 pieces of game music, by the authors credited in Debian's freedink-data,
openttd-openmsx, planetblupi-music-midi and simutrans-data.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import mido

import lifemusic
from benchmarks.common import Target, report_medians
from benchmarks.midi_reader import DRUM_CHANNEL
from benchmarks.strokes import stroke
from benchmarks.tunes import WITH_TUNES

TARGETS = {
    "parts": Target((4, 6, 12), least=5),
    "occasional parts": Target((0, 1, 5), least=1),
    "line-ups": Target((1, 4, 12), least=4),
    "top instrument's share": Target((0.37, 0.68, 1), most=0.8),
    "commonest rhythm's share": Target((0.17, 0.51, 0.93), most=0.7),
    "mix settings": Target((7, 20, 332), least=12),
}
_MIX_CONTROLLERS = (7, 10, 11, 91, 93)
_LONGEST_S, _FEWEST_NOTES, _BLOCK_BARS = 180, 8, 4


class Onset(NamedTuple):
    bar: int
    sixteenth: int
    pitch: int


def read(path):
    """Return the first three minutes' onsets, by channel and program, and their mix settings."""
    file, parts, settings, programs = mido.MidiFile(path), defaultdict(list), set(), Counter()
    tempo, bar_sixteenths, bars, seconds = 500_000, 16, 0, 0
    for message in mido.merge_tracks(file.tracks):
        seconds += mido.tick2second(message.time, file.ticks_per_beat, tempo)
        bars += 4 * message.time / file.ticks_per_beat / bar_sixteenths
        if seconds > _LONGEST_S:
            break
        match message.type:
            case "set_tempo":
                tempo = message.tempo
            case "time_signature":
                bars, bar_sixteenths = round(bars), 16 * message.numerator // message.denominator
            case "program_change" if message.channel != DRUM_CHANNEL:
                programs[message.channel] = message.program
            case "control_change" if message.control in _MIX_CONTROLLERS:
                settings.add((message.channel, message.control, message.value))
            case "note_on" if message.velocity:
                place = divmod(round(bars * bar_sixteenths), bar_sixteenths)
                parts[message.channel, programs[message.channel]].append(
                    Onset(*place, message.note)
                )
    return parts, settings


def in_blocks(parts):
    """Return each part's pitches in each whole block of four bars."""
    bars = [onset.bar for onsets in parts.values() for onset in onsets]
    first, count = min(bars), max((max(bars) - min(bars) + 1) // _BLOCK_BARS, 1)
    blocks = defaultdict(lambda: defaultdict(list))
    for part, onsets in parts.items():
        for onset in onsets:
            blocks[(onset.bar - first) // _BLOCK_BARS][part].append(onset.pitch)
    return [blocks[number] for number in range(count)]


def commonest_rhythm(onsets):
    """Return the share of a part's bars that have its commonest rhythm."""
    bars = defaultdict(frozenset)
    for onset in onsets:
        bars[onset.bar] |= {onset.sixteenth}
    return max(Counter(bars.values()).values()) / len(bars)


def figures(path):
    """Return the measures of a .mid. A part counts if it has eight notes."""
    parts, settings = read(path)
    band = {part for part, onsets in parts.items() if len(onsets) >= _FEWEST_NOTES}
    blocks, on_top = in_blocks(parts), Counter()
    for block in blocks:
        heights = [
            (mean(pitches), program)
            for (channel, program), pitches in block.items()
            if channel != DRUM_CHANNEL
        ]
        if heights:
            on_top[max(heights)[1]] += 1
    return {
        "parts": len(band),
        "occasional parts": sum(mean(part in each for each in blocks) <= 0.5 for part in band),
        "line-ups": len({frozenset(band & block.keys()) for block in blocks if block}),
        "top instrument's share": max(on_top.values()) / len(blocks),
        "commonest rhythm's share": median(commonest_rhythm(parts[part]) for part in band),
        "mix settings": len(settings),
    }


def measured(style, number, path):
    lifemusic.export(lifemusic.compose(lifemusic.World(stroke(number)), style=style), path)
    return figures(path)


if __name__ == "__main__":
    songs = range(int(sys.argv[1]) if sys.argv[1:] else 25)
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or WITH_TUNES:
            found = [measured(name, number, Path(scratch, "song.mid")) for number in songs]
            report_medians(name, found, TARGETS)
