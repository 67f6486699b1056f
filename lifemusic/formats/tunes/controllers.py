"""A track's controllers: its voice's mix, its pedal and swells, and those that are left out."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from lifemusic.formats.tunes.contents import BANK, BEND, PRESSURE, Changes, FileTrack, spans
from lifemusic.formats.tunes.drum_channels import GM2_PITCHED
from lifemusic.midi.messages import RESET_CONTROLLERS, SUSTAIN
from lifemusic.music import mix
from lifemusic.music.mix import DEFAULTS, EXPRESSION, LEVEL, PAN, REVERB
from lifemusic.piece.theme import PEDAL, SWELL, UNCHANGED
from lifemusic.tunes.tune import TuneChange

_STARTS = DEFAULTS | {8: 64, BEND: 64} | dict.fromkeys(range(70, 80), 64)  # The others start at 0.
_NAMES = {
    BEND: "the pitch bends", PRESSURE: "the aftertouch", 1: "the modulation",
    2: "the breath controller", 65: "the portamento", 66: "the sostenuto pedal",
    67: "the soft pedal", 93: "the chorus",
}  # fmt: skip
_KEPT = (*DEFAULTS, SUSTAIN)
_FINE, _PARAMETERS, _MODES = range(32, 64), (6, *range(96, 102)), range(120, 128)
_RPN, _NRPN, _DATA = (100, 101), (98, 99), 6
_QUIETEST = 3  # The level at the bottom of a voice's fader.


def _values(track: FileTrack, number: int) -> Changes[int]:
    start = _STARTS.get(number, 0)
    is_reset = number not in (BANK, LEVEL, PAN, REVERB)
    return [(-math.inf, start)] + [
        (tick, value if each == number else start)
        for tick, each, value in track.controls
        if each == number or (each == RESET_CONTROLLERS and is_reset)
    ]


def _heard(track: FileTrack, number: int) -> list[tuple[float, float, int]]:
    """Return the spans of a controller's values, from the track's first note to its last."""
    end = max(note.tick + max(note.ticks, 1) for note in track.notes)
    return spans(_values(track, number), min(note.tick for note in track.notes), end)


def _level(track: FileTrack) -> int:
    return max(_QUIETEST, *(value for *_, value in _heard(track, LEVEL)))


def mix_of(track: FileTrack) -> dict[str, float]:
    """Return the settings that a track has: its highest level, and its longest pan and reverb."""
    used = {number for _, number, _ in track.controls}
    values = {n: max(_heard(track, n), key=lambda span: span[1])[2] for n in used & {PAN, REVERB}}
    return mix.settings_for(values | ({LEVEL: _level(track)} if LEVEL in used else {}))


def changes_of(track: FileTrack, number: int) -> Iterator[TuneChange]:
    """Yield the pedal and swells of a track. A level that moves is a swell below its highest."""
    levels, swells, top = _values(track, LEVEL), _values(track, EXPRESSION), _level(track)

    def at(changes: Changes[int], tick: float) -> int:
        return changes[bisect_right(changes, tick, key=lambda each: each[0]) - 1][1]

    def swell(tick: float) -> int:
        return round(at(swells, tick) * min(at(levels, max(tick, first)) / top, 1))

    first = min(note.tick for note in track.notes)
    ticks = sorted({tick for tick, _ in (*levels, *swells)})
    pedal = [] if track.drums else [(t, int(v >= 64)) for t, v in _values(track, SUSTAIN)]
    for kind, values in ((SWELL, [(tick, swell(tick)) for tick in ticks]), (PEDAL, pedal)):
        before = UNCHANGED[kind]
        for tick, value in values:
            if value != before:
                yield TuneChange(tick, kind, number, before := value)


def left_out(tracks: Iterable[FileTrack]) -> list[str]:
    """Return a remark on all that would be heard and is not kept, if there is any."""
    names, numbers = set[str](), set[int]()
    for track in tracks:
        for number in {each for _, each, _ in track.controls}:
            if number in (PAN, REVERB):
                if len({value for *_, value in _heard(track, number)}) > 1:
                    names.add(f"the changes of {'pan' if number == PAN else 'reverb'}")
            elif number == BANK:
                banks = {value for *_, value in _heard(track, BANK)}
                if banks - {0, GM2_PITCHED} and not track.drums:
                    names.add("the banks of sounds")
            elif not any(number in each for each in (_KEPT, _FINE, _PARAMETERS, _MODES)) and any(
                value != _STARTS.get(number, 0) for *_, value in _heard(track, number)
            ):
                numbers.add(number)
        names.update(_parameters(track))
        if track.conductor.sets_up_synth:
            names.add("the synth's own settings (SysEx)")
    listed = sorted(names | {_NAMES[number] for number in numbers & _NAMES.keys()})
    if others := sorted(numbers - _NAMES.keys()):
        listed.append(f"controller{'s' * (len(others) > 1)} {', '.join(map(str, others))}")
    if listed[1:]:
        return [f"left out {', '.join(listed[:-1])} and {listed[-1]}"]
    return [f"left out {name}" for name in listed]


def _parameters(track: FileTrack) -> Iterator[str]:
    """Name the parameters that a track sets. The range of its bends goes with those."""
    address: dict[int, int] = {}
    for _, number, value in track.controls:
        if number in (*_RPN, *_NRPN):
            kind = _RPN if number in _RPN else _NRPN
            address = {each: address.get(each, 0) for each in kind} | {number: value}
        elif number == _DATA and _NRPN[0] in address:
            yield "the synth's own parameters (NRPN)"
        elif number == _DATA and address.get(_RPN[0]) in (1, 2) and value != 64:
            yield "the tuning"
