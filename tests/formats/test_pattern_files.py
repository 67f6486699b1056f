"""Pattern files as people save them, as we write them, and at their worst."""

import gzip
import warnings
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lifemusic
from lifemusic.editing.styles import STYLES
from lifemusic.errors import InputError, LifeMusicError, LifeMusicWarning
from lifemusic.formats import sources
from lifemusic.formats.patterns import library, macrocell, plaintext, rle
from lifemusic.life import memory
from lifemusic.life.geometry import Rect
from lifemusic.life.soup import soup
from lifemusic.life.universe import Universe
from lifemusic.life.world import World, universe_of, world_of
from tests.helpers import clips

# A boat with a tail, which no mirror or turn leaves the same.
CELLS = sorted([(0, 2), (1, 2), (0, 1), (2, 1), (1, 0), (4, 0)])
RLE = "x = 5, y = 3, rule = B3/S23\n2o$obo$bo2bo!\n"
FORMS = {
    "rle": RLE,
    "no header": "2o$obo$bo2bo!",
    "unspaced, wrong size and extra keys": "x=99,y=1,rule=23/3,colour=4\n2o$obo$bo2bo!",
    "indented, with comments between": "#N tail\n  x = 5, y = 3\n  2o$\n#C wow! 3o\n obo$bo2bo!",
    "prose around it": f"Here is my boat, boys!\n{RLE}Found by Bob: 3o$3o!",
    "in a code fence": f"```\n{RLE}```\n",
    "a count split over lines": "x = 5, y = 3\n2\no$obo$bo2\nbo!",
    "skipped rows and margins": "x = 30, y = 30\n12$3b2o5b$3bobo$4bo2bo3$!",
    "other live letters": "x = 5, y = 3\nxy$zbo$bo2bx!",
    "all on one line": "x = 5, y = 3, rule = B3/S23 2o$obo$ bo2bo!",
    "notes that look like keys": "2o$obo$bo2bo!\nx = 5 is its width\nversion = 2 of it",
    "capitals": "x = 5, y = 3\n2O$OBO$BO2BO!",
    "history": "x = 5, y = 3, rule = LifeHistory\nAC$EBA$.A2DA!",
    "an offset line": "#R -4 9\nx = 5, y = 3\n2o$obo$bo2bo!",
    "plaintext": "!Name: tail\n!\nOO\nO.O\n.O..O\n",
    "plaintext, starred and indented": "  **\n  *.*\n  .*..*",
    "plaintext, spaced out": "o o . . .\no . o . .\n. o . . o\n\n",
    "life 1.05": "#Life 1.05\n#D tail\n#N\n#P -2 -1\n**\n\n*.*\n#P -1 1\n*..*\n",
    "life 1.06": "#Life 1.06\n-2 -1\n-1 -1\n-2 0\n0 0\n-1 1\n 2\t1\n",
    "macrocell": "[M2] (test)\n$**$*.*$.*..*$\n4 0 1 0 0\n",
    "macrocell of states": "[M2]\n#R LifeHistory\n1 1 3 5 2\n1 0 0 1 4\n1 0 1 0 0\n1 1 0 0 0\n"
    "2 1 2 3 0\n2 0 0 4 0\n3 5 6 0 0\n",
    "macrocell, very deep": "[M2]\n**$*.*$.*..*$\n"
    + "".join(f"{level} 0 0 0 {level - 3}\n" for level in range(4, 300)),
}
SAVINGS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "web spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "gzip": lambda text: gzip.compress(text.encode(), mtime=0),
}


def loaded(data):
    path = Path("my pattérn.txt")
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return lifemusic.load(path)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_cells_however_it_was_saved(form):
    for saving, save in SAVINGS.items():
        assert loaded(save(FORMS[form])).cells() == CELLS, saving


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("4o!", [(0, 0), (1, 0), (2, 0), (3, 0)]),
        ("o!", [(0, 0)]),
        ("O", [(0, 0)]),
        ("O\n\nO", [(0, 0), (0, 2)]),
        ("x = 0, y = 0\n!", []),
        (b"#C caf\xe9\no!", [(0, 0)]),
        ("#CXRLE Pos=-3,-7 Gen=99\nx = 2, y = 2\nbo$o!", [(-3, 6), (-2, 7)]),
        ("o999999999998bo!", [(0, 0), (999999999999, 0)]),
    ],
)
def test_tiny_patterns(text, cells):
    assert loaded(text).cells() == cells


