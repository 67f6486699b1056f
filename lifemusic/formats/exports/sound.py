"""Clips rendered as stereo sound: 16-bit .wav and .flac, and the much smaller .ogg and .mp3."""

import errno
import wave
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import BinaryIO

import numpy as np

from lifemusic.audio import offline, rendering
from lifemusic.errors import InputError
from lifemusic.formats.exports import tags
from lifemusic.formats.exports.format import WHOLE_JOB, Excerpt, Format, Share, written_by_name
from lifemusic.music.clip import with_tempo
from lifemusic.music.song import SongStart
from lifemusic.runtime.arrays import Array
from lifemusic.theory import timing

_RATE = 44100
_LONGEST_S = (2**30 - 2**20) / _RATE  # A .wav file counts its bytes in 32 bits.


def _check_seconds(seconds: float) -> None:
    if seconds > _LONGEST_S:
        raise InputError("a sound or video file holds at most 6 hours; export less")


def check_length(excerpt: Excerpt) -> None:
    """Refuse an excerpt of over six hours. Its clips are computed only if it may be that long."""
    if excerpt.piece.form:
        _check_seconds(excerpt.song.length_s(SongStart(excerpt.place)))
        return
    voice, context = excerpt.piece.voices[0], excerpt.state.context(excerpt.piece)
    step, tick_s = timing.STEPS[voice.step], timing.tick_seconds(context.bpm)
    _check_seconds(excerpt.count * min(step, context.meter.beat_ticks) * tick_s)
    longest = 2 * (voice.last_column + 1) * voice.repeats * step + context.meter.bar_ticks
    if excerpt.count * longest * tick_s > _LONGEST_S:
        for clip, tempo in with_tempo(excerpt.clips()):
            _check_seconds(tempo.seconds(clip.end_tick))


def _samples(excerpt: Excerpt, share: Share = WHOLE_JOB) -> Iterator[Array]:
    check_length(excerpt)
    tail_s = excerpt.song.tail_s if excerpt.piece.form else None
    with closing(rendering.renderer(excerpt.soundfont, _RATE)) as source:
        for frames in offline.blocks(source, excerpt.clips(share), _RATE, tail_s):
            yield np.rint(frames * 32767).astype(np.int16)
            excerpt.report()


def write_wav(excerpt: Excerpt, file: BinaryIO, share: Share = WHOLE_JOB) -> float:
    """Write a .wav, and return its length in seconds."""
    with wave.open(file, "wb") as out:
        out.setparams((2, 2, _RATE, 0, "NONE", ""))
        for samples in _samples(excerpt, share):
            out.writeframesraw(samples.tobytes())
    if excerpt.title:
        tags.add_wav_title(file, excerpt.title)
    return out.getnframes() / _RATE


def _write_compressed(container: str, codec: str, excerpt: Excerpt, file: BinaryIO) -> None:
    """Write a .flac, .ogg or .mp3 through libsndfile.

    That gets a path, as it cannot report the errors of a Python file; short blocks, as a long one
    crashes its Vorbis encoder; and floats, as its MP3 encoder turns 16-bit stereo into noise.
    """
    import soundfile

    with written_by_name(file) as path:
        try:
            with soundfile.SoundFile(path, "w", _RATE, 2, codec, format=container) as out:
                if excerpt.title and container == "MP3":
                    file.write(tags.id3(excerpt.title))
                elif excerpt.title:
                    out.title = excerpt.title
                for samples in _samples(excerpt):
                    out.write(samples if codec == "PCM_16" else samples / np.float32(32768))
        except (soundfile.SoundFileError, AssertionError):  # It asserts that all was written.
            raise OSError(errno.EIO, "the sound could not be written") from None


WAV = Format((".wav",), "sound", write_wav)
FLAC = Format(
    (".flac",), "sound, packed without loss", partial(_write_compressed, "FLAC", "PCM_16")
)
OGG = Format((".ogg",), "small sound", partial(_write_compressed, "OGG", "VORBIS"))
MP3 = Format((".mp3",), "small sound", partial(_write_compressed, "MP3", "MPEG_LAYER_III"))
