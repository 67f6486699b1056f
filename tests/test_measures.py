"""The benchmarks of imports and variations, on made-up scores whose figures are known."""

from collections import Counter

import pytest

from benchmarks import imports, variations
from benchmarks.midi_reader import Note, Score, read


def score(notes, tempo=500_000, meter=(4, 4), keys=(), markers=()):
    return Score(480, sorted(notes), [(0, tempo)], [(0, meter)], [(0, "C"), *keys], list(markers))


TUNE = [Note(480 * at, 400, pitch) for at, pitch in enumerate((60, 62, 64, 66, 67, 69, 71, 72))]


def outcome(source, export):
    return +imports.compare(source, source.notes, export)


def test_one_shift_another_tempo_and_duplicates_are_no_faults():
    slow = [note._replace(tick=2 * note.tick + 960, length=800) for note in TUNE]
    assert outcome(score([*TUNE, TUNE[0]]), score(slow, tempo=250_000)) == Counter(right=8)


def test_each_fault_of_an_import_is_counted():
    changes = [{"length": 480}, {"tick": 491}, {"length": 481}, {"velocity": 65}]
    wrong = [note._replace(**change) for note, change in zip(TUNE, changes, strict=False)]
    assert outcome(score(TUNE), score([*wrong, *TUNE[4:7]])) == Counter(
        {"right": 4, "pitch or onset": 1, "extra": 1, "length": 1, "velocity": 1, "cut": 1}
    )


def test_a_unison_of_two_tracks_needs_two_notes():
    assert outcome(score([*TUNE, TUNE[0]._replace(track=1)]), score(TUNE))["right"] == 8


@pytest.mark.parametrize(
    ("name", "kind", "bpm", "meter"),
    [
        ("count-in-tempo", "quantised", 120, (4, 4)),
        ("played-at-100", "freely played", 120, (4, 4)),
    ],
)
def test_a_file_is_judged_by_what_holds_for_most_of_it(name, kind, bpm, meter):
    source = read(variations.SAMPLES / f"{name}.mid")
    assert imports.kind_of(source.notes, source.beat) == kind
    assert imports.prevailing(source.tempos, source.notes) == [6e7 / bpm]
    assert imports.prevailing(source.meters, source.notes) == [meter]


def test_the_figures_of_variations():
    def moved(by):
        return [note._replace(pitch=note.pitch + by) for note in TUNE]

    first = [*TUNE[:6], Note(2880, 400, 74), Note(3360, 400, 76)]
    minor = [Note(0, 400, 63), Note(0, 400, 52, track=1), Note(0, 400, 37, track=2, channel=9)]
    parts = [TUNE, first, moved(12), moved(12), minor, TUNE[::2], TUNE[:1]]
    names = ["Theme", *(f"Variation {number}" for number in range(1, 6)), "Coda"]
    notes = [n._replace(tick=n.tick + 3840 * at) for at, part in enumerate(parts) for n in part]
    markers = [(3840 * at, name) for at, name in enumerate(names)]
    found = variations.figures(score(notes, keys=[(15360, "Cm"), (19200, "C")], markers=markers))
    assert found.kept == 0.75
    assert list(found.changed.values()) == [0.25, 1, 1, 1, 0]
    assert variations.misses(found) == [
        "Variation 5 differs in 0%",
        "Variation 2 and Variation 3 share 100%",
        "Variation 4 leaves its key: pitch 52, tick 0",
    ]
    with pytest.raises(ValueError, match="markers"):
        variations.figures(score(notes, markers=markers[:-1]))


def test_key_signatures():
    assert variations.pitch_classes("Bbm") == variations.pitch_classes("Db")
    assert variations.pitch_classes("F#m") == {9, 11, 1, 2, 4, 6, 8}