def test_a_file_gives_its_rule_and_torus():
    world = loaded("x = 3, y = 1, rule = b36/s23:T30,20\n3o!")
    assert (world.rule, world.wrap) == ("B36/S23", (30, 20))
    assert loaded("#Life 1.05\n#R 23/36\n#P 0 0\n*").rule == "B36/S23"
    assert loaded("#Life 1.06\n#R 23/36\n0 0").rule == loaded("#R B36/S23\n3o!").rule == "B36/S23"
    assert loaded('version = 1\n[world]\ncells = "x=1,y=1,rule=B2/S\\no!"').rule == "B2/S"


def test_a_missing_end_gets_a_warning():
    with pytest.warns(LifeMusicWarning, match="cut short"):
        assert loaded(RLE.replace("!", "")).cells() == CELLS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "empty"),
        (b"\x89PNG\0\0\0\r", "binary"),
        (gzip.compress(RLE.encode(), mtime=0)[:-9], "damaged"),
        ("#C only a comment\n", "no cells"),
        *[
            (prose, "line 1")
            for prose in ("Hello, world!", "zoo!", "bob", "A BAD DAY!", "1 2\n3 4")
        ],
        ("x = 3, y = 3\n3o$\n2bq$bo!", "line 3"),
        ("x = 3, y = 3\n3o$2", "line 2"),
        ("x = 3, y = 3\n3A$2B!", "line 2"),
        ("!Name\nOO\nO?O", "line 3"),
        ("#Life 1.06\n0 0\n1 one", "line 3"),
        ("#Life 1.06\n0 9999999999999999999", "10\\^18"),
        ("#Life 1.05\n#P here\n*", "line 2"),
        ("#MCell 4.20\n#L A", "MCell"),
        ("x = 1, y = 1, rule = /2/3\nAB!", "Generations"),
        ("999999999999o!", "50 million"),
        ("9" * 5000 + "bo!", "10\\^18"),
        ("[M2]\n*$\n4 2 0 0 0", "line 3"),
        ("[M2]\n*$\n5 1 0 0 0", "line 3"),
        ("[M2]\n*$\n" + "".join(f"{n} {n - 3} 0 0 {n - 3}\n" for n in range(4, 90)), "10\\^18"),
    ],
)
def test_bad_files_are_refused_with_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        loaded(data)


def test_scattered_cells_are_refused_at_the_memory_limit():
    memory.set_max_memory(100)
    with pytest.raises(memory.MemoryLimitError):
        loaded("o99b" * 10**6 + "!")


def test_a_gzip_bomb_is_refused():
    with pytest.raises(InputError, match="64 MiB"):
        loaded(gzip.compress(b"o" * 2**20, mtime=0) * 4000)


def test_a_macrocell_file_is_never_expanded():
    full = "********$" * 8 + "\n" + "".join(f"{n}{f' {n - 3}' * 4}\n" for n in range(4, 41))
    world = loaded("[M2]\n" + full)
    assert world.population == 4**40
    assert len(lifemusic.variation(world).chords) == 40
    assert world.advance().population == 4 + 4 * (2**40 - 2)
    with pytest.raises(InputError, match="50 million"):
        world.cells()


worlds = st.builds(
    World,
    st.sets(st.tuples(st.integers(-99, 99), st.integers(-99, 99)), max_size=50),
    rule=st.sampled_from(["Life", "HighLife", "B2/S"]),
    wrap=st.none() | st.tuples(st.integers(1, 90), st.integers(1, 90)),
)


