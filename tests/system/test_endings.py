"""However the process is ended or suspended, no note is left on."""

import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import lifemusic
from lifemusic.midi import messages
from tests.helpers import left_on, pitches
from tests.parts import LIFEMUSIC, need, output_of, running, until, x_server
from tests.system.terminal import Terminal
from tests.system.test_window import window

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and /proc")

SLOW = ["pulsar", "--port", "ear", "--bpm", "10"]


def state(pid):
    """Return S, T for stopped, and so on, or None once it has ended."""
    with suppress(OSError):
        letter = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
        return None if letter == "Z" else letter
    return None


@contextmanager
def job(*arguments):
    """Type a command into a shell. Lends the terminal, its keyboard and the command's pid."""
    need("bash", "setsid")
    port, tty = os.openpty()
    env = os.environ | {"TERM": "xterm-256color", "HISTFILE": os.devnull}
    shell = ["setsid", "--ctty", "bash", "--norc", "-i"]
    with (
        running(*shell, stdin=tty, stdout=tty, stderr=tty, env=env) as bash,
        open(port, "wb", 0) as keys,
    ):
        os.close(tty)
        command = ["sh", "-c", 'echo $$ > pid; exec "$@"', "sh", *LIFEMUSIC, *arguments]
        keys.write(f"{shlex.join(command)}\n".encode())
        pid = int(until(lambda: Path("pid").exists() and Path("pid").read_text()))
        try:
            yield Terminal(port, bash, (80, 24)), keys, pid
        finally:
            if state(pid):
                os.kill(pid, signal.SIGKILL)


def test_closing_the_terminal(ear):
    with job("play", *SLOW) as (term, keys, pid):
        until(lambda: term.read() and left_on(ear.messages))
        keys.close()
        until(lambda: not state(pid))
    until(lambda: not left_on(ear.messages), 3)


@pytest.mark.parametrize(
    ("command", "names", "gap_ms"),
    [
        ("play", "HUP HUP", 1),
        ("play", "INT INT", 5),
        ("play", "TERM HUP INT QUIT", 15),
        ("play", "QUIT", 0),
        ("window", "HUP HUP INT", 2),
    ],
)
def test_signals_in_quick_succession(ear, request, command, names, gap_ms):
    numbers = [signal.Signals[f"SIG{name}"] for name in names.split()]
    if command == "window":
        request.getfixturevalue("display")
    started = (
        window(*SLOW)
        if command == "window"
        else running(*LIFEMUSIC, "play", *SLOW, stderr=subprocess.PIPE)
    )
    with started as process:
        if command == "window":
            process.do("key space")
            process = process.process
        until(lambda: left_on(ear.messages))
        for number in numbers:
            process.send_signal(number)
            time.sleep(gap_ms / 1000)
        assert process.wait(10) - 128 in numbers
        assert process.stderr.read() == b""
    until(lambda: ear.messages[-1] == messages.all_notes_off(1), 3)
    assert not left_on(ear.messages)


def test_ctrl_z_gives_back_the_notes_and_the_terminal_until_fg(ear):
    def on_our_screen():
        term.read()
        return term.raw.rfind(b"\x1b[?1049h") > term.raw.rfind(b"\x1b[?1049l")

    with job("play", "pulsar", "--port", "ear", "--bpm", "60") as (term, keys, pid):
        for resume in (b"fg\n", b"bg\n"):
            until(lambda: on_our_screen() and left_on(ear.messages))
            keys.write(b"\x1a")
            until(lambda: term.read() and state(pid) == "T")
            assert not on_our_screen()
            assert not term.screen.cursor.hidden
            until(lambda: not left_on(ear.messages), 3)
            keys.write(resume)
            until(lambda: term.read() and left_on(ear.messages))
        heard = len(pitches(ear.messages))
        until(lambda: term.read() and len(pitches(ear.messages)) > heard)
        assert not on_our_screen()
        keys.write(b"fg\n")
        until(on_our_screen)
        keys.write(b"\x1c")
        until(lambda: term.read() and not state(pid))
        assert not on_our_screen()
    until(lambda: not left_on(ear.messages), 3)


