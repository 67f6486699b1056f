"""The terminal view, in a pseudo-terminal."""

import re
import signal
import sys

import pytest

from tests.parts import until
from tests.system.terminal import terminal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


@pytest.mark.parametrize("number", ["SIGINT", "SIGTERM"])
def test_it_fits_70_by_22_with_y_upward_and_is_restored(number):
    with terminal("play glider --bpm 20") as term:
        until(lambda: "D5+F5" in term.read())
        rows = term.screen.display
        assert rows[0].startswith("generation 0, population 5")
        assert "silently" in rows[-1]
        keys = {row.split()[0]: row[8:].strip() for row in rows[1:-2] if row[:8].strip()}
        assert (len(keys), next(iter(keys))) == (15, "C7")
        assert [keys[name][:5] for name in ("F5", "E5", "D5")] == ["·▓█▓·", "··│▓·", "··█··"]
        term.process.send_signal(getattr(signal, number))
        assert term.wait() == 128 + getattr(signal, number)
    assert term.raw.rindex(b"\x1b[?1049l") > term.raw.rindex(b"\x1b[?1049h")
    assert not term.screen.cursor.hidden
    assert b"\x1b[2J" not in term.raw


@pytest.mark.parametrize("variables", [{}, {"NO_COLOR": "1"}, {"PYTHONIOENCODING": "ascii"}])
def test_silent_animates_each_generation_and_respects_the_terminal(variables):
    with terminal("play pulsar --silent -n 5", (120, 30), **variables) as term:
        assert term.wait() == 0
    assert set(re.findall(rb"generation (\d)", term.raw)) == {b"0", b"1", b"2", b"3", b"4"}
    assert (b"38;" in term.raw) != ("NO_COLOR" in variables)
    assert term.raw.isascii() == ("PYTHONIOENCODING" in variables)


def test_with_no_display_it_says_so_and_plays_here():
    with terminal("glider -n 1 --bpm 300") as term:
        assert term.wait() == 0
    assert b"no display" in term.raw
    assert b"generation 0" in term.raw


def test_a_long_jump_shows_progress_and_stops_on_ctrl_c():
    with terminal("evolve acorn --rule seeds --to 1e15") as term:
        until(lambda: "going to generation" in term.read())
        term.process.send_signal(signal.SIGINT)
        assert term.wait() == 130
    assert b"Traceback" not in term.raw
    assert not term.screen.cursor.hidden
