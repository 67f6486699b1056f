"""The built-in synth and the SoundFont, judged by their samples."""

import runpy
import subprocess
from collections import deque

import numpy as np
import pytest

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.audio import rendering
from lifemusic.midi import messages
from lifemusic.piece.voice import PROGRAMS
from lifemusic.theory.drums import KIT, stand_in
from tests.helpers import tune_in, wav_frames
from tests.parts import FONT, ROOT, need

RATE = 48000


@pytest.fixture(params=[None, FONT], ids=["built-in", "soundfont"])
def font(request):
    if request.param:
        need("fluidsynth")
    return request.param


def rendered(events, seconds, font=None):
    frames, source = (
        np.zeros((round(seconds * RATE), 2), np.float32),
        rendering.renderer(font, RATE),
    )
    rendering.fill(frames, 0, source, deque(events))
    source.close()
    return frames


@pytest.mark.slow
@pytest.mark.parametrize("instrument", PROGRAMS)
def test_every_instrument_is_in_tune(instrument, font):
    """A real instrument's fundamental need not be its strongest partial, but it is never faint."""
    for pitch in (36, 47, 60, 72, 83, 96):
        events = [
            (0, messages.program_change(1, PROGRAMS[instrument])),
            (0, messages.control_change(1, 91, 0)),
            (0, messages.note_on(1, pitch, 80)),
        ]
        sound = rendered(events, 1.2, font).sum(axis=1)
        power = np.abs(np.fft.rfft(sound * np.hanning(len(sound)), 1 << 18)) ** 2
        pitches = 69 + 12 * np.log2(np.fft.rfftfreq(1 << 18, 1 / RATE).clip(1) / 440)
        near = np.abs(pitches - pitch) < 1
        assert np.average(pitches[near], weights=power[near]) == pytest.approx(pitch, abs=0.06)
        assert power[near].sum() > 0.01 * power.sum()


def test_every_drum_sounds_and_dies_away(font):
    for drum in KIT:
        sound = np.abs(rendered([(0, messages.note_on(10, drum, 100))], 4, font))
        assert sound[: RATE // 10].max() > 0.015
        assert sound[-RATE // 10 :].max() < 0.001


def test_a_drum_outside_the_kit_sounds_as_its_stand_in(font):
    for drum in (0, 40, 44, 57, 69):
        own, other = (
            rendered([(0, messages.note_on(10, key, 100))], 0.2, font)
            for key in (drum, stand_in(drum))
        )
        assert np.abs(own).max() > 0.015
        assert own.std() == pytest.approx(other.std(), rel=0.15)


@pytest.mark.parametrize(
    "rising", [(41, 43, 45, 47, 48, 50), (64, 63, 62, 61, 60)], ids=["toms", "congas and bongos"]
)
def test_tuned_drums_rise_in_pitch(rising, font):
    sounds = [rendered([(0, messages.note_on(10, key, 100))], 0.5, font) for key in rising]
    peaks = [np.abs(np.fft.rfft(sound.sum(axis=1))).argmax() for sound in sounds]
    assert peaks == sorted(set(peaks))


def test_a_note_starts_on_its_sample_and_decays_without_a_click():
    events = [(1001, messages.note_on(1, 72, 80)), (RATE, messages.note_off(1, 72))]
    sound = rendered(events, 3)[:, 0]
    assert np.flatnonzero(np.abs(sound) > 1e-8)[0] == 1001
    levels = [sound[at : at + 4800].std() for at in (2000, 40000, 70000, 130000)]
    assert levels[0] > 1.5 * levels[1] > 10 * levels[2] > 100 * levels[3]
    highs = np.abs(np.diff(sound[RATE // 2 :].astype(float), 4))  # A step would show threefold.
    assert highs.max() < 0.005 * np.abs(sound).max()


@pytest.mark.parametrize("volume", [80, 127])
def test_fifteen_note_chords_do_not_clip(font, volume):
    block = World([(x, y) for x in range(8) for y in range(15)])
    lifemusic.export(Piece(block, [Voice(volume=volume)]), "a.wav", generations=1, soundfont=font)
    assert 0.2 < np.abs(wav_frames("a.wav")[0]).max() < 0.96


def test_a_wav_holds_the_tune_in_stereo_and_its_tail(font):
    lifemusic.export(
        World([(0, 0), (1, 4), (2, 7), (3, 2)]), "a.wav", generations=1, soundfont=font
    )
    assert tune_in("a.wav", 4, 0.5) == [72, 79, 84, 76]
    frames, rate = wav_frames("a.wav")
    assert 2.2 < len(frames) / rate < 7
    assert np.abs(frames[-100:]).max() < 0.001 < np.abs(frames[:, 0] - frames[:, 1]).max()


def test_more_notes_than_voices_still_render():
    wall = World([(x, y) for x in range(64) for y in range(60)])
    voice = Voice(
        scale="chromatic", octave=3, rows=60, last_column=63, step="1/32", instrument="bell"
    )
    lifemusic.export(Piece(wall, [voice], bpm=300), "a.wav", generations=1)
    assert 0.2 < np.abs(wav_frames("a.wav")[0]).max() < 0.96


@pytest.mark.slow
def test_the_soundfont_is_what_its_script_builds_and_loads_without_warnings():
    need("fluidsynth")
    built = np.frombuffer(
        runpy.run_path(str(ROOT / "soundfonts" / "build.py"))["soundfont"](), "<i2"
    )
    assert np.abs(built.astype(int) - np.fromfile(FONT, "<i2")).max() <= 8
    assert built.nbytes < 5_000_000
    lifemusic.export(lifemusic.style("ensemble", lifemusic.load("acorn")), "a.mid")
    run = subprocess.run(["fluidsynth", "-niq", "-F", "a.wav", FONT, "a.mid"], capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    assert np.abs(wav_frames("a.wav")[0]).max() > 0.02
