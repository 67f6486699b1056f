"""The stages after the voices, on test signals, and the controllers of a SoundFont."""

from collections import deque
from contextlib import closing

import numpy as np
import pytest

from benchmarks.meters import RATE, decibels, true_peak_db
from lifemusic.audio import chain, limiter, rendering, reverb, tone
from lifemusic.audio.synth import Synth
from lifemusic.midi import messages
from tests.parts import FONT, need

TIME_S = np.arange(RATE) / RATE
NOISE = np.random.default_rng(1).normal(size=(RATE, 2)).astype(np.float32)


def stereo(wave):
    return np.outer(wave, [1, 1]).astype(np.float32)


def sine(hz, level=1.0):
    return stereo(level * np.sin(2 * np.pi * hz * TIME_S))


def level_db(sound):
    return decibels(np.mean(sound.astype(float) ** 2))


def through(stage, sound, block=reverb.BLOCK, rate=RATE):
    """Return a stage's output, which for the reverb is only what it adds, and its state."""
    state, out = np.zeros(1, stage.STATE)[0], sound * (stage is not reverb)
    stage.prepare(state, rate)
    for start in range(0, len(sound), block):
        sends = [sound[start : start + block]] * (stage is reverb)
        stage.apply(out[start : start + block], *sends, state)
    return out, state


def response(rate=RATE):
    return through(reverb, stereo(np.arange(3 * rate) == 0), rate=rate)[0]


def octave(sound, hz, rate=RATE):
    distance = np.log2(np.fft.rfftfreq(2 * len(sound), 1 / rate) / hz + 1e-9)[:, None]
    spectrum = np.fft.rfft(sound, 2 * len(sound), axis=0) * np.exp(-4 * distance**2)
    return np.fft.irfft(spectrum, axis=0)[: len(sound)]


@pytest.mark.parametrize("rate", [22050, RATE, 192_000])
def test_the_reverb_decays_in_its_time_at_any_rate_and_sooner_in_the_highs(rate):
    def decay_s(hz):
        tenths = octave(sound, hz, rate).reshape(30, -1)
        return -6 / np.polyfit(range(8), [level_db(each) for each in tenths[2:10]], 1)[0]

    sound = response(rate)
    assert 1.4 < decay_s(500) < 1.9
    assert decay_s(8000) < 0.8 * decay_s(500)


