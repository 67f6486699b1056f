"""A piece: all that is needed to get the same notes again."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError, suggestion, within
from lifemusic.life.geometry import Cell
from lifemusic.life.world import World
from lifemusic.piece import form as forms
from lifemusic.piece import piece_settings as shared
from lifemusic.piece import settings
from lifemusic.piece.section import Section, section_voices
from lifemusic.piece.settings import setting
from lifemusic.piece.theme import Theme, checked_theme
from lifemusic.piece.voice import Voice, checked_voices
from lifemusic.text import normalised
from lifemusic.theory.harmony import Progression, parse_progression
from lifemusic.theory.key import Key, parse_key
from lifemusic.theory.timing import Meter, parse_meter
from lifemusic.values import FrozenMap


@dataclass(frozen=True)
class Piece:
    """A starting world, its voices and its settings. With a `form` it is a song, and ends.

    The first voice decides when the generation changes. `revive` seeds new life, drawn from `seed`,
    when that voice falls silent or loops. `follow` moves the strips with the pattern. `theme` holds
    the cells of the tune that the world was made from, if it was, and carries its notes.
    A composed song keeps the `drawing` and the `choices` that it was composed from.
    `title` names it in exports.
    """

    world: World
    voices: Sequence[Voice] = (Voice(),)
    _: KW_ONLY
    bpm: float = setting(120, shared.BPM)
    revive: bool = setting(False, shared.REVIVE)
    follow: bool = setting(False, shared.FOLLOW)
    seed: int = setting(0, shared.SEED)
    theme: Sequence[Cell] = ()
    meter: str = setting("4/4", shared.METER)
    key: str | None = setting(None, shared.KEY)
    chords: str | None = setting(None, shared.CHORDS)
    swing: float = setting(0.0, shared.SWING)
    groove: str = setting("auto", shared.GROOVE)
    energy: float = setting(shared.USUAL_ENERGY, shared.ENERGY)
    sections: Mapping[str, Section] = FrozenMap()
    form: str | None = None
    drawing: "Piece | None" = None
    choices: Mapping[str, Any] = FrozenMap()
    title: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.world, World):
            raise InputError("a piece starts from a World; get one from load() or World(cells)")
        tidy = partial(object.__setattr__, self)
        tidy("voices", checked_voices(self.voices))
        settings.check_all(self)
        tidy("key", self.key or None)
        tidy("chords", self.chords if self.chords and self.chords.strip(" ,|") else None)
        tidy("theme", checked_theme(self.theme))
        tidy("sections", _checked_sections(self.sections, self.voices))
        tidy("form", _checked_form(self.form, self.sections))
        if not isinstance(self.drawing, Piece | None) or not isinstance(self.choices, Mapping):
            raise InputError("a drawing is a Piece, and choices are a dict; compose() sets both")
        tidy("choices", FrozenMap(self.choices))
        tidy("title", checked_title(self.title))

    def _repr_png_(self) -> bytes | None:
        """Return the piano roll that a notebook shows."""
        return import_module("lifemusic.formats.exports.piano_roll").for_notebook(self)


PIECE_SETTINGS = settings.settings_of(Piece)


class _Sections(FrozenMap[Section]):
    """Sections, each of which is found by any spelling of its name."""

    def __getitem__(self, name: str) -> Section:
        return super().__getitem__(normalised(str(name)))


def _checked_sections(sections: object, voices: Sequence[Voice]) -> FrozenMap[Section]:
    if not isinstance(sections, Mapping) or not all(
        isinstance(each, Section) for each in sections.values()
    ):
        raise InputError('sections must map names to sections, as in {"A": Section(bars=4)}')
    limits.SECTIONS.check(len(sections))
    checked: dict[str, Section] = {}
    for spelling, section in sections.items():
        if (name := forms.check_name(spelling)) in checked:
            raise InputError(f"two sections are named {name}, in different spellings; rename one")
        with within(f"section {name}"):
            section_voices(section, voices)
        checked[name] = section
    return _Sections(checked)


def _checked_form(form: object, sections: Mapping[str, Section]) -> str | None:
    if isinstance(form, list | tuple) and all(isinstance(each, str) for each in form):
        words = map(normalised, form)
        form = " ".join(f'"{each}"' if " " in each and each in sections else each for each in words)
    if form is None:
        return None
    if not isinstance(form, str):
        raise InputError(f'form must be text such as "A A B A", not {form!r:.40}')
    bars = 0
    for name, primes in forms.entries(form):
        if name not in sections:
            spaced = f" (did you mean {' '.join(name)}?)" if set(name) <= sections.keys() else ""
            raise InputError(
                f"the form names a section {name!r} that is missing"
                f"{spaced or suggestion(name, sections)}; "
                + (f"the sections are {', '.join(sections)}" if sections else "add it")
            )
        section = sections[name]
        limits.GENERATION.check(max(section.generations or [section.start or 0]) + primes)
        bars += section.bars or len(section.generations or ())
    limits.SONG_BARS.check(bars)
    return forms.tidied(form) or None


def checked_title(title: object) -> str | None:
    """Return a title that every format can hold, or None for a blank one."""
    if title is None:
        return None
    if not isinstance(title, str):
        raise InputError(f"title must be text in quotes, not {title!r:.40}")
    text = "\n".join(title.replace("\t", " ").splitlines()).strip()
    limits.TITLE.check(len(text))
    if found := re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", text):
        raise InputError(f"the title has {found[0]!a} in it, which is not text; take that out")
    return text or None


def titled(piece: Piece, title: str | None) -> Piece:
    """Return a piece with another title. None keeps its own, and "" takes that away."""
    return piece if title in (None, piece.title) else replace(piece, title=title)


# The public fields are text. These give the values, which the parsers keep from the first check.


def meter_of(piece: Piece) -> Meter:
    return parse_meter(piece.meter)


def named_key(owner: Piece | Section) -> Key | None:
    return parse_key(owner.key) if owner.key else None


def chords_of(piece: Piece) -> Progression:
    return parse_progression(piece.chords or "")


def theme_of(piece: Piece) -> Theme:
    return checked_theme(piece.theme)


def tune_voices(piece: Piece) -> list[int]:
    """Return the first voice, and those that play other tracks of the theme."""
    has_tracks = bool(theme_of(piece).notes)
    return [i for i, voice in enumerate(piece.voices) if not i or (voice.track and has_tracks)]


def with_voice(piece: Piece, index: int, **changes: Any) -> Piece:
    voices = list(piece.voices)
    voices[index] = replace(voices[index], **changes)
    return replace(piece, voices=voices)
