"""The classic mapping, and each setting of a voice."""

import pytest

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.errors import InputError
from lifemusic.music import mapping
from lifemusic.music.clip import make_clip
from lifemusic.music.play_state import PlayState
from lifemusic.piece.settings import Effect, Switch
from lifemusic.piece.voice import VOICE_SETTINGS
from tests.helpers import GLIDER, clips, midi_notes, notes

WHITE_KEYS = [72, 74, 76, 77, 79, 81, 83, 84, 86, 88, 89, 91, 93, 95, 96]


STAIRS = World([(1, 0), (2, 1), (3, 2)])


def heard(world, **settings):
    """Return the tick, end and pitch of each note of generation 0."""
    return [(n.tick, n.end_tick, n.pitch) for n in notes(Piece(world, [Voice(**settings)]), 1)]


def melody(world, **settings):
    return [pitch for _, _, pitch in heard(world, **settings)]


@pytest.mark.parametrize(
    ("name", "generation", "cells", "chords"),
    [
        ("glider", 0, GLIDER, [[77], [74, 77], [76, 77]]),
        ("glider", 4, [(2, 4), (3, 2), (3, 4), (4, 3), (4, 4)], [[79], [76, 79], [77, 79]]),
        ("glider", 53, None, []),
        (
            "pentagenarian",
            0,
            [(1, 2), (2, 2), (2, 3), (4, 1), (4, 3)],
            [[76], [76, 77], [], [74, 77]],
        ),
        ("pentagenarian", 3, [(1, 3), (2, 4), (3, 3)], [[77], [79], [77]]),
        ("pentagenarian", 5, [], []),
        ("block3", 0, [(x, y) for x in (1, 2, 3) for y in (1, 2, 3)], [[74, 76, 77]] * 3),
    ],
)
def test_the_table_of_the_classic_mapping(name, generation, cells, chords):
    world = lifemusic.load(name).advance(generation)
    assert cells is None or world.cells() == cells
    assert lifemusic.variation(world).chords == tuple(map(tuple, chords))
    assert clips(Piece(world), 1, generation)[0].parts[0].chords == list(map(tuple, chords))


def test_the_strip_includes_both_of_its_ends():
    world = World([(x, y) for x in (-1, 0, 39, 40) for y in range(-1, 16)])
    chords = lifemusic.variation(world).chords
    assert chords == (tuple(WHITE_KEYS), *[()] * 38, tuple(WHITE_KEYS))
    assert len(lifemusic.variation(world, d=38).chords) == 1


def test_classic_strikes_again_and_gives_silence_one_beat():
    assert heard(World([(5, 0), (6, 0)])) == [(0, 480, 72), (480, 960, 72)]
    last = clips(Piece(lifemusic.load("pentagenarian")), 7)[5:]
    assert [each.end_tick - each.state.tick for each in last] == [480, 480]


@pytest.mark.parametrize(
    ("settings", "pitches"),
    [
        ({"scale": "minor", "root": "A3"}, [57, 59, 60]),
        ({"scale": "Minor Pentatonic", "root": "Eb"}, [75, 78, 80]),
        ({"scale": "thirds"}, [72, 76, 79]),
        ({"scale": [0, 7]}, [72, 79, 84]),
        ({"scale": "5 7"}, [72, 77, 84]),
        ({"scale": "0,7", "octaves": 1}, [72, 79, 72]),
        ({"scale": "0", "octave": 8}, [108, 120, 120]),
        ({"scale": "drums"}, [36, 38, 42]),
        ({"chords": "Am F", "step": "1/2"}, [69, 72, 84]),
        ({"chords": "2", "root": "D"}, [76, 79, 83]),
        ({"direction": "backward"}, [76, 74, 72]),
        ({"direction": "bounce", "repeats": 2}, [72, 74, 76, 74] * 2),
        ({"x": 2, "y": 1, "rows": 1}, [72]),
        ({"mute": True}, []),
    ],
)
def test_settings_choose_the_pitches(settings, pitches):
    assert melody(STAIRS, **settings) == pitches


