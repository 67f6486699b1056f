"""A theme and variations."""

from dataclasses import replace
from itertools import pairwise

import mido
import pytest

import lifemusic
from benchmarks import variations
from lifemusic.cli.dispatch import main
from lifemusic.errors import LifeMusicWarning
from lifemusic.formats.sources import Options, open_source
from lifemusic.tunes.tune import typed
from tests.parts import ROOT

pytestmark = pytest.mark.slow

CHORDS = ROOT / "tests" / "samples" / "melody-over-chords.mid"
ODE = "E5 E F G G F E D C C D E E:1.5 D:1/2 D:2 E E F G G F E D C C D E D:1.5 C:1/2 C:2"


def tune(text=ODE):
    return open_source(None, Options(notes=text)).piece


def by_section(song, voice=None):
    found = {}
    for note in lifemusic.notes(song):
        if note.voice == (voice or song.voices[0].name):
            found.setdefault(note.section, []).append(note)
    return found


@pytest.mark.parametrize("name", list(variations.sample_tunes())[::3])
def test_sample_tunes_meet_the_measures(name):
    assert (
        variations.misses(variations.figures(variations.composed(*variations.sample_tunes()[name])))
        == []
    )


def test_the_theme_is_the_tune_and_variations_differ_in_kind():
    song = lifemusic.compose(tune())
    parts = by_section(song)
    assert list(parts) == ["Theme", *(f"Variation {n}" for n in range(1, 7)), "Coda"]
    theme, ornamented, quick, bass, minor, slow, _, coda = parts.values()
    spans = [(n.tick, n.end_tick, n.pitch) for n in lifemusic.notes(tune(), generations=1)]
    assert [(n.tick, n.end_tick, n.pitch) for n in theme] == spans
    assert len(slow) < len(theme) < len(ornamented) < len(quick)
    seconds = [part[-1].end_s - part[0].start_s for part in (quick, theme, slow)]
    assert seconds == sorted(set(seconds))
    assert max(n.pitch for n in bass) < 60
    assert 3 in {n.pitch % 12 for n in minor} and 4 not in {n.pitch % 12 for n in minor}
    assert coda[-1].pitch % 12 == 0


def test_every_note_of_the_tune_is_a_live_cell_of_a_later_generation():
    song = lifemusic.compose(tune(), seed=3)
    parts = list(by_section(song).values())
    generations = [part[0].generation for part in parts]
    assert generations == sorted(set(generations)) and generations[0] == 0
    for part in parts[:-1]:
        alive = set(song.world.advance(part[0].generation).cells())
        assert all(note.cell in alive for note in part)
    assert song != lifemusic.compose(tune()) and song == lifemusic.compose(tune(), seed=3)


def test_a_chord_track_gives_the_harmony():
    tops, chords = ["E5", "C5", "C5", "D5"], ["A3+C4+E4", "F3+A3+C4", "C4+E4+G4", "G3+B3+D4"]
    text = " ".join(f"{chord}+{top}:4" for top, chord in zip(tops, chords, strict=True))
    assert lifemusic.compose(tune(text)).chords == "Am F C G"


def test_a_style_adds_a_backing_that_follows_the_tune():
    song = lifemusic.compose(tune("C5 E G E F A C6 A5 G B D6 B5 C6:4"), style="pop")
    assert song.chords == "C F G C"
    roots = [n.pitch % 12 for n in by_section(song, "bass")["Theme"] if n.tick % 1920 == 0]
    assert roots == [0, 5, 7, 0]
    assert "Theme" in by_section(song, "drums")


def test_a_track_may_have_the_name_of_a_part_of_the_backing():
    song = lifemusic.compose(lifemusic.load_piece(CHORDS.with_name("band-v3.mid")), style="pop")
    assert {"chords", "backing chords"} <= {voice.name for voice in song.voices}


def test_steering():
    song = lifemusic.compose(tune(), key="G", chords="G C", minutes=4, bpm=100)
    theme = by_section(song)["Theme"]
    assert [n.pitch for n in theme[:4]] == [71, 71, 72, 74]
    assert (song.chords, song.bpm) == ("G C", 100)
    assert lifemusic.notes(song)[-1].end_s == pytest.approx(240, rel=0.2)
    assert lifemusic.compose(tune(), form="A B A C").form == "A B A C Coda"


def test_the_song_is_saved_whole_and_can_be_varied_again():
    song = lifemusic.compose(lifemusic.load_piece(CHORDS), style="folk")
    lifemusic.save(song, "a.toml")
    opened = lifemusic.load_piece("a.toml")
    assert lifemusic.notes(opened) == lifemusic.notes(song)
    assert by_section(lifemusic.compose(opened, seed=1))["Theme"] == by_section(song)["Theme"]


def test_a_long_tune_gives_its_opening():
    with pytest.warns(LifeMusicWarning, match="bars 1-16"):
        song = lifemusic.compose(tune(f"{ODE} " * 6))
    assert len(by_section(song)["Theme"]) == 60


