"""Life-like and isotropic rules, and the many ways that people spell them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError, suggestion, within
from lifemusic.life import hensel

FOR_MUSIC = {
    "Open Chords": "B2acn4iy/S2-e3ck4t",
    "Recurring Chords": "B2a3r4inz5ce6c/S12c3cejkr4entz",
    "Full Chords": "B2in3-jkr4cy/S012-in3ajq4y",
}
"""lifemusic's own rules, found by discovery's measures. docs/benchmarks.md has the method."""
NAMED = {
    "Life": "B3/S23",
    **FOR_MUSIC,
    "HighLife": "B36/S23",
    "Seeds": "B2/S",
    "Day & Night": "B3678/S34678",
    "2x2": "B36/S125",
    "34 Life": "B34/S34",
    "Amoeba": "B357/S1358",
    "Anneal": "B4678/S35678",
    "Coral": "B3/S45678",
    "Diamoeba": "B35678/S5678",
    "DryLife": "B37/S23",
    "Life without Death": "B3/S012345678",
    "Maze": "B3/S12345",
    "Mazectric": "B3/S1234",
    "Morley": "B368/S245",
    "Pedestrian Life": "B38/S23",
    "Replicator": "B1357/S1357",
    "tlife": "B3/S2-i34q",
    "Just Friends": "B2-a/S12",
}
_ALIASES = {"Conway": "Life", "Conway's Life": "Life", "Move": "Morley"}

_BIRTHS, _SURVIVALS = f"(?P<b>{hensel.HALF})", f"(?P<s>{hensel.HALF})"
_NOTATIONS = (
    f"b{_BIRTHS}[/_]?s{_SURVIVALS}",
    f"s{_SURVIVALS}[/_]?b{_BIRTHS}",
    f"b{_BIRTHS}(/{_SURVIVALS})?",
    f"s?{_SURVIVALS}/b?{_BIRTHS}",
)
_MARKED_STATES = {"history": 7, "super": 26}
_WHAT_RUNS = "only Life-like and isotropic rules run, such as B36/S23, HighLife or B3/S2-i34q"

_HALF = r"[bs]?(?:\d[-acei-knqrtwyz]*)*"
_LETTERED = r"(?=.*\d)[bs/\d][-\d/_a-gi-kmnopqrstwxyz]*"

# The rules that are refused, by the names of those that come with Golly. Each is matched with a
# whole spelling, in lower case and with no spaces. The first match counts.
_FAMILIES = {
    r".+investigator": "an Investigator rule",
    r".*margolus.*|m(s,d)?\d+([,;]\d+){15}": "a Margolus rule",
    r".*turmite.*|langtons-?ant.*": "a turmite",
    r"worm-.*": "one of Paterson's worms",
    r"wireworld.*": "a WireWorld rule",
    r"(langtons-|byl-|sdsr-|evo)loop.*|chou-reggia.*|perrier|tempesti": "a self-replicating loop",
    r"jvn\d+|nobili\d+|hutton\d+": "one of von Neumann's automata",
    r"codd\d*|devore": "one of Codd's automata",
    r"banks-[iv]+": "one of Banks's automata",
    r"hpp": "a lattice gas",
    r".*_emulated|ed-rep|lifeonthe(edge|slope)": "a rule table",
    r"brian'?sbrain|starwars|caterpillars": "a Generations rule",
    rf"{_HALF}/{_HALF}/[cg]?\d+[hv]?|g\d+/?b.*|b{_HALF}/?s{_HALF}g\d+": "a Generations rule",
    r"map[a-z\d+/]{6,}=*": "a MAP rule",
    r"r\d+,c\d+,.*|\d+(,\d+){4}|(g\d+)?r\d+b[\dt]*s[\dt]*": "a Larger than Life rule",
    r"w\d+": "a one-dimensional rule",
    r"3d[\d,.]*/.*": "a three-dimensional rule",
    r"[bs\d].*/.*\|.*/.*": "an alternating rule",
    rf"{_LETTERED}ht?": "a hexagonal rule",
    rf"{_LETTERED}l[eiov]?": "a triangular rule",
    rf"{_LETTERED}v": "a von Neumann rule",
}
_GRIDS = {
    "p": "a bounded plane",
    "k": "a Klein bottle",
    "c": "a cross-surface",
    "s": "a sphere",
    "t": "a shifted or endless torus",
}


@dataclass(frozen=True)
class Rule:
    """A Life-like or isotropic rule, on the plane or on a torus.

    Bit n of `births` or `survivals` is set when a cell with n neighbours is born or survives. An
    isotropic rule also has higher bits, for single shapes of neighbours: see `hensel`. `wrap` is
    the width and height of a torus, or None for the plane.
    """

    births: int = 0b1000
    survivals: int = 0b1100
    wrap: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        for side in self.wrap or ():
            limits.WRAP.check(side)

    @property
    def is_life_like(self) -> bool:
        """Whether only the number of neighbours matters, and not their shape."""
        return not (self.births | self.survivals) >> hensel.COUNTS

    @property
    def code(self) -> int:
        """The rule as one integer, for kernels. It is valid only while this object is alive.

        It is the births and survivals of a Life-like rule. Any other is compiled on first use, and
        its code is negative and means nothing outside this process.
        """
        if self.is_life_like:
            return self.births | self.survivals << hensel.COUNTS
        return int(self._steppers.code)

    @cached_property
    def _steppers(self) -> Any:
        from lifemusic.life import steppers

        return steppers.of_rule(self.births, self.survivals)

    def __reduce__(self) -> tuple[Any, ...]:
        """Copy or pickle the rule without its machine code."""
        return Rule, (self.births, self.survivals, self.wrap)

    @property
    def notation(self) -> str:
        return f"B{hensel.spelt(self.births)}/S{hensel.spelt(self.survivals)}"

    @property
    def name(self) -> str:
        """The common name, or the notation where there is none."""
        notation = self.notation
        return next((name for name, each in NAMED.items() if each == notation), notation)

    def wrapped(self, wrap: tuple[int, int] | None) -> "Rule":
        return replace(self, wrap=wrap)

    def __str__(self) -> str:
        return self.notation + (":T{},{}".format(*self.wrap) if self.wrap else "")


CONWAY = Rule()


def parse_rule(text: str) -> Rule:
    """Read B3/S23, 23/3, B2-a/S12, a name and the like, with or without a torus such as :T30,20."""
    shown = repr(text.strip()[:60])
    spelling, _, grid = _parts(text)
    names = {_key(name): NAMED[_ALIASES.get(name, name)].lower() for name in NAMED | _ALIASES}
    spelling = names.get(_key(spelling), spelling) if spelling else "b3/s23"
    match = next(filter(None, (re.fullmatch(each, spelling) for each in _NOTATIONS)), None)
    if match is None:
        raise InputError(f"{_what_it_is(spelling, shown)}; {_WHAT_RUNS}")
    with within(f"rule {shown}"):
        births, survivals = (hensel.parsed(match[half] or "") for half in "bs")
    if births & 1:
        raise InputError(f"{shown} is a B0 rule, which fills the plane; use a rule without B0")
    return Rule(births, survivals, _torus(grid, shown) if grid else None)


def states_in_file(text: str) -> int:
    """Return how many states the cells have in a file that names this rule. The odd are alive.

    A rule's History and Super forms have more than two, to mark cells and leave trails.
    """
    return _parts(text)[1]


def parse_wrap(text: str) -> tuple[int, int]:
    """Read a torus's size, typed as WxH."""
    match = re.fullmatch(r"\s*(\d{1,30})\s*[x×X,]\s*(\d{1,30})\s*", text)
    if match is None:
        raise InputError(f"{text!r} is not a size; give width and height, such as 40x15")
    return limits.WRAP.check(int(match[1])), limits.WRAP.check(int(match[2]))


