"""Ready sets of voices. Every style but classic keeps whole bars and revives itself."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lifemusic.errors import one_of
from lifemusic.life.world import World
from lifemusic.music import arrangement, timing
from lifemusic.music.piece import Piece
from lifemusic.music.voice import Voice


class Style(NamedTuple):
    about: str
    bpm: float
    voices: tuple[Voice, ...]
    revive: bool = True


_voice = partial(Voice, last_column=15, step="1/8", trim=False, dynamics=True, max_notes=1)
_pad = partial(
    _voice, name="pad", instrument="pad", step="1/2", trim=True, tie=True, max_notes=3, octave=4
)
_bass = partial(
    _voice, name="bass", instrument="bass", step="1/4", trim=True, octave=2, octaves=1, volume=88
)
_drums = partial(_voice, name="drums", instrument="drums", octaves=1, max_notes=2, trim=True)

# fmt: off
STYLES = {
    "classic": Style("One piano on the white keys, a beat a column", 120, (Voice(),), False),
    "ensemble": Style("Lead, chords, bass and drums over four minor-key bars", 108, (
        _voice(name="lead", scale="minor", root="A4", chords="1 6 3 7", volume=88, gate=0.9),
        _pad(name="chords", x=4, octave=3, volume=58),
        _bass(x=2, last_column=7, gate=0.9, octave=1),
        _drums(volume=72),
    )),
    "ambient": Style("Slow bells on newborn cells, over held pentatonic chords", 66, (
        _voice(name="bells", instrument="bell", scale="major-pentatonic", root="D4", max_notes=2,
               newborn=True, gate=4, volume=66),
        _pad(step="1/1", octave=3, octaves=2, volume=62),
        _bass(name="drone", instrument="pad", step="1/1", tie=True, last_column=6, volume=66),
    )),
    "mallets": Style("Three loops of 16, 12 and 7 steps that interlock", 96, (
        _voice(name="high", instrument="mallet", scale="0,2,3,7,8", root="E4", step="1/16",
               octaves=2, gate=2),
        _voice(name="low", instrument="mallet", x=2, last_column=11, octave=3, octaves=2, gate=2,
               max_notes=2, direction="backward", volume=72),
        _voice(name="gong", instrument="bell", x=5, last_column=6, step="1/2", octave=3, octaves=1,
               gate=2, volume=56),
    )),
    "blues": Style("A swung solo over twelve bars, with a walking bass", 116, (
        _voice(name="solo", scale="blues", root="C4", octaves=2, swing=0.33, gate=0.85, volume=90),
        _voice(name="guitar", instrument="pluck", step="1/4", x=3, last_column=7, trim=True,
               octave=3, max_notes=3, gate=0.6, volume=62,
               chords="C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 G7"),
        _bass(gate=0.9, chords="C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 G7"),
        _drums(swing=0.33, volume=66),
    )),
    "harp": Style("Rippling triplets through four major-key chords", 76, (
        _voice(name="harp", instrument="pluck", scale="major", root="G3", chords="1 5 6 4",
               step="1/8t", last_column=23, octaves=3, gate=3, volume=84),
        _pad(step="1/1", x=6, last_column=8, octave=3, volume=50),
    )),
}
# fmt: on


def style(name: str, world: World) -> Piece:
    """Return a piece that plays a world in a style. `lifemusic styles` lists them."""
    return restyled(Piece(world), name)


def restyled(piece: Piece, name: str) -> Piece:
    """Give a piece a style's voices. One made from a theme keeps its tune and its tempo."""
    chosen = STYLES[one_of("style", name, STYLES)]
    piece = arrangement.with_voices(piece, _voices(piece, chosen))
    return piece if piece.theme else replace(piece, bpm=chosen.bpm, revive=chosen.revive)


def _voices(piece: Piece, chosen: Style) -> tuple[Voice, ...]:
    voices = chosen.voices
    if not piece.theme:
        return _in_whole_bars(voices[0], piece.meter), *voices[1:]
    tune = replace(piece.voices[0], instrument=voices[0].instrument, dynamics=voices[0].dynamics)
    return tune, *(replace(voice, chords=None, swing=0.0) for voice in voices[1:])


def _in_whole_bars(voice: Voice, meter: str) -> Voice:
    """Return a voice whose strip, if untrimmed, is whole bars and about as long as it was."""
    step, bar = timing.STEPS[voice.step], timing.parse_meter(meter).bar_ticks
    unit = math.lcm(step, bar) // step
    steps = unit * max(round((voice.last_column + 1) / unit - 0.25), 1)
    return voice if voice.trim else replace(voice, last_column=steps - 1)


def with_meter(piece: Piece, meter: str) -> Piece:
    """Return a piece in another meter. If it has a style's voices, they still keep whole bars."""
    name, changed = style_of(piece), replace(piece, meter=meter)
    return replace(changed, voices=_voices(changed, STYLES[name])) if name else changed


def style_of(piece: Piece) -> str | None:
    """Return the style whose voices a piece has, if there is one."""
    return next((n for n, each in STYLES.items() if _voices(piece, each) == piece.voices), None)
