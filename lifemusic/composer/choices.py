"""What a person can ask of the composer. A song keeps these, to be composed again."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from lifemusic import limits
from lifemusic.editing.styles import STYLES
from lifemusic.errors import InputError, check_keys, one_of
from lifemusic.piece import form
from lifemusic.piece.piece import PIECE_SETTINGS
from lifemusic.piece.settings import Number, Setting, Switch, Text
from lifemusic.piece.voice import VOICE_SETTINGS
from lifemusic.values import FrozenMap


class Mood(NamedTuple):
    mode: str | None = None
    tempo: float = 1.0
    register: int = 0
    """In semitones."""
    busyness: float = 1.0

    @property
    def is_lively(self) -> bool | None:
        return None if self.busyness == 1 else self.busyness > 1


MOODS = {
    "bright": Mood("major", 1.08, 3, 1.15),
    "calm": Mood("major", 0.84, -1, 0.7),
    "sad": Mood("minor", 0.72, -4, 0.78),
    "tense": Mood("phrygian", 1.16, -2, 1.35),
}


class _Seconds(Number):
    def parse(self, text: str) -> float:
        """Read 90, 90s or 1:30."""
        if match := re.fullmatch(r"([0-9]{1,2}):([0-5][0-9])", text.strip()):
            return self.check(60 * int(match[1]) + int(match[2]))
        return super().parse(re.sub(r"(?i)(?<=[0-9]) ?s(ec(ond)?s?)?$", "", text.strip()))


def _form(text: str) -> str:
    """Return a form in its usual spelling, with letters that run together, as in AABA, apart."""
    return form.tidied(re.sub(r"(?<!\S)[A-D]{2,}(?!\S)", lambda run: " ".join(run[0]), text))


OF_PIECE = ("key", "meter", "chords", "bpm", "swing")
"""The choices that are settings of the piece."""
CHOICES: dict[str, Setting] = {
    "style": Text("", partial(one_of, "style", known=STYLES), key="style"),
    "mood": Text("", partial(one_of, "mood", known=MOODS), key="mood"),
    "form": Text("", _form, key="form"),
    "seconds": _Seconds("", limits.SECONDS, key="seconds"),
    "minutes": Number("", limits.MINUTES, key="minutes"),
    "loop": Switch("", key="loop"),
    **{key: PIECE_SETTINGS[key] for key in OF_PIECE},
}


def checked_choices(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return choices in their usual form, without those that are None or empty.

    Besides those of `CHOICES` there is `voice`, a table of settings of the first voice.
    """
    check_keys(given, [*CHOICES, "voice"])
    found = {k: CHOICES[k].check(given[k]) for k in CHOICES if given.get(k) is not None}
    if "seconds" in found and "minutes" in found:
        raise InputError("give the length in seconds or in minutes, not both")
    check_keys(voice := given.get("voice", {}), VOICE_SETTINGS)
    found["voice"] = FrozenMap({k: VOICE_SETTINGS[k].check(each) for k, each in voice.items()})
    return {key: value for key, value in found.items() if value or value == 0}


def merged(earlier: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return earlier choices with new ones on top. A new length replaces the old in either unit."""
    new = checked_choices(given)
    lengths = ("seconds", "minutes") if new.keys() & {"seconds", "minutes"} else ()
    kept = {key: value for key, value in earlier.items() if key not in lengths}
    new["loop"] = new.get("loop", kept.get("loop")) or None
    return checked_choices(
        kept | new | {"voice": {**kept.get("voice", {}), **new.get("voice", {})}}
    )


def mood_of(choices: Mapping[str, Any]) -> Mood:
    return MOODS.get(choices.get("mood", ""), Mood())
