"""Running a command in a pseudo-terminal."""

import os
import select
import struct
from contextlib import contextmanager, suppress

import pyte

from tests.parts import LIFEMUSIC, running, until


class Terminal:
    def __init__(self, port, process, size):
        self._port, self.process, self.raw = port, process, b""
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)

    def read(self):
        with suppress(OSError):
            while select.select([self._port], [], [], 0.02)[0] and (
                data := os.read(self._port, 1 << 16)
            ):
                self.raw += data
                self._stream.feed(data)
        return "\n".join(self.screen.display)

    def wait(self):
        until(lambda: self.read() and self.process.poll() is not None)
        self.read()
        return self.process.returncode


@contextmanager
def terminal(line, size=(70, 22), **variables):
    import fcntl
    import termios

    port, tty = os.openpty()
    fcntl.ioctl(tty, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
    env = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")}
    env |= {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"} | variables
    with running(*LIFEMUSIC, *line.split(), stdin=tty, stdout=tty, stderr=tty, env=env) as process:
        os.close(tty)
        yield Terminal(port, process, size)
    os.close(port)
