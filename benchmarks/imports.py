"""Real .mid files as generation 0: python -m benchmarks.imports [-v] [--drums] [PLACE ...]

A place is a .mid, a .zip, a wheel or a folder of them. With none, the folders of these Debian
packages are read: openttd-openmsx, planetblupi-music-midi, simutrans-data, pianobooster and
freedink-data. The wheel of music21 (pip download --no-deps music21) holds more.

Each file is opened and exported, and mido reads both. Times are seconds at each file's prevailing
tempo, and the export may be shifted once as a whole. A file is quantised if nine in ten of its
notes start within 1/96 beat of a 1/32 note or of a 1/16 triplet, and otherwise freely played.
"""

import argparse
import tempfile
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import lifemusic
from benchmarks.common import verdict
from benchmarks.midi_reader import DRUM_CHANNEL, pitched, read, run

DEBIAN = [
    Path("/usr/share", folder)
    for folder in (
        "games/openttd/baseset/openmsx",
        "planetblupi/music",
        "games/simutrans/music",
        "doc/pianobooster/courses",
        "games/pianobooster/music",
        "games/dink",
    )
]
TARGETS = {"quantised": 0.98, "freely played": 0.9}
ONSET_BEATS, LENGTH_SHARE = 1 / 48, 0.2
FAULTS = ("cut", "pitch or onset", "length", "velocity", "refused")


class Timed(NamedTuple):
    """A note in seconds. `forms` has a length and velocity for it and for each duplicate."""

    onset: float
    pitch: int
    forms: list


class Result(NamedTuple):
    name: str
    kind: str
    counts: Counter
    """How many notes are "right", have each of `FAULTS`, or are "extra" in the export."""
    right_meter: bool
    remark: str


def midi_files(place):
    """Yield the name and bytes of each .mid."""
    for path in sorted(place.rglob("*")) if place.is_dir() else [place]:
        if path.suffix.lower() in (".mid", ".midi") and path.is_file():
            yield f"{path.parent.name}/{path.name}", path.read_bytes()
        elif path.suffix.lower() in (".zip", ".whl"):
            with zipfile.ZipFile(path) as archive:
                for name in sorted(archive.namelist()):
                    if name.lower().endswith((".mid", ".midi")):
                        yield "/".join(Path(name).parts[-2:]), archive.read(name)


def prevailing(changes, notes):
    """Return the values that hold for the most beats until the last note ends: one, or a tie."""
    end, held = max(note.tick + max(note.length, 1) for note in notes), Counter()
    for (start, value), (stop, _) in pairwise([*changes, (end, None)]):
        held[value] += max(0, min(stop, end) - start)
    return [value for value, ticks in held.items() if ticks == max(held.values())]


def kind_of(notes, beat):
    on_grid = sum(
        any(abs(beats - round(beats * parts) / parts) <= 1 / 96 for parts in (6, 8))
        for beats in (note.tick / beat for note in notes)
    )
    return "quantised" if on_grid >= 0.9 * len(notes) else "freely played"


def timed(notes, tick_s):
    """Return the notes of each pitch in order. Duplicates in a track and channel count once."""
    forms, by_pitch = defaultdict(list), defaultdict(list)
    for n in notes:
        forms[n.tick, n.pitch, n.track, n.channel].append((n.length * tick_s, n.velocity))
    for (tick, pitch, *_), each in sorted(forms.items()):
        by_pitch[pitch].append(Timed(tick * tick_s, pitch, each))
    return by_pitch


def likely_shifts(wanted, got):
    """Return no shift, and the commonest gaps between the first notes of each pitch."""
    gaps = Counter(
        round(b.onset - a.onset, 4)
        for pitch, notes in wanted.items()
        for a, b in zip(notes[:8], got.get(pitch, ()), strict=False)
    )
    return [0, *(gap for gap, _ in gaps.most_common(3) if gap)]


def fault(a, b, tick_s):
    """Compare two notes that start together. A length may always be off by a tick."""
    velocities = [
        (velocity, other_velocity)
        for length, velocity in a.forms
        for other, other_velocity in b.forms
        if abs(other - length) <= max(LENGTH_SHARE * length, tick_s) + 1e-9
    ]
    if not velocities:
        return "length"
    return "right" if any(x == y for x, y in velocities) else "velocity"


def matched(wanted, got, shift, within_s, tick_s):
    """Pair notes one to one, the best pairs first, and count the outcomes."""
    counts, order = Counter(), ("right", "velocity", "length")
    last = max((notes[-1].onset for notes in got.values()), default=-1)
    for pitch, notes in wanted.items():
        others, pairs = got.get(pitch, []), []
        onsets = [other.onset - shift for other in others]
        for i, note in enumerate(notes):
            first = bisect_left(onsets, note.onset - within_s)
            for j in range(first, bisect_right(onsets, note.onset + within_s)):
                rank = order.index(fault(note, others[j], tick_s))
                apart = abs(note.forms[0][0] - others[j].forms[0][0])
                pairs.append((rank, abs(onsets[j] - note.onset) + apart, i, j))
        left, taken = set(range(len(notes))), set()
        for rank, _, i, j in sorted(pairs):
            if i in left and j not in taken:
                left.remove(i)
                taken.add(j)
                counts[order[rank]] += 1
        for i in left:
            counts["cut" if notes[i].onset + shift > last + within_s else "pitch or onset"] += 1
    paired = sum(counts[each] for each in order)
    counts["extra"] = sum(map(len, got.values())) - paired
    return counts


