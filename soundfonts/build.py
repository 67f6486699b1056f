"""Builds lifemusic.sf2 from the built-in synth's instruments: python soundfonts/build.py [FILE]

A pitched sample is the start of a tone and then a loop. Its partials are tuned to fit the loop a
whole number of times, and the rest is crossfaded. Vibrato, and the decay from the loop on, are left
to the SoundFont player.
"""

import math
import struct
import sys
from pathlib import Path

import numpy as np

from lifemusic.audio import synth_kernel as sk
from lifemusic.audio.bank import Bank
from lifemusic.audio.instruments import kits, table
from lifemusic.audio.instruments.layers import frequency
from lifemusic.piece.voice import KITS, PROGRAMS
from lifemusic.theory.drums import KIT, stand_in

RATE, VELOCITY = 32000, 90
HEAD_S, LOOP_S, CROSSFADE_S, LONGEST_DRUM_S = 0.3, 0.3, 0.12, 1.3
FULL_SCALE = 0.87 * (VELOCITY / 127) ** 2  # The level that fills 16 bits, to match FluidR3's.

# The SoundFont 2 generators that are used.
VIBRATO, REVERB, PAN, VIBRATO_DELAY, VIBRATO_SPEED, HOLD, DECAY, SUSTAIN = (
    6,
    16,
    17,
    23,
    24,
    35,
    36,
    37,
)
RELEASE, INSTRUMENT, KEYS, TUNING, SAMPLE, LOOPING, CHOKE, ROOT = 38, 41, 43, 51, 53, 54, 57, 58


def timecents(seconds: float) -> int:
    return min(round(1200 * math.log2(seconds)), 8000)


def rendered(layers: list, frames: int) -> np.ndarray:
    """Return a held note in mono, without vibrato or chance."""
    state, event = np.zeros(1, sk.STATE)[0], np.zeros(sk.EVENT_COLUMNS)
    sk.prepare(state, RATE)
    state["channels"] = 1 / FULL_SCALE
    plain = [each._replace(pan=0, vary=0, detune_cents=0, vibrato_hz=0) for each in layers]
    event[[sk.FIRST, sk.LAYERS]] = Bank(state, RATE).add(plain)
    event[[sk.VELOCITY, sk.TUNING]] = VELOCITY, 1
    sk.handle(event, state)
    dry, sends = np.zeros((2, frames, 2), np.float32)
    sk.mix(dry, sends, state)
    return dry[:, 0].astype(float)


def fitted(layer, step_hz: float):
    """Return a layer with its partials moved to the nearest multiples of a frequency."""
    if layer.source.ndim == 1:
        return layer._replace(hz=round(layer.hz / step_hz) * step_hz) if layer.hz > 20 else layer
    rows = layer.source.copy()
    rows[:, sk.HZ] = np.rint(rows[:, sk.HZ] / step_hz) * step_hz
    return layer._replace(source=rows)


def pitched(name: str, root: int) -> tuple[np.ndarray, int, dict[int, int]]:
    """Return a sample, where its loop starts, and its generators."""
    layers, hz = table.layers(name, root), frequency(root)
    head, fade = round(HEAD_S * RATE), round(CROSSFADE_S * RATE)
    loop, main = 2 * round(round(LOOP_S * hz) * RATE / hz / 2), layers[0]
    wave = rendered([fitted(layer, RATE / loop) for layer in layers], head + loop)
    # An envelope's times are those of a fall of 100 dB, which is 11.5 decays.
    settings = {PAN: round(500 * main.pan), LOOPING: 1, RELEASE: timecents(11.5 * main.release_s)}
    if main.source.ndim == 2:
        decay_s = LOOP_S / math.log(wave[head - fade : head].std() / wave[-fade:].std())
        wave[head:] *= np.exp(np.arange(loop) / RATE / decay_s)
        settings |= {HOLD: timecents(HEAD_S), DECAY: timecents(15 * decay_s), SUSTAIN: 1000}
    if main.vibrato_cents:
        settings |= {VIBRATO: main.vibrato_cents, VIBRATO_DELAY: timecents(0.25)}
        settings[VIBRATO_SPEED] = timecents(main.vibrato_hz / 8.176)
    wave[-fade:] += np.linspace(0, 1, fade) * (wave[head - fade : head] - wave[-fade:])
    return np.append(wave, wave[head : head + 256]), head, settings


