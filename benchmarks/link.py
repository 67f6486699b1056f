"""Our beats against LinkHut's clicks, in JACK's frames: python -m benchmarks.link [SECONDS]

It runs itself again in a private network, with its own JACK. `lifemusic play --link` sends a note
on every beat to a port, and halfway through LinkHut changes the tempo. LinkHut makes each click
early by JACK's playback latency, so that is added to its frame.
"""

import ctypes
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from ctypes import POINTER, byref, c_float, c_size_t, c_ubyte, c_uint32, c_ulong, c_void_p

import numpy as np
import pytest

from benchmarks.common import verdict
from tests.link_peer import link_hut, private_network
from tests.parts import LIFEMUSIC, jack_name, output_of, running, until

RATE, PERIOD = 48000, 128
_INPUT, _PLAYBACK = 1, 1


class _Event(ctypes.Structure):
    _fields_ = (("frame", c_uint32), ("size", c_size_t), ("data", POINTER(c_ubyte)))


@contextmanager
def listening():
    """Yield growing lists: the frames of LinkHut's clicks, of our note-ons, and of JACK's xruns."""
    jack = ctypes.CDLL("libjack.so.0")
    for name in ("client_open", "port_register", "port_get_buffer", "port_by_name"):
        getattr(jack, f"jack_{name}").restype = c_void_p
    client = c_void_p(jack.jack_client_open(b"ear", 1, None))
    audio, midi = (
        c_void_p(jack.jack_port_register(client, name, kind, c_ulong(_INPUT), c_ulong(0)))
        for name, kind in ((b"audio", b"32 bit float mono audio"), (b"midi", b"8 bit raw midi"))
    )
    latency, clicks, notes, event = (c_uint32 * 2)(), [], [], _Event()
    source = c_void_p(jack.jack_port_by_name(client, b"LinkHut:out_1"))
    jack.jack_port_get_latency_range(source, _PLAYBACK, latency)
    quiet_since, xruns = 0, []

    @ctypes.CFUNCTYPE(ctypes.c_int, c_uint32, c_void_p)
    def process(count, _):
        nonlocal quiet_since
        first = jack.jack_last_frame_time(client)
        samples = (c_float * count).from_address(jack.jack_port_get_buffer(audio, count))
        if (loud := np.flatnonzero(np.frombuffer(samples, np.float32))).size:
            if first - quiet_since > RATE // 10:
                clicks.append(first + loud[0] + latency[1])
            quiet_since = first
        buffer = c_void_p(jack.jack_port_get_buffer(midi, count))
        for index in range(jack.jack_midi_get_event_count(buffer)):
            jack.jack_midi_event_get(byref(event), buffer, index)
            if event.data[0] & 0xF0 == 0x90:
                notes.append(first + event.frame)
        return 0

    @ctypes.CFUNCTYPE(ctypes.c_int, c_void_p)
    def xrun(_):
        xruns.append(jack.jack_frame_time(client))
        return 0

    jack.jack_set_xrun_callback(client, xrun, None)
    jack.jack_set_process_callback(client, process, None)
    jack.jack_activate(client)
    jack.jack_connect(client, b"LinkHut:out_1", b"ear:audio")
    try:
        yield clicks, notes, xruns
    finally:
        jack.jack_client_close(client)


def measure(seconds):
    play = [*LIFEMUSIC, "play", "block", "--link", "--port", "ear:midi", "--midi-api", "jack"]
    driver = ("-d", "dummy", "-r", RATE, "-p", PERIOD)
    with jack_name() as name, running("jackd", "-R", "-n", name, *driver):
        os.environ["JACK_DEFAULT_SERVER"] = name
        until(lambda: "playback" in output_of("jack_lsp"))
        with link_hut() as hut, listening() as (clicks, notes, xruns), running(*play):
            until(lambda: notes, 120)
            time.sleep(seconds / 2)
            for _ in range(13):
                hut.press("e")
                time.sleep(0.05)
            time.sleep(seconds / 2)
            ours, theirs = np.unique(notes)[:-2], np.array(clicks)
    late_ms = (ours - theirs[np.abs(ours[:, None] - theirs).argmin(1)]) * 1000 / RATE
    error_ms = np.abs(late_ms)
    print(f"{sum(frame > ours[0] for frame in xruns)} xruns while playing")
    print(f"{len(ours)} beats, late by {np.median(late_ms):.2f} ms in the median")
    print(f"{np.mean(error_ms <= 3):.0%} within 3 ms; 95% within {np.percentile(error_ms, 95):.2f}")
    verdict("every beat within 3 ms of LinkHut's", f"{error_ms.max():.2f} ms", error_ms.max() <= 3)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--private"]:
        measure(float(sys.argv[2]) if sys.argv[2:] else 60)
    else:
        again = [sys.executable, "-m", "benchmarks.link", "--private", *sys.argv[1:]]
        try:
            sys.exit(subprocess.run([*private_network(), *again]).returncode)
        except pytest.skip.Exception as reason:
            print(f"skipped: {reason}")
