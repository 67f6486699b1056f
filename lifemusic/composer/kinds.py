"""The kinds of section, and which kind each name in a form stands for."""

from collections.abc import Iterable
from itertools import cycle, islice
from typing import NamedTuple

from lifemusic.errors import InputError
from lifemusic.piece.piece_settings import USUAL_ENERGY
from lifemusic.piece.section_titles import LETTERS

INTRO_NAME, ENDING_NAMES = "intro", ("end", "ending", "outro", "coda")


class Kind(NamedTuple):
    tune: str
    """How its tune is made: the theme as it is, a kind of phrase, or a pattern of variation."""
    energy: float = USUAL_ENERGY
    tempo: float = 1.0
    chords: str | None = None
    """The pattern of chords that follow no groove, where it is bare or the tune has no band."""
    rests: tuple[str, ...] = ()
    """The roles that do not play."""
    joins: tuple[str, ...] = ()
    """The voices of a line-up that play, however low the energy."""
    is_bare: bool = False
    """Whether the tune's other tracks rest, and the chords change their texture."""
    is_second: bool = False
    """Whether the line-up's second instrument has the tune."""
    build: float = 0.0
    new: float = 0.0
    """In a variation, the share of new notes to aim at."""
    in_the_bass: bool = False
    other_mode: bool = False


INTRO = Kind("theme", 0.2, 1, "arpeggio", ("tune",), joins=("doubling", "pad"), is_bare=True)
THEME = Kind("theme")

FIRST_VERSE = Kind("theme", 0.3)
VERSE = Kind("verse", 0.55)
CHORUS = Kind("chorus", 0.75, build=0.25)
BRIDGE = Kind("bridge", 0.45, 1, "arpeggio", joins=("pad",), is_bare=True, is_second=True)
ENDING = Kind("theme", joins=("pad",))

_BARE = Kind("", 0.2, joins=("pad",), is_bare=True)
_LOW = Kind("", 0.6, rests=("bass", "counter"), is_bare=True, in_the_bass=True)
CODA = Kind("ornamented", chords="held", new=0.38)
_MIDDLE = (
    Kind("running", 0.65, 1.2, "rhythm", new=0.65),
    _LOW._replace(tune="close", chords="offbeat", new=0.3),
    _BARE._replace(tune="free", tempo=0.88, chords="arpeggio", new=0.75, other_mode=True),
    _BARE._replace(tune="thinned", energy=0.1, tempo=0.72, chords="held", new=0.4),
    Kind("free", 0.7, 1.1, "offbeat", new=0.75),
    _BARE._replace(tune="ornamented", tempo=0.8, chords="held", new=0.45, other_mode=True),
    _LOW._replace(tune="running", chords="held", new=0.7),
)
_RETURN = Kind("close", 0.95, 1, "rhythm", new=0.3)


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
    known = {"verse": VERSE, "chorus": CHORUS, "bridge": BRIDGE}
    known |= {letter: known[word] for letter, word in LETTERS.items()}
    stems = dict.fromkeys(map(stem, names))
    left = [kind for kind in (VERSE, CHORUS) if kind not in map(known.get, stems)]
    for each in stems:
        if each not in known:
            known[each] = left.pop(0) if left else BRIDGE
    kinds = [known[stem(name)] for name in names]
    if VERSE in kinds:  # The band of a short song has no time to wait.
        kinds[kinds.index(VERSE)] = FIRST_VERSE if len(kinds) > 2 else THEME
    for later in [n for n, kind in enumerate(kinds) if kind == VERSE][::2]:
        kinds[later] = VERSE._replace(is_second=True)
    return kinds
