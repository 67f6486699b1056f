"""From a piece's cells and style to a whole song."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from lifemusic import limits
from lifemusic.composer import source, variations
from lifemusic.composer.phrases import PhraseBook
from lifemusic.composer.plan import Energy, Plan, planned
from lifemusic.editing import arrangement, styles
from lifemusic.errors import InputError
from lifemusic.life.geometry import Rect
from lifemusic.life.world import Progress, universe_of, world_of
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.music.song import section_piece
from lifemusic.piece import tonality
from lifemusic.piece.form import spelled
from lifemusic.piece.piece import Piece, meter_of, tune_voices
from lifemusic.piece.section import Section
from lifemusic.piece.voice import Voice, is_drums, voice_name
from lifemusic.theory import harmony, timing
from lifemusic.theory.key import parse_key

DEFAULT_STYLE, DEFAULT_MINUTES = "pop", 2.5
_POP = styles.STYLES[DEFAULT_STYLE].voices
_LEVELS = {Energy.BARE: 0.86, Energy.LIGHT: 0.92, Energy.FULL: 1.0, Energy.PEAK: 1.12}
_CADENCES = {False: ("IV V", "I"), True: ("iv V", "i")}  # In a major key and in a minor one.


def _has_tune(piece: Piece) -> bool:
    return piece.voices[0].role == "melody"


def has_theme(piece: Piece) -> bool:
    """Say whether a piece was made from a pitched tune, most of which is still there."""
    if not piece.theme or is_drums(piece.voices[0]) or _has_tune(piece):
        return False
    strip = resolved_voices(piece)[0].strip
    alive = universe_of(piece.world).grid(strip)
    inside = [(x - strip.x, y - strip.y) for x, y in piece.theme if strip.holds(x, y)]
    return 2 * sum(alive[y, x] for x, y in inside) > len(inside)


def _backed(piece: Piece, style: str | None) -> Piece:
    piece = styles.keeping_its_pitches(piece)
    if style is None:
        return piece
    tune = [piece.voices[index] for index in tune_voices(piece)]
    band = styles.restyled(Piece(piece.world, meter=piece.meter), style).voices[1:]
    return replace(piece, voices=[*tune[: int(limits.VOICES.high) - len(band)], *band])


def with_a_band(piece: Piece, style: str | None = None) -> Piece:
    """Return a piece in a style: the one named, else its own if that has a tune, else pop.

    A person's tune stays as it is, and gets a backing only if a style is named.
    """
    if has_theme(piece):
        return _backed(arrangement.endless(piece), style)
    piece = replace(arrangement.endless(piece), theme=())
    keeps_its_own = style is None and _has_tune(piece)
    return piece if keeps_its_own else styles.restyled(piece, style or DEFAULT_STYLE)


def composed(
    piece: Piece,
    form: str | None = None,
    minutes: float | None = None,
    progress: Progress | None = None,
) -> Piece:
    """Return a song on a piece's cells, with its voices and settings. Its `seed` picks the take."""
    if minutes is not None:
        limits.MINUTES.check(minutes)
    if has_theme(piece):
        return variations.composed(_with_roles(arrangement.endless(piece)), form, minutes, progress)
    band, own_chords = _band(arrangement.endless(piece))
    lead = resolved_voices(band)[0]
    strip = Rect(0, 0, lead.strip.width, lead.strip.height)
    doodle = source.doodle_of(universe_of(piece.world), strip)
    rolls = source.dice(doodle, piece.seed)
    universe, history = source.lively_world(doodle, universe_of(piece.world), rolls)
    band = replace(band, world=world_of(universe), revive=False, follow=False, theme=())

    phrase_ticks = strip.width * lead.step_ticks
    phrase_s = phrase_ticks * timing.tick_seconds(band.bpm)
    minutes = minutes or (None if form else DEFAULT_MINUTES)
    entries, plans = planned(form, minutes and 60 * minutes / phrase_s)
    bars = Fraction(phrase_ticks, meter_of(band).bar_ticks)
    chords = _Chords(band, own_chords, bars, rolls)
    book, sections = PhraseBook(history, rolls), {}
    for done, plan in enumerate(plans):
        if progress:
            progress(done / len(plans))
        section = _arranged(band, plan, chords.of(plan))
        primes = {entry.primes for entry in entries if entry.name == plan.name}
        if plan.theme:
            chosen = book.choose(plan, section_piece(band, section), primes)
            section = replace(section, generations=chosen)
        sections[plan.name] = section
    return replace(band, sections=sections, form=spelled(entries))


def _in_role(voice: ResolvedVoice) -> Voice:
    """Return the default style's voice that is most like one, on that one's instrument."""
    tune, chords, bass, kit = _POP
    if voice.drums and voice.index:
        return kit
    like = tune if not voice.index else bass if voice.is_bass else chords
    return (
        like
        if voice.drums
        else replace(like, instrument=voice.settings.instrument, name=voice.name)
    )


def _with_roles(piece: Piece) -> Piece:
    tune = tune_voices(piece)
    voices = [
        voice if index in tune or voice.role else _in_role(resolved_voices(piece)[index])
        for index, voice in enumerate(piece.voices)
    ]
    return replace(piece, voices=voices)