def drum(kit: str, key: int) -> tuple[np.ndarray, int, dict[int, int]]:
    wave = rendered(table.layers(kit, key), round(LONGEST_DRUM_S * RATE))
    wave = wave[: np.flatnonzero(np.abs(wave) > 0.004 * np.abs(wave).max())[-1] // 2 * 2 + 512]
    settings = {RELEASE: timecents(60), PAN: round(500 * kits.PANS.get(key, 0))}
    return wave * np.minimum(np.linspace(3, 0, len(wave)), 1), 16, settings


def thinned(wave: np.ndarray) -> tuple[np.ndarray, int]:
    """Return every second frame of a dull sound, or all of a bright one, and that step."""
    power = np.abs(np.fft.rfft(wave * np.minimum(np.linspace(20, 0, len(wave)), 1))) ** 2
    if power[round(0.45 * len(power)) :].sum() > 3e-4 * power.sum():
        return wave, 1
    taps = np.sinc(np.arange(-32, 33) * 0.45) * np.hanning(65) * 0.45
    return np.convolve(wave, taps, "same")[::2], 2


def samples():
    """Yield each instrument or kit with a root key, its sample, and the zones that play that."""
    for name, (_, levels_db) in table.PITCHED.items():
        roots = [
            key for key in range(36, 97, 12) if min(levels_db) - 18 < key < max(levels_db) + 13
        ]
        for root in roots:
            low, high = 0 if root == roots[0] else root - 6, 127 if root == roots[-1] else root + 5
            yield name, root, pitched(name, root), [{KEYS: low | high << 8, ROOT: root}]
    for name in KITS:
        for root in KIT:
            spans = [
                {KEYS: key | key << 8, ROOT: key, TUNING: kits.TUNING.get(key, 0)}
                | {CHOKE: int(key in kits.HATS)}
                for key in range(128)
                if stand_in(key) == root
            ]
            yield name, root, drum(name, root), spans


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
    data, headers, bank = b"", b"", {}
    for name, root, (wave, loop_start, settings), spans in samples():
        wave, step = thinned(wave)
        copies = math.ceil(np.abs(wave).max())  # What is too loud for 16 bits plays several times.
        shared = {REVERB: 120} | settings | {SAMPLE: len(headers) // 46}
        bank.setdefault(name, []).extend(span | shared for span in spans * copies)
        start, end = len(data) // 2, len(data) // 2 + len(wave)
        places = start, end, start + loop_start // step, end - 256 // step
        label = f"{name} {root}".encode()
        headers += struct.pack("<20s5IBbHH", label, *places, RATE // step, root, 0, 0, 1)
        data += np.rint(wave * 32767 / copies).astype("<i2").tobytes() + bytes(2 * 46)

    presets = [(table.instrument(n), n, 0) for n in range(128)]
    presets += [(name, n, 128) for name, n in KITS.items()]
    starts, pbag, pgen = zones([[{INSTRUMENT: list(bank).index(each[0])}] for each in presets])
    programs = PROGRAMS | KITS
    phdr = b"".join(
        struct.pack(
            "<20s3H12x", (name if programs.get(name) == n else f"{name} {n}").encode(), n, b, at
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
    lists = {b"INFO": about, b"sdta": {b"smpl": data}, b"pdta": tables}
    body = [kind + b"".join(map(chunk, table, table.values())) for kind, table in lists.items()]
    return chunk(b"RIFF", b"sfbk" + b"".join(chunk(b"LIST", each) for each in body))


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("lifemusic.sf2")
    target.write_bytes(soundfont())
    print(f"{target}: {target.stat().st_size:,} bytes")
