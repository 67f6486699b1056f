"""A tune from a standard MIDI file: some of its bars, in the meter and key that prevail."""

import math
import re
from bisect import bisect_right
from collections import Counter
from dataclasses import replace

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.formats.tunes import contents, controllers, tracks
from lifemusic.formats.tunes.contents import Changes, FileTrack, Value, spans
from lifemusic.piece.theme import TEMPO
from lifemusic.piece.voice import KITS
from lifemusic.theory import timing
from lifemusic.theory.drums import DRUMS
from lifemusic.theory.timing import Meter
from lifemusic.tunes import grid, key_finding
from lifemusic.tunes.tune import Track, Tune, TuneChange, TuneNote

_EARLY = timing.QUARTER / 12  # A note this early still belongs to the next bar.
_CUT = 0.85  # A bar is added for a note that would keep less of its length than this.
_MOST_SILENT_BARS = 8  # At the end of a track.


def parse_bars(text: str) -> tuple[int, int]:
    """Read 5-8 as bars 5 to 8, and 4 as the first four."""
    match = re.fullmatch(r"\s*(?:([0-9]{1,6})\s*(?:-|–|:|\.\.)\s*)?([0-9]{1,6})\s*", text)
    if match is None or not 1 <= int(match[1] or 1) <= int(match[2]):
        raise InputError(f"{text!r} is not a range of bars; write it like 5-8, counting from 1")
    return int(match[1] or 1), int(match[2])


def read(data: bytes, track: str | None, bars: tuple[int, int] | None) -> tuple[Tune, list[str]]:
    """Return the tune, and remarks on what was left out."""
    chosen, remarks = tracks.chosen(contents.tracks_of(data), track)
    if pulse := grid.steady_pulse([note.tick for each in chosen for note in each.notes]):
        chosen = _on_the_beat(chosen, *pulse)
        remarks.append("took the tempo from the playing, which ignores the file's")
    conductor, lines = chosen[0].conductor, _BarLines(chosen[0].conductor.meters)
    first, last = _bars(chosen, lines, bars, remarks)
    start, end = lines.tick(first), lines.tick(last + 1)
    inside = (
        replace(each, notes=[n for n in each.notes if start <= n.tick + _EARLY < end])
        for each in chosen
    )
    chosen = tracks.as_voices([each for each in inside if each.notes])

    meters = spans(conductor.meters, start, end)
    if meters[1:] and meters[0][1] < lines.tick(first + 2) - lines.tick(first + 1):
        del meters[0]  # It is a pickup.
    signature = _prevailing("meter", meters, remarks)
    meter = _meter(*signature, remarks)
    since = next(tick for tick, _, each in meters if each == signature)
    zero = start - (start - since) % meter.bar_ticks  # A short first bar is filled with a rest.
    notes = sorted(
        TuneNote(max(n.tick - zero, 0.0), min(n.ticks, end - n.tick), n.pitch, n.velocity, number)
        for number, each in enumerate(chosen, 1)
        for n in each.notes
    )
    heard = zero + notes[0].tick, zero + max(note.tick + max(note.ticks, 1) for note in notes)
    tempos = spans(conductor.tempos, *heard)
    bpm = limits.BPM.clamp(_prevailing("tempo", tempos, []))
    if any(limits.BPM.clamp(each) != each for *_, each in tempos):
        remarks.append(f"kept the tempo between {limits.BPM.low:g} and {limits.BPM.high:g} bpm")
    key = _prevailing("key", spans(conductor.keys, *heard), remarks)
    if key and not chosen[0].drums and not key_finding.suits(key, notes):
        written, key = key, key_finding.found_key(notes)
        remarks.append(f"the file says {written}, but its notes are in {key}")
    voices = [_track(each, remarks) for each in chosen]
    remarks += controllers.left_out(chosen)
    changes = _tempo_changes(conductor.tempos, bpm)
    for number, each in enumerate(chosen, 1):
        changes += controllers.changes_of(each, number)
    ticks = timing.rounded_up(round(end - zero), meter.bar_ticks)
    tune = Tune(notes, ticks, bpm, meter, key, voices, first).with_changes(changes, zero)
    return tune, list(dict.fromkeys(remarks))


def _tempo_changes(tempos: Changes[float], usual: float) -> list[TuneChange]:
    changes = [TuneChange(-math.inf, TEMPO, 1, 1)]
    for tick, bpm in dict(tempos).items():
        if (factor := round(limits.BPM.clamp(bpm) / usual, 6)) != changes[-1].value:
            changes.append(TuneChange(tick, TEMPO, 1, factor))
    return changes


