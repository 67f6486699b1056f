"""The kinds of section, and which kind each name in a form stands for."""

from collections.abc import Iterable
from itertools import cycle, islice
from typing import NamedTuple

from lifemusic.errors import InputError

INTRO_NAME, ENDING_NAMES = "intro", ("end", "ending", "outro", "coda")


class Kind(NamedTuple):
    tune: str
    """How its tune is made: the theme as it is, a kind of phrase, or a pattern of variation."""
    level: float = 1.0
    tempo: float = 1.0
    chords: str | None = None
    """The pattern of the chords, where it is bare or the tune came with no band."""
    rests: tuple[str, ...] = ()
    """The roles that do not play. A `double` is a second voice of one role."""
    is_bare: bool = False
    """Whether the tune's other tracks rest, and the bass holds its notes."""
    new: float = 0.0
    """In a variation, the share of new notes to aim at."""
    in_the_bass: bool = False
    other_mode: bool = False


INTRO = Kind("theme", 0.86, chords="arpeggio", rests=("tune", "bass", "drums"), is_bare=True)
THEME = Kind("theme")

FIRST_VERSE = Kind("theme", 0.92, rests=("drums", "double"))
VERSE = Kind("verse", rests=("double",))
CHORUS = Kind("chorus", 1.12)
BRIDGE = Kind("bridge", 0.88, chords="arpeggio", rests=("drums",), is_bare=True)
ENDING = Kind("theme", 0.94, rests=("drums",))

_BARE = Kind("", rests=("drums",), is_bare=True)
CODA = Kind("ornamented", chords="held", new=0.38)
_MIDDLE = (
    Kind("running", 1.05, 1.2, "rhythm", new=0.65),
    Kind("close", 1.1, 1, "offbeat", ("bass",), is_bare=True, new=0.3, in_the_bass=True),
    _BARE._replace(
        tune="free", level=0.92, tempo=0.88, chords="arpeggio", new=0.75, other_mode=True
    ),
    _BARE._replace(tune="thinned", level=0.82, tempo=0.72, chords="held", new=0.4),
    Kind("free", 1, 1.1, "offbeat", new=0.75),
    _BARE._replace(
        tune="ornamented", level=0.9, tempo=0.8, chords="held", new=0.45, other_mode=True
    ),
    Kind("running", 1, 1, "held", ("bass",), is_bare=True, new=0.7, in_the_bass=True),
)
_RETURN = Kind("close", 1.12, 1, "rhythm", new=0.3)


def stem(name: str) -> str:
    """Return what A1 and A2, or verse-1 and verse-2, have in common."""
    return (name.rstrip("0123456789").rstrip(" -_.") or name).lower()


def tune_name(name: str, kind: Kind) -> str:
    """Return what sections with one tune share: B1 and B2 do, but each verse has its own."""
    return stem(name) if kind.tune in ("chorus", "bridge") else name


def is_ending(name: str) -> bool:
    return stem(name) in ENDING_NAMES


def is_body(name: str) -> bool:
    return not is_ending(name) and stem(name) != INTRO_NAME


def kinds_of(names: Iterable[str], is_given_tune: bool) -> dict[str, Kind]:
    """Return the kind of each section of a form, in order."""
    names = list(dict.fromkeys(names))
    if not (body := list(filter(is_body, names))):
        raise InputError('the form needs a section with a tune; write it like "intro A A B A"')
    if is_given_tune:
        kinds = [THEME, CODA, *islice(cycle(_MIDDLE), max(len(body) - 3, 0)), _RETURN]
    else:
        kinds = _song_kinds(body)
    found, ending = dict(zip(body, kinds, strict=False)), CODA if is_given_tune else ENDING
    return {name: found.get(name, ending if is_ending(name) else INTRO) for name in names}


def _song_kinds(names: list[str]) -> list[Kind]:
    """A, B and C are a verse, a chorus and a bridge, and other names take what is left."""
    known = {"a": VERSE, "verse": VERSE, "b": CHORUS, "chorus": CHORUS, "c": BRIDGE}
    stems = dict.fromkeys(map(stem, names))
    left = [kind for kind in (VERSE, CHORUS) if kind not in map(known.get, stems)]
    known["bridge"] = BRIDGE
    for each in stems:
        if each not in known:
            known[each] = left.pop(0) if left else BRIDGE
    kinds = [known[stem(name)] for name in names]
    if VERSE in kinds:  # The band of a short song has no time to wait.
        kinds[kinds.index(VERSE)] = FIRST_VERSE if len(kinds) > 2 else THEME
    return kinds
