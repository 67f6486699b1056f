"""The apgcodes by which Life's catalogues name patterns, such as xq4_153 for a glider.

After the underscore come strips of five rows, from the top. A character from 0 to v is one column
of a strip, with its lowest bit on top. w, x and y stand for empty columns, and z starts a strip.
"""

import re

from lifemusic.errors import InputError
from lifemusic.life.universe import Universe, tiles_of

_CODE = re.compile(r"(?i)(?:(x[spq])|yl|ov_[spq])([0-9]{1,9})(?(1)_|_?)(\w*)", re.ASCII)
_SIGN = re.compile("y[0-9a-z]|.")
_GAPS = {"w": 2, "x": 3}


def is_apgcode(text: str) -> bool:
    return bool(_CODE.fullmatch(text.strip()))


def read(text: str) -> Universe:
    """Return the cells of text for which `is_apgcode` holds, with their corner at (0, 0)."""
    match = _CODE.fullmatch(code := text.strip().lower())
    assert match
    kind, number, columns = match.groups()
    if not kind:
        raise InputError(f"the apgcode {code[:40]} does not hold its cells; give the pattern's RLE")
    if "_" in columns:
        raise InputError(f"the apgcode {code[:40]} has over two states; give one of a Life rule")
    cells, x, top = list[tuple[int, int]](), 0, 0
    for sign in _SIGN.findall(columns):
        if sign == "z":
            x, top = 0, top - 5
        elif sign[1:] or sign in _GAPS:
            x += _GAPS.get(sign) or 4 + int(sign[1], 36)
        elif sign != "y":
            cells += [(x, top - row) for row in range(5) if int(sign, 32) >> row & 1]
            x += 1
    # A still life's number is its count of cells, and no code ends on an empty column.
    if not cells or sign[0] in "0wxyz" or (kind == "xs" and len(cells) != int(number)):
        raise InputError(f"the apgcode {code[:40]} is cut short or mistyped; copy it again")
    return Universe(tiles_of(cells)).at(0, 0)
