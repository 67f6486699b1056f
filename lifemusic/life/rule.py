"""Life-like rules, and the many ways that people spell them."""

import re
from dataclasses import dataclass, replace

from lifemusic import limits
from lifemusic.errors import InputError, suggestion

NAMED = {
    "Life": "B3/S23",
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
}
_ALIASES = {"Conway": "Life", "Conway's Life": "Life", "LifeHistory": "Life", "Move": "Morley"}

_NOTATIONS = (
    r"b(?P<b>[0-8]*)[/_]?s(?P<s>[0-8]*)",
    r"s(?P<s>[0-8]*)[/_]?b(?P<b>[0-8]*)",
    r"b(?P<b>[0-8]*)(/(?P<s>[0-8]*))?",
    r"s?(?P<s>[0-8]*)/b?(?P<b>[0-8]*)",
)
_OTHER_FAMILIES = {
    r"[bs]?\d*/[bs]?\d*/[cg]?\d+|g\d+/?b\d*/?s\d*": "a Generations rule",
    r"[bs\d/_].*\d.*h|b\d*/s\d*h": "a hexagonal rule",
    r"[bs\d/_]+v": "a von Neumann rule",
    r"[bs\d/_]*[0-8]-?[aceijknqrtwyz][-bs0-8/_aceijknqrtwyz]*|map.{20,}": "a non-totalistic rule",
    r"r\d+,c\d+,.*": "a Larger than Life rule",
    r"w\d+": "a one-dimensional rule",
}
_OTHER_GRIDS = {
    "p": "a bounded plane",
    "k": "a Klein bottle",
    "c": "a cross-surface",
    "s": "a sphere",
    "t": "a shifted or endless torus",
}


@dataclass(frozen=True)
class Rule:
    """Bit n of `births` or `survivals` is set when a cell with n neighbours is born or survives.

    `wrap` is the width and height of a torus, or None for the plane.
    """

    births: int = 0b1000
    survivals: int = 0b1100
    wrap: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        for side in self.wrap or ():
            limits.WRAP.check(side)

    @property
    def code(self) -> int:
        """The births and survivals as the one number that kernels take."""
        return self.births | self.survivals << 9

    @property
    def notation(self) -> str:
        births, survivals = (
            "".join(str(n) for n in range(9) if mask >> n & 1)
            for mask in (self.births, self.survivals)
        )
        return f"B{births}/S{survivals}"

    @property
    def name(self) -> str:
        """The common name, or the notation where there is none."""
        return next((name for name, each in NAMED.items() if each == self.notation), self.notation)

    def wrapped(self, wrap: tuple[int, int] | None) -> "Rule":
        return replace(self, wrap=wrap)

    def __str__(self) -> str:
        return self.notation + (":T{},{}".format(*self.wrap) if self.wrap else "")


CONWAY = Rule()


def parse_rule(text: str) -> Rule:
    """Read B3/S23, 23/3, a common name and the like, with or without a torus such as :T30,20."""
    text = text.strip()
    shown = repr(text[:60])
    spelling, _, grid = "".join(text[:200].lower().split()).partition(":")
    names = {_key(name): NAMED[_ALIASES.get(name, name)].lower() for name in NAMED | _ALIASES}
    spelling = names.get(_key(spelling), spelling) if spelling else "b3/s23"
    match = next(filter(None, (re.fullmatch(each, spelling) for each in _NOTATIONS)), None)
    if match is None:
        for pattern, family in _OTHER_FAMILIES.items():
            if re.fullmatch(pattern, spelling):
                raise InputError(f"{shown} is {family}; only Life-like rules such as B3/S23 run")
        raise InputError(
            f"unknown rule {shown}{suggestion(spelling, map(str.lower, NAMED))}; "
            "only Life-like rules such as B36/S23 or HighLife run"
        )
    births, survivals = (sum(1 << int(n) for n in set(match[half] or "")) for half in "bs")
    if births & 1:
        raise InputError(f"{shown} is a B0 rule, which fills the plane; use a rule without B0")
    return Rule(births, survivals, _torus(grid, shown) if grid else None)


def parse_wrap(text: str) -> tuple[int, int]:
    """Read a torus's size, typed as WxH."""
    match = re.fullmatch(r"\s*(\d{1,30})\s*[x×X,]\s*(\d{1,30})\s*", text)
    if match is None:
        raise InputError(f"{text!r} is not a size; give width and height, such as 40x15")
    return limits.WRAP.check(int(match[1])), limits.WRAP.check(int(match[2]))


def _key(name: str) -> str:
    return re.sub(r"[\s'_-]", "", name.lower().replace("&", "and"))


def _torus(grid: str, shown: str) -> tuple[int, int]:
    match = re.fullmatch(r"t0*([1-9]\d*)(?:,0*([1-9]\d*))?", grid)
    if match is None:
        kind = _OTHER_GRIDS.get(grid[0], "an unknown grid")
        raise InputError(f"{shown} is on {kind}; only the plane and a plain torus (:T30,20) run")
    return int(match[1]), int(match[2] or match[1])
