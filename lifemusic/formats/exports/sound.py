"""Clips rendered as stereo sound: 16-bit .wav and .flac, and the much smaller .ogg and .mp3."""

import errno
import wave
from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial
from typing import BinaryIO

import numpy as np

from lifemusic.audio import offline, rendering
from lifemusic.errors import InputError
from lifemusic.formats.exports import loop_points, tags
from lifemusic.formats.exports.format import WHOLE_JOB, Excerpt, Format, Share, written_by_name
from lifemusic.formats.exports.loop import measured, repeated
from lifemusic.music.clip import with_tempo
from lifemusic.piece.section import VoiceId
from lifemusic.runtime import cores
from lifemusic.runtime.arrays import Array
from lifemusic.theory import timing

_RATE = 44100
_LONGEST_S = (2**30 - 2**20) / _RATE  # A .wav file counts its bytes in 32 bits.
_FULL_SCALE = np.float32(32768)

_Write = Callable[[Array], object]
_Encoder = Callable[[Excerpt, BinaryIO], AbstractContextManager[_Write]]
"""Opens a file of sound, and gives the function that adds 16-bit frames to it."""


def _check_seconds(seconds: float) -> None:
    if seconds > _LONGEST_S:
        raise InputError("a sound or video file holds at most 6 hours; export less")


def check_length(excerpt: Excerpt) -> None:
    """Refuse an excerpt of over six hours. Its clips are computed only if it may be that long."""
    if excerpt.piece.form:
        _check_seconds(sum(map(excerpt.song.seconds, excerpt.placements())))
        return
    voice, context = excerpt.piece.voices[0], excerpt.state.context(excerpt.piece)
    step, tick_s = timing.STEPS[voice.step], timing.tick_seconds(context.bpm)
    _check_seconds(excerpt.count * min(step, context.meter.beat_ticks) * tick_s)
    longest = 2 * (voice.last_column + 1) * voice.repeats * step + context.meter.bar_ticks
    if excerpt.count * longest * tick_s > _LONGEST_S:
        for clip, tempo in with_tempo(excerpt.clips()):
            _check_seconds(tempo.seconds(clip.end_tick))


def _frames(
    excerpt: Excerpt, voices: Collection[VoiceId], share: Share
) -> Generator[Array, None, None]:
    """Yield blocks that hold the mix and then a stem for each voice, as [file, frame, side]."""
    check_length(excerpt)
    clips, tail_s = excerpt.clips(share), excerpt.tail_s
    if excerpt.loop:
        loop = measured(excerpt, share)
        clips, tail_s = repeated(excerpt, loop, share), 0.01
    with ExitStack() as stack:

        def opened() -> rendering.Renderer:
            source = rendering.renderer(excerpt.soundfont, _RATE, limits=not voices)
            return stack.enter_context(closing(source))

        if voices:
            from lifemusic.audio import stems  # It imports numba.

            blocks = stems.blocks({voice: opened() for voice in voices}, clips, _RATE, tail_s)
        else:
            blocks = (each[None] for each in offline.blocks(opened(), clips, _RATE, tail_s))
        if excerpt.loop:
            start_s = loop.rounds_before * loop.seconds
            blocks = offline.one_round(blocks, round(start_s * _RATE), round(loop.seconds * _RATE))
        for block in blocks:
            yield block
            excerpt.report()


def _write(
    encoder: _Encoder,
    excerpt: Excerpt,
    file: BinaryIO,
    stem_files: Mapping[VoiceId, BinaryIO] = {},
    share: Share = WHOLE_JOB,
) -> float:
    """Write the mix and any stems, and return their length in seconds.

    Other threads pack each block of the stems while the next is rendered.
    """
    frames, packing = 0, list[Future[object]]()
    with ExitStack() as stack:
        files = file, *stem_files.values()
        out, *outs = (stack.enter_context(encoder(excerpt, each)) for each in files)
        pool = stack.enter_context(ThreadPoolExecutor(cores.usable(), "stems"))
        for block in stack.enter_context(closing(_frames(excerpt, stem_files, share))):
            mix, *stems = (np.rint(np.clip(each, -1, 1) * 32767).astype(np.int16) for each in block)
            out(mix)
            _finish(packing)
            packing = list(map(pool.submit, outs, stems))
            frames += len(mix)
        _finish(packing)
    return frames / _RATE


def _finish(jobs: list[Future[object]]) -> None:
    for job in jobs:
        job.result()


def write_wav(excerpt: Excerpt, file: BinaryIO, share: Share = WHOLE_JOB) -> float:
    """Write a .wav, and return its length in seconds."""
    return _write(_wav, excerpt, file, share=share)


@contextmanager
def _wav(excerpt: Excerpt, file: BinaryIO) -> Iterator[_Write]:
    with wave.open(file, "wb") as out:
        out.setparams((2, 2, _RATE, 0, "NONE", ""))
        yield lambda samples: out.writeframesraw(samples.tobytes())
    if excerpt.loop:
        loop_points.mark_wav(file, out.getnframes(), _RATE)
    if excerpt.title:
        tags.add_wav_title(file, excerpt.title)


@contextmanager
def _compressed(container: str, codec: str, excerpt: Excerpt, file: BinaryIO) -> Iterator[_Write]:
    """Open a .flac, .ogg or .mp3 through libsndfile.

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
                yield lambda each: out.write(each if codec == "PCM_16" else each / _FULL_SCALE)
        except (soundfile.SoundFileError, AssertionError):  # It asserts that all was written.
            raise OSError(errno.EIO, "the sound could not be written") from None
        if excerpt.loop and container == "OGG":
            loop_points.mark_ogg(path, out.frames)


def _format(suffix: str, about: str, encoder: _Encoder) -> Format:
    write = partial(_write, encoder)
    return Format((suffix,), about, write, can_loop=True, write_stems=write)


WAV = _format(".wav", "sound", _wav)
FLAC = _format(".flac", "sound, packed without loss", partial(_compressed, "FLAC", "PCM_16"))
OGG = _format(".ogg", "compressed sound", partial(_compressed, "OGG", "VORBIS"))
MP3 = _format(".mp3", "compressed sound", partial(_compressed, "MP3", "MPEG_LAYER_III"))
