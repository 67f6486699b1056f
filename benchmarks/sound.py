"""How composed songs sound, and their balance: python -m benchmarks.sound [SONGS [STYLE ...]]

People's figures are of 26 recordings, by the authors credited in Debian's singularity-music,
hyperrogue-music, drascula-music, extremetuxracer-data, xmoto-data, frozen-bubble-data and
freedink-data. The General MIDI synth is FluidR3, from Debian's fluid-soundfont-gm.
"""

import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

import lifemusic
from benchmarks import meters
from benchmarks.common import Target, report_medians
from benchmarks.strokes import stroke
from benchmarks.tunes import WITH_TUNES
from lifemusic.audio import offline, rendering
from lifemusic.formats.exports.format import Excerpt
from lifemusic.formats.exports.midi import encoded
from lifemusic.music.play_state import PlayState

TARGETS = {
    "LUFS": Target((-22, -16.6, -12), -20, -14),
    "true peak, dB": Target((-8.4, -0.4, 0.8), most=-1),
    "width above 300 Hz, dB": Target((-13, -6.4, -0.6), -11, -2),
    "flatness, dB": Target((-24, -15, -5), least=-25),
    "centroid, Hz": Target((567, 1580, 3356), least=900),
    "air, dB": Target((-39, -26, -16.5), least=-36),
}
BALANCE = {
    "tune over the rest, LU": Target(least=-4, most=6),
    "the same in mono": Target(least=-4, most=6),
    "the tune's loss in mono, LU": Target(most=1),
}
FLUID_R3 = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")
_LONGEST_S = 180


def rendered(clips):
    """Return the first three minutes of the sound of clips."""
    with closing(rendering.renderer(None, meters.RATE)) as source:
        blocks = [each.copy() for each in offline.blocks(source, clips, meters.RATE)]
    return np.concatenate(blocks)[: _LONGEST_S * meters.RATE]


def through_fluidsynth(clips):
    """Return the same of their .mid, as the fluidsynth program plays it with its own settings."""
    with tempfile.TemporaryDirectory() as scratch:
        notes, sound = Path(scratch, "a.mid"), Path(scratch, "a.wav")
        notes.write_bytes(encoded(clips))
        options = "-niq", "-r", str(meters.RATE), "-O", "float", "-F", sound
        subprocess.run(["fluidsynth", *options, FLUID_R3, notes], check=True)
        return soundfile.read(sound, _LONGEST_S * meters.RATE)[0]


def only(clip, tune):
    """Return a clip with only the tune's notes, whichever voices have it, or only the others."""
    leads = [part.voice.settings.role in ("tune", "melody") for part in clip.parts]
    return replace(clip, notes=tuple(note for note in clip.notes if leads[note.voice] == tune))


def balance(clips, render):
    """Measure the tune and the rest as each sounds with the other muted."""
    sounds = [render([only(clip, tune) for clip in clips]) for tune in (True, False)]
    tune, rest = map(meters.lufs, sounds)
    mono_tune, mono_rest = (meters.lufs(meters.in_mono(each)) for each in sounds)
    return dict(zip(BALANCE, (tune - rest, mono_tune - mono_rest, tune - mono_tune), strict=True))


def song_clips(style, number):
    song = lifemusic.compose(lifemusic.World(stroke(number)), style=style)
    return list(Excerpt(song, PlayState(song.world), len(song.form)).clips())


def report(style, count):
    songs = [song_clips(style, number) for number in range(count)]
    found = [meters.figures(rendered(clips)) | balance(clips, rendered) for clips in songs]
    report_medians(style, found, TARGETS | BALANCE)
    if FLUID_R3.exists():
        found = [balance(clips, through_fluidsynth) for clips in songs]
        report_medians(f"{style} through FluidR3", found, BALANCE)
    else:
        print("Not measured through FluidR3: apt install fluid-soundfont-gm")


if __name__ == "__main__":
    for name in sys.argv[2:] or WITH_TUNES:
        report(name, int(sys.argv[1]) if sys.argv[1:] else 5)