def _on_the_beat(chosen: list[FileTrack], pulse_tick: float, factor: float) -> list[FileTrack]:
    """Return tracks that last as long as before, at the tempo that puts a pulse on tick 0."""
    old = chosen[0].conductor
    last_bpm = old.tempos[-1][1]
    factor = max(round(last_bpm * factor, 2), 0.01) / last_bpm  # So the tempo is a plain number.
    meter = old.meters[bisect_right([t for t, _ in old.meters], pulse_tick + _EARLY) - 1][1]
    conductor = replace(
        old,
        tempos=[((t - pulse_tick) * factor, round(bpm * factor, 3)) for t, bpm in old.tempos],
        meters=[(0, meter)],
        keys=[((tick - pulse_tick) * factor, key) for tick, key in old.keys],
    )

    def moved(note: TuneNote) -> TuneNote:
        tick = max((note.tick - pulse_tick) * factor, 0.0)
        return note._replace(tick=tick, ticks=note.ticks * factor)

    return [
        replace(
            each,
            notes=list(map(moved, each.notes)),
            end_tick=(each.end_tick - pulse_tick) * factor,
            conductor=conductor,
            controls=[((t - pulse_tick) * factor, n, value) for t, n, value in each.controls],
        )
        for each in chosen
    ]


class _BarLines:
    """A map between ticks and bar numbers, counted from 1. Each change of meter starts a bar."""

    def __init__(self, meters: Changes[tuple[int, int]]) -> None:
        self._changes = [(1, 0.0, float(timing.WHOLE))]  # A bar, its tick, and its length.
        for tick, (beats, unit) in meters:
            bar, since, before = self._changes[-1]
            self._changes.append(
                (bar - int((since - tick) // before), tick, timing.WHOLE * beats / unit)
            )

    def tick(self, bar: int) -> float:
        first, tick, length = self._changes[
            bisect_right(self._changes, bar, key=lambda c: c[0]) - 1
        ]
        return tick + (bar - first) * length

    def bar(self, tick: float) -> int:
        index = bisect_right(self._changes, max(tick, 0.0), key=lambda change: change[1]) - 1
        first, since, length = self._changes[index]
        return first + int((max(tick, 0.0) - since) // length)


def _bars(
    chosen: list[FileTrack], lines: _BarLines, asked: tuple[int, int] | None, remarks: list[str]
) -> tuple[int, int]:
    """Return the first and last bar to open."""
    notes = [note for each in chosen for note in each.notes]
    first = lines.bar(min(note.tick for note in notes) + _EARLY)
    last = lines.bar(max(n.tick + max(_CUT * n.ticks, _EARLY) for n in notes))
    if asked:
        if not any(asked[0] <= lines.bar(note.tick + _EARLY) <= asked[1] for note in notes):
            count = lines.bar(max(note.tick for note in notes) + _EARLY)
            raise InputError(
                f"bars {asked[0]}-{asked[1]} hold no notes; the last is in bar {count}"
            )
        return asked[0], min(asked[1], last + _MOST_SILENT_BARS)
    if first > 2:
        remarks.append(f"left out the {first - 1} empty bars at the start")
    end = lines.bar(max(each.end_tick for each in chosen) - timing.QUARTER)
    return first if first > 2 else 1, end if 0 < end - last <= _MOST_SILENT_BARS else last


def _prevailing(what: str, held: list[tuple[float, float, Value]], remarks: list[str]) -> Value:
    """Return the value that holds for longest, with a remark if there are others."""
    ticks = Counter[Value]()
    for _, length, value in held:
        ticks[value] += round(length) + 1
    if len(ticks.keys() - {None}) > 1:
        remarks.append(f"kept the {what} that holds for longest, and left out its changes")
    return ticks.most_common(1)[0][0]


def _meter(beats: int, unit: int, remarks: list[str]) -> Meter:
    for ours in (unit, 2, 4, 8, 16):
        if beats * ours % unit == 0 and ours in (2, 4, 8, 16) and beats * ours // unit <= 32:
            return timing.parse_meter(f"{beats * ours // unit}/{ours}")
    remarks.append(f"counted it in 4/4, as there is no meter {beats}/{unit}")
    return timing.COMMON_TIME


def _track(track: FileTrack, remarks: list[str]) -> Track:
    onsets = [note.tick for note in track.notes]
    programs = spans([(0, 0), *track.programs], min(onsets), max(onsets) + 1)
    name, mix = track.name[:40] or None, controllers.mix_of(track)
    if track.drums:
        kits = {program: kit for kit, program in KITS.items()}
        return Track(name, kits.get(_prevailing("kit", programs, []), DRUMS), mix)
    program = _prevailing("instrument", programs, remarks)
    return Track(name, str(program) if program else "keys", mix)
