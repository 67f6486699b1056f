"""What follows a chord's root: a triad, a top note and alterations, as in m7b5 or maj9(#11)."""

import re
from functools import lru_cache
from typing import NamedTuple

Intervals = tuple[int, ...]

_MAJOR = "(?i:major|maj|ma)|[MjΔ∆△^]"
_CHANGE = re.compile(
    r"[(),/ ]*+(?:(?P<sus>(?i:sus)[24]?)|(?P<alt>alt)|(?:no|omit) ?(?P<no>[35])"
    rf"|(?:add)?(?P<seventh>{_MAJOR})7"
    r"|(?:add|-(?=[#b]))?(?P<sign>[#b+-])(?P<altered>5|9|11|13|2|4|6)|(?P<aug>\+|aug)"
    r"|(?:(?i:add) ?|(?<=[(,/ ])(?=9|11|13)|(?<=\())(?P<added>9|11|13|2|4|6|7))\)?"
)
_HEAD = re.compile(
    r"(?:(?P<minor>(?i:minor|min|mi)|m(?!(?i:aj)|a(?![dl]))|-)|(?P<dim>(?i:dim)|[°o](?!mit))"
    r"|(?P<half>[øØ])|(?P<aug>(?i:aug)|\+(?!11))|(?P<dominant>dom))?"
    rf"(?:(?!Madd)(?P<major>{_MAJOR})|M)?(?P<top>6/?9|6|7(?P<late>M|maj(?!7))?|9|11|13)?"
)
_RESPELT = (
    (r"^sus([24]?)(7|9|13)", r"\2sus\1"),
    (r"^\+5", "+"),
    (r"^h7", "ø7"),
    (r"(?<=[(,/])(5|9|11|13)([-+])(?![0-9])", r"\2\1"),
)
_DEGREES = {"2": 2, "9": 2, "4": 5, "11": 5, "5": 7, "6": 9, "13": 9, "7": 10}
_ABOVE_SEVENTH = {"7": (), "9": (2,), "11": (2, 5), "13": (2, 9)}
_KINDS = (
    "", "m", "5", "7", "m7", "maj7", "6", "m6", "9", "m9", "maj9", "mmaj7", "mmaj9", "sus4", "sus2",
    "7sus4", "9sus4", "13sus4", "7sus2", "dim", "dim7", "m7b5", "aug", "6/9", "m6/9",
    "11", "m11", "maj11", "13", "m13", "maj13",
)  # fmt: skip
_ADDED = {1: "b9", 3: "#9", 6: "#11", 8: "b13", 10: "add7", 11: "addmaj7"}
_ADDED |= {2: "add9", 5: "add11", 9: "add13"}


@lru_cache(1024)
def read_quality(suffix: str, is_minor: bool = False) -> Intervals | None:
    """Return the semitones above the root, or None. `is_minor` holds unless a triad is named."""
    if suffix in ("5", "(5)"):
        return 0, 7
    if suffix.startswith("+9"):  # It is aug9 to some, and add9 to others.
        return None
    for other, usual in _RESPELT:
        suffix = re.sub(other, usual, suffix)
    head = _HEAD.match(suffix)
    assert head  # All of it is optional.
    notes, at = _unaltered(head, is_minor), head.end()
    while change := _CHANGE.match(suffix, at):
        _alter(notes, change)
        at = change.end()
    is_whole = at == len(suffix) and suffix.count("(") == suffix.count(")")
    return tuple(sorted(notes)) if is_whole else None


def _unaltered(head: re.Match[str], is_minor: bool) -> set[int]:
    major, top = head["major"] or head["late"], head["top"]
    if head["half"] or head["dominant"] or major in tuple("Δ∆△^"):
        top = top or "7"
    is_minor = is_minor and not (head["aug"] or head["dominant"] or (major and not top))
    is_diminished = head["dim"] or head["half"]
    notes = {0, 3 if is_minor or head["minor"] or is_diminished else 4}
    notes.add(6 if is_diminished else 8 if head["aug"] else 7)
    if top and top[0] == "6":
        notes |= {9, 2} if top[1:] else {9}
    elif top:
        notes |= {11 if major else 9 if head["dim"] else 10, *_ABOVE_SEVENTH.get(top, ())}
    return notes


def _alter(notes: set[int], change: re.Match[str]) -> None:
    if sus := change["sus"]:
        notes -= {3, 4}
        notes.add(2 if sus.endswith("2") else 5)
    elif change["alt"]:
        notes -= {2, 7}
        notes |= {3, 8, 10}
    elif change["no"]:
        notes -= {3, 4} if change["no"] == "3" else {7}
    elif change["seventh"]:
        notes.add(11)
    elif change["added"]:
        notes.add(_DEGREES[change["added"]])
    else:
        natural = _DEGREES[change["altered"] or "5"]
        notes.discard(natural)
        notes.add(natural + (-1 if change["sign"] in ("b", "-") else 1))


class Quality(NamedTuple):
    """A chord's usual name: a kind such as m7, and changes such as b9, add11 or no5."""

    kind: str
    changes: tuple[str, ...]

    def __str__(self) -> str:
        changes = "".join(self.changes)
        would_alter_root = not self.kind and changes.startswith(("b", "#"))
        return f"({changes})" if would_alter_root else self.kind + changes


@lru_cache(1024)
def quality_of(intervals: Intervals) -> Quality:
    """Return the name with the fewest changes that is read as these intervals."""
    names = (_as_kind(kind, set(intervals)) for kind in _KINDS)
    return min(
        (name for name in names if read_quality(str(name)) == intervals),
        key=lambda name: len(name.changes),
    )


def _as_kind(kind: str, wanted: set[int]) -> Quality:
    notes, changes = set(read_quality(kind) or ()), []
    if notes & {3, 4} - wanted:
        notes -= {3, 4}
        changes.append("no3")
    if 7 in notes - wanted:
        fifth = next((each for each in (6, 8) if each in wanted), 7)
        notes.add(fifth)
        changes.append({6: "b5", 7: "no5", 8: "#5"}[fifth])
    return Quality(kind, (*changes, *(name for n, name in _ADDED.items() if n in wanted - notes)))
