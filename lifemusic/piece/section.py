"""A section of a song: some generations, and the settings that differ there."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError, check_keys, one_of, suggestion, within
from lifemusic.life.world import World, universe_of, world_of
from lifemusic.piece import piece_settings as shared
from lifemusic.piece import settings
from lifemusic.piece.settings import Number, Switch, Text, Whole, setting
from lifemusic.piece.theme import Notes, ThemeNote
from lifemusic.piece.voice import VOICE_SETTINGS, Voice, checked_voices, voice_name
from lifemusic.text import name_key
from lifemusic.values import FrozenMap, strictly_whole

DEFAULT = "default"
"""Takes a voice's setting back to its default, which a file cannot always spell."""
FADES = ("in", "out")
TRANSITIONS = ("fill", "pickup", "stop")

VoiceId = int | tuple[str, int]
"""A voice's identity throughout a song: its index in the piece. One that only sections have is
known by its name, and by how many before it share that."""


@dataclass(frozen=True, kw_only=True)
class Section:
    """A part of a song: `bars` bars from generation `start` on, or a list of `generations`.

    They count from its own `world`, or else from the piece's. A setting that is None is as in the
    piece. `voices` is changes to the piece's voices, by name or number, or a list of its own.
    `tune` is notes that take the place of the piece's theme.
    """

    # fmt: off
    start: int | None = setting(None, Whole("Its first generation", limits.GENERATION))
    bars: int | None = setting(None, Whole(
        "How many bars it lasts", limits.SECTION_BARS, page="Section", slider=(1, 32, 1)))
    generations: Sequence[int] | None = None
    world: World | None = None
    tune: Sequence[ThemeNote] | None = None
    mute: Sequence[str | int] = ()
    voices: Mapping[str, Mapping[str, Any]] | Sequence[Voice] | None = None
    bpm: float | None = setting(None, shared.BPM)
    meter: str | None = setting(None, shared.METER)
    key: str | None = setting(None, shared.KEY)
    chords: str | None = setting(None, shared.CHORDS)
    swing: float | None = setting(None, shared.SWING)
    groove: str | None = setting(None, shared.GROOVE)
    energy: float | None = setting(None, shared.ENERGY)
    revive: bool | None = setting(None, shared.REVIVE)
    follow: bool | None = setting(None, shared.FOLLOW)
    seed: int | None = setting(None, shared.SEED)
    end_bpm: float | None = setting(None, Number(
        "The tempo that it reaches by its last beat; empty for none", limits.BPM,
        page="Section", label="End tempo"))
    fade: str | None = setting(None, Text(
        "Fade in or out across it", partial(one_of, "fade", known=FADES),
        page="Section", choices=FADES, unset="none"))
    build: float | None = setting(None, Number(
        "The energy that it has gained by the last time it comes; empty for none", limits.ENERGY,
        since=3, page="Section"))
    transition: str | None = setting(None, Text(
        "How the band leads into the next section",
        partial(one_of, "transition", known=TRANSITIONS),
        since=3, page="Section", choices=TRANSITIONS, unset="none"))
    ending: bool = setting(False, Switch("Close on the tonic chord, held", page="Section"))
    tail: float | None = setting(None, Number(
        "If it is the last: the seconds that a sound file goes on after it", limits.TAIL, since=3))
    # fmt: on

    def __post_init__(self) -> None:
        tidy = partial(object.__setattr__, self)
        if isinstance(self.fade, bool):
            tidy("fade", "out" if self.fade else None)
        settings.check_all(self)
        if self.generations is None:
            tidy("start", self.start or 0)
            tidy("bars", self.bars or (2 if self.ending else 4))
        elif self.start is not None or self.bars is not None:
            raise InputError("give either a first generation and bars, or a list of generations")
        else:
            tidy("generations", _generations(self.generations))
        if self.world is not None:
            if not isinstance(self.world, World):
                raise InputError("its world must be a World; get one from load() or World(cells)")
            tidy(
                "world", world_of(universe_of(self.world)) if self.world.generation else self.world
            )
        if self.tune is not None:
            tidy("tune", Notes(self.tune))
        names = [self.mute] if isinstance(self.mute, str | int) else self.mute
        if not isinstance(names, Iterable) or isinstance(self.mute, bool):
            raise InputError('mute must list voices, as in ["lead"]')
        tidy("mute", tuple(map(str, names)))
        if isinstance(self.voices, Mapping):
            changes = {str(name): _changes(name, each) for name, each in self.voices.items()}
            tidy("voices", FrozenMap(changes) or None)
        elif self.voices is not None:
            tidy("voices", checked_voices(self.voices))

    @property
    def earliest(self) -> int:
        """The generation that the others come from. A list need not begin with it."""
        return min(self.generations or [self.start or 0])


SECTION_SETTINGS = settings.settings_of(Section)


def _generations(numbers: object) -> tuple[int, ...]:
    if isinstance(numbers, str | Mapping) or not isinstance(numbers, Iterable):
        raise InputError("generations must be a list, as in [16, 17, 16]")
    listed = tuple(islice(numbers, int(limits.SECTION_GENERATIONS.high) + 1))
    limits.SECTION_GENERATIONS.check(len(listed))
    return tuple(limits.GENERATION.check(strictly_whole(each, "a generation")) for each in listed)


def _changes(name: object, changes: Any) -> FrozenMap[Any]:
    with within(f"voice {name}"):
        check_keys(changes, VOICE_SETTINGS)
        return FrozenMap(
            {
                key: DEFAULT if value in (None, DEFAULT) else VOICE_SETTINGS[key].check(value)
                for key, value in changes.items()
            }
        )


def voice_indices(voices: Sequence[Voice], name: str) -> list[int]:
    """Return the voices with a name, or else the one with a number counted from 1."""
    names = dict(enumerate(map(voice_name, voices)))
    return (
        [i for i in names if names[i].lower() == name.lower()]
        or [i for i in names if name == str(i + 1)]
        or [i for i in names if name_key(names[i]) == name_key(name)]
    )


def voice_ids(section: Section | None, voices: Sequence[Voice]) -> tuple[VoiceId, ...]:
    """Return the identity of each voice that plays a section, given the voices of the piece."""
    own = section.voices if section and isinstance(section.voices, Sequence) else voices
    if [voice.name for voice in own] == [voice.name for voice in voices]:
        return tuple(range(len(own)))
    known = {name: index for index, name in enumerate(numbered_names(voices))}
    return tuple(known.get(name, name) for name in numbered_names(own))


def numbered_names(voices: Sequence[Voice]) -> list[tuple[str, int]]:
    names = [name_key(voice_name(voice)) for voice in voices]
    return [(name, names[:index].count(name)) for index, name in enumerate(names)]


def section_voices(section: Section, voices: Sequence[Voice]) -> tuple[Voice, ...]:
    """Return the voices that play a section, given those of the piece."""
    own = section.voices if isinstance(section.voices, Sequence) else voices
    changed = section.voices.items() if isinstance(section.voices, Mapping) else ()
    result = list(own)
    for name, changes in (*changed, *((str(name), {"mute": True}) for name in section.mute)):
        if not (indices := voice_indices(own, name)):
            names = [voice_name(voice) for voice in own]
            raise InputError(
                f"there is no voice {name[:40]!r}{suggestion(name, names)}; "
                f"the voices are {', '.join(names)}"
            )
        values: dict[str, Any] = {
            k: VOICE_SETTINGS[k].default if v == DEFAULT else v for k, v in changes.items()
        }
        for index in indices:
            result[index] = replace(result[index], **values)
    return tuple(result)