def _band(piece: Piece) -> tuple[Piece, bool]:
    """Return a piece whose voices all have roles, and whether its chords are the user's own.

    Voices with no role are replaced by those of the default style, on their own instruments.
    """
    name, key = styles.style_of(piece), str(tonality.key_of(piece))
    if _has_tune(piece):
        if is_drums(piece.voices[0]):
            raise InputError("drums cannot play the tune; give the first voice another instrument")
        voices = list(piece.voices)
        piece = replace(piece, chords=piece.chords or piece.voices[0].chords or None)
    else:
        voices, chords = list(map(_in_role, resolved_voices(piece))), _POP[1]
        voices += [] if any(voice.role == "chords" for voice in voices) else [chords]
        own = None if name else piece.voices[0].chords
        piece = replace(
            piece, chords=piece.chords or own, swing=piece.swing or piece.voices[0].swing
        )
    likely = [styles.STYLES[name]] if name else styles.STYLES.values()
    ready = [text for each in likely for text in styles.progressions(each, key)[:1]]
    plain: dict[str, Any] = {
        "x": 0,
        "y": 0,
        "trim": False,
        "repeats": 1,
        "newborn": False,
        "stray": None,
    }
    voices = [styles.in_whole_bars(replace(voice, **plain), meter_of(piece)) for voice in voices]
    # A bounce plays each end once, so its phrase would not be whole bars.
    voices = [replace(v, direction="forward") if v.direction == "bounce" else v for v in voices]
    return replace(piece, voices=voices, key=key), bool(piece.chords) and piece.chords not in ready


class _Chords:
    """Deals out a style's progressions, one to each theme."""

    def __init__(self, band: Piece, own: bool, phrase_bars: Fraction, rolls: Iterator[int]) -> None:
        styled = (
            each
            for each in styles.STYLES.values()
            if band.chords in styles.progressions(each, band.key)
        )
        self._key = parse_key(band.key or "C")
        usual = styles.STYLES["dance" if self._key.is_minor else DEFAULT_STYLE]
        self._pool = sorted(
            styles.progressions(next(styled, usual), band.key), key=lambda _: next(rolls)
        )
        self._pool.sort(key=lambda text: not self._starts_at_home(text))
        self._pool[1:] = sorted(self._pool[1:], key=self._starts_at_home)  # Then a contrast.
        self._own, self._stretch = band.chords if own else None, phrase_bars / 2
        self._themes: list[str | None] = []

    def _starts_at_home(self, text: str) -> bool:
        meter = timing.COMMON_TIME
        return (
            harmony.piece_harmony(harmony.parse_progression(text), self._key, meter).chords[0].root
            == self._key.tonic
        )

    def of(self, plan: Plan) -> str:
        if plan.ending:
            cadence, tonic = _CADENCES[self._key.is_minor]
            if self._key.mode not in ("major", "minor"):  # It keeps to the notes of its mode.
                cadence = str(
                    harmony.parse_progression(_CADENCES[False][0]).moved(parse_key("C"), self._key)
                )
            return self._stretched(f"{cadence} " * plan.phrases + tonic)
        if self._own:
            return self._own
        if plan.theme and plan.theme not in self._themes:
            self._themes.append(plan.theme)
        words = self._pool[
            self._themes.index(plan.theme) % len(self._pool) if plan.theme else 0
        ].split()
        rounds, rest = divmod(plan.phrases, 4)
        if plan.theme and rest:  # A section that stops short of a round still gets the cadence.
            words = words * rounds + words[2 * (4 - rest) :]
        return self._stretched(" ".join(words))

    def _stretched(self, text: str) -> str:
        """Progressions are written for phrases of two bars."""
        if self._stretch == 1:
            return text
        lengths = (word.partition(":") for word in text.split())
        return " ".join(
            f"{chord}:{Fraction(bars or 1) * self._stretch}" for chord, _, bars in lengths
        )


def _arranged(band: Piece, plan: Plan, chords: str) -> Section:
    """Return a section with its voices in or out, and as loud as its energy asks."""
    mute, seen = [], set()
    changes: dict[str, dict[str, Any]] = {}
    names = [voice_name(voice) for voice in band.voices]
    for number, voice in enumerate(band.voices, 1):
        name = names[number - 1] if names.count(names[number - 1]) == 1 else str(number)
        if not _plays(voice, plan, is_double=voice.role in seen):
            mute.append(name)
        elif plan.energy is not Energy.FULL:
            changes[name] = {"volume": min(round(voice.volume * _LEVELS[plan.energy]), 127)}
            if (
                plan.energy is Energy.BARE
                and voice.role == "chords"
                and voice.pattern != "arpeggio"
            ):
                changes[name] |= {"pattern": "arpeggio", "gate": 2.0}
        seen.add(voice.role)
    if len(mute) == len(names):  # With no chords to open the song, whatever there is does.
        mute = mute[:1] if mute[1:] else []
    has_beat = any(voice.pattern == "four-on-the-floor" for voice in band.voices)
    slower = limits.BPM.clamp(round(0.8 * band.bpm)) if plan.ending and not has_beat else None
    return Section(
        generations=range(plan.phrases),
        chords=chords,
        mute=mute,
        voices=changes,
        ending=plan.ending,
        end_bpm=slower,
    )


def _plays(voice: Voice, plan: Plan, is_double: bool) -> bool:
    if is_double:
        return plan.is_chorus or plan.ending or (plan.energy is Energy.BARE and bool(plan.theme))
    if voice.role == "melody":
        return plan.theme is not None
    if voice.role == "drums":
        return plan.energy >= Energy.FULL
    return voice.role != "bass" or plan.energy > Energy.BARE or bool(plan.theme)
