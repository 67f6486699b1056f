"""Every module imports only from the layers below it, and never what it must not touch."""

import ast
import re
from graphlib import TopologicalSorter

import pytest

from tests.parts import ROOT

LAYERS = [
    "text",
    "errors",
    "limits",
    "values",
    "runtime",
    "life theory",
    "piece",
    "music",
    "tunes midi graphics",
    "editing",
    "analysis composer",
    "audio",
    "formats",
    "playback",
    "studio",
    "control",
    "window terminal api",
    "cli",
    "__init__ __main__",
]
LEVELS = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
WORLDLY = {"os", "io", "pathlib", "time"}
IMPURE = WORLDLY | {"threading", "concurrent", "secrets", "random"}
FORBIDDEN = {
    "life": WORLDLY,
    **dict.fromkeys(("theory", "piece", "music", "tunes", "editing"), IMPURE),
    **dict.fromkeys(("analysis", "composer"), IMPURE - {"os", "threading", "concurrent"}),
    "midi": {"lifemusic.life"},
    "audio": {"lifemusic.life"},
}
ONLY_IN = {
    "pygame": {"graphics", "window", "formats"},
    "pygame_gui": {"window"},
    "mido": {"midi", "formats"},
    "rtmidi": {"midi"},
    "supriya_midi": {"midi"},
    "pythonosc": {"control"},
    "miniaudio": {"audio"},
    "fluidsynth": {"audio"},
}
EXCEPTIONS = {  # Both are for the picture in a notebook.
    "lifemusic.life.thumbnail": {"io", "pygame"},
    "lifemusic.piece.piece": {"lifemusic.formats.exports.piano_roll"},
}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in sorted((ROOT / "lifemusic").rglob("*.py"))
}


def imports(module):
    """Return every module that one imports, within functions and by `import_module` too."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would not be seen"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {n if {n, f"{n}.__init__"} & MODULES.keys() else node.module for n in names}
        elif isinstance(node, ast.Call):
            found |= set(re.findall(r"^[\w.]*import_module\(f?'([\w.]+)", ast.unparse(node)))
    return found - EXCEPTIONS.get(module, set())


@pytest.mark.parametrize("module", MODULES)
def test_imports_flow_one_way(module):
    layer = module.split(".")[1]
    level = LEVELS[layer]
    for name in imports(module):
        top, inner, *_ = [*name.split("."), "__init__"]
        assert not {top, f"{top}.{inner}"} & FORBIDDEN.get(layer, set()), name
        assert layer in ONLY_IN.get(top, {layer}), name
        assert top != "lifemusic" or inner == layer or LEVELS[inner] < level, name


@pytest.mark.slow
def test_no_modules_import_each_other_in_a_circle():
    TopologicalSorter({name: imports(name) & MODULES.keys() for name in MODULES}).prepare()
