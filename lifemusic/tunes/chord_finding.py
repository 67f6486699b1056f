"""Finding a tune's chords: the likeliest progression by dynamic programming (Viterbi)."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from lifemusic.runtime.arrays import Array
from lifemusic.theory import harmony
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.harmony import Progression
from lifemusic.theory.key import Key
from lifemusic.theory.timing import Meter
from lifemusic.tunes.tune import Tune

_MAJOR, _MINOR, _DIMINISHED, _SEVENTH = (0, 4, 7), (0, 3, 7), (0, 3, 6), (0, 4, 7, 10)
_CHORDS = [
    ChordSymbol(root, intervals)
    for intervals in (_MAJOR, _MINOR, _DIMINISHED, _SEVENTH)
    for root in range(12)
]
_USUAL = {0: 0.2, 7: 0.15, 5: 0.08}  # The tonic, dominant and subdominant, by semitones.
_CHANGE_IN_BAR, _CHANGE_AT_BAR, _FIFTH_DOWN = -0.6, -0.05, 0.08
_FORBIDDEN = -1000.0
_ACCOMPANIED = 1.5  # How much more the notes count against a change, where there is a backing.


def found_chords(tune: Tune, key: Key) -> Progression:
    """Return the chords that fit a tune best.

    Notes under the melody count most, so a chord track is taken as it is.
    A chord has a note from outside the key only in a bar where the tune has it.
    """
    meter = tune.meter
    per_bar = chords_per_bar(meter)
    span = meter.bar_ticks / per_bar
    weights, bass = _heard(tune, span, per_bar * -int(-tune.ticks // meter.bar_ticks))
    members = np.array([[n in chord.classes for n in range(12)] for chord in _CHORDS])
    foreign = np.array([(n - key.tonic) % 12 not in key.intervals for n in range(12)])
    roots = np.array([chord.root for chord in _CHORDS])
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    scores = shares @ np.where(members, 1, -0.7).T + [_liking(chord, key) for chord in _CHORDS]
    scores += 0.3 * (bass[:, None] == roots)
    scores *= 1 + _ACCOMPANIED * _is_accompanied(tune, span, len(scores))[:, None]
    in_bar = shares.reshape(-1, per_bar, 12).max(axis=1).repeat(per_bar, axis=0)
    natural = np.roll(shares, 1, axis=1) + np.roll(shares, -1, axis=1)
    unheard = (shares < 0.02) & ((in_bar < 0.02) | (natural > 0))
    scores += _FORBIDDEN * (unheard & foreign) @ members.T
    is_home = np.array([c == ChordSymbol(key.tonic, (0, key.intervals[2], 7)) for c in _CHORDS])
    sounding = np.flatnonzero(weights.any(axis=1))
    scores[sounding[0]] += 0.3 * is_home
    scores[sounding[-1]] += 0.7 * is_home

    changes = ~np.eye(len(_CHORDS), dtype=bool)
    falls = _FIFTH_DOWN * ((roots[:, None] - roots) % 12 == 7)
    costs = [
        changes * (_CHANGE_IN_BAR if number % per_bar else _CHANGE_AT_BAR)
        for number in range(1, len(scores))
    ]
    return likeliest(_CHORDS, scores, falls, costs, meter, key)


def chords_per_bar(meter: Meter) -> int:
    return 2 if len(set(meter.groups)) == 1 and len(meter.groups) % 2 == 0 else 1


def likeliest(
    chords: Sequence[ChordSymbol],
    scores: Array,
    moves: Array,
    changes: Sequence[Array],
    meter: Meter,
    key: Key,
) -> Progression:
    """Return the progression that scores most (Viterbi).

    `scores` is indexed [span, chord], and `moves` [chord before, chord]. `changes` has what each
    span but the first adds to `moves`.
    """
    total, links = scores[0], []
    for score, change in zip(scores[1:], changes, strict=True):
        ways = total[:, None] + moves + change
        links.append(ways.argmax(axis=0))
        total = ways.max(axis=0).round(9) + score
    path = [int(total.argmax())]
    for link in reversed(links):
        path.append(int(link[path[-1]]))
    bars = [Fraction(1, chords_per_bar(meter))] * len(path)
    return harmony.written([chords[index] for index in reversed(path)], bars, key)


def kept_in_key(chords: Progression, key: Key, meter: Meter) -> Progression:
    """Return a progression without its accidentals. A chord loses its third, or gives way."""
    scale = {(key.tonic + each) % 12 for each in key.intervals}
    own = [chord for chord in _CHORDS if chord.classes <= scale and len(chord.intervals) == 3]

    def plain(chord: ChordSymbol) -> ChordSymbol:
        like = max(own, key=lambda each: len(each.classes & chord.classes))
        choices = (
            chord,
            replace(chord, intervals=chord.intervals[:3]),
            ChordSymbol(chord.root, (0, 7)),
        )
        return next((each for each in choices if each.classes <= scale), like)

    found = harmony.piece_harmony(chords, key, meter)
    bars = [
        Fraction(end - tick, meter.bar_ticks)
        for tick, end in pairwise([*found.starts, found.ticks])
    ]
    return harmony.written(list(map(plain, found.chords)), bars, key)


def _liking(chord: ChordSymbol, key: Key) -> float:
    plain = {_DIMINISHED: -0.3, _SEVENTH: -0.28}.get(chord.intervals, 0.0)
    foreign = sum((each - key.tonic) % 12 not in key.intervals for each in chord.classes)
    return _USUAL.get((chord.root - key.tonic) % 12, 0.0) + plain - 0.08 * foreign


def _is_accompanied(tune: Tune, span: float, count: int) -> Array:
    """Return which spans have at least two pitch classes under the melody."""
    classes = np.zeros((count, 12), bool)
    for note in tune.notes:
        if note.track > 1:
            classes[min(int(note.tick / span + 1 / 16), count - 1), note.pitch % 12] = True
    return np.asarray(classes.sum(axis=1) > 1)


def _heard(tune: Tune, span: float, count: int) -> tuple[Array, Array]:
    """Return each span's weight of each pitch class, and the class of its bass or else -1."""
    weights, lowest = np.zeros((count, 12)), np.full(count, 128)
    notes_in = np.zeros(count, int)
    for note in tune.notes:
        start = note.tick + span / 16  # One that is a little early belongs to the next span.
        end = max(note.tick + note.ticks - span / 16, start + 1)
        for index in range(min(int(start // span), count - 1), min(int(end // span) + 1, count)):
            ticks = max(min(end, (index + 1) * span) - max(start, index * span), 0) + span / 8
            opens = start - index * span < span / 8
            weights[index, note.pitch % 12] += ticks * (1 + 0.7 * opens) * (1 + (note.track > 1))
            if opens:
                lowest[index], notes_in[index] = min(lowest[index], note.pitch), notes_in[index] + 1
    return weights, np.where(notes_in > 1, lowest % 12, -1)