def test_the_reverb_is_late_dense_wide_and_thin_in_the_lows():
    sound = response()
    assert 0.01 < np.flatnonzero(np.abs(sound).max(1) > 1e-6)[0] / RATE < 0.03
    tail = sound[RATE // 5 : RATE, 0].reshape(16, -1)
    beyond_one_deviation = (np.abs(tail) > tail.std(1, keepdims=True)).mean(1)
    assert beyond_one_deviation == pytest.approx(0.317, abs=0.04)  # As in noise.
    for hz in (250, 1000, 4000):
        left, right = octave(sound, hz).T
        assert abs(np.corrcoef(left, right)[0, 1]) < 0.2
        assert level_db(left) == pytest.approx(level_db(right), abs=1)
    assert level_db(octave(sound, 60)) + decibels(1000 / 60) < level_db(octave(sound, 1000)) - 7


def test_the_tone_has_no_rumble_less_mud_and_more_air():
    rumble, bass, mud, middle, air = (
        level_db(through(tone, sine(hz))[0][RATE // 2 :]) for hz in (4, 70, 300, 1000, 10000)
    )
    assert rumble + 10 < mud < min(bass, middle)
    assert 1.5 < air - middle < 4


@pytest.mark.parametrize("stage", [reverb, tone])
def test_the_sum_of_two_sounds_comes_out_as_the_sum_of_each(stage):
    one, other, both = (through(stage, each)[0] for each in (NOISE, sine(90), NOISE + sine(90)))
    assert np.abs(one + other - both).max() < 1e-4 < np.abs(other).max()


@pytest.mark.parametrize("stage", [reverb, tone, limiter])
def test_the_size_of_blocks_changes_nothing(stage):
    assert np.abs(through(stage, NOISE)[0] - through(stage, NOISE, 37)[0]).max() < 1e-5


@pytest.mark.parametrize("stage", [reverb, tone, limiter])
def test_a_long_silence_leaves_no_denormal_numbers(stage):
    out, state = through(stage, np.pad(NOISE[:8000], ((0, 8000 * 200), (0, 0))), rate=8000)
    for values in (out, *(np.ravel(state[name]) for name in stage.STATE.names)):
        if values.dtype.kind == "f":
            assert not ((values != 0) & (np.abs(values) < np.finfo(values.dtype).tiny)).any()


LOUD = {
    "noise": NOISE,
    "random steps": np.sign(NOISE),
    "clicks": NOISE * (np.abs(NOISE) > 3),
    "square": np.sign(sine(110)),
    "saw": stereo(TIME_S * 55 % 1 * 2 - 1),
    "ramp and drop": stereo(np.minimum(TIME_S, 0.001) * 1000 * np.sign(0.001 - TIME_S)),
    "between samples": stereo(np.sin(np.pi / 2 * np.arange(RATE) + np.pi / 4)),
    "highest": sine(20000),
    "a hit on a bass": sine(50) + NOISE * stereo(TIME_S % 0.2 > 0.185),
}


@pytest.mark.parametrize("name", LOUD)
def test_the_true_peak_stays_under_a_decibel(name):
    for gain in (0.5, 1, 2, 5, 100):
        assert -14 < true_peak_db(through(limiter, gain * LOUD[name])[0]) <= -1


def test_the_limiter_leaves_quiet_sound_alone_and_turns_both_sides_down_together():
    assert through(limiter, sine(440, 0.01))[0] == pytest.approx(sine(440, 0.01), abs=1e-5)
    gains = through(limiter, NOISE * np.float32([2, 0.01]))[0] / (NOISE * [2, 0.01])
    assert gains[:, 0] == pytest.approx(gains[:, 1], rel=1e-5)
    soft, loud = (level_db(through(limiter, sine(440, each))[0]) for each in (0.2, 0.4))
    assert 3.5 < loud - soft < 5.5


@pytest.mark.parametrize(("hz", "most_db"), [(50, -40), (440, -60)])
def test_a_tone_far_over_the_ceiling_is_not_distorted(hz, most_db):
    powers = (
        np.abs(np.fft.rfft(through(limiter, sine(hz, 4))[0][RATE // 2 :, 0].astype(float))) ** 2
    )
    assert decibels(powers.sum() / powers[hz // 2] - 1) < most_db


def played(source, events, seconds=1.5):
    frames = np.zeros((round(seconds * RATE), 2), np.float32)
    rendering.fill(frames, 0, source, deque(events))
    return frames


def test_sixteen_loud_voices_stay_under_a_decibel_and_then_the_chain_rests():
    synth, keys = Synth(RATE), [(c, pitch) for c in range(1, 17) for pitch in range(36, 90, 7)]
    events = [(0, messages.program_change(c, 5 * c)) for c in range(1, 17)]
    events += [(0, messages.control_change(c, n, 127)) for c in range(1, 17) for n in (7, 91)]
    events += [(0, messages.note_on(*key, 127)) for key in keys]
    events += [(RATE, messages.note_off(*key)) for key in keys]
    assert -4 < true_peak_db(played(synth, events, 10)) <= -1
    assert synth.silent
    played(synth, [], chain._IDLE_S)
    assert not played(synth, []).any()


def from_soundfont(*first, channel=1, pitch=60):
    """Return a quiet, short note after some messages. A remark fails the test."""
    need("fluidsynth")
    events = [(0, each) for each in (*first, messages.note_on(channel, pitch, 40))]
    with closing(rendering.renderer(FONT, RATE, pytest.fail)) as source:
        return played(source, [*events, (RATE // 10, messages.note_off(channel, pitch))])


def test_a_soundfont_obeys_level_pan_expression_and_reverb():
    def note(number, value):
        return from_soundfont(messages.control_change(1, number, value))

    usual = from_soundfont()
    assert level_db(note(7, 50)) - level_db(usual) == pytest.approx(-12, abs=0.3)
    assert level_db(note(11, 64)) - level_db(usual) == pytest.approx(-11.9, abs=0.3)
    left, right = note(10, 0).T
    assert level_db(left) > level_db(right) + 10
    dry, room, hall = (note(91, send) for send in (0, 40, 127))
    assert level_db(hall - dry) - level_db(room - dry) == pytest.approx(10, abs=0.5)
    assert np.abs(usual - room).max() < 1e-6


def test_a_soundfont_has_no_chorus():
    chorus = messages.control_change(1, 93, 127)
    assert np.abs(from_soundfont(chorus) - from_soundfont()).max() < 1e-6


def test_a_soundfont_plays_the_kit_asked_for_or_else_the_standard_one_without_a_remark():
    standard, machine, missing = (
        from_soundfont(messages.program_change(10, kit), channel=10, pitch=38)
        for kit in (0, 25, 26)
    )
    assert np.abs(missing - standard).max() < 1e-5 < 1e-3 < np.abs(machine - standard).max()
