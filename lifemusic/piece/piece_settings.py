"""The settings that a piece has, and that each of its sections may set otherwise."""

from functools import partial

from lifemusic import limits
from lifemusic.errors import one_of
from lifemusic.piece.settings import Effect, Number, Switch, Text, Whole
from lifemusic.theory import chart, grooves, key, released_chords, timing

_STEERS = Effect.HISTORY | Effect.STEERS
_GROOVES = ("auto", *grooves.GROOVES)
USUAL_ENERGY = 0.5

# fmt: off
BPM = Number(
    "Quarter notes a minute", limits.BPM,
    flag="N", page="Piece", label="Tempo", slider=(30, 240, 1))
METER = Text(
    "The time signature", timing.parse_meter, since=2,
    flag="METER", page="Piece", choices=timing.METERS, other="any, with groups such as 2+2+3/8")
KEY = Text(
    "Move every voice to a key", key.typed_key,
    since=2, flag="KEY", page="Piece", choices=key.KEYS, unset="as written",
    other="a mode, such as D dorian")
CHORDS = Text(
    "The progression that the voices follow", chart.piece_chords,
    effects=Effect.HISTORY | Effect.RESHAPES, newer={3: released_chords.NEWER},
    since=2, flag="TEXT", page="Piece", other='"Am F C G" or "I vi [ii V7]"',
    understood=lambda text: str(chart.read_chart(text)))
SWING = Number(
    "Delay the off-beats of all voices; 0.33 is a triplet feel", limits.SWING,
    effects=Effect.HISTORY, since=2, flag="N", page="Piece", slider=(0, 0.75, 0.01))
GROOVE = Text(
    "The rhythm that bass, drums and chords share", partial(one_of, "groove", known=_GROOVES),
    since=3, page="Piece", choices=_GROOVES)
ENERGY = Number(
    "Who plays, how loudly and how busily, from 0 to 1", limits.ENERGY,
    since=3, page="Piece", slider=(0, 1, 0.05))
REVIVE = Switch(
    "Seed new life when the music stops or loops", effects=_STEERS, flag="", page="World")
FOLLOW = Switch("Move the strips with the pattern", effects=_STEERS, flag="", page="World")
SEED = Whole("The seed of all that is random", limits.SEED, flag="N")
# fmt: on
