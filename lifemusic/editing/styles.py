"""Ready sets of voices. Every style but classic keeps whole bars and revives itself."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from lifemusic import limits
from lifemusic.editing import arrangement, mixing
from lifemusic.errors import one_of
from lifemusic.life.world import World
from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece, meter_of, tune_voices
from lifemusic.piece.voice import VOICE_SETTINGS, Voice, is_drums
from lifemusic.theory import harmony, timing
from lifemusic.theory.key import Key, parse_key
from lifemusic.tunes.chord_finding import found_chords
from lifemusic.tunes.key_finding import home_key
from lifemusic.tunes.tune import tune_of

Changes = dict[str, dict[str, Any]]
"""Settings of voices, by the voice's name."""


class Style(NamedTuple):
    about: str
    bpm: float
    voices: tuple[Voice, ...]
    revive: bool = True
    meter: str = "4/4"
    key: str | None = None
    progressions: tuple[str, ...] = ()
    """Eight bars each, of which five and six are as one and two. Endless play has the first."""
    groove: str = "auto"
    swing: float = 0.0
    has_sevenths: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        """The style's settings of the piece, which give way to the user's own."""
        chords = next(iter(self.progressions), None)
        feel = {"groove": self.groove, "swing": self.swing}
        return {"meter": self.meter, "key": self.key, "chords": chords, **feel}


_voice = partial(Voice, last_column=15, step="1/8", trim=False, dynamics=True, max_notes=1)
_pad = partial(
    _voice, name="pad", instrument="pad", step="1/2", trim=True, tie=True, max_notes=3, octave=4
)
_bass = partial(
    _voice, name="bass", instrument="bass", step="1/4", trim=True, octave=2, octaves=1, volume=88
)
_drums = partial(_voice, name="drums", instrument="drums", octaves=1, max_notes=2, trim=True)

_role = partial(Voice, last_column=15, rows=12, step="1/8", trim=False)
_tune = partial(_role, name="melody", role="melody", octave=4, volume=94, gate=0.95)
_harmony = partial(_role, name="chords", role="chords", octave=3, volume=62)
_bass_line = partial(
    _role, name="bass", role="bass", instrument="bass", octave=2, volume=86, gate=0.9
)
_kit = partial(_role, name="drums", role="drums", instrument="drums", volume=76)

