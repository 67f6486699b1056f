"""The plan of a song: which sections come in what order, and how full each one is."""

from enum import IntEnum
from itertools import count
from string import ascii_uppercase
from typing import NamedTuple

from lifemusic.errors import InputError
from lifemusic.piece import form
from lifemusic.piece.form import Entry

INTRO, END = "intro", "end"
ENDINGS = (END, "ending", "outro", "coda")
_SHORT = ("A", "A B", "A1 B A2", "A1 B1 A2 B2", "A1 B1 A2 C B2", "A1 A2 B1 A2 C B2")
_ROUND = ("A1", "A2", "B1", "A2", "C", "B1", "B2")


class Energy(IntEnum):
    BARE = 0
    """Chords alone, with or without the tune."""
    LIGHT = 1
    """No drums."""
    FULL = 2
    PEAK = 3


class Plan(NamedTuple):
    name: str
    theme: str | None
    """Sections of one theme share their chords and their first phrase. An intro has none."""
    phrases: int
    energy: Energy
    is_chorus: bool = False
    ending: bool = False


def planned(text: str | None, phrases: float | None) -> tuple[list[Entry], list[Plan]]:
    """Return a form and its sections, given one or the other of a form and a length in phrases."""
    return _of_form(text, phrases) if text else _of_length(phrases or 0)


def _of_length(phrases: float) -> tuple[list[Entry], list[Plan]]:
    room = max(round(phrases - 1.5), 2)  # The ending takes a phrase and a bar.
    size = 4 if room >= 4 else 2
    sections = max((room - 1) // size, 1)
    names = _SHORT[sections - 1].split() if sections <= len(_SHORT) else _rounds(sections)
    intro = min(room - size * sections, 4)
    plans = [Plan(INTRO, None, intro, Energy.BARE)] if intro else []
    for name in dict.fromkeys(names):
        theme, place = name.rstrip("12"), ascii_uppercase.index(name[0]) % 3
        energy = (Energy.LIGHT if name == "A1" else Energy.FULL, Energy.FULL, Energy.BARE)[place]
        is_peak = place == 1 and not name.endswith("1")
        plans.append(Plan(name, theme, size, Energy.PEAK if is_peak else energy, place == 1))
    plans.append(Plan(END, "A", 1, Energy.LIGHT, ending=True))
    return [Entry(name) for name in [INTRO] * bool(intro) + names + [END]], plans


def _rounds(sections: int) -> list[str]:
    """A long song goes round verse, chorus and bridge with new themes, and back to its first."""
    names = list(_ROUND)
    for turn in count(1):
        if len(names) >= sections:
            break
        letters = str.maketrans("ABC", "DEFGHIABC"[(turn - 1) % 3 * 3 :][:3])
        middle = [name.translate(letters) for name in ("A2", "B1", "A2", "C")][
            : sections - len(names) - 1
        ]
        names[-1:] = [*middle, "A2", "B2"]
    return names


def _theme(name: str) -> str:
    """Return what A1 and A2, or verse-1 and verse-2, have in common."""
    return name.rstrip("0123456789").rstrip(" -_.") or name


def _of_form(text: str, phrases: float | None) -> tuple[list[Entry], list[Plan]]:
    entries = list(form.entries(text))
    body = [each for each in entries if each.name.lower() not in (INTRO, *ENDINGS)]
    if not body:
        raise InputError('the form needs a section with a tune; write it like "intro A A B A"')
    if entries[-1].name.lower() not in ENDINGS:
        entries.append(Entry(END))
    intros = sum(each.name.lower() == INTRO for each in entries)
    room = 4 * len(body) if phrases is None else phrases - 1.5 - 2 * intros
    size = max(round(room / len(body)), 1)
    spare = 0 if phrases is None else max(round(room - size * len(body)), 0)
    plans, themes = [], list(dict.fromkeys(_theme(each.name) for each in body))
    for name in dict.fromkeys(each.name for each in entries):
        if name.lower() == INTRO:
            plans.append(Plan(name, None, 2, Energy.BARE))
        elif name.lower() in ENDINGS:
            plans.append(Plan(name, themes[0], 1 + spare, Energy.LIGHT, ending=True))
        else:
            place = themes.index(_theme(name)) % 3
            is_chorus = "chorus" in name.lower() or (place == 1 and "chorus" not in text.lower())
            energy = Energy.PEAK if is_chorus else Energy.BARE if place == 2 else Energy.FULL
            plans.append(Plan(name, _theme(name), size, energy, is_chorus))
    return entries, plans