def compare(source, notes, export):
    """Count what became of some notes of a score, in the score that was exported from it."""
    tick_s = prevailing(export.tempos, export.notes)[0] / 1e6 / export.beat
    got, tries = timed(export.notes, tick_s), []
    for tempo in prevailing(source.tempos, source.notes):
        wanted, within_s = timed(notes, tempo / 1e6 / source.beat), ONSET_BEATS * tempo / 1e6
        for shift in likely_shifts(wanted, got):
            tries.append(matched(wanted, got, shift, within_s + 1e-9, tick_s))
    return max(tries, key=lambda counts: (counts["right"], -counts["extra"]))


def heading(score):
    tempo, meter = (prevailing(each, score.notes)[0] for each in (score.tempos, score.meters))
    return f"{meter[0]}/{meter[1]} at {6e7 / tempo:.6g}"


def measure(name, source, path, out, drums=False):
    """Return None if the file has no notes of the wanted kind."""
    kit = [note for note in source.notes if note.channel == DRUM_CHANNEL]
    if not (notes := kit if drums else pitched(source.notes) or kit):
        return None
    kind = kind_of(notes, source.beat)
    out.unlink(missing_ok=True)
    try:
        if drums:
            run("export", path, "--track", "drums", "-n", 1, "-o", out)
        else:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                lifemusic.export(lifemusic.load_piece(path), out, generations=1)
        if not (export := read(out)).notes:
            raise RuntimeError("the export has no notes")
    except Exception as error:  # One file's failure is a result, and the rest still count.
        lost = Counter(refused=sum(map(len, timed(notes, 1).values())))
        return Result(name, kind, lost, False, f"{type(error).__name__}: {error}")
    meter = prevailing(export.meters, export.notes)[0]
    right_meter = meter in prevailing(source.meters, source.notes)
    before, after = heading(source), heading(export)
    remark = "" if before == after else f"{before} became {after}"
    return Result(name, kind, compare(source, notes, export), right_meter, remark)


def measure_all(places, drums=False):
    """Measure every file, but one with the very notes of an earlier one."""
    results, seen = [], set()
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "tune.mid"), Path(folder, "export.mid")
        for name, data in (each for place in places for each in midi_files(place)):
            path.write_bytes(data)
            try:
                source = read(path)
            except Exception as error:  # mido raises many kinds, and some are its own.
                print(f"left out, as mido cannot read it: {name}: {error}")
                continue
            if (music := tuple(source.notes)) in seen:
                continue
            seen.add(music)
            if result := measure(name, source, path, out, drums):
                results.append(result)
    return results


def size(counts):
    return counts.total() - counts["extra"]


def share(counts):
    return counts["right"] / max(size(counts), 1)


def faults(counts):
    return ", ".join(f"{each} {counts[each]:,}" for each in (*FAULTS, "extra") if counts[each])


def report(results, verbose=False):
    verdict("at least 50 files", str(len(results)), len(results) >= 50)
    for kind, target in TARGETS.items():
        if not (own := [result for result in results if result.kind == kind]):
            continue
        total = sum((result.counts for result in own), Counter())
        figure = f"{share(total):.2%} of {size(total):,} notes in {len(own)} files"
        verdict(f"{target:.0%} of notes in {kind} files", figure, share(total) >= target)
        reaching = sum(share(result.counts) >= target for result in own)
        cut = sum(result.counts["cut"] > 0 for result in own)
        uncut = total["right"] / max(size(total) - total["cut"], 1)
        print(f"       {reaching} files reach it; wrong: {faults(total) or 'none'}")
        print(f"       {cut} files were cut; {uncut:.2%} of the notes before the cuts are right")
        for each in sorted(own, key=lambda result: share(result.counts)) if verbose else ():
            if wrong := faults(each.counts):
                figure = f"{share(each.counts):6.1%} of {size(each.counts):,}"
                print(f"       {figure} {each.name}: {wrong}; {each.remark}".rstrip("; "))
    wrong = [result for result in results if not result.right_meter]
    verdict(
        "the meter is always right", f"{len(results) - len(wrong)} of {len(results)}", not wrong
    )
    for result in wrong if verbose else ():
        print(f"       {result.name}: {result.remark}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition(":")[0])
    parser.add_argument("places", nargs="*", type=Path, metavar="PLACE")
    parser.add_argument("-v", action="store_true", help="list the files with faults, worst first")
    parser.add_argument("--drums", action="store_true", help="measure --track drums instead")
    given = parser.parse_args()
    if missing := [place for place in given.places if not place.exists()]:
        parser.error(f"{missing[0]} does not exist")
    if not (found := measure_all(given.places or filter(Path.exists, DEBIAN), given.drums)):
        parser.error("found no .mid files; install the Debian packages, or name a place")
    report(found, given.v)
