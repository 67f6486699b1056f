"""What the manual shows runs, and what it links to exists."""

import re
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import pytest

import lifemusic
from lifemusic.cli import arguments
from lifemusic.cli.dispatch import main
from tests.helpers import notes
from tests.parts import ROOT, need

PAGES = [
    ROOT / "README.md",
    ROOT / "soundfonts" / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_examples_run_and_its_links_lead_somewhere(page):
    for folder in ("examples", "soundfonts"):
        shutil.copytree(ROOT / folder, folder)
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "lifemusic":
            need(*["fluidsynth"] * ("--soundfont" in words))
            brief = ["--silent", "-n", "1"] * (arguments.parse(words).command == "play")
            assert main([*words, *brief]) == 0, line
    for code in blocks(page, "python"):
        exec(code, {})
    for text in blocks(page, "toml"):
        Path("a.toml").write_text(text)
        assert notes(lifemusic.load_piece("a.toml"), 2)
    for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link


def test_every_setting_and_public_name_is_in_the_manual():
    pieces, python = (
        (ROOT / "docs" / name).read_text("utf-8") for name in ("pieces.md", "python.md")
    )
    assert [
        field.name for field in fields(lifemusic.Voice) if f"`{field.name}`" not in pieces
    ] == []
    assert [name for name in lifemusic.__all__ if f"`{name}" not in python] == []
