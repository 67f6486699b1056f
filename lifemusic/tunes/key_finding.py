"""Finding a tune's key, from how long each pitch class sounds and where the tune ends."""

from collections.abc import Iterable, Sequence

from lifemusic.theory import timing
from lifemusic.theory.key import Key
from lifemusic.tunes.tune import TuneNote

_WEIGHTS = {  # By semitones above the tonic.
    "major": (5, -5, 2, -5, 3.5, 2, -3.5, 4, -4.5, 2, -3, 1.5),
    "minor": (5, -5, 2, 3.5, -4.5, 2, -4.5, 4, 1.8, -2.5, 1.5, -0.5),
}
_KEYS = [Key(n, "major") for n in range(-5, 7)] + [Key(n, "minor") for n in range(-3, 9)]


def _shares(notes: Sequence[TuneNote]) -> list[float]:
    ticks = [0.0] * 12
    for note in notes:
        ticks[note.pitch % 12] += min(note.ticks, timing.WHOLE) + timing.QUARTER / 2
    return [each / sum(ticks) for each in ticks]


def found_key(notes: Sequence[TuneNote], keys: Iterable[Key] = _KEYS) -> Key:
    """Return the likeliest key. In doubt, a major key and a plain signature are preferred."""
    shares, end = _shares(notes), notes[-1].tick - timing.QUARTER / 8
    last = min(
        note.pitch for note in notes if note.tick >= end or note.tick + note.ticks > end + 120
    )

    def fit(key: Key) -> float:
        weights = _WEIGHTS["minor" if key.is_minor else "major"]
        heard = sum(share * weights[(n - key.tonic) % 12] for n, share in enumerate(shares))
        ends = 0.5 * (last % 12 == key.tonic) + 0.35 * (notes[0].pitch % 12 == key.tonic)
        return heard + ends - 0.2 * key.is_minor - 0.05 * abs(key.sharps) - 0.15 * bool(key.sharps)

    return max(keys, key=fit)


def suits(key: Key, notes: Sequence[TuneNote]) -> bool:
    """Return whether a key fits some notes. Many programs write C major whatever they are."""
    shares = _shares(notes)

    def inside(key: Key) -> float:
        return sum(shares[(key.tonic + each) % 12] for each in key.intervals)

    is_default = key == Key(0, "major")
    return inside(key) >= inside(found_key(notes)) - (0.02 if is_default else 0.25)


def home_key(notes: Sequence[TuneNote], signature: Key | None) -> Key:
    """Return the key to end in. A major signature may stand for a minor key."""
    if signature is None:
        return found_key(notes)
    if signature.mode != "major":
        return signature
    minors = (Key(signature.fifths + 3, "minor"), Key(signature.fifths, "minor"))
    return found_key(notes, [signature, *(key for key in minors if abs(key.sharps) <= 7)])
