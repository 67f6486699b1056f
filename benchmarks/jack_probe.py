"""Two JACK clients that count in the server's frames: one sends MIDI, and one listens for sound.

Their callbacks are compiled, so that Python adds nothing to what they measure.
"""

import ctypes
import os
import signal
import sys
import time
from contextlib import contextmanager
from ctypes import c_char_p, c_ulong, c_void_p

import numba
import numpy as np

from lifemusic.runtime.native import call, perf_counter_ns, pointer
from tests.parts import output_of, running, until

RATE, PERIOD = 48000, 128
_ONSET, _SILENCE = 1e-3, 2.5e-4
_IS_INPUT, _IS_OUTPUT = 1, 2
_CALLED = "last_frame_time", "port_get_buffer", "midi_clear_buffer", "midi_event_write"
_NOW, _BUFFER, _CLEAR, _WRITE, _CLIENT, _PORT = range(6)
_FRAME, _LOUD_FRAME, _ORIGIN_NS, _SIZE, _MESSAGE = range(6, 11)


@contextmanager
def server(real_time):
    """Run JACK as the default server. As on stage, it does not wait for a client that is late."""
    driver = "-d", "dummy", "-r", RATE, "-p", PERIOD
    name = "lifemusic-benchmark"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # Or jackd would outlive us.
    with running("jackd", "-R" if real_time else "-r", "-n", name, *driver):
        until(lambda: "playback" in output_of("jack_lsp", "-s", name))
        os.environ |= {"JACK_DEFAULT_SERVER": name, "JACK_NO_START_SERVER": "1"}
        yield


@numba.cfunc("int32(uint32, voidptr)")
def _send(count, state):
    words = numba.carray(state, _MESSAGE + 1, np.int64)
    buffer = call(words[_BUFFER], (words[_PORT], np.int64(count)))
    call(words[_CLEAR], (buffer,))
    first = call(words[_NOW], (words[_CLIENT],)) & 0xFFFFFFFF
    words[_ORIGIN_NS] = perf_counter_ns() - int(first * (1e9 / RATE))
    if words[_SIZE]:
        message = np.int64(words.ctypes.data) + 8 * _MESSAGE
        call(words[_WRITE], (buffer, np.int64(0), message, words[_SIZE]))
        words[_FRAME], words[_SIZE] = first, 0
    return 0


@numba.cfunc("int32(uint32, voidptr)")
def _listen(count, state):
    words = numba.carray(state, _MESSAGE + 1, np.int64)
    buffer = call(words[_BUFFER], (words[_PORT], np.int64(count)))
    samples = numba.carray(pointer(buffer), count, np.float32)
    first = call(words[_NOW], (words[_CLIENT],)) & 0xFFFFFFFF
    for t in range(count):
        if abs(samples[t]) > _SILENCE:
            words[_LOUD_FRAME] = first + t
        if abs(samples[t]) > _ONSET and not words[_FRAME]:
            words[_FRAME] = first + t
    return 0


class Probe:
    """Its ports are probe:out and ear:in."""

    def __init__(self):
        self._jack = jack = ctypes.CDLL("libjack.so.0")
        jack.jack_client_open.restype = jack.jack_port_register.restype = c_void_p
        jack.jack_port_register.argtypes = c_void_p, c_char_p, c_char_p, c_ulong, c_ulong
        self._sender = self._open(b"probe", b"out", b"8 bit raw midi", _IS_OUTPUT, _send)
        self._ear = self._open(b"ear", b"in", b"32 bit float mono audio", _IS_INPUT, _listen)

    def _open(self, name, port, kind, direction, process):
        jack, words = self._jack, np.zeros(_MESSAGE + 1, np.int64)
        words[:_CLIENT] = [ctypes.cast(jack[f"jack_{f}"], c_void_p).value for f in _CALLED]
        client = c_void_p(jack.jack_client_open(name, 1, None))
        words[_CLIENT] = client.value
        words[_PORT] = jack.jack_port_register(client, port, kind, direction, 0)
        state = c_void_p(words.ctypes.data)
        jack.jack_set_process_callback(client, c_void_p(process.address), state)
        jack.jack_activate(client)
        return words

    def connect(self, source, target):
        client = c_void_p(int(self._ear[_CLIENT]))
        until(lambda: not self._jack.jack_connect(client, source.encode(), target.encode()))

    def now(self):
        """Count on from the last period. JACK's own estimate is far off after an xrun."""
        return (time.perf_counter_ns() - int(self._sender[_ORIGIN_NS])) * RATE / 1e9

    def send(self, message):
        """Returns the frame that it was sent on."""
        self._sender[_MESSAGE] = int.from_bytes(message, "little")
        self._sender[_SIZE] = len(message)
        while self._sender[_SIZE]:
            time.sleep(0.001)
        return int(self._sender[_FRAME])

    @property
    def silent(self):
        return self.now() > self._ear[_LOUD_FRAME] + RATE // 20

    def listen(self):
        self._ear[_FRAME] = 0

    @property
    def onset(self):
        """The first frame with sound since `listen`, or 0."""
        return int(self._ear[_FRAME])

    def close(self):
        for words in (self._sender, self._ear):
            self._jack.jack_client_close(c_void_p(int(words[_CLIENT])))
