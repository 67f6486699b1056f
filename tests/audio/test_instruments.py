"""The built-in synth's voices and controllers, before any effects."""

import numpy as np
import pytest

from lifemusic.audio import chain, synth_kernel
from lifemusic.audio.bank import Bank
from lifemusic.audio.instruments import table
from lifemusic.audio.instruments.layers import frequency
from lifemusic.audio.synth import Synth
from lifemusic.midi.messages import control_change, note_off, note_on, program_change
from lifemusic.piece.voice import KITS, PROGRAMS
from lifemusic.theory.drums import KIT

RATE = 48000


def voices(events, seconds, block=RATE):
    """Return the dry mix and the reverb send of messages, each with its time in seconds."""
    synth, done = Synth(RATE), 0
    state, sound = synth.state[0], np.zeros((2, round(seconds * RATE), 2), np.float32)
    for time_s, message in [*sorted(events, key=lambda event: event[0]), (seconds, None)]:
        while done < round(time_s * RATE):
            end = min(done + block, round(time_s * RATE))
            synth_kernel.mix(*sound[:, done:end], state["synth"])
            done = end
        if message:
            synth.handle(message)
        for event in state["queue"][slice(*state["counts"][[chain.TAKEN, chain.SENT]])]:
            synth_kernel.handle(event, state["synth"])
        state["counts"][chain.TAKEN] = state["counts"][chain.SENT]
    return sound


def note(name, pitch, velocity=80, start_s=0, channel=1):
    channel = 10 if name in KITS else channel
    program = program_change(channel, (PROGRAMS | KITS)[name])
    return [(start_s, program), (start_s, note_on(channel, pitch, velocity))]


def db(sound, start_s=0, end_s=99):
    part = sound[round(start_s * RATE) : round(end_s * RATE)].astype(float)
    return 10 * np.log10((part**2).mean() + 1e-30)


def spectrum(sound):
    power = np.abs(np.fft.rfft(sound.sum(axis=1) * np.kaiser(len(sound), 12))) ** 2
    return np.fft.rfftfreq(len(sound), 1 / RATE), power


def roughness(sound):
    """Return the largest fourth difference, in which a step shows at three times its size."""
    return np.abs(np.diff(sound.astype(float), 4, axis=0)).max()


BAND = [
    *note("keys", 72),
    *note("strings", 60, start_s=0.0103, channel=2),
    *note("drums", 39, start_s=0.0511),
    (0.1007, control_change(2, 11, 60)),
    *note("drums", 38, start_s=0.1501),
    (0.2003, note_off(1, 72)),
    *note("flute", 79, start_s=0.2502, channel=3),
    (0.3001, note_off(2, 60)),
]


@pytest.mark.parametrize("block", [7, 64, 441])
def test_the_samples_do_not_depend_on_the_block_size(block):
    assert np.array_equal(voices(BAND, 0.5, block), voices(BAND, 0.5))


def test_the_channels_played_alone_add_up_to_their_mix():
    stems = [
        voices([event for event in BAND if event[1][0] & 15 == channel - 1], 0.5)[0]
        for channel in (1, 2, 3, 10)
    ]
    mix = voices(BAND, 0.5)[0]
    assert db(sum(stems) - mix) < db(mix) - 45


@pytest.mark.parametrize(("number", "value", "usual"), [(7, 127, 100), (7, 50, 100), (11, 40, 127)])
def test_volume_and_expression_follow_general_midi(number, value, usual):
    plain = voices(note("keys", 72), 0.2)
    changed = voices([(0, control_change(1, number, value)), *note("keys", 72)], 0.2)
    assert changed == pytest.approx(plain * (value / usual) ** 2, abs=1e-6)


def test_pan_keeps_the_power_and_the_send_follows_controller_91():
    middle, usual_send = voices(note("triangle-bass", 48), 0.1)
    assert np.array_equal(*middle.T)
    assert usual_send == pytest.approx(middle * 40 / 127, abs=1e-6)
    for pan, louder in ((0, 0), (40, 0), (127, 1)):
        controls = [(0, control_change(1, 10, pan)), (0, control_change(1, 91, 127))]
        dry, send = voices([*controls, *note("triangle-bass", 48)], 0.1)
        assert db(dry) == pytest.approx(db(middle), abs=0.01)
        assert db(dry[:, louder]) > db(dry[:, 1 - louder]) + (4 if pan == 40 else 100)
        assert np.array_equal(send, dry)