# fmt: off
_UNMIXED = {
    "classic": Style("One piano on the white keys, a beat a column", 120, (Voice(),), False),
    "pop": Style("A tune over piano chords, bass and a backbeat", 104, (
        _tune(instrument="lead", pattern="syncopated"),
        _harmony(pattern="rhythm", gate=0.9),
        _bass_line(),
        _kit(step="1/16", last_column=15),
    ), key="F major", progressions=(
        "I V vi IV I V IV:1/2 V:1/2 I", "vi IV I V vi IV V I", "I vi IV V I vi ii7:1/2 V:1/2 I",
        "IV V iii vi IV V V7 I", "I iii IV V I iii IV:1/2 V:1/2 I", "IV I V vi IV I V I",
    )),
    "waltz": Style("A piano waltz, with its oom-pah-pah", 144, (
        _tune(),
        _harmony(pattern="rhythm", gate=0.6, volume=58),
        _bass_line(pattern="held", gate=0.7, volume=78),
        _kit(pattern="light", volume=52),
    ), meter="3/4", key="E minor", progressions=(
        "i iv V7 i i iv V7 i", "i VII VI V i VII V7 i", "III VII iv V III VII V7 i",
        "iv i V7 i iv i V7 i", "VI III iv V VI III V7 i",
    )),
    "folk": Style("A jig in 6/8, for flute and guitar", 132, (
        _tune(instrument="flute", gate=0.9),
        _harmony(instrument="pluck", pattern="arpeggio", gate=2, volume=70),
        _bass_line(volume=76),
        _kit(pattern="light", volume=66),
    ), meter="6/8", key="G major", progressions=(
        "I IV I V I IV V I", "I vi IV V I vi V I", "vi IV I V vi IV V I", "IV I ii V IV I V I",
        "I V vi iii I V IV:1/2 V:1/2 I",
    )),
    "dance": Style("A synth hook over four on the floor", 124, (
        _tune(instrument="lead", pattern="syncopated", gate=0.75),
        _harmony(instrument="pluck", pattern="offbeat", gate=0.7, volume=72),
        _bass_line(pattern="octaves", gate=0.7),
        _kit(pattern="four-on-the-floor", step="1/16", volume=80),
        _harmony(name="pad", instrument="pad", volume=40),
    ), key="F minor", progressions=(
        "i VI III VII i VI VII i", "VI VII i v VI VII v i", "i III VII VI i III VII i",
        "iv VI i VII iv VI VII i", "i VII VI VII i VII iv:1/2 v:1/2 i",
    )),
    "nocturne": Style("A slow tune over broken chords, with no drums", 69, (
        _tune(volume=84, gate=1.0),
        _harmony(pattern="arpeggio", gate=2, volume=50),
        _bass_line(pattern="held", instrument="keys", gate=1.0, volume=62),
        _harmony(name="strings", instrument="pad", volume=34),
    ), key="Eb major", progressions=(
        "I iii IV V I iii ii:1/2 V7:1/2 I", "vi iii IV I vi iii IV:1/2 iv:1/2 I",
        "I V/7 vi IV I V/7 V7 I", "IV I/3 ii V IV I/3 V7 I", "I vi ii V I vi IV:1/2 V:1/2 I",
    )),
    "lofi": Style("A lazy tune over seventh chords and a swung, dusty beat", 78, (
        _tune(instrument="vibraphone", pattern="syncopated", volume=88, gate=1.0),
        _harmony(instrument="electric-piano", pattern="strummed", root="E", volume=68),
        _bass_line(instrument="upright-bass", pattern="groove"),
        _kit(instrument="soft-drums", pattern="groove", volume=88),
    ), key="Eb major", groove="hip-hop", swing=0.24, has_sevenths=True, progressions=(
        "ii7 V7 Imaj7 vi7 ii7 V7 ii7:1/2 V7:1/2 Iadd9",
        "IVmaj7 iii7 ii7 Imaj7 IVmaj7 iii7 ii7:1/2 V7:1/2 Iadd9",
        "vi7 ii7 V7 Imaj7 vi7 ii7 V7 Iadd9", "Iadd9 vi7 ii7 V7 Iadd9 vi7 IVmaj7:1/2 V7:1/2 Iadd9",
        "IVmaj7 V7 iii7 vi7 IVmaj7 V7 ii7:1/2 V7:1/2 Iadd9",
    )),
    "chip": Style("An old game console: pulse waves, a triangle bass and noise drums", 144, (
        _tune(instrument="pulse", pattern="syncopated", gate=0.8),
        _harmony(instrument="pulse", pattern="broken", octave=4, gate=0.8, volume=68),
        _bass_line(instrument="triangle-bass", pattern="groove", gate=0.8),
        _kit(instrument="chip-drums", pattern="groove", volume=88),
    ), key="C major", groove="driving", progressions=(
        "I IV V I I IV ii:1/2 V:1/2 I", "IV V iii vi IV V IV:1/2 V:1/2 I", "vi IV V I vi IV V I",
        "I vi ii V I vi IV:1/2 V:1/2 I", "IV I ii V IV I V I",
    )),
    "ensemble": Style("Lead, chords, bass and drums over four minor-key bars", 108, (
        _voice(name="lead", scale="minor", root="A4", chords="1 6 3 7", volume=88, gate=0.9),
        _pad(name="chords", x=4, octave=3, volume=58),
        _bass(x=2, last_column=7, gate=0.9, octave=1),
        _drums(volume=72),
    )),
    "ambient": Style("Slow bells on newborn cells, over held pentatonic chords", 66, (
        _voice(name="bells", instrument="bell", scale="major-pentatonic", root="D4", max_notes=2,
               newborn=True, gate=4, volume=66),
        _pad(step="1/1", octave=3, octaves=2, volume=62),
        _bass(name="drone", instrument="pad", step="1/1", tie=True, last_column=6, volume=66),
    )),
    "mallets": Style("Three loops of 16, 12 and 7 steps that interlock", 96, (
        _voice(name="high", instrument="mallet", scale="0,2,3,7,8", root="E4", step="1/16",
               octaves=2, gate=2),
        _voice(name="low", instrument="mallet", x=2, last_column=11, octave=3, octaves=2, gate=2,
               max_notes=2, direction="backward", volume=72),
        _voice(name="gong", instrument="bell", x=5, last_column=6, step="1/2", octave=3, octaves=1,
               gate=2, volume=56),
    )),
    "blues": Style("A swung solo over twelve bars, with a walking bass", 116, (
        _voice(name="solo", scale="blues", root="C4", octaves=2, swing=0.33, gate=0.85, volume=90),
        _voice(name="guitar", instrument="pluck", step="1/4", x=3, last_column=7, trim=True,
               octave=3, max_notes=3, gate=0.6, volume=62,
               chords="C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 G7"),
        _bass(gate=0.9, chords="C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 G7"),
        _drums(swing=0.33, volume=66),
    )),
    "harp": Style("Rippling triplets through four major-key chords", 76, (
        _voice(name="harp", instrument="pluck", scale="major", root="G3", chords="1 5 6 4",
               step="1/8t", last_column=23, octaves=3, gate=3, volume=84),
        _pad(step="1/1", x=6, last_column=8, octave=3, volume=50),
    )),
}
# fmt: on
_PARTS = {"strings": "pad", "drone": "bass", "low": "chords", "gong": "pad", "guitar": "chords"}


