"""A sound file for each voice."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

import lifemusic
from lifemusic import LifeMusicError, Piece, Section, Voice
from lifemusic.formats.exports.export import Export
from lifemusic.formats.exports.format import Excerpt
from lifemusic.music.play_state import PlayState
from tests.formats.test_loops import SONG
from tests.helpers import pitch_in
from tests.parts import FONT

CELL = lifemusic.World([(0, 0), (0, 1), (1, 0), (1, 1)])
DUET = Piece(CELL, [Voice(name="low", octave=5), Voice(name="high", octave=6)])


def read(paths):
    return np.array([soundfile.read(path)[0] for path in paths])  # They must have one length.


def files():
    return {path.name: path.read_bytes() for path in Path("out").iterdir()}


@pytest.mark.parametrize("font", [None, FONT])
@pytest.mark.parametrize(("name", "loop"), [("x.wav", False), ("x.flac", True)])
def test_stems_add_up_to_the_mix_of_a_plain_export(font, name, loop):
    loud = replace(SONG, voices=[replace(each, volume=127) for each in SONG.voices])
    mix, *stems = read(lifemusic.export(loud, name, stems=True, loop=loop, soundfont=font))
    [plain] = read(lifemusic.export(loud, "plain.wav", loop=loop, soundfont=font))
    assert len(stems) == len(SONG.voices)
    assert np.abs(mix).max() > 0.56  # The limiter is at work.
    assert np.std(sum(stems) - mix) < 0.001 * np.std(mix)
    length = min(len(mix), len(plain))
    assert np.std(mix[:length] - plain[:length]) < 0.01 * np.std(plain)


def test_voices_that_share_a_channel_keep_their_own_notes():
    voices = [replace(each, channel=1, max_notes=1, instrument="flute") for each in DUET.voices]
    piece = replace(DUET, voices=voices)
    _, *stems = read(lifemusic.export(piece, "x.wav", generations=1, stems=True))
    heard = [round(pitch_in(each[2000:12000, 0], 44100)) for each in stems]
    assert heard == [note.pitch for note in lifemusic.notes(piece)[:2]]


def test_a_muted_voice_is_in_neither_and_its_older_file_gets_a_remark():
    lifemusic.export(DUET, "x.wav", generations=1, stems=True)
    muted = replace(DUET, voices=[DUET.voices[0], replace(DUET.voices[1], mute=True)])
    Path("x-renamed.wav").touch()
    with pytest.warns(UserWarning, match="earlier export.*: x-high.wav, x-renamed.wav$"):
        paths = lifemusic.export(muted, "x.wav", generations=1, stems=True)
    assert paths == [Path("x.wav"), Path("x-low.wav")]
    assert np.abs(np.subtract(*read(paths))).max() <= 1 / 32768


def test_a_voice_that_only_one_section_has_is_silent_until_then():
    sections = {"A": Section(bars=1), "B": Section(bars=1, voices=[Voice(name="guest")])}
    song = replace(DUET, sections=sections, form="A B")
    paths = lifemusic.export(song, "x.wav", stems=True)
    assert [path.stem for path in paths] == ["x", "x-low", "x-high", "x-guest"]
    guest, bar = read(paths)[3], round(240 / song.bpm * 44100)
    assert not guest[:bar].any() and guest[bar:].any()
    only = lifemusic.export(song, "b.wav", stems=True, loop=True, start="B")
    assert [path.stem for path in only] == ["b", "b-guest"]


def test_any_name_makes_a_safe_file_name_of_its_own():
    wanted = {
        "Bass": "Bass",
        "bass": "bass-2",
        "bass 2": "bass-2-2",
        "../a\\b:c*?": "a-b-c",
        "NUL": "NUL",
        "...": "voice",
        '"<>|': "voice-2",
        "é": "é",
        "E\N{COMBINING ACUTE ACCENT}": "É-2",
        "बांसुरी": "बांसुरी",
        "音" * 30: "音" * 20,
        "音" * 31: "音" * 20 + "-2",
    }
    piece = Piece(CELL, [Voice(name=name) for name in wanted])
    paths = replace(Export.to("out/x.wav", 0, 1), stems=True).paths(piece)
    assert list(paths)[1:] == [Path("out", f"x-{each}.wav") for each in wanted.values()]


@pytest.mark.parametrize("loop", [False, True])
def test_progress_rises_and_a_cancel_leaves_the_older_set_whole(loop):
    lifemusic.export(DUET, "out/x.wav", generations=1, stems=True)
    before, told = files(), []

    def progress(done):
        told.append(done)
        if done > 0.8:
            raise KeyboardInterrupt

    job = replace(Export.to("out/x.wav", 0, 16), stems=True, loop=loop)
    with pytest.raises(KeyboardInterrupt):
        job.run(Excerpt(DUET, PlayState(CELL), 16, progress=progress))
    assert files() == before
    assert told == sorted(told) and len(set(told)) > 8


def test_one_stem_that_cannot_be_written_leaves_the_older_set_whole():
    lifemusic.export(DUET, "out/x.wav", generations=1, stems=True)
    before = files()
    Path("out/x-high.wav").chmod(0o444)
    with pytest.raises(LifeMusicError, match=r"x-high\.wav: it is write-protected"):
        lifemusic.export(DUET, "out/x.wav", generations=2, stems=True)
    assert files() == before


def test_packed_stems_get_a_remark_and_other_formats_are_refused():
    with pytest.warns(UserWarning, match="only roughly"):
        assert len(read(lifemusic.export(DUET, "x.ogg", generations=1, stems=True))) == 3
    with pytest.raises(LifeMusicError, match=r"stems as a \.mid file; end the name in \.wav"):
        lifemusic.export(DUET, "x.mid", stems=True)
