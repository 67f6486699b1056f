import pytest
from hypothesis import HealthCheck, settings

from lifemusic.life import memory

pytest_plugins = ["tests.parts"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _private_state(tmp_path_factory, monkeypatch):
    """Keep the window's recovery copy out of the home folder, and undo a changed memory limit."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    yield
    memory.set_max_memory(memory.DEFAULT_MB)