def test_the_window_is_suspended_and_then_loses_its_x_server(ear, monkeypatch):
    need("Xvfb", "xdotool", "xwd")
    server = x_server()
    monkeypatch.setenv("DISPLAY", server.__enter__())
    try:
        command = "from lifemusic.studio import recovery; recovery.Recovery.update = lambda _: None"
        monkeypatch.setattr(
            "tests.system.test_window.PATIENT_LIFEMUSIC",
            [
                sys.executable,
                "-c",
                f"import os; os.setpgid(0, 0); {command}; import lifemusic.__main__",
            ],
        )
        with window("block", "--port", "ear", "--bpm", 20) as shown:
            shown.do("mousemove 700 400 click 1")
            until(lambda: "•" in shown.title)
            shown.do("key space")
            until(lambda: len(left_on(ear.messages)) > 1)
            shown.process.send_signal(signal.SIGTSTP)
            until(lambda: state(shown.process.pid) == "T")
            until(lambda: not left_on(ear.messages), 3)
            shown.process.send_signal(signal.SIGCONT)
            until(lambda: left_on(ear.messages))
            server.__exit__(None, None, None)
            assert shown.process.wait(10) == 1
            assert shown.process.stderr.read().count(b"the display has gone") == 1
    finally:
        server.__exit__(None, None, None)
    until(lambda: not left_on(ear.messages), 3)
    (kept,) = Path(os.environ["XDG_STATE_HOME"]).rglob("recovery-*.toml")
    assert lifemusic.load_piece(kept).world.population == 5


def script(body, *arguments, **options):
    """Run the command line after some lines of Python."""
    code = f"from lifemusic.cli import dispatch, signals\n{body}\nimport lifemusic.__main__"
    return running(sys.executable, "-c", code, *arguments, **options)


def test_no_signal_breaks_off_the_clean_up_of_the_first():
    body = """
from signal import SIGHUP, SIGINT, SIGQUIT, SIGTERM, raise_signal
def command(_):
    try:
        raise_signal(SIGHUP)
    finally:
        for number in (SIGHUP, SIGINT, SIGQUIT, SIGTERM):
            raise_signal(number)
        open("cleaned", "w").close()
dispatch._dispatch = command
"""
    with script(body) as process:
        assert process.wait(10) == 129
    assert Path("cleaned").exists()


DROPS = {
    # No bytecode runs between the two calls, so the handler runs as `2**31` is worked out.
    "folding a constant": "[*map(call, [interrupt_main, partial(compile, '2**31', '', 'eval')])]",
    "a callback from C": "ctypes.CFUNCTYPE(None)(interrupt)()",
    "a finaliser that keeps it": "type('Kept', (), {'__del__': keep})()",
    "a bare except": "with suppress(BaseException): interrupt()",
    "again and again": "with suppress(BaseException): interrupt()\n"
    "for _ in range(30):\n  with suppress(BaseException): wait()",
}


@pytest.mark.parametrize("drop", DROPS)
def test_a_ctrl_c_that_python_drops_still_ends_with_a_whole_clean_up(drop):
    body = f"""
import ctypes, gc, time
from _thread import interrupt_main
from contextlib import suppress
from functools import partial
from operator import call
def wait(times=-1):
    while times := times - 1:
        time.sleep(0.01)
def interrupt():
    interrupt_main()
    wait()
def keep(_):
    try:
        interrupt()
    except BaseException as error:
        kept = error
        raise
def command(_):
    gc.disable()
    try:
        exec({DROPS[drop]!r})
        wait()
    finally:
        wait(20)
        open("cleaned", "w").close()
dispatch._dispatch, signals._GRACE_S = command, 0.2
"""
    with script(body, stderr=subprocess.PIPE) as process:
        assert (process.wait(10), process.stderr.read()) == (130, b"")
    assert Path("cleaned").exists()


