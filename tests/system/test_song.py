"""A song that changes tempo, meter and key, played to a real port."""

import subprocess
from pathlib import Path

import lifemusic
from tests.helpers import left_on, midi_notes, struck
from tests.parts import PATIENT_LIFEMUSIC, ROOT, until


def test_a_song_plays_exactly_the_exported_notes(ear):
    text = (ROOT / "tests" / "samples" / "song-v2.toml").read_text()
    Path("a.toml").write_text(
        text.replace("bpm = 96", "bpm = 1000").replace("= 108", "= 800").replace("= 132", "= 990")
    )
    command = [*PATIENT_LIFEMUSIC, "play", "a.toml", "--port", "ear"]
    played = subprocess.run(command, capture_output=True, text=True)
    assert (played.returncode, played.stderr) == (0, "")
    assert played.stdout.count("section A',") == 4
    lifemusic.export(lifemusic.load_piece("a.toml"), "a.mid")
    want = [note[2:] for note in midi_notes("a.mid")]
    until(lambda: len(struck(ear.messages)) >= len(want) and not left_on(ear.messages))
    assert struck(ear.messages) == want
