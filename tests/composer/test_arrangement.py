"""A band that plays an arrangement."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from statistics import mean

import pytest

import lifemusic
from benchmarks.strokes import stroke
from lifemusic import Voice, World, compose
from lifemusic.composer.line_ups import LINE_UPS
from lifemusic.editing import arrangement
from lifemusic.editing.styles import STYLES, style_of
from lifemusic.music.mix import EXPRESSION
from lifemusic.music.song import Song
from lifemusic.piece.piece import with_voice
from lifemusic.theory.drums import CRASH, KICK
from lifemusic.theory.grooves import GROOVES, figures
from lifemusic.theory.timing import METERS, parse_meter

FORM, BAR = "intro A1 B A2 B C B", 1920
INTRO, VERSE, CHORUS, SECOND_VERSE, _, BRIDGE, LAST_CHORUS, *_ = range(8)
WAVE = World(stroke(4))
TUNEFUL = [name for name, style in STYLES.items() if style.progressions]
STYLE_CASES = ["pop", *(pytest.param(name, marks=pytest.mark.slow) for name in TUNEFUL[1:])]


@cache
def song_in(style="pop"):
    return compose(WAVE, style=style, form=FORM)


def parts(song):
    """Return each place's first clip, with its notes by voice name."""
    found = {}
    for clip in Song(song).clips():
        voices = defaultdict(list)
        for note in clip.notes:
            voices[clip.parts[note.voice].voice.name].append(note)
        found.setdefault(clip.placement.number, (clip, voices))
    return list(found.values())


def with_section(song, name, **changes):
    return arrangement.with_section(song, name, replace(song.sections[name], **changes))


def test_every_style_has_line_ups():
    assert {name for name, each in LINE_UPS.items() if len(set(each)) > 1} == set(STYLES)


@pytest.mark.parametrize("style", STYLE_CASES)
def test_the_band_grows_from_the_first_verse_to_the_last_chorus(style):
    played = [voices for _, voices in parts(song_in(style))]
    assert played[VERSE].keys() - {"drums"} == {"melody", "chords", "bass"}
    growing = [set(played[place]) for place in (VERSE, SECOND_VERSE, CHORUS, LAST_CHORUS)]
    assert growing[0] < growing[1] < growing[2] < growing[3]
    assert played[LAST_CHORUS]["melody"][0].velocity > played[CHORUS]["melody"][0].velocity
    assert played[BRIDGE]["pad"]
    programs = [played[place]["melody"][0].program for place in (CHORUS, SECOND_VERSE)]
    assert len(set(programs)) == 2


def test_a_section_s_energy_decides_who_plays():
    def band(energy):
        return set(parts(with_section(song_in(), "A2", energy=energy))[SECOND_VERSE][1])

    assert band(0.3) < band(0.5) < band(0.8) < band(1)


@pytest.mark.parametrize("style", ["pop", "dance", "lofi", "chip", "folk", "waltz"])
def test_the_bass_plays_with_every_kick(style):
    clip, voices = parts(song_in(style))[CHORUS]
    kicks = {note.tick for note in voices["drums"] if note.pitch == KICK}
    assert len(kicks) >= 8
    assert kicks <= {note.tick for note in voices["bass"]}
    assert (clip.state.tick, CRASH) in {(note.tick, note.pitch) for note in voices["drums"]}


@pytest.mark.parametrize("style", STYLE_CASES)
def test_the_backing_keeps_to_the_chords_and_under_the_tune(style):
    clip, voices = parts(song_in(style))[LAST_CHORUS]
    harmony = clip.parts[0].voice.tuning.harmony
    for name in ("chords", "rhythm", "pad"):
        for note in voices[name]:
            middle = min(note.end_tick - 1, note.tick + 400)  # A push comes early.
            assert note.pitch % 12 in harmony.chords[harmony.index_at(clip.context, middle)].classes
        assert max(n.pitch for n in voices[name]) < mean(n.pitch for n in voices["melody"])


@pytest.mark.parametrize("style", STYLE_CASES)
def test_the_counter_line_answers_on_live_cells_where_the_tune_does_not_move(style):
    for place in (SECOND_VERSE, CHORUS):
        clip, voices = parts(song_in(style))[place]
        answer, alive = voices["counter-line"], set(clip.state.world.cells())
        assert len(answer) >= 3
        assert {note.cell for note in answer} <= alive
        assert not {note.tick for note in answer} & {note.tick for note in voices["melody"]}


