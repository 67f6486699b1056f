"""The real window under Xvfb, driven with xdotool, playing to a JACK port."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import mido
import numpy as np
import pytest

import lifemusic
from lifemusic.graphics import palette
from tests.helpers import left_on, midi_notes, pitches
from tests.parts import PATIENT_LIFEMUSIC, output_of, running, until

pytestmark = pytest.mark.usefixtures("display")


class Window:
    def __init__(self, process, shows=palette.NEWBORN):
        self.process = process
        self.id = until(
            lambda: output_of("xdotool", "search", "--onlyvisible", "--pid", process.pid).split(),
            60,
        )[-1]
        self.do(f"windowmove {self.id} 0 0 windowfocus --sync {self.id} mousemove 600 10")
        until(lambda: self.count(shows))

    def do(self, line):
        output_of("xdotool", *line.split())
        time.sleep(0.25)

    @property
    def title(self):
        return output_of("xdotool", "getwindowname", self.id)

    def pixels(self):
        dump = subprocess.run(["xwd", "-silent", "-id", self.id], capture_output=True).stdout
        return np.frombuffer(dump[-4 * 1280 * 800 :], "<u4") & 0xFFFFFF

    def where(self, colour):
        return np.flatnonzero(self.pixels() == int.from_bytes(bytes(colour)))

    def count(self, colour):
        return len(self.where(colour))


def cell(x, y):
    """Return the pixel of a cell of the classic strip, in the simple window."""
    return 46 + 30 * x + 15, 716 - 44 * y - 22


@contextmanager
def window(*arguments, shows=palette.NEWBORN):
    with running(*PATIENT_LIFEMUSIC, *arguments, stderr=subprocess.PIPE) as process:
        yield Window(process, shows)


def test_m_sends_notes_while_the_picture_moves_and_a_click_toggles_a_cell(ear):
    with window("glider", "--port", "ear", "--bpm", 30) as shown:
        shown.do("key m")
        until(lambda: pitches(ear.messages) == [77])
        pictures = set()
        until(lambda: pictures.add(shown.where(palette.ACCENT).tobytes()) or len(pictures) > 2)
        shown.do("mousemove {} {} click 1".format(*cell(3, 4)))
        until(lambda: "•" in shown.title)
        until(lambda: len(pitches(ear.messages)) == 6 and not left_on(ear.messages))
        assert sorted(pitches(ear.messages)) == [74, 76, 77, 77, 77, 79]
        shown.do("key Escape")
        shown.do("key d")
        assert (shown.process.wait(10), shown.process.stderr.read()) == (0, b"")


def test_stepping_jumping_exporting_the_clipboard_and_saving():
    with window("glider") as shown:
        at_first = shown.count(palette.OLD)
        shown.do("key g")
        shown.do("type 2^2")
        shown.do("key Return")
        # The jump waits for the kernels to load. Until it arrives, every cell is drawn as newborn.
        until(lambda: shown.count(palette.OLD) > at_first)
        for keys in ("Return", "Return", "BackSpace", "e", "Return"):
            shown.do(f"key {keys}")
        until(Path("glider-gen-0005.mid").exists)
        assert len(midi_notes("glider-gen-0005.mid")) == 5
        for line in (
            "key ctrl+c",
            "key ctrl+v",
            "mousemove 700 400 click 1",
            "key Escape",
            "key ctrl+s",
        ):
            shown.do(line)
        shown.do("key Return")
        until(Path("glider.toml").exists)
        assert lifemusic.load("glider.toml").population == 10
        shown.do("key Escape")
        assert shown.process.wait(10) == 0


@pytest.mark.parametrize("way_out", ["Esc", "SIGTERM"])
def test_closing_the_window_leaves_no_note_on(ear, way_out):
    with window("pulsar", "--port", "ear", "--bpm", 10) as shown:
        shown.do("key space")
        until(lambda: left_on(ear.messages))
        shown.do("key Escape") if way_out == "Esc" else shown.process.send_signal(signal.SIGTERM)
        shown.process.wait(10)
    until(lambda: not left_on(ear.messages))


def test_work_is_offered_again_after_a_crash():
    with window("block") as shown:
        shown.do("mousemove 700 400 click 1")
        until(lambda: list(Path(os.environ["XDG_STATE_HOME"]).rglob("recovery-*.toml")))
        shown.process.kill()
    with window() as shown:
        shown.do("key Return")
        until(lambda: shown.title.startswith("recovered •"))
        shown.do("key ctrl+s")
        shown.do("key Return")
        until(Path("recovered.toml").exists)
        assert lifemusic.load("recovered.toml").population == 5


def test_from_an_empty_grid_to_an_exported_song_with_an_ending():
    Path("empty.rle").write_text("x = 0, y = 0\n!")
    with window("empty.rle", shows=palette.QUIET) as shown:
        actions = [
            "mousemove 300 380 mousedown 1 mousemove 420 300 mousemove 520 400 mouseup 1",
            "key i",
            "key r",
            "key i",
            "mousemove 50 725 click 1",
            "key ctrl+d",
            "key ctrl+e",
            "key e",
            "key Return",
        ]
        for line in actions:
            shown.do(line)
        until(Path("empty.mid").exists)
    markers = [event.text for event in mido.MidiFile("empty.mid") if event.type == "marker"]
    assert markers == ["A", "B", "A", "end"]
    played = midi_notes("empty.mid")
    assert {note[3] % 12 for note in played if note[0] == played[-1][0]} == {0, 4, 7}


def test_from_a_scribble_to_a_composed_song_with_one_key():
    Path("empty.rle").write_text("x = 0, y = 0\n!")
    with window("empty.rle", shows=palette.QUIET) as shown:
        shown.do("mousemove 300 380 mousedown 1 mousemove 420 300 mousemove 520 400 mouseup 1")
        shown.do("key j")
        until(lambda: shown.count(palette.of_voice(0)), 60)
        shown.do("key e")
        shown.do("key Return")
        until(Path("empty.mid").exists)
    song = mido.MidiFile("empty.mid")
    markers = [event.text for event in song if event.type == "marker"]
    assert {"A1", "B"} < set(markers) and markers[-1] == "end"
    assert 120 < song.length < 180


def test_a_song_is_drawn_mended_and_shared_with_clicks_and_its_take_comes_back():
    def saved():
        Path("untitled.toml").unlink(missing_ok=True)
        shown.do("key ctrl+s")
        shown.do("key Return")
        until(Path("untitled.toml").exists)
        return lifemusic.load_piece("untitled.toml")

    def cards():
        return shown.pixels()[700 * 1280 : 745 * 1280] == int.from_bytes(bytes(tune))

    def notes():
        """Return where the grid has the line of a tune, inside the strip's frame."""
        found = shown.where(tune)
        return found[(found // 1280 > 70) & (found // 1280 < 590) & (abs(found % 1280 - 640) < 580)]

    tune = palette.of_voice(0)
    with window() as shown:
        shown.do("mousemove 215 774 click 1")  # Clear
        shown.do("mousemove 100 600 mousedown 1 mousemove 640 250 mousemove 1200 600 mouseup 1")
        shown.do("mousemove 1210 774 click 1")  # Make a song
        until(lambda: cards().any(), 60)
        shown.do("key space mousemove 150 725 click 1")
        until(lambda: len(notes()))
        first, top = saved(), notes()[0]
        y, x = divmod(top, 1280)
        shown.do(f"mousemove {x + 1} {y + 6} mousedown 1 mousemove {x + 1} {y - 30} mouseup 1")
        until(lambda: notes()[0] < top)
        mended = saved()
        old, new = set(lifemusic.notes(first)), set(lifemusic.notes(mended))
        assert len({note.cell for note in old - new}) == len({note.cell for note in new - old}) == 1

        before = cards()
        shown.do("mousemove 220 774 click 1")  # Mood
        shown.do("key Down Down Down Return")
        until(lambda: (cards() ^ before).sum() > 300, 60)
        assert saved() == lifemusic.compose(first, mood="sad")

        shown.do("mousemove 480 774 click 1")  # Takes
        shown.do("key Down Return")
        assert saved() == mended
        shown.do("mousemove 1150 26 click 1")  # Share
        shown.do("type Mine")
        shown.do("key Return")
        until(Path("Mine.mp3").exists, 120)
        shown.do("key Escape mousemove 40 774 click 1")  # Drawing
        until(lambda: shown.count(palette.NEWBORN) > 5000 and not len(notes()))
