"""Real JACK ports, when a synth or the server restarts, and when they are closed under load."""

import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager

import pytest

from lifemusic.midi import messages, ports
from lifemusic.midi.port_thread import thread
from tests.parts import (
    ROOT,
    Listener,
    jack_name,
    jack_server,
    need,
    output_of,
    running,
    sender,
    until,
)

BELL, NOTE = messages.program_change(1, 14), messages.note_on(1, 60, 90)
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
LISTENS = "from tests.parts import Listener; ear = Listener(); print(flush=True); input()"


def heard_from(port, listener):
    """Play until a note arrives, and return all that came before it."""

    def arrived():
        port.send(NOTE)
        return NOTE in listener.messages

    until(arrived, 10)
    return listener.messages[: listener.messages.index(NOTE)]


def python(script):
    return [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{script}"]


@pytest.fixture
def server_name(jack_turn, monkeypatch):
    """The name of a server that the test starts and stops itself."""
    need("jackd", "jack_lsp", "jack_connect")
    with jack_name() as name:
        monkeypatch.setenv("JACK_DEFAULT_SERVER", name)
        yield name


def test_a_synth_that_restarts_between_two_checks_is_found_and_set_again(jack):
    with closing(Listener()) as first, closing(ports.Output("ear", "jack")) as port:
        port.send(BELL)
        assert heard_from(port, first) == [BELL]
        with closing(thread.call(lambda: first.close() or Listener())) as second:
            assert BELL in heard_from(port, second)
            until(lambda: port.problem is None)


def test_so_is_a_keyboard(jack):
    heard = []
    with ExitStack() as daw:
        daw.enter_context(sender())
        with closing(ports.Input("daw", "jack", lambda _, message: heard.append(message))):
            again = thread.call(lambda: daw.close() or daw.enter_context(sender()))
            until(lambda: again.send_message(NOTE) or heard, 10)


def test_our_own_input_is_no_output(master):
    with closing(ports.Input("daw", "jack", print)):
        assert "lifemusic in" in output_of("jack_lsp")
        assert ports.names("jack") == []


@contextmanager
def killed_server(name):
    command = ("jackd", "-r", "-S", "-t", 2000, "-n", name, "-d", "dummy", "-p", 256)
    with running(*command) as server:
        until(lambda: "playback" in output_of("jack_lsp"))
        yield
        server.kill()


@pytest.mark.parametrize("first_server", [jack_server, killed_server], ids=["stopped", "killed"])
def test_every_kind_of_port_comes_back_with_the_server(server_name, first_server, capfd):
    keys = []
    with ExitStack() as stack:
        with first_server(server_name):
            with closing(Listener()), sender():
                named = stack.enter_context(closing(ports.Output("ear", "jack")))
                keyboard = ports.Input("daw", "jack", lambda _, message: keys.append(message))
                stack.callback(keyboard.close)
            virtual = stack.enter_context(closing(ports.Output(None, "jack")))
            for port in (named, virtual):
                port.send(BELL)
        longest_s, last_s = 0, time.monotonic()

        def all_missed():
            nonlocal longest_s, last_s
            longest_s, last_s = max(longest_s, time.monotonic() - last_s), time.monotonic()
            return all("JACK is gone" in (p.problem or "") for p in (named, virtual, keyboard))

        until(lambda: virtual._client.dead)
        for _ in range(5000):  # More than RtMidi's buffer holds.
            virtual.send(NOTE)
        until(all_missed, 10)
        assert longest_s < 0.9  # RtMidi waits a second for a dead server, and keeps the GIL.

        with jack_server(server_name):
            until(lambda: virtual.problem is None and "is gone; it" in named.problem, 10)
            with closing(Listener()) as ear, closing(Listener("other")) as other, sender() as daw:
                assert BELL in heard_from(named, ear)
                until(lambda: daw.send_message(NOTE) or keys, 10)
                for port in output_of("jack_lsp").split():
                    if port.endswith(":lifemusic") and "ear" not in connections(port):
                        output_of("jack_connect", port, "other:in")
                until(lambda: virtual.send(NOTE) or BELL in other.messages, 10)
                until(lambda: not (named.problem or keyboard.problem), 10)
            stack.close()
    assert capfd.readouterr().err == ""


def connections(port):
    return output_of("jack_lsp", "-c", port)


def test_a_virtual_port_says_when_a_restart_has_cut_off_its_listener(server_name):
    with ExitStack() as stack:
        with killed_server(server_name):
            port = stack.enter_context(closing(ports.Output(None, "jack")))
            synth = stack.enter_context(running(*python(LISTENS), **PIPES))
            synth.stdout.readline()
            output_of("jack_connect", "lifemusic:lifemusic", "ear:in")
            until(lambda: port._peers, 10)
        synth.kill()
        with jack_server(server_name):
            until(lambda: "connect to lifemusic" in (port.problem or ""), 10)
            with closing(Listener()):
                output_of("jack_connect", "lifemusic:lifemusic", "ear:in")
                until(lambda: port.problem is None, 10)
            port.close()


OUTLIVES_THE_SERVER = """
import ctypes
from lifemusic.midi import ports
audio = ctypes.CDLL("libjack.so.0")
audio.jack_client_open.restype = ctypes.c_void_p
audio.jack_get_client_name.restype = ctypes.c_char_p
client = ctypes.c_void_p(audio.jack_client_open(b"audio", 1, None))
port = ports.Output(None, "jack")
print(flush=True)
input()
print(audio.jack_get_client_name(client).decode())
"""


def test_rejoining_leaves_the_audio_devices_client_alone(server_name, monkeypatch):
    monkeypatch.setenv("MALLOC_PERTURB_", "85")  # What is freed is overwritten.
    with ExitStack() as stack:
        with killed_server(server_name):
            process = stack.enter_context(running(*python(OUTLIVES_THE_SERVER), **PIPES))
            process.stdout.readline()
        with jack_server(server_name):
            until(lambda: "lifemusic:lifemusic" in output_of("jack_lsp"), 10)
            assert (process.communicate("\n", 20)[0], process.returncode) == ("audio\n", 0)


CLOSES_UNDER_LOAD = """
import threading
from lifemusic.midi import ports
def spin():
    while True:
        [[0] * 9 for _ in range(99)]
threading.Thread(target=spin, daemon=True).start()
for _ in range(8):
    came = threading.Event()
    port = ports.Input("daw", "jack", lambda *_: came.set())
    assert came.wait(10)
    port.close()
ports.Input("daw", "jack", lambda *_: None)
"""


def test_an_input_closes_cleanly_under_load_and_at_exit(master):
    with running(*python(CLOSES_UNDER_LOAD), stderr=subprocess.PIPE, text=True) as process:

        def flood():
            for _ in range(20):
                master.send_message(NOTE)
            return process.poll() is not None

        until(flood, 60)
        assert (process.returncode, process.stderr.read()) == (0, "")
