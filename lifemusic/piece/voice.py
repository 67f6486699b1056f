"""A voice: a strip of the world, and how it is read and sounded. This is its table of settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from lifemusic import limits
from lifemusic.errors import InputError, one_of
from lifemusic.limits import Limit
from lifemusic.piece import settings
from lifemusic.piece.settings import Effect, Number, Switch, Text, Whole, setting
from lifemusic.theory import chart, harmony, pitch, released_chords, scales, timing
from lifemusic.theory.drums import DRUMS

PATTERNS = {
    "melody": ("flowing", "syncopated", "wide"),
    "bass": ("steady", "held", "octaves", "groove"),
    "chords": ("held", "rhythm", "offbeat", "arpeggio", "upbeat", "pushed", "strummed", "broken"),
    "drums": ("backbeat", "four-on-the-floor", "light", "groove"),
    "variation": ("ornamented", "running", "close", "thinned", "free"),
    "tune": ("as-written", "flowing", "syncopated"),
    "pad": ("swelling",),
    "counter": ("answering",),
    "harmony": ("thirds", "octave-up", "octave-down"),
}
"""The roles, each with its patterns. The first is the default."""
LEADING_ROLES = ("melody", "variation", "tune")
"""The roles that play a line on the rows of a scale. The others accompany."""
_EVERY_PATTERN = list(dict.fromkeys(each for patterns in PATTERNS.values() for each in patterns))
DIRECTIONS = ("forward", "backward", "bounce")
_RELEASED = {"keys": 0, "bell": 14, "mallet": 12, "pluck": 24, "pad": 89, "bass": 33}
_RELEASED |= {"flute": 73, "lead": 80}
PROGRAMS = _RELEASED | {
    "electric-piano": 4, "glockenspiel": 9, "vibraphone": 11, "accordion": 21, "guitar": 25,
    "electric-guitar": 27, "upright-bass": 32, "synth-bass": 38, "triangle-bass": 39, "violin": 40,
    "harp": 46, "strings": 48, "clarinet": 71, "saw": 81, "pulse": 87,
}  # fmt: skip
"""The General MIDI program of each instrument, counted from 0."""
KITS = {DRUMS: 0, "chip-drums": 24, "drum-machine": 25, "soft-drums": 32}
"""The program of each drum kit on the drum channel, as GS and General MIDI 2 number them."""
INSTRUMENTS = (*PROGRAMS, *KITS, "none")
_NEW_INSTRUMENTS = "|".join(name for name in (*PROGRAMS, *KITS) if name not in (*_RELEASED, DRUMS))

_PROGRAM = Limit("a General MIDI program", 0, 127)


def _instrument(text: str) -> str:
    if text.isascii() and text.isdigit() and len(text) < 10:
        return str(_PROGRAM.check(int(text)))
    return one_of("instrument", "keys" if text.lower() == "piano" else text, INSTRUMENTS)


def _note(text: str) -> str:
    name, octave = pitch.parse_note(text)
    return name if octave is None else f"{name}{octave}"


class _Decibels(Number):
    def parse(self, text: str) -> float:
        return super().parse(text.strip().lower().removesuffix("db"))


@dataclass(frozen=True, kw_only=True)
class Voice:
    """One player. The defaults are the classic mapping, and docs/pieces.md describes each setting.

    Where `scale`, `root` or `chords` is None, the piece's first voice decides it.
    """

    # fmt: off
    name: str | None = setting(None, Text("The name of its track"))
    x: int = setting(0, Whole("The strip's first column", limits.COORDINATE))
    y: int = setting(0, Whole("The strip's lowest row", limits.COORDINATE))
    last_column: int = setting(39, Whole(
        "The last column heard", limits.LAST_COLUMN,
        flag="-d D", page="Strip", label="Steps", slider=(0, 95, 1), shown_plus=1,
        panel_help="How many steps the strip has"))
    rows: int = setting(15, Whole(
        "How many rows are heard", limits.ROWS, flag="N", page="Strip", slider=(1, 36, 1)))
    scale: str | None = setting(None, Text(
        "The pitches of the rows", scales.parse_scale,
        flag="NAME", page="Voice", choices=[*scales.SCALES, DRUMS], inherited="major",
        other="semitones above the root, such as 0,3,7", numeric=(list, tuple)))
    root: str | None = setting(None, Text(
        "The note of the lowest row", _note,
        flag="NOTE", page="Voice", choices=pitch.NAMES, inherited="C",
        other="a note with its octave, such as Bb3", numeric=int))
    octave: int = setting(5, Whole(
        "The octave of the lowest row", Limit("the octave", -1, 9), page="Voice", slider=(0, 7, 1)))
    octaves: int | None = setting(None, Whole(
        "Fold the rows into this many octaves", Limit("the number of octaves", 1, 10),
        effects=Effect.RESHAPES,
        flag="N", page="Voice", label="Range", choices=range(1, 6), unset="auto"))
    chords: str | None = setting(None, Text(
        "A chord to a bar for this voice, unless the piece has chords", chart.voice_chords,
        effects=Effect.HISTORY | Effect.RESHAPES,
        newer={2: "[°oø]|madd9|mmaj7|mM7|7b9", 3: released_chords.NEWER},
        page="Voice", other='"Am F C G" or "1 6 4 5"',
        understood=lambda text: str(chart.voice_chart(text))))
    step: str = setting("1/4", Text(
        "How long a column lasts; t is a triplet, and a dot adds half", timing.step_name,
        flag="LENGTH", page="Strip", choices=timing.STEPS, newer={2: r"\.$"}))
    gate: float = setting(1.0, Number(
        "How many steps a note lasts", limits.GATE, flag="N", page="Strip", slider=(0.05, 4, 0.05)))
    swing: float = setting(0.0, Number(
        "Delay every second step by this part of one; 0.33 is a triplet feel",
        limits.SWING, effects=Effect.HISTORY,
        page="Strip", slider=(0, 0.75, 0.01)))
    trim: bool = setting(True, Switch("Drop the empty columns at both ends", flag="", page="Strip"))
    repeats: int = setting(1, Whole(
        "How often the first voice plays a variation", Limit("the number of repeats", 1, 64),
        flag="N", page="Strip", slider=(1, 8, 1)))
    direction: str = setting("forward", Text(
        "Which way the playhead goes", partial(one_of, "direction", known=DIRECTIONS),
        effects=Effect.RESHAPES, flag="WAY", page="Strip", choices=DIRECTIONS))
    max_notes: int | None = setting(None, Whole(
        "Thin each chord; 1 gives a melody", Limit("the most notes in a chord", 1, 128),
        effects=Effect.HISTORY | Effect.RESHAPES,
        flag="N", page="Voice", choices=range(1, 7), unset="all"))
    tie: bool = setting(False, Switch(
        "Hold a run of cells in a row as one note", flag="", page="Strip"))
    newborn: bool = setting(False, Switch(
        "Sound only newborn cells", effects=Effect.BIRTHS | Effect.RESHAPES, flag="", page="Voice"))
    dynamics: bool = setting(False, Switch(
        "Play births and downbeats more strongly", effects=Effect.HISTORY | Effect.BIRTHS,
        flag="", page="Voice"))
    stray: int | None = setting(None, Whole(
        "Sound only cells within this many rows of the theme", Limit("stray, in rows,", 0, 128),
        effects=Effect.RESHAPES, flag="N", page="Strip", choices=range(8), unset="any"))
    instrument: str = setting("keys", Text(
        "What it sounds like", _instrument,
        flag="NAME", page="Voice", first=True, choices=INSTRUMENTS,
        newer={2: "flute|lead", 3: _NEW_INSTRUMENTS},
        other="a General MIDI program, from 0 to 127", numeric=int))
    channel: int | None = setting(None, Whole(
        "The MIDI channel", Limit("the channel", 1, 16),
        flag="N", page="Voice", choices=range(1, 17), unset="next free"))
    volume: int = setting(80, Whole(
        "The velocity of its notes", Limit("the volume", 0, 127),
        flag="N", page="Voice", slider=(0, 127, 1)))
    level: float | None = setting(None, _Decibels(
        "Its fader in the mix, in dB", limits.LEVEL, since=3,
        flag="DB", page="Mix", label="Level, dB", slider=(-30, 4, 0.5)))
    pan: float | None = setting(None, Number(
        "From -1, left, to 1, right", Limit("the pan", -1, 1), since=3,
        flag="N", page="Mix", slider=(-1, 1, 0.05)))
    reverb: float | None = setting(None, Number(
        "How much of it goes to the reverb, from 0 to 1", Limit("the reverb", 0, 1), since=3,
        flag="N", page="Mix", slider=(0, 1, 0.05)))
    mute: bool = setting(False, Switch("Silence this voice", page="Voice"))
    role: str | None = setting(None, Text(
        "Play the cells as a musician would", partial(one_of, "role", known=PATTERNS),
        effects=Effect.HISTORY | Effect.RESHAPES, since=2, newer={3: "tune|pad|counter|harmony"},
        flag="ROLE", page="Voice", first=True, choices=PATTERNS, unset="every cell"))
    pattern: str | None = setting(None, Text(
        "How its role is played", partial(one_of, "pattern", known=_EVERY_PATTERN), since=2,
        newer={3: "wide|upbeat|written|groove|pushed|strummed|broken|swell|answer|thirds|octave-"},
        flag="NAME", page="Voice", first=True, choices=_EVERY_PATTERN, unset="the usual"))
    min_energy: float = setting(0.0, Number(
        "It rests wherever the energy is lower than this", limits.ENERGY, since=3,
        page="Mix", label="Joins at", slider=(0, 1, 0.05)))
    track: int | None = setting(None, Whole(
        "The track of the theme that it plays", Limit("the track", 1, 16), since=2))
    # fmt: on

    def __post_init__(self) -> None:
        settings.check_all(self)
        if self.root is not None:
            root, octave = pitch.parse_note(self.root)
            object.__setattr__(self, "root", root)
            object.__setattr__(self, "octave", self.octave if octave is None else octave)


VOICE_SETTINGS = settings.settings_of(Voice)


def scale_of(voice: Voice) -> scales.Scale | None:
    return scales.parse_scale(voice.scale) if voice.scale else None


def own_chords(voice: Voice) -> harmony.Progression:
    return harmony.parse_progression(voice.chords or "")


def is_drums(voice: Voice) -> bool:
    return DRUMS in (voice.scale, voice.role) or voice.instrument in KITS


def voice_name(voice: Voice) -> str:
    """Return the name of a voice's track."""
    if voice.name:
        return voice.name
    if is_drums(voice):
        return DRUMS
    return f"program {voice.instrument}" if voice.instrument.isdigit() else voice.instrument


def checked_voices(voices: object) -> tuple[Voice, ...]:
    if not isinstance(voices, Sequence) or not all(isinstance(each, Voice) for each in voices):
        raise InputError("voices must be a list of Voice; for a style, use style(name, world)")
    limits.VOICES.check(len(voices))
    return tuple(voices)
