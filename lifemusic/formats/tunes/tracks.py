"""Choosing a file's tracks, and putting the melody first."""

import re
import unicodedata
from dataclasses import replace
from statistics import fmean

from lifemusic.errors import InputError
from lifemusic.formats.tunes.contents import FileTrack
from lifemusic.text import printable
from lifemusic.theory import timing

_MOST_TRACKS = 15  # The channels that are not the drums'.
_MELODY = re.compile(r"(?i)melod|tune|lead|vocal|voice|solo|soprano|right")


def chosen(tracks: list[FileTrack], wanted: str | None) -> tuple[list[FileTrack], list[str]]:
    """Return tracks of one sequence that are all pitched or all drums, and remarks."""
    if not tracks:
        raise InputError("this MIDI file has no notes; export a track that has some")
    labels = [
        f"{number} {printable(track.name[:40])}".strip() + " (drums)" * track.drums
        for number, track in enumerate(tracks, 1)
    ]
    listing = ", ".join(labels[:20])
    if wanted is None:
        own = [track for track in tracks if track.conductor is tracks[0].conductor]
        found = [track for track in own if not track.drums] or own
        remarks = ["left out the drums"] if len(found) < len(own) else []
        if len(own) < len(tracks):
            remarks.append(f"opened the first of its sequences; --track picks one of: {listing}")
        elif len(found) > 1:
            remarks.append(f"opened {len(found)} tracks; --track picks one of: {listing}")
        return found, remarks
    word, names = _key(wanted), [_key(track.name) for track in tracks]
    found = [track for n, track in enumerate(tracks) if word in (str(n + 1), names[n])]
    if not found and not word.isdigit():
        found = [each for n, each in enumerate(tracks) if word in f"{_key(labels[n])}\n{names[n]}"]
    if not found:
        raise InputError(f"there is no track {wanted!r} with notes; choose from: {listing}")
    first = found[0]
    return [t for t in found if t.drums == first.drums and t.conductor is first.conductor], []


def _key(name: str) -> str:
    """Return a name normalised for matching: NFKC, case-folded, with no invisible characters."""
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name))).casefold().strip()


def as_voices(tracks: list[FileTrack]) -> list[FileTrack]:
    """Put the melody first. Drums, or too many tracks, are merged by channel."""
    if tracks[0].drums or len(tracks) > _MOST_TRACKS:
        merged: dict[int, FileTrack] = {}
        for track in tracks:
            merged.setdefault(track.channel, replace(track, notes=[])).notes.extend(track.notes)
        tracks = list(merged.values())
    beats = [len({note.tick // timing.QUARTER for note in track.notes}) for track in tracks]

    def tunefulness(index: int) -> float:
        """Score a track as the melody: high, varied, monophonic and seldom resting."""
        track, pitches = tracks[index], [note.pitch for note in tracks[index].notes]
        single = len({round(note.tick / 30) for note in track.notes}) / len(pitches)
        variety, named = min(len(set(pitches)), 8) / 8, bool(_MELODY.search(track.name))
        height = min(fmean(pitches), 78)
        return height + 12 * (single + variety + named) + 24 * beats[index] / max(beats)

    first = max(range(len(tracks)), key=tunefulness)
    return [tracks[first], *tracks[:first], *tracks[first + 1 :]]
