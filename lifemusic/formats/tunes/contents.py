"""The tracks of a standard MIDI file: notes, tempos, meters, keys, programs and controllers."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from lifemusic.errors import InputError
from lifemusic.formats.tunes.drum_channels import DrumChannels
from lifemusic.midi import messages, reader
from lifemusic.midi.messages import RESET_CONTROLLERS, SUSTAIN
from lifemusic.text import decoded
from lifemusic.theory import timing
from lifemusic.theory.key import Key
from lifemusic.tunes.tune import TuneNote

_MOST_NOTES = 200_000
_FRAMES = {29: 30 / 1.001}  # A second, in drop-frame time code.
BANK = 0
BEND, PRESSURE, _KEY_PRESSURE = 0xE0, 0xD0, 0xA0
"""These kinds of message count as controllers, with their status as their number."""

Value = TypeVar("Value")
Changes = list[tuple[float, Value]]
"""Ticks in order, each with the value from there on."""
Control = tuple[float, int, int]
"""A tick, a controller and its value."""


def spans(changes: Changes[Value], start: float, end: float) -> list[tuple[float, float, Value]]:
    """Return where each value starts within a stretch, and for how many ticks it holds."""
    starts = [start, *(max(tick, start) for tick, _ in changes[1:])]
    return [
        (tick, ticks, value)
        for tick, stop, (_, value) in zip(starts, [*starts[1:], end], changes, strict=True)
        if (ticks := min(stop, end) - tick) > 0
    ]


@dataclass
class Conductor:
    """The conductor track: the changes that all the tracks of a sequence share."""

    tempos: Changes[float] = field(default_factory=lambda: [(0, 120.0)])
    meters: Changes[tuple[int, int]] = field(default_factory=lambda: [(0, (4, 4))])
    keys: Changes[Key | None] = field(default_factory=lambda: [(0, None)])
    programs: dict[int, Changes[int]] = field(default_factory=lambda: defaultdict(list))
    """The program changes of each channel."""
    drum_channels: DrumChannels = field(default_factory=DrumChannels)
    sets_up_synth: bool = False
    """Whether it has system exclusive messages, other than resets and the choice of drums."""


@dataclass
class FileTrack:
    """The notes of one channel of one of the file's tracks."""

    name: str
    channel: int
    notes: list[TuneNote]
    end_tick: float
    conductor: Conductor
    programs: Changes[int]
    controls: list[Control]
    port: bytes
    """Each port has its own 16 channels."""
    drums: bool = False


def tracks_of(data: bytes) -> list[FileTrack]:
    """Return the tracks that have notes."""
    division, separate, chunks = reader.read(data)
    tracks: list[FileTrack] = []
    conductor = Conductor()
    for events in chunks:
        conductor = Conductor() if separate else conductor
        room = _MOST_NOTES - sum(len(track.notes) for track in tracks)
        tracks += _chunk_tracks(events, division, conductor, room)
    for each in {id(track.conductor): track.conductor for track in tracks}.values():
        lists: list[Changes[Any]] = [each.tempos, each.meters, each.keys, *each.programs.values()]
        for changes in lists:
            changes.sort(key=lambda change: change[0])
    channels: dict[tuple[int, bytes, int], list[FileTrack]] = defaultdict(list)
    for track in tracks:
        channels[id(track.conductor), track.port, track.channel].append(track)
    for sharing in channels.values():
        _share_controls(sharing)
    return [part for track in tracks for part in _pitched_and_drums(track)]


def _share_controls(tracks: list[FileTrack]) -> None:
    """Give the tracks of one channel its controllers.

    Some programs put every track on one channel. So, but for the pedal, what a track sets gives
    way to another with notes only if that one moves it, and it does not.
    """
    sent = [(each.controls, bool(each.notes), _activity(each.controls)) for each in tracks]
    for track in (track for track in tracks if track.notes):
        mine, own = track.controls, _activity(track.controls)
        heard = [
            (tick, n, value)
            for controls, has_notes, theirs in sent
            for tick, n, value in controls
            if controls is mine or not has_notes or n == SUSTAIN or theirs[n] > own[n]
        ]
        track.controls = sorted(heard, key=lambda each: (each[0], each[1] != RESET_CONTROLLERS))
        track.end_tick = max([track.end_tick, *(tick for tick, n, _ in heard if n == SUSTAIN)])