@pytest.mark.parametrize(
    ("settings", "times"),
    [
        ({"step": "1/8t"}, [(0, 160), (160, 320), (320, 480)]),
        ({"gate": 0.5}, [(0, 240), (480, 720), (960, 1200)]),
        ({"gate": 2}, [(0, 960), (480, 1440), (960, 1440)]),
        ({"swing": 0.25}, [(0, 600), (600, 960), (960, 1560)]),
        ({"trim": False}, [(480, 960), (960, 1440), (1440, 1920)]),
    ],
)
def test_settings_choose_the_times(settings, times):
    assert [note[:2] for note in heard(STAIRS, **settings)] == times


def test_a_tie_holds_a_run_of_cells():
    world = World([(0, 0), (1, 0), (2, 0), (4, 0), (1, 1)])
    assert heard(world, tie=True) == [(0, 1440, 72), (480, 960, 74), (1920, 2400, 72)]


def test_thinning_avoids_seconds_and_leaps():
    assert melody(World([(0, y) for y in range(5)]), max_notes=9) == [72, 76, 79]
    assert melody(World([(0, 12), (1, 0), (1, 10), (2, 2), (2, 9)]), max_notes=1) == [93, 89, 88]


def test_newborn_cells_sound_alone_or_stronger():
    blinker = World([(0, 1), (1, 1), (2, 1)])
    assert clips(Piece(blinker, [Voice(newborn=True)]), 1, 1)[0].parts[0].chords == [(72, 76)]
    first, second = clips(Piece(blinker, [Voice(dynamics=True)]), 2)
    assert first.notes[0].velocity > first.notes[1].velocity
    born, old, _ = second.notes
    assert born.velocity > old.velocity


def test_other_voices_loop_against_the_first_and_share_its_key():
    world = World([(0, 0), (2, 0), (0, 20), (1, 21)])
    voices = [Voice(root="D", scale="minor"), Voice(y=20, step="1/8", octave=3)]
    low = [(n.tick, n.pitch, n.channel) for n in notes(Piece(world, voices), 1) if n.voice == 1]
    assert low == [(240 * i, (50, 52)[i % 2], 2) for i in range(6)]


@pytest.mark.parametrize(
    "settings",
    [{"scale": "dorain"}, {"root": "H"}, {"chords": "Am Q"}, {"step": "1/5"}, {"gate": "long"},
     {"channel": 17}, {"tie": 1}, {"rows": None}, {"scale": "0,5,3"}, {"swing": float("nan")}],
)  # fmt: skip
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        Voice(**settings)


def test_variation_playback_and_export_share_one_mapping(monkeypatch):
    block = lifemusic.load("block3")
    monkeypatch.setattr(
        mapping, "column_chord", lambda rows, pitches: (pitches[rows[0]],) * bool(rows[2:])
    )
    assert lifemusic.variation(block).chords == ((74,),) * 3
    lifemusic.export(block, "a.mid", generations=1)
    assert [note[3] for note in midi_notes("a.mid")] == melody(block) == [74] * 3


@pytest.mark.parametrize("key", VOICE_SETTINGS)
def test_a_setting_declares_the_effects_that_it_has(key):
    """The shortcuts of seeking, forecasts and discovery rely on these."""
    setting, world = VOICE_SETTINGS[key], lifemusic.load("r-pentomino").advance(40)
    value = {"chords": "Am F", "swing": 0.3, "max_notes": 1, "octaves": 1, "stray": 0}.get(key)
    fractions = "pan", "reverb", "min_energy"
    if value is None:
        others = (
            [not setting.default]
            if isinstance(setting, Switch)
            else [*setting.choices, 0.5 if key in fractions else 3]
        )
        value = "x" if key == "name" else next(v for v in others if v != setting.default)
    piece = Piece(world, [Voice(**{key: value})])

    def heard_from(**memory):
        state = PlayState(world, **memory)
        clip = make_clip(piece, state)
        return [(n.tick - state.tick, n.pitch, n.velocity) for n in clip.notes]

    later = heard_from(tick=7 * 480, last_chords=((96,),))
    assert (later != heard_from()) == (Effect.HISTORY in setting.effects)
    assert (heard_from(previous=world) != heard_from()) == (Effect.BIRTHS in setting.effects)
