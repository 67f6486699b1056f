"""Clips rendered as 16-bit stereo sound."""

import wave
from contextlib import closing
from typing import BinaryIO

import numpy as np

from lifemusic.audio import offline, rendering
from lifemusic.errors import InputError
from lifemusic.formats.exports.format import Excerpt, Format
from lifemusic.music import timing
from lifemusic.music.clip import with_tempo
from lifemusic.music.song import SongStart

_RATE = 44100
_LONGEST_S = (2**30 - 2**20) / _RATE  # A .wav file counts its bytes in 32 bits.


def _check_seconds(seconds: float) -> None:
    if seconds > _LONGEST_S:
        raise InputError("a .wav file holds at most 6 hours (4 GiB); export less")


def _check_length(excerpt: Excerpt) -> None:
    """Refuse what would be too long. Where it may be, the clips are counted through."""
    if excerpt.piece.form:
        song = excerpt.song
        _check_seconds(sum(map(song.seconds, song.placements(SongStart(excerpt.place)))))
        return
    voice, context = excerpt.piece.voices[0], excerpt.state.context(excerpt.piece)
    step, tick_s = timing.STEPS[voice.step], timing.tick_seconds(context.bpm)
    _check_seconds(excerpt.count * min(step, context.meter.beat_ticks) * tick_s)
    longest = 2 * (voice.last_column + 1) * voice.repeats * step + context.meter.bar_ticks
    if excerpt.count * longest * tick_s > _LONGEST_S:
        for clip, tempo in with_tempo(excerpt.clips()):
            _check_seconds(tempo.seconds(clip.end_tick))


def _write(excerpt: Excerpt, file: BinaryIO) -> None:
    _check_length(excerpt)
    with (
        closing(rendering.renderer(excerpt.soundfont, _RATE)) as source,
        wave.open(file, "wb") as out,
    ):
        out.setparams((2, 2, _RATE, 0, "NONE", ""))
        for frames in offline.blocks(source, excerpt.clips(), _RATE):
            out.writeframesraw(np.rint(frames * 32767).astype(np.int16).tobytes())
            excerpt.report()


FORMAT = Format((".wav",), "sound", _write)
