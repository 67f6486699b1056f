"""Drawings beside their songs: python -m benchmarks.piano_rolls FILE.png [STYLE [STROKE ...]]

Each row has the first verse, the chorus and the bridge. A note outside its chord is paler.
"""

import sys

from matplotlib.figure import Figure

import lifemusic
from benchmarks.strokes import stroke
from lifemusic.graphics import palette
from lifemusic.music.song import Song
from lifemusic.theory.chords import chord_name
from lifemusic.theory.key import parse_key

SECTIONS = {"A1": "verse", "B": "chorus", "C": "bridge"}
GROUND, TEXT, TUNE, CELLS, FAINT = (
    "#{:02x}{:02x}{:02x}".format(*colour)
    for colour in (palette.GROUND, palette.TEXT, palette.ACCENT, palette.NEWBORN, palette.FAINT)
)


def draw_song(axes, song):
    clips = {clip.placement.entry.name: clip for clip in Song(song).clips()}
    for left, (name, label) in zip(range(0, 24, 8), SECTIONS.items(), strict=True):
        clip, key = clips[name], parse_key(song.key)
        bar, harmony = clip.context.meter.bar_ticks, clip.parts[0].voice.tuning.harmony
        axes.axvline(left, color=FAINT, linewidth=0.8)
        axes.text(left + 0.1, 89, f"{label}, generation {clip.state.world.generation}", color=TEXT)
        for tick, chord in zip(harmony.starts, harmony.chords, strict=True):
            axes.text(left + tick / bar + 0.05, 52, chord_name(chord, key), color=CELLS, size=6)
        for note in (note for note in clip.notes if not note.voice):
            chord = harmony.chords[harmony.index_at(clip.context, note.tick)]
            start, length = (note.tick - clip.state.tick) / bar, (note.end_tick - note.tick) / bar
            alpha = 1 if note.pitch % 12 in chord.classes else 0.55
            axes.barh(note.pitch, length - 0.02, 1.5, left + start, color=TUNE, alpha=alpha)
    axes.set(xlim=(0, 24), ylim=(51, 93))


def picture(style, numbers):
    figure = Figure((15, 1.45 * len(numbers)), facecolor=GROUND, layout="constrained")
    rows = figure.subplots(len(numbers), 2, width_ratios=(1, 5), squeeze=False)
    for (drawing, roll), number in zip(rows, numbers, strict=True):
        song = lifemusic.compose(lifemusic.World(cells := stroke(number)), style=style)
        drawing.scatter(*zip(*cells, strict=True), marker="s", s=10, color=CELLS, linewidths=0)
        drawing.set(xlim=(-1, 40), ylim=(-1, 20), aspect="equal")
        drawing.text(0, 17.5, f"{song.key}, {song.bpm:g} bpm", color=TEXT)
        draw_song(roll, song)
        drawing.set_axis_off()
        roll.set_axis_off()
    return figure


if __name__ == "__main__":
    path, style, *numbers = *sys.argv[1:], *["pop"][len(sys.argv) - 2 :]
    picture(style, list(map(int, numbers or range(12)))).savefig(path)
