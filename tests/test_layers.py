"""A package imports only from the layers below it, and never what it must not touch."""

import ast

import pytest

from tests.parts import ROOT

LAYERS = {
    "life": 1,
    "music": 2,
    "formats": 3,
    "sound": 4,
    "player": 5,
    "window": 6,
    "terminal": 6,
    "cli": 7,
}
WORLDLY = {"os", "io", "pathlib", "time", "pygame", "mido", "rtmidi", "miniaudio"}
FORBIDDEN = {
    "life": WORLDLY,
    "music": WORLDLY | {"threading", "concurrent", "secrets", "random"},
    "formats": {"rtmidi", "miniaudio", "fluidsynth"},
    "sound": {"lifemusic.life", "pygame"},
    "player": {"pygame"},
    "terminal": {"pygame"},
}


def imports(package):
    for path in (ROOT / "lifemusic" / package).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", LAYERS)
def test_imports_flow_one_way(package):
    names = [name.split(".") for name in imports(package)]
    reached = {parts[0] for parts in names} | {".".join(parts[:2]) for parts in names}
    above = {f"lifemusic.{name}" for name, row in LAYERS.items() if row >= LAYERS[package]}
    assert "lifemusic" in reached
    assert not reached & (above - {f"lifemusic.{package}"} | FORBIDDEN.get(package, set()))