def test_the_harmony_moves_with_the_tune_and_follows_a_mended_note():
    first, *rest = song_in().sections["B"].tune
    song = with_section(song_in(), "B", tune=[first._replace(y=first.y - 2), *rest])
    voices = parts(song)[LAST_CHORUS][1]
    tune = {note.tick: note.pitch for note in voices["melody"]}
    assert {tune[note.tick] - note.pitch for note in voices["harmony"]} <= {3, 4, 5, 7, 8, 9}
    assert [abs(tune[note.tick] - note.pitch) for note in voices["doubling"]] == [12] * len(tune)


def test_the_intro_hints_at_the_tune():
    played = parts(song_in())
    hint = {(note.tick, note.pitch - 12) for note in played[INTRO][1]["doubling"]}
    start, verse = played[VERSE][0].state.tick, played[VERSE][1]["melody"]
    assert len(hint) >= 3
    assert hint <= {(note.tick - start, note.pitch) for note in verse}


def last_bar(transition, voice):
    clip, voices = parts(with_section(song_in(), "A2", transition=transition))[SECOND_VERSE]
    late = (note for note in voices[voice] if note.tick > clip.end_tick - BAR // 2)
    return [note.pitch for note in late]


def test_a_fill_a_pickup_or_a_stop_leads_into_the_next_section():
    assert all(each.transition for each in song_in().sections.values())
    assert {45, 47, 50} <= set(last_bar("fill", "drums"))
    assert not {45, 47, 50} & set(last_bar(None, "drums"))
    assert last_bar("stop", "drums") == last_bar("stop", "bass") == []
    walk = [*last_bar("pickup", "bass"), parts(song_in())[CHORUS][1]["bass"][0].pitch]
    assert len(walk) == 4
    assert {abs(walk[n + 1] - walk[n]) for n in range(3)} <= {1, 2}


def test_the_cells_choose_among_a_groove_s_rhythms():
    def rhythm(generation):
        piece = replace(lifemusic.style("lofi", WAVE.advance(generation)), revive=False)
        notes = lifemusic.notes(piece, generations=4)
        return tuple(note.tick for note in notes if note.voice == "bass")

    assert len({rhythm(generation) for generation in range(0, 12, 3)}) > 1


def test_the_pad_swells():
    clip, voices = parts(song_in())[CHORUS]
    channel = voices["pad"][0].channel
    swell = [c.value for c in clip.controls if (c.channel, c.number) == (channel, EXPRESSION)]
    assert max(swell) - min(swell) > 20


@pytest.mark.parametrize("meter", [*METERS, "3/8", "5/16", "1/4"])
def test_every_groove_fits_every_meter(meter):
    for groove in GROOVES.values():
        for line in (*groove.bass, *groove.chords, *groove.broken, *groove.drums):
            for figure in figures(line, parse_meter(meter)):
                assert all(0 <= tick < parse_meter(meter).bar_ticks for tick in figure)
    song = compose(WAVE, meter=meter, form="A B")
    assert {"chords", "bass", "drums", "pad", "harmony"} <= set(parts(song)[1][1])


def test_the_seed_and_the_mood_choose_the_line_up():
    def lead(**choices):
        return compose(WAVE, form="A", **choices).voices[0].instrument

    assert len({lead(seed=seed) for seed in range(3)}) == 3
    assert {lead(mood="sad", seed=seed) for seed in range(2)} == {"keys", "flute"}


def test_the_user_s_own_instruments_and_mix_stay():
    piece = with_voice(lifemusic.style("pop", WAVE), 0, instrument="bell")
    song = compose(with_voice(piece, 2, level=-12, instrument="42"), form=FORM)
    assert {note.program for _, each in parts(song) for note in each["melody"]} == {14}
    assert (song.voices[2].instrument, song.voices[2].level) == ("42", -12)
    assert len(song.voices) == 9


def test_a_band_of_the_user_s_own_gains_no_voices():
    voices = [Voice(name=role, role=role) for role in ("melody", "chords", "drums")]
    played = parts(compose(lifemusic.Piece(WAVE, voices), form=FORM))
    assert set(played[VERSE][1]) == {"melody", "chords"}
    assert set(played[LAST_CHORUS][1]) == {"melody", "chords", "drums"}


def test_a_flute_hands_over_a_tune_that_is_too_low_for_it():
    for number in range(4):
        song = compose(World(stroke(number)), style="folk", mood="sad", form="A1 B A2")
        tunes = [note for _, each in parts(song) for note in each["melody"]]
        assert all(note.pitch >= {73: 60, 40: 55}.get(note.program, 0) for note in tunes)


def test_every_style_but_classic_comes_mixed_and_stays_itself_in_another_mix():
    for name in STYLES:
        piece = lifemusic.style(name, WAVE)
        assert all((voice.level is None) == (name == "classic") for voice in piece.voices)
        assert style_of(with_voice(piece, 0, level=-9, pan=None)) == name