def test_a_clean_up_that_hangs_is_ended_by_a_later_signal_with_the_notes_released():
    body = """
import ctypes, os, signal
from lifemusic.playback.outputs import output
from lifemusic.studio.studio import Studio
def hang(*_):
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    ctypes.CDLL(None).sleep(100)
Studio.close, signals._GRACE_S = hang, 0.3
output.OutputSpec.open = lambda spec: output.Silent(spec)
sent = os.open("sent", os.O_WRONLY)
output.Silent.send = lambda _, message, due_s: os.write(sent, message.ljust(3))
"""

    def sounding():
        sent = Path("sent").read_bytes()
        return left_on(sent[at : at + 3] for at in range(0, len(sent), 3))

    Path("sent").touch()
    with script(body, "play", "pulsar", "--bpm", 10) as process:
        until(sounding)
        until(lambda: process.send_signal(signal.SIGINT) or process.poll(), 10)
        assert process.returncode == 130
    assert not sounding()


@pytest.mark.parametrize("library", ["CDLL", "PyDLL"], ids=["without the GIL", "with the GIL"])
def test_a_clean_up_that_hangs_ends_unasked(library):
    body = f"""
import ctypes, signal, time
def command(_):
    try:
        signal.raise_signal(signal.SIGHUP)
    finally:
        time.sleep(0.2)
        ctypes.{library}(None).sleep(100)
dispatch._dispatch, signals._DEADLINE_S, signals._RELEASE_S = command, 0.5, 0.2
"""
    with script(body) as process:
        assert process.wait(10) == (129 if library == "CDLL" else 1)


def test_windows_is_kept_waiting_while_a_closing_console_cleans_up():
    """The fake calls the handler on a new thread and then ends the process, as Windows does."""
    body = """
import ctypes, os, threading, time, types
def close_console(handler):
    assert not handler(0)  # Ctrl-C is left to Python.
    handler(2)
    os._exit(99)
def set_handler(handler, add):
    threading.Thread(target=close_console, args=[handler]).start()
ctypes.WINFUNCTYPE = ctypes.CFUNCTYPE
ctypes.WinDLL = lambda name: types.SimpleNamespace(SetConsoleCtrlHandler=set_handler)
def command(_):
    try:
        signals.watch_console()
        while True:
            time.sleep(0.02)
    finally:
        time.sleep(0.2)
        open("cleaned", "w").close()
dispatch._dispatch = command
"""
    with script(body) as process:
        assert process.wait(10) == 143
    assert Path("cleaned").exists()


@pytest.mark.parametrize("module", ["signal", "lifemusic.errors", "argparse", "numpy"])
def test_ctrl_c_while_starting_gives_no_traceback(module):
    code = f"""
import os, sys
sys.modules.pop("signal", None)
sys.addaudithook(lambda event, args: event == "import" and args[0] == {module!r}
    and os.kill(os.getpid(), 2))
import lifemusic.__main__
"""
    run = subprocess.run([sys.executable, "-c", code, "show", "glider"], capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (130, b"", b"")


def test_nothing_is_imported_before_the_entry_point_is_ready_for_ctrl_c():
    code = (
        "import os, sys; s = {*sys.modules}; import lifemusic.cli.main; print(*{*sys.modules} - s)"
    )
    loaded = set(output_of(sys.executable, "-c", code).split()) - {"__future__"}
    assert loaded == {"lifemusic", "lifemusic.cli", "lifemusic.cli.main"}


@pytest.mark.parametrize(("line", "code"), [("show glider >&-", 0), ("show nothing <&- 2>&-", 2)])
def test_closed_streams_are_no_fault(line, code):
    run = subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *LIFEMUSIC], capture_output=True)
    assert (run.returncode, run.stdout) == (code, b"")
    assert [each for each in run.stderr.splitlines() if b"compiling" not in each] == []