def _activity(controls: list[Control]) -> Counter[int]:
    """Count a controller once if it is set, and twice if it moves."""
    values = Counter(number for number, _ in {control[1:] for control in controls})
    return Counter({number: min(count, 2) for number, count in values.items()})


def _pitched_and_drums(track: FileTrack) -> Iterator[FileTrack]:
    kinds: dict[bool, list[TuneNote]] = defaultdict(list)
    plays_drums = track.conductor.drum_channels.plays_drums
    for note in track.notes:
        kinds[plays_drums(note.tick, track.port, track.channel)].append(note)
    return (replace(track, notes=notes, drums=drums) for drums, notes in kinds.items())


def _chunk_tracks(
    events: Iterable[reader.Event], division: int, conductor: Conductor, room: int
) -> list[FileTrack]:
    timecode = division < 0  # Then ticks count frames of a second, and we hear them at 120 bpm.
    frames = -(division >> 8)
    per_beat = _FRAMES.get(frames, frames) * (division & 0xFF) / 2 if timecode else division
    notes: dict[int, list[TuneNote]] = defaultdict(list)
    programs: dict[int, Changes[int]] = defaultdict(list)
    controls: dict[int, list[Control]] = defaultdict(list)
    down: dict[tuple[int, int], deque[int]] = defaultdict(deque)
    name, port, tick = "", b"", 0.0
    for time, meta, body in events:
        tick = time * timing.QUARTER / per_beat
        if meta == reader.NAME:
            name = name or decoded(body)[:1000].strip("\0 \t\r\n\ufeff")
        elif meta == reader.PORT:
            port = body.lstrip(b"\0")
        elif meta == reader.SYSTEM_EXCLUSIVE:
            conductor.sets_up_synth |= not conductor.drum_channels.understands(tick, port, body)
        elif meta:
            if not (timecode and meta == reader.TEMPO):
                _conduct(conductor, tick, meta, body)
        elif (kind := messages.kind(body)) in (messages.NOTE_ON, messages.NOTE_OFF):
            own, held = notes[messages.channel(body)], down[messages.channel(body), body[1]]
            if kind == messages.NOTE_ON:
                held.append(len(own))
                own.append(TuneNote(tick, timing.QUARTER, body[1], min(body[2], 127)))
                if (room := room - 1) < 0:
                    raise InputError("it is over the limit of 200,000 notes; export a shorter part")
            elif held:
                index = held.popleft()
                own[index] = own[index]._replace(ticks=tick - own[index].tick)
        elif kind == messages.PROGRAM:
            for each in (programs, conductor.programs):
                each[messages.channel(body)].append((tick, body[1]))
        else:
            number = {messages.CONTROL: body[1], _KEY_PRESSURE: PRESSURE}.get(kind, kind)
            value = body[1] if kind == PRESSURE else min(body[2], 127)
            controls[messages.channel(body)].append((tick, number, value))
            if number == BANK:
                conductor.drum_channels.select_bank(tick, port, messages.channel(body), value)
    programs = {n: programs[n] or conductor.programs[n] for n in sorted({*notes, *controls})}
    return [
        FileTrack(name, n, notes[n], tick, conductor, programs[n], controls[n], port)
        for n in programs
    ]


def _conduct(conductor: Conductor, tick: float, meta: int, body: bytes) -> None:
    if meta == reader.TEMPO and any(body[:3]):
        conductor.tempos.append((tick, round(60e6 / int.from_bytes(body[:3]), 3)))
    elif meta == reader.TIME_SIGNATURE and len(body) > 1 and body[0] and body[1] <= 6:
        conductor.meters.append((tick, (body[0], 2 ** body[1])))
    elif meta == reader.KEY and len(body) > 1:
        sharps = int.from_bytes(body[:1], signed=True)
        if abs(sharps) <= 7:
            key = Key(sharps + 3, "minor") if body[1] == 1 else Key(sharps, "major")
            conductor.keys.append((tick, key))