def _mixed(unmixed: Style) -> Style:
    first, *others = unmixed.voices
    backing = (mixing.mixed(voice, _PARTS.get(voice.name or "")) for voice in others)
    return unmixed._replace(voices=(mixing.mixed(first, "melody"), *backing)) if others else unmixed


STYLES = {name: _mixed(each) for name, each in _UNMIXED.items()}


def style(name: str, world: World) -> Piece:
    """Return a piece that plays a world in a style. `lifemusic styles` lists them."""
    return restyled(Piece(world), name)


def restyled(piece: Piece, name: str) -> Piece:
    """Give a piece a style's voices. One made from a theme keeps its tune and its tempo.

    A meter, key or chords that the user chose stay, and those of the old style go.
    """
    chosen, old = STYLES[one_of("style", name, STYLES)], STYLES[style_of(piece) or "classic"]
    if piece.theme:
        piece = with_own_chords(piece) if chosen.progressions else piece
        piece = replace(piece, groove=chosen.groove) if piece.groove == old.groove else piece
        return arrangement.with_voices(piece, _voices(piece, chosen))
    own = {
        key: getattr(piece, key)
        for key, value in old.settings.items()
        if getattr(piece, key) != value
    }
    if piece.chords in progressions(old, piece.key):
        own.pop("chords", None)
    new = chosen.settings | (tonality.with_implied_key(own) if chosen.key else own)
    new["chords"] = own.get("chords") or next(iter(progressions(chosen, new["key"])), None)
    piece = replace(piece, bpm=chosen.bpm, revive=chosen.revive, **new)
    return arrangement.with_voices(piece, _voices(piece, chosen))


def switched(piece: Piece, name: str, own: Collection[str] = ()) -> Piece:
    """Restyle a piece, but keep a tempo or key that is in `own` or is not its old style's."""
    olds, new = alike(piece), restyled(piece, name)
    if "bpm" in own or all(piece.bpm != old.bpm for old in olds):
        new = replace(new, bpm=piece.bpm)
    has_root = all(piece.voices[0].root != old.voices[0].root for old in olds)
    if "key" in own or (has_root and not (piece.key or piece.theme)):
        key = tonality.key_of(piece)
        new = arrangement.in_key(
            new, key if piece.key else key._replace(mode=tonality.key_of(new).mode)
        )
    return new


def alike(piece: Piece) -> list[Style]:
    """Return a piece's style, or else those with voices of the same names, or else classic."""
    names = [voice.name for voice in piece.voices]
    named = [each for each in STYLES.values() if [voice.name for voice in each.voices] == names]
    return [STYLES[exact]] if (exact := style_of(piece)) else named or [STYLES["classic"]]


def ready_progressions(name: str, key: Key) -> list[harmony.Progression]:
    """Return a style's progressions in a key, or another's if it has none for such a mode."""
    chosen = STYLES[name]
    if not (chosen.key and parse_key(chosen.key).is_minor == key.is_minor):
        chosen = STYLES["dance" if key.is_minor else "pop"]
    return [harmony.parse_progression(text) for text in progressions(chosen, str(key))]


