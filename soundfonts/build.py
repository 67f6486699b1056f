"""Builds lifemusic.sf2 from the built-in synth's instruments: python soundfonts/build.py [FILE]

A pitched sample is the start of a tone and then a loop. The slowest mode's decay is taken out of
the sample and left to the SoundFont's envelope, and every mode is tuned to fit the loop a whole
number of times, so the loop has no seam.
"""

import math
import struct
import sys
from pathlib import Path

import numpy as np

from lifemusic.audio import instruments
from lifemusic.audio.synth import Synth
from lifemusic.midi import messages
from lifemusic.piece.voice import PROGRAMS
from lifemusic.theory.drums import DRUM_CHANNEL, DRUMS, stand_in

RATE, DRUM_RATE, VELOCITY = 32000, 44100, 90
HEAD_S, LOOP_S = 0.4, 0.33
ROOTS = range(30, 103, 12)
FULL_SCALE = 3.0  # The level of a tone that fills 16 bits.

# The SoundFont 2 generators that are used.
REVERB, PAN, DECAY, SUSTAIN, RELEASE, INSTRUMENT, KEYS = 16, 17, 36, 37, 38, 41, 43
TUNING, SAMPLE, LOOPING, ROOT = 51, 53, 54, 58


def timecents(seconds: float) -> int:
    return min(round(1200 * math.log2(seconds)), 8000)


def pitched(name: str, root: int) -> tuple[np.ndarray, int, dict[int, int]]:
    """Return a sample, where its loop starts, and its generators."""
    timbre, hz = instruments.timbre(name, root, VELOCITY), instruments.frequency(root)
    head, loop = round(HEAD_S * RATE), round(round(LOOP_S * hz) * RATE / hz)
    modes = timbre.modes[timbre.modes[:, 0] < 0.42 * RATE]
    slowest = modes[:, 2].max()
    t = np.arange(head + loop + 8) / RATE
    wave = np.zeros(len(t))
    for mode_hz, level, decay in modes:
        fitted = round(mode_hz * loop / RATE) * RATE / loop
        fading = np.exp(-np.minimum(t, head / RATE) * (1 / decay - 1 / slowest))
        wave += level * fading * np.sin(2 * np.pi * fitted * t)
    band, hiss, hiss_s = timbre.noise
    wave += hiss * np.exp(-t / hiss_s) * instruments.noise(RATE)[band, : len(t)]
    rise = np.minimum(t / timbre.attack_s, 1)
    # An envelope's times are those of a fall of 100 dB, which is 11.5 decays.
    envelope = {DECAY: timecents(11.5 * slowest), RELEASE: timecents(2.5 * timbre.release_s)}
    settings = envelope | {SUSTAIN: 1000, LOOPING: 1, PAN: round(500 * timbre.pan)}
    return wave * rise * rise * (3 - 2 * rise), head, settings


def drum(key: int) -> tuple[np.ndarray, int, dict[int, int]]:
    timbre = instruments.timbre(DRUMS, key, VELOCITY)
    seconds = min(6 * max(timbre.noise[2], *timbre.modes[:, 2], 0.02), 1.8)
    synth, frames = Synth(DRUM_RATE, reverb=False), np.zeros((int(seconds * DRUM_RATE), 2), "f4")
    synth.handle(messages.note_on(DRUM_CHANNEL, key, VELOCITY))
    synth.render(frames)
    mono = frames.sum(axis=1) / math.sqrt(2) / math.cos(timbre.pan * math.pi / 4)
    fade = np.minimum(np.linspace(8, 0, len(mono)), 1)
    settings = {RELEASE: timecents(60), PAN: round(500 * timbre.pan)}
    return mono * fade / Synth.level(VELOCITY), 8, settings


def chunk(name: bytes, data: bytes) -> bytes:
    return name + struct.pack("<I", len(data)) + data


def zones(owners: list[list[dict[int, int]]]) -> tuple[list[int], bytes, bytes]:
    """Return each owner's first zone and one past the last, the zones, and their generators."""
    starts, bags, generators = [0], b"", b""
    for own in owners:
        starts.append(starts[-1] + len(own))
        for zone in own:
            bags += struct.pack("<HH", len(generators) // 4, 0)
            generators += b"".join(struct.pack("<Hh", *pair) for pair in zone.items())
    return starts, bags + struct.pack("<HH", len(generators) // 4, 0), generators + bytes(4)


def soundfont() -> bytes:
    samples, headers, bank = b"", b"", {}
    plan = [(name, root) for name in instruments.PITCHED for root in ROOTS]
    for name, root in [*plan, *((DRUMS, key) for key in instruments.DRUMS)]:
        if name == DRUMS:
            (wave, loop_start, settings), rate = drum(root), DRUM_RATE
            spans = [
                {KEYS: key | key << 8, ROOT: key, TUNING: instruments.DRUM_TUNING.get(key, 0)}
                for key in range(128)
                if stand_in(key) == root
            ]
        else:
            (wave, loop_start, settings), rate = pitched(name, root), RATE
            low, high = 0 if root == ROOTS[0] else root - 6, 127 if root == ROOTS[-1] else root + 5
            spans = [{KEYS: low | high << 8, ROOT: root}]
        shared = {REVERB: 120} | settings | {SAMPLE: len(headers) // 46}
        bank.setdefault(name, []).extend(span | shared for span in spans)
        start, end = len(samples) // 2, len(samples) // 2 + len(wave)
        places = start, end, start + loop_start, end - 8
        headers += struct.pack(
            "<20s5IBbHH", f"{name} {root}".encode(), *places, rate, root, 0, 0, 1
        )
        assert np.abs(wave).max() < FULL_SCALE, (name, root)
        samples += np.rint(wave * 32767 / FULL_SCALE).astype("<i2").tobytes() + bytes(2 * 46)

    presets = [(instruments.family(n), n, 0) for n in range(128)] + [(DRUMS, 0, 128)]
    starts, pbag, pgen = zones([[{INSTRUMENT: list(bank).index(each[0])}] for each in presets])
    phdr = b"".join(
        struct.pack(
            "<20s3H12x", (name if PROGRAMS.get(name, 0) == n else f"{name} {n}").encode(), n, b, at
        )
        for (name, n, b), at in zip([*presets, ("EOP", 0, 0)], starts, strict=True)
    )
    starts, ibag, igen = zones(list(bank.values()))
    names = [*bank, "EOI"]
    inst = b"".join(
        struct.pack("<20sH", n.encode(), at) for n, at in zip(names, starts, strict=True)
    )
    tables = {b"phdr": phdr, b"pbag": pbag, b"pmod": bytes(10), b"pgen": pgen, b"inst": inst}
    tables |= {b"ibag": ibag, b"imod": bytes(10), b"igen": igen}
    tables[b"shdr"] = headers + struct.pack("<46s", b"EOS")
    about = {b"ifil": struct.pack("<HH", 2, 1), b"isng": b"EMU8000\0", b"INAM": b"lifemusic\0"}
    lists = {b"INFO": about, b"sdta": {b"smpl": samples}, b"pdta": tables}
    body = [kind + b"".join(map(chunk, table, table.values())) for kind, table in lists.items()]
    return chunk(b"RIFF", b"sfbk" + b"".join(chunk(b"LIST", each) for each in body))


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("lifemusic.sf2")
    target.write_bytes(soundfont())
    print(f"{target}: {target.stat().st_size:,} bytes")
