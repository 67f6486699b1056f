"""The names of unsupported rule families and grids, for error messages."""

import re

_HALF = r"[bs]?(?:\d[-acei-knqrtwyz]*)*"
_LETTERED = r"(?=.*\d)[bs/\d][-\d/_a-gi-kmnopqrstwxyz]*"

# Each is matched with a whole spelling, in lower case and with no spaces. The first match counts.
# The names are those of the rules that come with Golly.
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


def of_rule(spelling: str) -> str | None:
    return next((name for form, name in _FAMILIES.items() if re.fullmatch(form, spelling)), None)


def of_grid(grid: str) -> str:
    """Return the name of the grid that follows the colon in a rule."""
    return _GRIDS.get(grid[0], "an unknown grid")