@pytest.mark.slow
@given(worlds, st.sampled_from(["a.rle", "a.cells", "a.mc", "a.rle.gz", "a.MC.gz", "a.toml"]))
def test_every_written_format_reads_back(world, name):
    lifemusic.save(world, name)
    bounds = universe_of(world).bounds
    keeps_place = "rle" in name or "toml" in name or not bounds
    options = sources.Options(at=None if keeps_place else bounds[:2])
    assert sources.open_source(name, options).piece.world == world


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.rle", "a.cells", "a.mc"])
def test_large_files_read_back_through_the_compiled_loops(name):
    world = world_of(Universe(soup(Rect(0, 0, 1700, 1500), 5)))
    lifemusic.save(world, name)
    assert lifemusic.load(name) == world
    assert name != "a.rle" or max(map(len, Path(name).read_bytes().splitlines())) <= 70


def test_an_astronomical_world_is_saved_only_as_a_tree():
    universe = universe_of(lifemusic.load("gosper-glider-gun").advance(10**12))
    assert macrocell.read(macrocell.write(universe)).cells.same(universe.at(0, 0))
    for write in (rle.write, plaintext.write):
        with pytest.raises(InputError, match="macrocell"):
            write(universe)


@st.composite
def damaged(draw):
    lifemusic.export(lifemusic.load("glider"), "a.mid", generations=1)
    lifemusic.save(lifemusic.style("ensemble", World(CELLS)), "a.toml")
    seeds = [
        *map(str.encode, FORMS.values()),
        *[Path(name).read_bytes() for name in ("a.mid", "a.toml")] * 4,
    ]
    data = bytearray(draw(st.sampled_from(seeds)))
    pieces = st.binary(max_size=3) | st.sampled_from(
        [b"9" * 19, b"-", b"$", b"!", b"\n", b"#P ", b":T", b"[", b'"', b"1e999", b"nan", b" = "]
    )
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 4))] = draw(pieces)
    return bytes(data)


@pytest.mark.slow
@given(damaged() | st.binary(max_size=40))
@settings(max_examples=max(settings.default.max_examples, 400))
def test_only_our_own_errors_escape_the_parsers(data):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", LifeMusicWarning)
        try:
            assert loaded(data).generation == 0
        except LifeMusicError as error:
            assert "\n" not in str(error)


@pytest.mark.slow
@pytest.mark.parametrize("entry", library.entries().values(), ids=library.entries())
def test_a_library_pattern_is_heard_and_is_what_it_says(entry):
    world = lifemusic.load(entry.name.upper())
    assert all(clips(lifemusic.style(name, world), 1)[0].notes for name in STYLES)
    start, later = universe_of(world), universe_of(world.advance(entry.period or 1))
    if entry.kind in ("still life", "oscillator"):
        assert later.same(start)
        assert not any(
            universe_of(world.advance(n)).same(start) for n in range(1, entry.period or 1)
        )
    elif entry.kind == "spaceship":
        assert later.at(0, 0).same(start.at(0, 0))
        assert not later.same(start)
    elif entry.kind == "gun":
        assert later.body.population == world.population + 5
    else:
        assert not later.same(start)


@pytest.mark.parametrize(
    ("name", "generation", "population"),
    [
        ("r-pentomino", 1103, 116),
        ("acorn", 5206, 633),
        ("rabbits", 17331, 1744),
        ("diehard", 130, 0),
        ("b-heptomino", 148, 28),
        ("pi-heptomino", 173, 55),
        ("thunderbird", 243, 46),
    ],
)
def test_methuselahs_end_with_their_known_populations(name, generation, population):
    assert lifemusic.load(name).advance(generation).population == population


def test_the_window_opens_on_a_melody_that_fills_the_strip_and_lives_on():
    first, *later = clips(lifemusic.Piece(lifemusic.load(library.OPENING)), 200)
    assert [len(chord) for chord in first.chords] == [1] * 32
    assert len(set(first.chords)) == 11
    assert len({tuple(clip.chords) for clip in later if clip.notes}) == 199
