"""Reading a tune from a standard MIDI file."""

import io
import re
from collections import defaultdict, deque
from fractions import Fraction
from typing import Any, NamedTuple

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.music import beats
from lifemusic.music.theme import Tone, Tune
from lifemusic.music.voice import DRUM_CHANNEL

_EARLY = Fraction(beats.BEAT, 12)  # A note this early still belongs to the next bar.


class _Track(NamedTuple):
    """The notes of one channel of one of the file's tracks."""

    name: str
    drums: bool
    tones: list[Tone]


def is_midi(data: bytes) -> bool:
    return data.startswith(b"MThd") or (data.startswith(b"RIFF") and data[8:12] == b"RMID")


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
    tones = sorted(tone for each in chosen for tone in each.tones)
    if bars is None:
        first, last = (_bar_of(metres, tone.tick + _EARLY) for tone in (tones[0], tones[-1]))
        last = max(last, _bar_of(metres, tones[-1].tick + tones[-1].ticks - beats.BEAT))
        if first > 2:
            remarks.append(f"left out the {first - 1} empty bars at the start")
        bars = first if first > 2 else 1, last
    start, end = _bar_line(metres, bars[0]), _bar_line(metres, bars[1] + 1)
    count = _bar_of(metres, tones[-1].tick + _EARLY)
    tones = [
        tone._replace(tick=max(tone.tick - start, Fraction(0)))
        for tone in tones
        if start <= tone.tick + _EARLY < end
    ]
    if not tones:
        raise InputError(f"bars {bars[0]}-{bars[1]} hold no notes; the last is in bar {count}")
    end = min(end, _bar_line(metres, max(count, bars[0]) + 2))

    bpm = [120.0, *(bpm for tick, bpm in tempos if tick <= start + tones[0].tick)][-1]
    if any(start + tones[0].tick < tick < end and other != bpm for tick, other in tempos):
        remarks.append("kept the first tempo and left out its changes")
    return Tune(tones, end - start, limits.BPM.clamp(bpm), chosen[0].drums), remarks


Changes = list[tuple[Fraction, Any]]


def _contents(data: bytes) -> tuple[list[_Track], Changes, Changes]:
    """Return the tracks that have notes, the tempos in bpm, and the lengths of a bar."""
    import mido

    try:
        file = mido.MidiFile(file=io.BytesIO(data[max(data.find(b"MThd"), 0) :]), clip=True)
    except Exception as error:  # mido raises many kinds for a damaged file.
        cause = str(error)[:60] or "it is cut short"
        raise InputError(f"this MIDI file is damaged ({cause}); export it again") from None
    division = file.ticks_per_beat
    timecode = division < 0  # Then ticks count frames of a second, and we hear them at 120 bpm.
    per_beat = Fraction(-(division >> 8) * (division & 0xFF), 2) if timecode else division
    if not per_beat:
        raise InputError("this MIDI file is damaged (it has no resolution); export it again")

    tracks: list[_Track] = []
    tempos: Changes = []
    metres: Changes = [(Fraction(0), Fraction(beats.BAR))]
    for events in file.tracks:
        tones: dict[int, list[Tone]] = defaultdict(list)
        down: dict[tuple[int, int], deque[int]] = defaultdict(deque)
        elapsed = 0
        for event in events:
            elapsed += event.time
            tick = Fraction(elapsed * beats.BEAT) / per_beat
            if event.type == "note_on" and event.velocity:
                down[event.channel, event.note].append(len(tones[event.channel]))
                tones[event.channel].append(Tone(tick, Fraction(beats.BEAT), event.note))
            elif event.type in ("note_on", "note_off") and down[event.channel, event.note]:
                index, own = down[event.channel, event.note].popleft(), tones[event.channel]
                own[index] = own[index]._replace(ticks=tick - own[index].tick)
            elif event.type == "set_tempo" and event.tempo and not timecode:
                tempos.append((tick, round(60e6 / event.tempo, 3)))
            elif event.type == "time_signature" and event.numerator and event.denominator <= 64:
                metres.append((tick, Fraction(beats.BAR * event.numerator, event.denominator)))
        name = "".join(filter(str.isprintable, events.name)).strip()[:40]
        tracks += [_Track(name, n + 1 == DRUM_CHANNEL, tones[n]) for n in sorted(tones)]
    tempos.sort(key=lambda change: change[0])
    metres.sort(key=lambda change: change[0])
    return tracks, tempos, metres


def _chosen(tracks: list[_Track], wanted: str | None) -> tuple[list[_Track], list[str]]:
    if not tracks:
        raise InputError("this MIDI file has no notes; export a track that has some")
    labels = [
        f"{number} {track.name}".strip() + " (drums)" * track.drums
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
    word = wanted.strip().lower()
    found = [track for n, track in enumerate(tracks, 1) if word in (str(n), track.name.lower())]
    if not found and not word.isdigit():
        found = [each for each, label in zip(tracks, labels, strict=True) if word in label.lower()]
    if not found:
        raise InputError(f"there is no track {wanted!r} with notes; choose from: {listing}")
    return [track for track in found if track.drums == found[0].drums], []


def _sections(metres: Changes) -> list[tuple[int, Fraction, Fraction]]:
    """Return the first bar, the tick and the length of a bar for each change of metre."""
    sections = [(1, *metres[0])]
    for tick, length in metres[1:]:
        bar, since, before = sections[-1]
        sections.append((bar - (since - tick) // before, tick, length))
    return sections


def _bar_line(metres: Changes, bar: int) -> Fraction:
    first, tick, length = [each for each in _sections(metres) if each[0] <= bar][-1]
    return tick + (bar - first) * length


def _bar_of(metres: Changes, tick: Fraction) -> int:
    first, since, length = [
        each for each in _sections(metres) if each[1] <= max(tick, Fraction(0))
    ][-1]
    return first + (tick - since) // length
