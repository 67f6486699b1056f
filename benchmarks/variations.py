"""Theme and variations on the sample tunes: python -m benchmarks.variations [-v] [OPTION ...]

Options such as --style go to `lifemusic compose`, and mido reads what it writes. A note is its
pitch and its ticks from the marker before it, and the tune is the first track with pitched notes.
"""

import sys
import tempfile
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import verdict
from benchmarks.midi_reader import in_force, pitched, read, run

SAMPLES = Path(__file__).parents[1] / "tests" / "samples"
MIDI_TUNES = (
    "clip-with-silent-bar",
    "count-in-tempo",
    "long-and-short",
    "melody-over-chords",
    "one-triplet-long",
    "played-at-100",
    "sixteenths-become-triplets",
    "type2-two-songs",
    "waltz",
)
LEAST_KEPT, LEAST_CHANGED, MOST_COMMON = 0.7, 0.25, 0.75
MAJOR, MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10)


class Section(NamedTuple):
    name: str
    start: int
    notes: list
    """Of every pitched track, with ticks from `start`."""
    tune: set
    """The tick and pitch of each note of the tune's track."""


class Figures(NamedTuple):
    kept: float
    changed: dict
    """The share of each variation, by name."""
    common: dict
    """The share of each pair of variations, by their names."""
    outside: list
    """Pairs of a variation's name and a note."""


def sample_tunes():
    """Return the arguments that give each tune to a command."""
    lines = (SAMPLES / "tunes.txt").read_text().splitlines()[1:]
    typed = {name: ("--notes", notes) for name, notes in (line.split(": ") for line in lines)}
    return typed | {name: (SAMPLES / f"{name}.mid",) for name in MIDI_TUNES}


def composed(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        run("compose", *arguments, "-o", Path(folder, "x.mid"))
        return read(Path(folder, "x.mid"))


def sections(score):
    notes, found = pitched(score.notes), []
    first_track = min((note.track for note in notes), default=0)
    for (start, name), (end, _) in pairwise([*score.markers, (float("inf"), "")]):
        own = [note._replace(tick=note.tick - start) for note in notes if start <= note.tick < end]
        tune = {(note.tick, note.pitch) for note in own if note.track == first_track}
        found.append(Section(name, start, own, tune))
    return found


def has_the_form(names):
    """Tell whether markers are a theme, at least five variations in order, and a coda."""
    between = [f"Variation {number}" for number in range(1, len(names) - 1)]
    return len(between) >= 5 and list(names) == ["Theme", *between, "Coda"]


def is_strong(score, tick):
    """Tell whether a tick is within 1/8 beat of a bar's start, or of its middle in 4, 6 or 12."""
    since, (count, unit) = in_force(score.meters, tick)
    span = score.beat * 4 * count / unit / (2 if count in (4, 6, 12) else 1)
    into = (tick - since) % span
    return min(into, span - into) < score.beat / 8


def kept_share(score, theme, variation):
    """Return the share of the theme's notes on strong beats that a variation has too.

    Of a theme with no note on a strong beat, all notes count.
    """
    strong = {note for note in theme.tune if is_strong(score, theme.start + note[0])} or theme.tune
    return len(strong & variation.tune) / max(len(strong), 1)


def changed_share(theme, variation):
    """Return the share of a variation's notes that the theme does not have."""
    return len(variation.tune - theme.tune) / max(len(variation.tune), 1)


def common_share(a, b):
    """Return the share of the fuller variation's notes that the other has too."""
    return len(a.tune & b.tune) / max(len(a.tune), len(b.tune)) if a.tune or b.tune else 1.0


def pitch_classes(key):
    """Return the seven pitch classes of a key signature, such as Bb or F#m."""
    tonic = "C D EF G A B".index(key[0]) + key.count("#") - key.count("b")
    return {(tonic + step) % 12 for step in (MINOR if key.endswith("m") else MAJOR)}


def outside_key(score, theme, variation):
    """Return the notes outside the key signature, but those whose pitch class the theme sounds."""
    return [
        note
        for note in variation.notes
        if note.pitch % 12
        not in pitch_classes(in_force(score.keys, variation.start + note.tick)[1])
        and not any(
            (old.pitch - note.pitch) % 12 == 0 and 0 <= note.tick - old.tick < max(old.length, 1)
            for old in theme.notes
        )
    ]


def figures(score):
    """Raises ValueError if the markers are not those of a theme and variations."""
    if not has_the_form(names := [name for _, name in score.markers]):
        raise ValueError(f"the markers are {', '.join(names) or 'missing'}")
    theme, *variations, _ = sections(score)
    return Figures(
        kept_share(score, theme, variations[0]),
        {each.name: changed_share(theme, each) for each in variations},
        {(a.name, b.name): common_share(a, b) for a, b in combinations(variations, 2)},
        [(each.name, note) for each in variations for note in outside_key(score, theme, each)],
    )


def misses(found):
    """Describe each target that a piece misses."""
    kept = [f"the first variation keeps {found.kept:.0%}"] if found.kept < LEAST_KEPT else []
    return [
        *kept,
        *(f"{name} differs in {x:.0%}" for name, x in found.changed.items() if x < LEAST_CHANGED),
        *(f"{a} and {b} share {x:.0%}" for (a, b), x in found.common.items() if x > MOST_COMMON),
        *(f"{name} leaves its key: pitch {n.pitch}, tick {n.tick}" for name, n in found.outside),
    ]


def measure(options=(), verbose=False):
    tunes, found = sample_tunes(), []
    for name, arguments in tunes.items():
        try:
            found.append(each := figures(composed(*arguments, *options)))
        except (RuntimeError, ValueError) as error:
            print(f"{name}: {error}")
            continue
        if verbose:
            changed = " ".join(f"{share:.0%}" for share in each.changed.values())
            print(f"{name}: keeps {each.kept:.0%}, differs in {changed}")
            print(*(f"    {miss}\n" for miss in misses(each)[:10]), sep="", end="")
    whole = len(found) == len(tunes)
    verdict("a theme, five variations and a coda", f"{len(found)} of {len(tunes)} tunes", whole)
    if not found:
        return
    kept = min(each.kept for each in found)
    changed = min(min(each.changed.values()) for each in found)
    common = max(max(each.common.values()) for each in found)
    outside = sum(len(each.outside) for each in found)
    verdict("the first keeps 70% on strong beats", f"at least {kept:.0%}", kept >= LEAST_KEPT)
    verdict("each differs in a quarter", f"at least {changed:.0%}", changed >= LEAST_CHANGED)
    verdict("no two share over 75%", f"at most {common:.0%}", common <= MOST_COMMON)
    verdict("no new note is outside its key", f"{outside} are", not outside)


if __name__ == "__main__":
    measure([word for word in sys.argv[1:] if word != "-v"], "-v" in sys.argv)
