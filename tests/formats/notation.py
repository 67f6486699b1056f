"""Reads a MusicXML file back, and checks what the schema cannot."""

from collections import Counter, defaultdict
from fractions import Fraction
from xml.etree import ElementTree

VALUES = ["whole", "half", "quarter", "eighth", "16th", "32nd", "64th"]


def number_of(note):
    if note.find("unpitched") is not None:
        return int(note.find("instrument").get("id").split("-")[1])
    step = "C.D.EF.G.A.B".index(note.findtext("pitch/step"))
    return (
        12 * int(note.findtext("pitch/octave")) + 12 + step + int(note.findtext("pitch/alter", 0))
    )


def written(path):
    """Return each part's tick, end and pitch of every note, with ties joined."""
    parts, ends = [], set()
    for part in ElementTree.parse(path).getroot().iter("part"):
        notes, tied, line = [], {}, 0
        for measure in part:
            if (time := measure.find("attributes/time")) is not None:
                beats = sum(map(int, time.findtext("beats").split("+")))
                bar = 1920 * beats // int(time.findtext("beat-type"))
            ticks, opened = defaultdict(int), Counter()
            for note in measure.iter("note"):
                staff, length = note.findtext("staff"), int(note.findtext("duration"))
                ticks[staff] += length * (note.find("chord") is None)
                start = line + ticks[staff] - length
                check_value(note, length, bar)
                marks = [("beam", b.get("number"), b.text) for b in note.iter("beam")]
                for *what, way in marks + [("3", t.get("type")) for t in note.iter("tuplet")]:
                    key = staff, *what
                    opened[key] += {"begin": 1, "start": 1, "end": -1, "stop": -1}.get(way, 0)
                    assert opened[key] in ((1,) if way == "continue" else (0, 1))
                if note.find("rest") is None:
                    ties, pitch = {tie.get("type") for tie in note.iter("tie")}, number_of(note)
                    first, end = tied.pop(pitch) if "stop" in ties else (start, start)
                    assert end == start
                    if "start" in ties:
                        tied[pitch] = first, start + length
                    else:
                        notes.append((first, start + length, pitch))
            assert set(ticks.values()) == {bar}, "each staff of each bar adds up"
            assert not any(opened.values()), "beams and triplets are closed"
            line += bar
        assert not tied
        parts.append(sorted(notes))
        ends.add(line)
    assert len(ends) == 1
    return parts


def check_value(note, length, bar):
    if note.find("type") is None:
        assert note.find("rest").get("measure") == "yes" and length == bar
        return
    ticks = Fraction(1920 >> VALUES.index(note.findtext("type")))
    ticks *= Fraction(3, 2) if note.find("dot") is not None else 1
    ticks *= Fraction(2, 3) if note.find("time-modification") is not None else 1
    assert ticks == length