def progressions(chosen: Style, key: str | None) -> list[str]:
    """Return a style's progressions as they are in a key."""
    if not (chosen.key and key):
        return list(chosen.progressions)
    old, new = parse_key(chosen.key), parse_key(key)
    return [str(harmony.parse_progression(text).moved(old, new)) for text in chosen.progressions]


def _voices(piece: Piece, chosen: Style) -> tuple[Voice, ...]:
    (first, *others), meter = chosen.voices, meter_of(piece)
    if not piece.theme:
        fitted = (in_whole_bars(each, meter) if each.role else each for each in others)
        return in_whole_bars(first, meter), *fitted
    lead, *tracks = (piece.voices[index] for index in tune_voices(piece))
    is_mixed = any(each != mixing.unmixed(each) for each in tracks)  # Then its balance stays.
    keys = "instrument", "dynamics", *(() if is_mixed else mixing.MIX_KEYS)
    sound = {key: getattr(first, key) for key in keys}
    lead = replace(lead, **sound)
    backing = [
        in_whole_bars(voice, meter) if voice.role else replace(voice, chords=None, swing=0.0)
        for voice in others
    ]
    return lead, *tracks[: int(limits.VOICES.high) - 1 - len(backing)], *backing


def keeping_its_pitches(piece: Piece) -> Piece:
    """Return a piece whose tune does not bend to the piece's chords."""
    tune = tune_voices(piece)
    voices = [
        replace(v, chords=v.chords or "") if i in tune else v for i, v in enumerate(piece.voices)
    ]
    return replace(piece, voices=voices)


def with_own_chords(piece: Piece) -> Piece:
    """Return a piece made from a tune with the chords that the tune implies, if it has none."""
    if piece.chords or is_drums(piece.voices[0]) or not (tune := tune_of(piece)).notes:
        return piece
    key = home_key(tune.notes, tune.key)
    return replace(keeping_its_pitches(piece), chords=str(found_chords(tune, key)))


def in_whole_bars(voice: Voice, meter: timing.Meter) -> Voice:
    """Return a voice whose strip, if untrimmed, is whole bars: two for a tune, if those fit."""
    step, bar = timing.STEPS[voice.step], meter.bar_ticks
    unit = math.lcm(step, bar) // step
    steps = unit * max(round((voice.last_column + 1) / unit - 0.25), 1)
    if voice.role and step > 120 and 2 * bar % step == 0 and 8 <= 2 * bar // step <= 28:
        steps = 2 * bar // step
    return voice if voice.trim else replace(voice, last_column=steps - 1)


def with_meter(piece: Piece, meter: str) -> Piece:
    """Return a piece in another meter. If it has a style's voices, they still keep whole bars."""
    name, changed = style_of(piece), replace(piece, meter=meter)
    if not name:
        return changed
    fitted = zip(piece.voices, _voices(changed, STYLES[name]), strict=True)
    return replace(changed, voices=[replace(v, last_column=new.last_column) for v, new in fitted])


def style_of(piece: Piece) -> str | None:
    """Return the style whose voices a piece has, in any mix, if there is one."""
    for name, changes in _named_alike(piece).items():
        if all(key in mixing.MIX_KEYS for own in changes.values() for key in own):
            return name
    return None


def nearest(piece: Piece) -> tuple[str | None, Changes]:
    """Return a piece's style, or the one with a tune that it was changed from, and the changes."""
    found, exact = _named_alike(piece), style_of(piece)
    names = [exact] if exact else [name for name in found if STYLES[name].progressions]
    name = min(names, key=lambda each: sum(map(len, found[each].values())), default=None)
    return name, found[name] if name else {}


def _named_alike(piece: Piece) -> dict[str, Changes]:
    """Return how a piece's voices differ from those of each style that has their names."""

    found: dict[str, Changes] = {}
    for name, each in STYLES.items():
        usual = _voices(piece, each)
        if [voice.name for voice in usual] != [voice.name for voice in piece.voices]:
            continue
        changes = found[name] = {}
        for voice, like in zip(piece.voices, usual, strict=True):
            for key in VOICE_SETTINGS if voice != like else ():
                value = getattr(voice, key)
                if value != getattr(like, key) and not (value is None and key in mixing.MIX_KEYS):
                    changes.setdefault(voice.name or "", {})[key] = value
    return found
