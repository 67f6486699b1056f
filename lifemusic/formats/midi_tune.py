"""Reading a tune from a standard MIDI file."""

import re
import unicodedata
from collections import defaultdict, deque
from typing import NamedTuple

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.midi import messages, reader
from lifemusic.music import timing
from lifemusic.music.drums import DRUM_CHANNEL
from lifemusic.music.theme import Tune, TuneNote
from lifemusic.text import decoded, printable

_MOST_NOTES = 200_000
_EARLY = timing.QUARTER / 12  # A note this early still belongs to the next bar.


class _Track(NamedTuple):
    """The notes of one channel of one of the file's tracks."""

    name: str
    drums: bool
    notes: list[TuneNote]


def parse_bars(text: str) -> tuple[int, int]:
    """Read 5-8 as bars 5 to 8, and 4 as the first four."""
    match = re.fullmatch(r"\s*(?:([0-9]{1,6})\s*(?:-|–|:|\.\.)\s*)?([0-9]{1,6})\s*", text)
    if match is None or not 1 <= int(match[1] or 1) <= int(match[2]):
        raise InputError(f"{text!r} is not a range of bars; write it like 5-8, counting from 1")
    return int(match[1] or 1), int(match[2])


def read(data: bytes, track: str | None, bars: tuple[int, int] | None) -> tuple[Tune, list[str]]:
    """Return the tune, and remarks on what was left out."""
    tracks, tempos, metres = _contents(data)
    chosen, remarks = _chosen(tracks, track)
    notes = sorted(note for each in chosen for note in each.notes)
    if bars is None:
        first, last = (_bar_of(metres, note.tick + _EARLY) for note in (notes[0], notes[-1]))
        last = max(last, _bar_of(metres, notes[-1].tick + notes[-1].ticks - timing.QUARTER))
        if first > 2:
            remarks.append(f"left out the {first - 1} empty bars at the start")
        bars = first if first > 2 else 1, last
    start, end = _bar_line(metres, bars[0]), _bar_line(metres, bars[1] + 1)
    count = _bar_of(metres, notes[-1].tick + _EARLY)
    notes = [
        note._replace(tick=max(note.tick - start, 0.0))
        for note in notes
        if start <= note.tick + _EARLY < end
    ]
    if not notes:
        raise InputError(f"bars {bars[0]}-{bars[1]} hold no notes; the last is in bar {count}")
    end = min(end, _bar_line(metres, max(count, bars[0]) + 2))

    bpm = [120.0, *(bpm for tick, bpm in tempos if tick <= start + notes[0].tick)][-1]
    if any(start + notes[0].tick < tick < end and other != bpm for tick, other in tempos):
        remarks.append("kept the first tempo and left out its changes")
    return Tune(notes, end - start, limits.BPM.clamp(bpm), chosen[0].drums), remarks


Changes = list[tuple[float, float]]


def _contents(data: bytes) -> tuple[list[_Track], Changes, Changes]:
    """Return the tracks that have notes, the tempos in bpm, and the lengths of a bar."""
    division, chunks = reader.read(data)
    timecode = division < 0  # Then ticks count frames of a second, and we hear them at 120 bpm.
    per_beat = -(division >> 8) * (division & 0xFF) / 2 if timecode else division
    tracks: list[_Track] = []
    tempos: Changes = []
    metres: Changes = [(0, timing.WHOLE)]
    count = 0
    for events in chunks:
        notes: dict[int, list[TuneNote]] = defaultdict(list)
        down: dict[tuple[int, int], deque[int]] = defaultdict(deque)
        name = ""
        for time, meta, body in events:
            tick = time * timing.QUARTER / per_beat
            if meta == reader.NAME:
                name = name or decoded(body)[:1000].strip("\0 \t\r\n\ufeff")
            elif meta == reader.TEMPO and any(body[:3]) and not timecode:
                tempos.append((tick, round(60e6 / int.from_bytes(body[:3]), 3)))
            elif meta == reader.METRE and len(body) > 1 and body[0] and body[1] <= 6:
                metres.append((tick, timing.WHOLE * body[0] >> body[1]))
            elif not meta:
                channel = messages.channel(body)
                own, held = notes[channel], down[channel, body[1]]
                if messages.kind(body) == messages.NOTE_ON:
                    held.append(len(own))
                    own.append(TuneNote(tick, timing.QUARTER, body[1]))
                    count += 1
                elif held:
                    index = held.popleft()
                    own[index] = TuneNote(own[index].tick, tick - own[index].tick, body[1])
            if count > _MOST_NOTES:
                raise InputError("it is over the limit of 200,000 notes; export a shorter part")
        tracks += [_Track(name, n == DRUM_CHANNEL, notes[n]) for n in sorted(notes) if notes[n]]
    tempos.sort(key=lambda change: change[0])
    metres.sort(key=lambda change: change[0])
    return tracks, tempos, metres


def _chosen(tracks: list[_Track], wanted: str | None) -> tuple[list[_Track], list[str]]:
    if not tracks:
        raise InputError("this MIDI file has no notes; export a track that has some")
    labels = [
        f"{number} {printable(track.name[:40])}".strip() + " (drums)" * track.drums
        for number, track in enumerate(tracks, 1)
    ]
    listing = ", ".join(labels[:20])
    if wanted is None:
        pitched = [track for track in tracks if not track.drums]
        if not pitched:
            raise InputError("this MIDI file has only drums; ask for them with --track drums")
        remarks = ["left out the drums"] if len(pitched) < len(tracks) else []
        if len(pitched) > 1:
            remarks.append(f"merged {len(pitched)} tracks; --track picks one of: {listing}")
        return pitched, remarks
    word, names = _key(wanted), [_key(track.name) for track in tracks]
    found = [track for n, track in enumerate(tracks) if word in (str(n + 1), names[n])]
    if not found and not word.isdigit():
        found = [each for n, each in enumerate(tracks) if word in f"{_key(labels[n])}\n{names[n]}"]
    if not found:
        raise InputError(f"there is no track {wanted!r} with notes; choose from: {listing}")
    return [track for track in found if track.drums == found[0].drums], []


def _key(name: str) -> str:
    """Return a name without the differences that cannot be seen or are hard to type."""
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name))).casefold().strip()


def _meter_changes(metres: Changes) -> list[tuple[int, float, float]]:
    """Return the first bar, the tick and the length of a bar for each change of metre."""
    changes = [(1, *metres[0])]
    for tick, length in metres[1:]:
        bar, since, before = changes[-1]
        changes.append((bar - int((since - tick) // before), tick, length))
    return changes


def _bar_line(metres: Changes, bar: int) -> float:
    first, tick, length = [each for each in _meter_changes(metres) if each[0] <= bar][-1]
    return tick + (bar - first) * length


def _bar_of(metres: Changes, tick: float) -> int:
    first, since, length = [each for each in _meter_changes(metres) if each[1] <= max(tick, 0.0)][
        -1
    ]
    return first + int((tick - since) // length)
