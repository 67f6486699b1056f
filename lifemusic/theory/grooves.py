"""Grooves: the rhythms that a band's bass, drums and chords share.

A figure is one bar, with a character for each sixteenth and a space between beats. `-` holds the
note before, and `.` is a rest. Each part has three lines of figures, for low, middle and high
energy. The first figure of a line is its usual one, and the cells choose among the others.

bass    R, F and O are the root, the fifth and the octave, with the kick; in lower case without it.
        K is the kick alone, while the bass holds.
chords  X is accented, x is plain, and u is light, as an upstroke is.
broken  The notes of the chord, from 0 at the bottom.
drums   Here all of a line's figures sound at once. `DRUM_LETTERS` has their letters.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lifemusic.theory.drums import HAT, SNARE
from lifemusic.theory.timing import STEPS, Meter

SIXTEENTH, EIGHTH = STEPS["1/16"], STEPS["1/8"]
DRUM_LETTERS = {
    "S": (SNARE, 104), "s": (SNARE, 62), "C": (39, 96), "r": (37, 84),
    "H": (HAT, 72), "h": (HAT, 54), "i": (HAT, 40), "O": (46, 46),
    "Y": (51, 72), "y": (51, 54), "Z": (70, 64), "z": (70, 46), "T": (54, 58), "t": (54, 40),
}  # fmt: skip
"""Each letter's drum, and its share of the voice's volume in percent."""

Lines = tuple[str, str, str]


class Groove(NamedTuple):
    bass: Lines
    chords: Lines
    broken: Lines
    drums: Lines
    pushes: bool = False
    """Whether, at high energy, the band may take a chord an eighth before its bar line."""
    ghost: int | None = None
    """The drum that busy cells add between the beats."""


_EIGHTHS = (
    "0-1- 2-3- 4--- 3--- | 0-1- 2-3- 4-3- 2--- | 0-1- 3--- 2-3- 4---",
    "0-1- 2-3- 4-3- 2-1- | 0-1- 2-4- --3- 2-3- | 0-2- 1-3- 2-4- 3-23",
    "0-12 3-2- 4-32 3-2- | 0-12 3-4- --32 3-21 | 0123 4-3- 2-34 3-2-",
)
_SIXTEENTHS = (
    "0-2- 3-2- 1-2- 3-2- | 0-2- 3-2- 4-3- 2-12 | 0--2 --3- 1--2 --3-",
    "0--2 --3- 1--2 --4- | 0--2 --3- 4-32 3-2- | 0-23 1-23 0-23 4-32",
    "0123 0123 1234 1234 | 0123 4321 0-23 4-32 | 0-24 1-24 0-24 3234",
)

GROOVES = {
    "pop": Groove(
        bass=(
            "R--- ---- ---- ---- | R--- ---- ---- --r- | R--- --R- ---- ----",
            "R--- -.R- R--- ---. | R--- -.R- R--- -.f- | R--- -.R- --R- ---.",
            "R-r- r-R- R-r- r-r- | R-r- r-R- R-R- r-f- | R--R --r- R-r- r-o-",
        ),
        chords=(
            "X--- ---- x--- ---- | X--- --x- ---- ---- | X--- ---- x--- u---",
            "X--- --x- ---- x--- | X--- x-x- ---- x-u- | X--- --x- --u- x---",
            "X--- x-u- --u- x-u- | X--x --x- --u- x-u- | X-u- x-X- --u- x-uu",
        ),
        broken=_EIGHTHS,
        drums=(
            "Z.z. Z.z. Z.z. Z.z. | .... .... .... r...",
            "H.h. H.h. H.h. H.h. | .... r... .... S...",
            "H.h. H.hi H.h. H.O. | .... S... .... S...",
        ),
        pushes=True,
        ghost=SNARE,
    ),
    "half-time": Groove(
        bass=(
            "R--- ---- ---- ---- | R--- ---- ---- f--- | R--- ---- ---- --r-",
            "R--- --R- ---- ---- | R--- ---- ---- --R- | R--- --R- ---- f---",
            "R--- --R- r--- --R- | R--R --R- r--- f--- | R--- --R- r-f- o-R-",
        ),
        chords=(
            "X--- ---- ---- ---- | X--- ---- x--- ---- | X--- ---- ---- u---",
            "X--- u--- x--- u--- | X--- u--- x--- u-u- | X--- --x- ---- u---",
            "X--- u-u- X--- u-u- | X--- u-uu X-u- x-u- | X--u --x- X--- u-u-",
        ),
        broken=_EIGHTHS,
        drums=(
            "y... y... y... y... | .... .... r... ....",
            "Y... y... Y... y.y. | .... .... S... ....",
            "H.h. H.h. H.h. H.hi | .... .... S... ....",
        ),
        ghost=SNARE,
    ),
    "dance": Groove(
        bass=(
            "R--- K--- K--- K--- | R--- K--- K--- K-r- | R--- K-r- K--- K---",
            "R.r- R.r- R.r- R.r- | R.r- R.r- R.r- R.or | R.r- R.rr R.r- R.f-",
            "R.o- R.o- R.o- R.o- | R.o- R.oo R.o- R.of | R.or R.o- R.or R.oo",
        ),
        chords=(
            "X--- --x- ---- ---- | X--- --x- ---- x--- | X--x ---- ---- x---",
            "..x- ..x- ..x- ..x- | ..x- ..x- ..x- .x.u | ..x- ..xu ..x- ..x-",
            "X-.x -.x- ..x- .x-. | X-.x -.x- .x-. x-u. | X-.x -.x- x-.x -.xu",
        ),
        broken=_SIXTEENTHS,
        drums=(
            "..h. ..h. ..h. ..h.",
            "..H. ..H. ..H. ..Hi | .... C... .... C...",
            "hiO. hiO. hiO. hiO. | .... C... .... C...",
        ),
    ),
    "waltz": Groove(
        bass=(
            "R--- ---- .... | F--- ---- .... | R--- ---- f---",
            "R--- --.. .... | F--- --.. .... | R--- --.. f---",
            "R--- --.. f--. | F--- --.. R--. | R--- f--. o--.",
        ),
        chords=(
            ".... x--- ---- | .... x--. u--. | .... x--- --u-",
            ".... x--. u--. | .... x-u- x--. | .... X--- ----",
            ".... X--. x--. | ..u- X--. x--. | .... X--. x-u-",
        ),
        broken=(
            "0--- 2--- 3--- | 0-1- 2--- 3--- | 0--- 2-3- 4---",
            "0-1- 2-3- 2--- | 0-1- 2-3- 4-3- | 0-2- 4--- 3-2-",
            "0-1- 2-3- 4-3- | 0-12 3-4- 3-2- | 0-2- 1-3- 2-43",
        ),
        drums=(
            ".... z... z...",
            "y... y.y. y... | .... r... r...",
            "Y... y.y. y... | .... s... s...",
        ),
        ghost=SNARE,
    ),
    "jig": Groove(
        bass=(
            "R----- ------ | R----- f----- | R----- ----r-",
            "R----. F----. | R----. F--.r- | R--.r- F----.",
            "R--.r- F----. | R--.r- F--.o- | R----. F-r-o-",
        ),
        chords=(
            "X----- x----- | X----- x---u- | X---u- x-----",
            "X---u- x---u- | X---u- x-u-u- | X-u-u- x-----",
            "X---u- X-u-u- | X-u-u- X---u- | X-uuu- X-u-u-",
        ),
        broken=(
            "0-1-2- 3----- | 0-1-2- 3-2-1- | 0---2- 3---2-",
            "0-1-2- 3-2-1- | 0-2-3- 4----- | 0-1-2- 4-3-23",
            "0-2-3- 4-3-2- | 0-123- 4-3-2- | 0-2-4- 3-234-",
        ),
        drums=(
            "Z...z. Z...z.",
            "Z.z.z. Z.z.z. | ...... r.....",
            "Z.z.z. Z.z.z. | ...... S..... | t..... T...t.",
        ),
        ghost=37,
    ),
    "hip-hop": Groove(
        bass=(
            "R--- ---- ---- ---- | R--- ---- --R- ---- | R--- ---- ---- --f-",
            "R--- --.. ..R- ---. | R--- -.R- ..R- --f- | R--- --.. R-R- ---.",
            "R--- -.R- ..R- --f- | R--R --.. ..R- o-f- | R-R- --.. R-R- --.r",
        ),
        chords=(
            "X--- ---- ---- ---- | X--- ---- --u- ---- | X--- ---- ---- u---",
            "X--- ---- --x- ---- | X--- --x- ---- ---- | X--- ---. ..x- --u-",
            "X--- -.x- ---- --u- | X--- -.u- ..x- ---- | X--. ..x- --u- x---",
        ),
        broken=(_EIGHTHS[0], _EIGHTHS[0], _EIGHTHS[1]),
        drums=(
            "h.i. h.i. h.i. h.i. | .... r... .... r...",
            "H.h. H.h. H.h. H.h. | .... S... .... S...",
            "H.h. H.h. H.h. H.O. | .... S... .... S... | z.Z. z.Z. z.Z. z.Z.",
        ),
        pushes=True,
        ghost=HAT,
    ),
    "driving": Groove(
        bass=(
            "R--. r--. R--. r--. | R--. r--. R--. r-f- | R--. f--. R--. o-f-",
            "R-r- f-r- R-r- f-r- | R-r- f-R- R-r- f-oo | R-.r f-r- R-R- o-f-",
            "R-o- r-O- R-o- r-o- | R-oR r-o- R-O- r-of | R-rr o-R- R-rr o-fo",
        ),
        chords=(
            "X--. ..x- .... x--. | X--. ..x- ..x- .... | X--. ..x- .... x-u-",
            "..x. ..x. ..x. ..x. | ..x. ..x. ..xx ..x. | ..x. .x.x ..x. ..x.",
            "X-.x -.x. ..x. x.x. | X-.x -.x- .x.x x-.. | X.xx ..x. X.xx ..x.",
        ),
        broken=_SIXTEENTHS,
        drums=(
            "h.h. h.h. h.h. h.h.",
            "H.h. H.h. H.h. H.hi | .... S... .... S...",
            "H.hi H.hi H.hi H.O. | .... S... .... S...",
        ),
        pushes=True,
        ghost=SNARE,
    ),
}


def usual_groove(meter: Meter) -> str:
    return "jig" if meter.groups[0] == 3 else "waltz" if len(meter.groups) == 3 else "pop"


@cache
def figures(line: str, meter: Meter) -> list[dict[int, str]]:
    """Return each figure of a line as its characters but `-`, by tick in a bar of any meter."""
    return [dict(_fitted(figure.split(), meter)) for figure in line.split("|")]


def _fitted(beats: list[str], meter: Meter) -> Iterator[tuple[int, str]]:
    """The beats go round, and the last is the bar's last. Each is stretched to its pulse."""
    for pulse, (tick, group) in enumerate(zip(meter.pulses, meter.groups, strict=True)):
        beat = beats[-1] if 0 < pulse == len(meter.groups) - 1 else beats[pulse % len(beats)]
        room, taken = group * meter.beat_ticks // SIXTEENTH, -1
        for place, letter in enumerate(beat):
            grid = 2 - place % 2  # What is on an eighth stays on one.
            at = -(-place * room // (len(beat) * grid)) * grid
            if letter != "-" and taken < at < room:
                yield tick + at * SIXTEENTH, letter
                taken = taken if letter == "." else at
