"""Compressed sound."""

import numpy as np
import pytest
import soundfile

import lifemusic
from tests.helpers import pitch_in, wav_frames


@pytest.mark.parametrize("suffix", ["flac", "ogg", "mp3"])
def test_a_compressed_file_holds_the_same_music(suffix):
    for each in ("wav", suffix):
        lifemusic.export(lifemusic.load("glider"), f"é.{each}", generations=2)
    plain, (packed, rate) = wav_frames("é.wav")[0], soundfile.read(f"é.{suffix}")
    assert (rate, packed.shape) == (44100, plain.shape)
    assert round(pitch_in(packed[4000:16000, 0], rate)) == 77
    assert np.std(packed - plain) <= (0 if suffix == "flac" else 0.1 * np.std(plain))
