"""A SoundFont that lacks the preset that is wanted."""

import numpy as np
import pytest

from lifemusic.audio.soundfont import Preset, nearest
from tests.helpers import wav_frames
from tests.parts import FONT, ROOT, need


@pytest.mark.parametrize(
    ("wanted", "presets", "found"),
    [
        ((0, 24), [(0, 23), (0, 30), (128, 24)], (0, 30)),
        ((0, 24), [(0, 25), (8, 24), (9, 24)], (8, 24)),
        ((0, 0), [(128, 0), (3, 100)], (3, 100)),
        ((128, 0), [(0, 0), (128, 48)], (128, 48)),
        ((128, 0), [(0, 9), (0, 40)], (0, 9)),
    ],
)
def test_the_nearest_is_of_the_same_kind_and_family_in_any_bank(wanted, presets, found):
    assert nearest(Preset(*wanted), [Preset(*each) for each in presets]) == found


@pytest.mark.parametrize(
    ("font", "instrument", "lacks"),
    [
        ("only-preset-40.sf2", "keys", "program 0"),
        ("only-preset-40.sf2", "none", "program 0"),
        ("only-bank-0.sf2", "drums", "drum kit 0"),
    ],
)
def test_an_export_sounds_and_says_so_once(cli, font, instrument, lacks):
    need("fluidsynth")
    line = f"export glider -o a.wav -n 2 --instrument {instrument} --soundfont"
    assert cli(line, str(ROOT / "tests" / "samples" / font))[1].count(f"has no {lacks},") == 1
    assert np.abs(wav_frames("a.wav")[0]).max() > 0.01
    assert "has no" not in cli(line, str(FONT))[1]
