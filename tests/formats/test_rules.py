"""Rules as they are typed, read from files and saved, and the names of those that are refused."""

from pathlib import Path

import pytest

import lifemusic
from lifemusic.errors import InputError, LifeMusicWarning
from lifemusic.life.rule import NAMED, parse_rule
from tests.parts import ROOT

SAMPLES = ROOT / "tests" / "samples"
TLIFE = "B3/S2-i34q"


def loaded(text):
    Path("pattern").write_text(text)
    return lifemusic.load(Path("pattern"))


@pytest.mark.parametrize(
    ("spelling", "notation"),
    [
        *[(each, TLIFE) for each in ("tlife", "b3s2-i34q", "2-i34q/3", "S4q32acekn/B3")],
        ("B3 / S2-I34Q", TLIFE),
        ("JustFriends", "B2-a/S12"),
        ("B3_S23-a4ei6", "B3/S23-a4ei6"),
        ("B2nic/S", "B2cin/S"),
        ("B2ceikn/S", "B2-a/S"),
        ("B4-qjrtwz/S", "B4aceikny/S"),
        ("B2aceikn3/S", "B23/S"),
        ("B2-3/S", "B23/S"),
        ("B2-aceikn3/S", "B3/S"),
        ("B2a2c/S1-c", "B2ac/S1e"),
        ("LifeSuper", "B3/S23"),
        ("HighLifeHistory", "B36/S23"),
        ("B3/S2-i34qSuper:T30,20", f"{TLIFE}:T30,20"),
        ("B2-a/S12History", "B2-a/S12"),
    ],
)
def test_a_rule_has_one_spelling(spelling, notation):
    assert str(parse_rule(spelling)) == notation
    assert parse_rule(spelling) == parse_rule(notation)


@pytest.mark.parametrize("name", NAMED)
def test_a_listed_rule_is_shown_by_its_name(name):
    assert parse_rule(name).name == name


@pytest.mark.parametrize(
    ("spelling", "named"),
    [
        ("B1a/S", "no shape 1a; 1 takes the letters ce"),
        ("B3/S238c", "8 takes no letters"),
        ("B02-a/S12", "B0"),
        *[(each, "Generations") for each in ("12-a/2i/4", "B2/S/C3", "g4b2s345", "Brian's Brain")],
        *[(each, "hexagonal") for each in ("B2o/S2m34H", "B2/S34HHistory", "34/2H")],
        ("B45/S34L", "triangular"),
        ("MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6IC", "MAP"),
        ("R2,C2,S6-9,B7-8,NM", "Larger than Life"),
        ("M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15", "Margolus"),
        ("B3/S23|B36/S23", "alternating"),
        ("3D4,5/5", "three-dimensional"),
        ("B3/S23Investigator", "Investigator"),
        ("WireWorld", "WireWorld rule"),
        *[(each, "rule table") for each in ("Symbiosis", "DoubleB3S23", "History")],
        ("B3/S29", "unknown rule"),
    ],
)
def test_a_refusal_says_what_the_rule_is(spelling, named):
    with pytest.raises(InputError, match=named):
        parse_rule(spelling)


@pytest.mark.parametrize(
    "text",
    [
        f"x = 1, y = 1, rule = {TLIFE}\no!",
        f"#r {TLIFE}\nx = 1, y = 1\no!",
        f"!Rule: {TLIFE}\nO",
        f"#Life 1.05\n#R {TLIFE}\n#P 0 0\n*",
        f"#Life 1.06\n#R {TLIFE}\n0 0",
        f"[M2]\n#R {TLIFE}\n*$",
        f"[M2]\n#R {TLIFE}Super\n1 25 24 2 0",
    ],
)
def test_every_format_gives_its_rule(text):
    assert loaded(text) == lifemusic.World([(0, 0)], rule="tlife")


def test_the_odd_states_of_super_are_alive():
    with pytest.warns(LifeMusicWarning, match="boundary"):
        world = loaded("x = 27, y = 1, rule = LifeSuper\nABCDEFGHIJKLMNOPQRSTUVWX2pA!")
    assert world.cells() == [(x, 0) for x in (*range(0, 26, 2), 25)]
    with pytest.warns(LifeMusicWarning, match="boundary"):
        assert loaded("[M2]\n#R LifeSuper\n1 6 1 0 0").population == 1


@pytest.mark.parametrize("text", ["rule = LifeHistory\nAG!", "rule = LifeSuper\nApB!"])
def test_a_state_that_the_rule_lacks_is_refused(text):
    with pytest.raises(InputError, match="is not a cell"):
        loaded(f"x = 2, y = 1, {text}")


def test_the_gliders_of_other_rules_open():
    glider = lifemusic.load(SAMPLES / "isotropic-glider.rle")
    assert (glider.rule, glider.advance(8).population) == (TLIFE, 5)
    assert lifemusic.load(SAMPLES / "lifesuper-glider.rle") == lifemusic.World(glider.cells())


@pytest.mark.parametrize("name", ["a.rle", "a.cells", "a.mc", "a.toml"])
def test_a_rule_is_saved_as_golly_spells_it(name):
    world = lifemusic.World([(0, 0), (1, 1)], rule="s4q32nkeca/b3")
    lifemusic.save(world, name)
    assert TLIFE in Path(name).read_text()
    assert lifemusic.load(name) == world


@pytest.mark.parametrize(("rule", "version"), [("tlife", 2), ("B2aceikn/S", 1), ("LifeSuper", 1)])
def test_only_an_isotropic_rule_needs_the_second_version(rule, version):
    lifemusic.save(lifemusic.World([(0, 0)], rule=rule), "a.toml")
    assert f"version = {version}\n" in Path("a.toml").read_text()
