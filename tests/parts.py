"""The real parts that tests run against: JACK, Xvfb and other programs."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from itertools import cycle
from pathlib import Path
from tempfile import gettempdir

import pytest
from filelock import FileLock

from lifemusic.midi.client import Binding

ROOT = Path(__file__).parent.parent
LIFEMUSIC = [sys.executable, "-m", "lifemusic"]
PATIENT_LIFEMUSIC = [
    sys.executable,
    "-c",
    "from lifemusic.playback import sequencer; sequencer._LATE_S = 1e9; import lifemusic.__main__",
]
"""It skips no note for being late, so that the notes do not depend on the machine's load."""
FONT = ROOT / "soundfonts" / "lifemusic.sf2"
PACKAGES = (
    "jackd2 fluidsynth golly liblo-tools ableton-link-utils iproute2 midicsv xvfb xdotool "
    "x11-apps x11-xkb-utils ffmpeg musescore3 libxml2-utils "
    "fontconfig fonts-lohit-deva fonts-noto-color-emoji"
)


def missing(what):
    """Skip, except where skips are not allowed."""
    (pytest.fail if os.environ.get("LIFEMUSIC_NO_SKIP") else pytest.skip)(f"needs {what}")


def need(*programs):
    for program in programs:
        if sys.platform != "linux" or not shutil.which(program):
            missing(f"{program} on Linux: apt install {PACKAGES}")


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result


@contextmanager
def running(*command, **options):
    quiet = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    with subprocess.Popen(list(map(str, command)), **(quiet | options)) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()


def output_of(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True).stdout


@contextmanager
def jack_name():
    """Lend a name that no other run is using.

    JACK has room for eight, and keeps that of a server that was killed, so a few are reused.
    """
    locks = [FileLock(Path(gettempdir(), f"lifemusic-tests-{n}.lock")) for n in range(6)]
    for lock in cycle(locks):
        try:
            lock.acquire(timeout=0.05)
            break
        except TimeoutError:
            continue
    try:
        yield Path(lock.lock_file).stem
    finally:
        lock.release()


@contextmanager
def jack_server(name=None):
    """Run JACK with no sound card. In its synchronous mode a slow client loses no messages."""
    driver = ("-d", "dummy", "-r", 48000, "-p", 256)
    with (
        nullcontext(name) if name else jack_name() as name,
        running("jackd", "-r", "-S", "-t", 2000, "-n", name, *driver),
    ):
        until(lambda: "playback" in output_of("jack_lsp", "-s", name))
        yield name


@contextmanager
def x_server():
    command = (
        "Xvfb",
        "-displayfd",
        1,
        "-screen",
        0,
        "1920x1080x24",
        "-nolisten",
        "tcp",
        "-noreset",
    )
    with running(*command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"


@pytest.fixture(scope="session")
def _jack_server():
    need("jackd", "jack_lsp", "jack_rec")
    with jack_server() as name:
        yield name


@pytest.fixture
def jack_turn():
    """Clients of one name share a socket while they open, even on different servers."""
    with FileLock(Path(gettempdir(), "lifemusic-tests-turn.lock")):
        yield


@pytest.fixture
def jack(jack_turn, _jack_server, monkeypatch):
    monkeypatch.setenv("JACK_DEFAULT_SERVER", _jack_server)


@pytest.fixture(scope="session")
def _x_server():
    need("Xvfb", "xdotool", "xwd")
    with x_server() as display:
        yield display


@pytest.fixture
def display(_x_server, monkeypatch):
    monkeypatch.setenv("DISPLAY", _x_server)


class Listener:
    """A JACK port that keeps what it is sent."""

    def __init__(self, name="ear"):
        self._messages = []
        self._binding = Binding()
        self._client = self._binding.client("jack", name, inputs=True)
        self._client.open_virtual_port("in")

    @property
    def messages(self):
        while self._client and (event := self._client.get_message()):
            self._messages.append(bytes(event[0]))
        return self._messages

    def close(self):
        if self._client:
            self._messages = self.messages
            self._client.close_port()
            self._binding.delete(self._client)
        self._client = None


@pytest.fixture
def ear(jack):
    listener = Listener()
    yield listener
    listener.close()


@contextmanager
def sender(name="daw"):
    """Lend a JACK port to send from."""
    binding = Binding()
    client = binding.client("jack", name, inputs=False)
    client.open_virtual_port("out")
    try:
        yield client
    finally:
        client.close_port()
        binding.delete(client)


@pytest.fixture
def master(jack):
    """A JACK port named daw, to send from."""
    with sender() as client:
        yield client
