"""The benchmarks of the band and the sound, on made-up input whose figures are known."""

import mido
import numpy as np
import pytest

from benchmarks import band, meters

TIME_S = np.arange(4 * meters.RATE) / meters.RATE


def sine(hz, left=1.0, right=1.0, phase=0.0):
    return np.outer(np.sin(2 * np.pi * hz * TIME_S + phase), [left, right])


def test_loudness_is_that_of_the_standard_s_tone_and_leaves_out_rests():
    assert meters.lufs(sine(997, right=0)) == pytest.approx(-3.01, abs=0.02)
    with_rest = np.concatenate([sine(997) / 10, sine(997) / 1000])
    assert meters.lufs(with_rest) == pytest.approx(-20, abs=0.2)
    assert meters.lufs(meters.in_mono(sine(997, right=0))) == pytest.approx(-6.02, abs=0.02)


def test_a_true_peak_lies_between_samples():
    sound = sine(meters.RATE / 4, phase=np.pi / 4) * np.hanning(len(TIME_S))[:, None]
    assert np.abs(sound).max() < 0.71
    assert meters.true_peak_db(sound) == pytest.approx(0, abs=0.02)


def test_the_spectral_figures_of_two_tones_and_of_noise():
    tones = meters.spectral_figures(sine(1000) + sine(12000, 0.1, -0.1))
    width, flatness, centroid, air = tones.values()
    assert (width, air) == pytest.approx((-20, -20), abs=0.1)
    assert centroid == pytest.approx(2000, rel=0.05)
    assert flatness < -60
    noise = meters.spectral_figures(np.random.default_rng(1).normal(size=(len(TIME_S), 2)))
    assert list(noise.values()) == pytest.approx([0, -1.17, 8010, -2.04], rel=0.01, abs=0.1)


def test_the_figures_of_a_band_in_which_a_flute_joins_for_the_last_third():
    def track(channel, program, pitch, beats):
        messages = [mido.Message("program_change", channel=channel, program=program)]
        messages += [mido.Message("control_change", channel=channel, control=n) for n in (1, 7, 7)]
        for beat, before in zip(beats, [0, *beats], strict=False):
            time = 480 * (beat - before)
            messages.append(mido.Message("note_on", channel=channel, note=pitch, time=time))
        return mido.MidiTrack(messages)

    piano, flute = track(0, 0, 60, range(48)), track(1, 73, 72, [32, 33, 36, 37, 40, 42, 44, 47])
    drums, stray = track(9, 0, 80, [*range(0, 36, 4), *range(36, 48)]), track(2, 33, 40, [0])
    mido.MidiFile(tracks=[piano, flute, drums, stray]).save("a.mid")
    assert list(band.figures("a.mid").values()) == pytest.approx([3, 1, 2, 2 / 3, 0.75, 4])