def _parts(text: str) -> tuple[str, int, str]:
    """Return the rule itself, its number of states, and its grid."""
    spelling, _, grid = "".join(text.strip()[:200].lower().split()).partition(":")
    if marked := re.fullmatch(f"(.+?)[-_]?({'|'.join(_MARKED_STATES)})", spelling):
        return marked[1], _MARKED_STATES[marked[2]], grid
    return spelling, 2, grid


def _what_it_is(spelling: str, shown: str) -> str:
    for form, family in _FAMILIES.items():
        if re.fullmatch(form, spelling):
            return f"{shown} is {family}"
    if not re.match(r"[a-z][a-z_-]|\d+[a-z]{4}", spelling):
        return f"unknown rule {shown}"
    # Golly looks for any other name among its .rule files.
    near = suggestion(spelling, map(str.lower, NAMED))
    return f"{shown} is a rule table or an unknown rule name{near}"


def _key(name: str) -> str:
    return re.sub(r"[\s'_-]", "", name.lower().replace("&", "and"))


def _torus(grid: str, shown: str) -> tuple[int, int]:
    match = re.fullmatch(r"t0*([1-9]\d*)(?:,0*([1-9]\d*))?", grid)
    if match is None:
        kind = _GRIDS.get(grid[0], "an unknown grid")
        raise InputError(f"{shown} is on {kind}; only the plane and a plain torus (:T30,20) run")
    return int(match[1]), int(match[2] or match[1])
