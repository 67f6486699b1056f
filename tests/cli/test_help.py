"""The overview, and the help one step further in."""

import re

import pytest

from lifemusic.cli import arguments
from tests.golden.record import flags


@pytest.fixture
def help_of(capfd, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def printed(line):
        with pytest.raises(SystemExit) as end:
            arguments.parse(line.split())
        assert not end.value.code
        return capfd.readouterr().out

    return printed


@pytest.mark.parametrize("line", ["--help", "-h", "help", "glider --help"])
def test_the_overview_is_one_screen_that_leads_with_examples(line, help_of):
    lines = help_of(line).splitlines()
    assert len(lines) <= 45 and max(map(len, lines)) <= 80
    assert lines[2].startswith("  lifemusic")
    assert set(arguments.COMMANDS) <= {each.split()[0] for each in lines if each}


def test_its_examples_and_options_are_real(help_of):
    overview = help_of("--help")
    examples = re.findall(r"(?m)^  lifemusic((?: \S+)*)", overview)
    commands = {arguments.parse(each.split()).command for each in examples}
    assert commands == {"window", "play", "export", "compose"}
    assert flags(overview).items() <= flags(help_of("help window")).items()


def test_the_windows_options_are_one_step_further_in(help_of, cli):
    assert flags(help_of("help window")) == flags(help_of("help play")) | {"--version": False}
    assert help_of("window --help") == help_of("help window")
    assert "`lifemusic help window`" in cli("--bogus", code=2)[1]
