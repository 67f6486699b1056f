import os
import signal
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from lifemusic.cli.dispatch import main
from lifemusic.life import memory

pytest_plugins = ["tests.parts"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.register_profile(
    "long", settings.get_profile("seeded"), derandomize=False, max_examples=40_000
)
settings.load_profile("seeded")

# The tests reach no screen, sound card or MIDI system but those that they start themselves.
for name in ("DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(name, None)
os.environ |= {
    "JACK_DEFAULT_SERVER": f"lifemusic-none-{os.getpid()}",
    "JACK_NO_START_SERVER": "1",
    "JACK_NO_AUDIO_RESERVATION": "1",
    "PULSE_SERVER": "unix:/nonexistent",
    "ALSA_CONFIG_PATH": os.devnull,
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
}


def pytest_sessionstart(session):
    """Fill the kernels' cache, so that no test depends on which ran before it.

    Where lifemusic is installed from a wheel, commands run that copy, and the tests this folder's.
    """
    if not hasattr(session.config, "workerinput") and "NUMBA_BOUNDSCHECK" not in os.environ:
        for path in ([], ["-P"]):
            subprocess.run([sys.executable, *path, "-m", "lifemusic.playback.warmup"], check=True)


@pytest.fixture(autouse=True)
def _private_state(tmp_path, tmp_path_factory, monkeypatch):
    """Work in an empty folder, keep our own files out of the home, and undo a memory limit."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    config = tmp_path_factory.mktemp("config")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(config))  # For programs that a test starts.
    monkeypatch.setattr("platformdirs.user_config_path", lambda name, **_: config / name)
    yield
    memory.set_max_memory(memory.DEFAULT_MB)


@pytest.fixture(autouse=True, scope="session")
def _default_signals_in_children():
    """Catch the signals that nohup or a shell's & left ignored, so that children get the default.

    A child inherits an ignored signal, but not a handler. The tests still survive a hang-up.
    """
    for name in ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTSTP", "SIGTTIN", "SIGTTOU"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler if name == "SIGINT" else lambda *_: 0)


@pytest.fixture
def cli(capfd):
    def run(line, *more, code=0):
        got = main([*line.split(), *more])
        out, err = capfd.readouterr()
        assert got == code, err
        return out, "".join(each for each in err.splitlines(True) if "compiling" not in each)

    return run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "jack_turn" in item.fixturenames:  # They take turns, so one worker gets them all.
            item.add_marker(pytest.mark.xdist_group("jack"))
        if item.path.parent.name == "system":
            item.add_marker(pytest.mark.system)