@pytest.mark.parametrize(
    "ending",
    [control_change(1, 7, 0), control_change(1, 11, 0), note_off(1, 48)],
    ids=["volume", "expression", "note-off"],
)
def test_a_sounding_note_is_silenced_without_a_click(ending):
    sound = voices([*note("bass", 48), (0.3, ending)], 0.6)[0]
    assert db(sound, 0.55) < db(sound, 0.25, 0.3) - 50
    assert roughness(sound[RATE // 4 :]) < 0.005 * np.abs(sound).max()


def test_stolen_voices_fade_and_new_notes_still_sound():
    held = [
        event
        for n in range(240)
        for event in note("pad", 30 + n % 30, 30, n / 500, channel=1 + n // 30)
    ]
    sound = voices([*held, *note("glockenspiel", 105, start_s=0.6, channel=9)], 0.8)[0]
    assert roughness(sound[: round(0.6 * RATE)]) < 0.004
    hz, power = spectrum(sound[round(0.6 * RATE) :])
    assert hz[np.argmax(power * (hz > 2000))] == pytest.approx(frequency(105), rel=0.01)


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_instrument_speaks_quickly_holds_up_in_mono_and_ends(name):
    pitch = 43 if "bass" in name else 67
    sound = voices([*note(name, pitch), (1, note_off(1, pitch))], 6)[0]
    ensemble = name in ("pad", "strings")
    spoken_s = 0.15 if ensemble else 0.05
    assert db(sound, spoken_s - 0.02, spoken_s + 0.02) > db(sound, 0.2, 1) - 4
    assert db(sound.mean(axis=1)) > db(sound) - (2 if ensemble else 1)
    assert not sound[-100:].any()


@pytest.mark.parametrize("name", ["keys", "electric-piano", "guitar", "flute"])
def test_a_loud_note_is_brighter_and_follows_general_midi_velocity(name):
    soft, loud = (voices(note(name, 64, velocity), 0.3)[0] for velocity in (40, 120))
    assert db(loud) - db(soft) == pytest.approx(40 * np.log10(3) + 2, abs=2.5)
    (hz, dull), (_, bright) = spectrum(soft), spectrum(loud)
    assert hz @ bright / bright.sum() > 1.1 * hz @ dull / dull.sum()


def test_the_piano_has_stretched_partials_and_is_loudest_at_its_pitch_above_the_bass():
    hz, power = spectrum(voices(note("keys", 72), 0.5)[0])
    sixth = hz[np.argmax(power * (np.abs(hz / frequency(72) - 6) < 0.4))]
    assert 6.05 < sixth / frequency(72) < 6.2
    for pitch in range(57, 109, 3):
        hz, power = spectrum(voices(note("keys", pitch), 0.3)[0])
        assert hz[power.argmax()] == pytest.approx(frequency(pitch), rel=0.01)


@pytest.mark.parametrize("name", ["lead", "saw", "pulse", "triangle-bass"])
def test_a_high_note_has_nothing_between_its_harmonics(name):
    hz, power = spectrum(voices(note(name, 100), 0.14)[0])
    harmonic = hz / frequency(100)
    assert power[np.abs(harmonic - np.rint(harmonic)) > 0.1].sum() < 1e-6 * power.sum()


@pytest.mark.parametrize("name", [name for name in PROGRAMS if "bass" in name])
def test_a_bass_has_overtones_for_a_small_speaker(name):
    hz, power = spectrum(voices(note(name, 36), 0.4)[0])
    assert power[hz > 300].sum() > 0.005 * power.sum()


@pytest.mark.parametrize("kit", KITS)
def test_no_two_hits_are_alike(kit):
    for drum in KIT:
        hits = voices([*note(kit, drum), *note(kit, drum, start_s=6)], 12)[0]
        first, second = hits.reshape(2, -1, 2)
        assert db(first - second) > db(first) - 26
        assert db(first) == pytest.approx(db(second), abs=3)


@pytest.mark.parametrize("kit", KITS)
def test_a_closed_hat_stops_the_open_one_and_the_kick_falls_in_pitch(kit):
    ringing = voices(note(kit, 46), 0.3)[0]
    stopped = voices([*note(kit, 46), *note(kit, 42, 1, start_s=0.05)], 0.3)[0]
    assert db(stopped, 0.15) < db(ringing, 0.15) - 40
    kick = voices(note(kit, 36), 0.25)[0]
    early, late = (
        np.abs(np.fft.rfft(part.sum(axis=1) * np.hanning(len(part)), RATE)).argmax()
        for part in (kick[: RATE // 40], kick[RATE // 12 :])
    )
    assert 45 < late < 60 < early / 1.3


def test_every_key_of_every_program_fits_in_the_bank():
    state = np.zeros(1, synth_kernel.STATE)[0]
    bank = Bank(state, RATE)
    names = {table.instrument(n, drums) for n in range(128) for drums in (False, True)}
    assert names == {*PROGRAMS, *KITS}
    assert all(bank.note(name, pitch)[1] for name in names for pitch in range(128))
    assert state["layers"]["modes"].max() <= synth_kernel.MOST_MODES
    assert np.isfinite(state["waves"]).all() and np.isfinite(state["modes"]).all()