@pytest.mark.parametrize("text", ["C5", "C5 C5", "C-1 G9", "C5+E5+G5:16", ". . . . . . C5:1/32"])
@pytest.mark.parametrize("style", [None, "waltz", "ensemble", "classic"])
def test_the_slightest_tunes_still_end(text, style):
    assert lifemusic.notes(lifemusic.compose(tune(text), style=style))[-1].section == "Coda"


def test_cells_that_have_replaced_the_tune_are_a_doodle():
    scribble = replace(tune(), world=lifemusic.load("r-pentomino"))
    assert "Theme" not in lifemusic.compose(scribble).sections


MINOR = "A4 B C5 D E:2 F E D C B4 A G#:2 E:2 A B C5 D E:2 F D C A4 B G# A:4"


def midi_tune(*tracks, share=1, bpm=120, key=None):
    """Each track is typed notes, and each note sounds for a share of its length."""
    file = mido.MidiFile()
    file.add_track().append(mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(bpm)))
    if key:
        file.tracks[0].append(mido.MetaMessage("key_signature", key=key))
    for text in tracks:
        track, now = file.add_track(), 0
        for note in typed(text).notes:
            rest, ticks = round(note.tick) - now, round(share * note.ticks)
            track.append(mido.Message("note_on", note=note.pitch, time=rest))
            track.append(mido.Message("note_off", note=note.pitch, time=ticks))
            now += rest + ticks
    file.save("tune.mid")
    return lifemusic.load_piece("tune.mid")


def test_added_notes_move_and_never_by_an_augmented_second():
    parts = by_section(lifemusic.compose(tune(MINOR)))
    for name in ("Variation 1", "Variation 2", "Coda"):
        moves = [b.pitch - a.pitch for a, b in pairwise(parts[name][:-1])]
        assert 0 not in moves
    for part in parts.values():
        assert {65, 68} not in [{a.pitch, b.pitch} for a, b in pairwise(part)]


def test_a_leading_note_gives_its_whole_bar_the_dominant():
    assert lifemusic.compose(tune(MINOR)).chords.split()[2] == "E"


def test_broken_chords_under_the_tune_are_taken_as_they_are():
    under = "C4 G E G C G E G B3 G4 D G C G E G".replace(" ", ":1/2 ") + ":1/2"
    song = lifemusic.compose(midi_tune("C5:2 E G G F E:2", under))
    assert song.chords == "C G:1/2 C:1/2"


def test_a_staccato_tune_gets_staccato_ornaments():
    parts = by_section(lifemusic.compose(midi_tune("C5 D E F G F E D C E G E C", share=1 / 4)))
    assert {n.end_tick - n.tick for n in parts["Variation 2"]} == {120}


def test_the_slow_variation_ends_on_a_long_note():
    last = by_section(lifemusic.compose(tune("C5 D E F G A G F E G E C")))["Variation 5"][-1]
    assert (last.pitch, last.end_tick - last.tick) == (72, 960)


def test_quick_notes_among_slow_ones_keep_the_slow_variation_on_the_beat():
    song = lifemusic.compose(tune("C5:2 E G B4:1.5 C5:1/4 D:1/4 C:2 A:2 G C6 G5 F E:2"))
    assert {n.tick % 960 for n in by_section(song)["Variation 5"]} == {0}


def test_a_very_slow_tune_is_slowed_only_a_little():
    song = lifemusic.compose(midi_tune(ODE, bpm=40))
    assert song.sections["Variation 5"].bpm == 36


def test_a_silent_first_bar_is_not_waited_through():
    assert by_section(lifemusic.compose(tune(f".:4 {ODE}")))["Theme"][0].tick == 0


def test_a_minor_tune_under_its_major_signature_is_varied_in_the_minor():
    assert lifemusic.compose(midi_tune("G4 A Bb C5 D C Bb4 A G:4", key="G")).key == "G minor"


def test_chords_that_the_backing_follows_are_not_called_idle(capsys):
    assert main(["compose", "--notes", "C5 E G E", "--chords", "C F", "-o", "x.mid"]) == 0
    assert "no effect" not in capsys.readouterr().err


def test_the_slow_variation_moves_when_the_chord_does():
    song = lifemusic.compose(tune("C5:2 E:2 F:2 E:2 D:2 B4:2 C5:4"), chords="C F:1/2 C:1/2 G C")
    slow = by_section(song)["Variation 5"]
    assert 2880 in [n.tick - slow[0].tick for n in slow]


def test_the_slow_variation_of_a_syncopated_tune_has_no_empty_bar():
    song = lifemusic.compose(tune("C5:1.5 E G C E G C E G C E G C E G:1/2 C:4"), chords="C")
    slow = by_section(song)["Variation 5"]
    assert max(b.tick - a.end_tick for a, b in pairwise(slow)) == 0
