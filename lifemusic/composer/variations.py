"""A theme and variations: the tune, what later generations of its cells make of it, and a coda."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from statistics import median
from typing import Any, NamedTuple

from lifemusic import limits
from lifemusic.composer import plan, theme_source
from lifemusic.editing import arrangement, styles
from lifemusic.life.soup import random_words
from lifemusic.life.world import Progress, World
from lifemusic.music.clip import lead_part
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.roles.slots import figure_steps
from lifemusic.piece import form, tonality
from lifemusic.piece.form import Entry
from lifemusic.piece.piece import Piece, chords_of, tune_voices, with_voice
from lifemusic.piece.section import Section
from lifemusic.piece.voice import Voice
from lifemusic.theory import harmony, timing
from lifemusic.theory.key import Key
from lifemusic.tunes.chord_finding import found_chords, kept_in_key
from lifemusic.tunes.tune import Tune

THEME, CODA = "Theme", "Coda"
_TRIED, _MOST_TRIED = 6, 40  # Generations for one variation.
_LEAST_NEW, _MOST_SHARED = 0.27, 0.7
_SHORTEST_NOTE_S, _SLOWEST_BPM = 0.09, 48
_MOST_VARIATIONS = 48

Notes = frozenset[tuple[int, int]]


class _Kind(NamedTuple):
    pattern: str
    new: float
    """The share of new notes to aim at."""
    chords: str | None
    """The pattern of the chords under it."""
    tempo: float = 1.0
    level: float = 1.0
    is_bare: bool = False
    """Whether the tune's own accompaniment and the drums rest."""
    in_the_bass: bool = False
    other_mode: bool = False


_ORNAMENTED = _Kind("ornamented", 0.38, "held")
_MIDDLE = (
    _Kind("running", 0.65, "rhythm", tempo=1.2, level=1.05),
    _Kind("close", 0.3, "offbeat", level=1.1, is_bare=True, in_the_bass=True),
    _Kind("free", 0.75, "arpeggio", tempo=0.88, level=0.92, is_bare=True, other_mode=True),
    _Kind("thinned", 0.4, "held", tempo=0.72, level=0.82, is_bare=True),
)
_FURTHER = (
    _Kind("free", 0.75, "offbeat", tempo=1.1),
    _Kind("ornamented", 0.45, "held", tempo=0.8, level=0.9, is_bare=True, other_mode=True),
    _Kind("running", 0.7, "held", is_bare=True, in_the_bass=True),
)
_RETURN = _Kind("close", 0.3, "rhythm", level=1.12)


def composed(
    piece: Piece, order: str | None, minutes: float | None, progress: Progress | None = None
) -> Piece:
    """Return variations on a piece's tune. Its other voices, which have roles, are the backing."""
    tune = theme_source.theme_tune(piece)
    key, bar = tune.key or Key(0, "major"), tune.meter.bar_ticks
    band = [voice for i, voice in enumerate(piece.voices) if i not in tune_voices(piece)]
    base = _with_backing(theme_source.theme_piece(tune, piece), tune, band)
    base = replace(base, chords=piece.chords or str(found_chords(tune, key)))
    entries, names = _form(order, minutes, tune.ticks * timing.tick_seconds(tune.bpm))
    middle = islice(cycle(_MIDDLE + _FURTHER), max(len(names) - 3, 0))
    kinds = [_ORNAMENTED, *middle, _RETURN]

    theme = base if band else with_voice(base, -1, mute=True)
    sections = {names[0]: arrangement.sounding_like(base, Section(generations=[0]), theme)}
    chooser = _Chooser(base)
    # The backing's notes are new ones too, so they stay in the key, unless the chords were given.
    plain = replace(base, chords=piece.chords or str(kept_in_key(chords_of(base), key, tune.meter)))
    for done, (name, kind) in enumerate(zip(names[1:], kinds, strict=False)):
        if progress:
            progress(done / len(kinds))
        varied = _varied(plain, tune, kind, bool(band))
        section = Section(generations=[chooser.choose(varied, kind)])
        sections[name] = arrangement.sounding_like(base, section, varied)

    bars = round(tune.ticks / bar)
    first = max(bars - (4 if bars >= 12 else 2), 0)  # The coda says the last bars again.
    coda = _varied(plain, tune, _ORNAMENTED, bool(band))
    x = first * bar // timing.STEPS[base.voices[0].step]
    coda = with_voice(coda, 0, x=x, last_column=base.voices[0].last_column - x)
    coda = replace(coda, chords=str(harmony.from_bar(chords_of(plain), first, key, tune.meter)))
    slower = limits.BPM.clamp(round(0.7 * coda.bpm))
    ending = Section(
        generations=[chooser.choose(coda, _ORNAMENTED, 0)], ending=True, end_bpm=slower
    )
    sections[entries[-1].name] = arrangement.sounding_like(base, ending, coda)
    return replace(base, sections=sections, form=form.spelled(entries))


def _form(
    order: str | None, minutes: float | None, theme_s: float
) -> tuple[list[Entry], list[str]]:
    """Return the form, and the names of the theme and of each variation."""
    if order:
        entries = list(form.entries(order))
        body = [each for each in entries if each.name.lower() not in plan.ENDINGS]
        last = next((each for each in entries if each not in body), Entry(CODA))
        body = body or [Entry(THEME)]
        return [*body, last], list(dict.fromkeys(each.name for each in body))
    count = len(_MIDDLE) + 2
    if minutes:
        count = min(max(round(60 * minutes / theme_s / 1.06 - 1.4), count), _MOST_VARIATIONS)
    names = [THEME, *(f"Variation {number + 1}" for number in range(count))]
    return [Entry(name) for name in (*names, CODA)], names


def _pitches(tune: Tune) -> list[int]:
    return sorted(note.pitch for note in tune.notes if note.track == 1)


def _with_backing(piece: Piece, tune: Tune, band: Sequence[Voice]) -> Piece:
    """Put a band under the tune, and as loud. With no band, a piano plays chords."""
    tonic, pitches = tonality.key_of(piece).tonic, _pitches(tune)
    level = median(note.velocity for note in tune.notes if note.track == 1) / 90
    tops = {"chords": max(pitches[len(pitches) // 4] - 10, 53), "bass": 42}
    piano = replace(styles.STYLES["nocturne"].voices[1], volume=54)
    voices = []
    for voice in (band or [piano])[: int(limits.VOICES.high) - len(piece.voices)]:
        octave = (min(tops.get(voice.role or "", 60), 60) - tonic) // 12 - 1
        volume = min(max(round(voice.volume * level), 1), 127)
        taken = voice.name in (each.name for each in piece.voices)
        name = f"backing {voice.name}" if taken else voice.name
        voice = replace(voice, name=name, root=None, scale=None, octave=octave, volume=volume)
        voices.append(styles.in_whole_bars(voice, tune.meter))
    return replace(piece, voices=[*piece.voices, *voices])


def _varied(base: Piece, tune: Tune, kind: _Kind, has_band: bool) -> Piece:
    """Return the endless piece that plays a kind of variation."""
    step, key = timing.STEPS[base.voices[0].step], tonality.key_of(base)
    pattern, bpm = kind.pattern, max(base.bpm * kind.tempo, min(0.9 * base.bpm, _SLOWEST_BPM))
    if pattern in ("ornamented", "running"):
        unit = step * figure_steps(round(theme_source.usual_gap(tune) / step), step, tune.meter)
        fastest = unit * timing.tick_seconds(1) / _SHORTEST_NOTE_S
        if kind.tempo > 1 and fastest < 1.1 * base.bpm:  # The tune is quick enough as it is.
            pattern = "free"
        else:
            bpm = min(bpm, max(fastest, 0.7 * bpm))
    voices = [
        replace(voice, volume=min(max(round(voice.volume * kind.level), 1), 127), **changes)
        for voice, changes in zip(base.voices, _changes(base, tune, kind, has_band), strict=True)
    ]
    voices[0] = replace(voices[0], role="variation", pattern=pattern, stray=None)
    piece = replace(
        base, voices=voices, bpm=base.bpm if bpm == base.bpm else limits.BPM.clamp(round(bpm))
    )
    if kind.other_mode:
        other = Key(key.fifths, "major" if key.is_minor else "minor")
        return tonality.with_key(piece, other)
    return piece


def _changes(base: Piece, tune: Tune, kind: _Kind, has_band: bool) -> Iterator[dict[str, Any]]:
    """Yield what differs in each voice."""
    lead, is_accompanied = base.voices[0], len(tune.tracks) > 1 and not kind.is_bare
    if kind.in_the_bass:
        down = max(round((median(_pitches(tune)) - 47) / 12), 1)
        is_keys = lead.instrument == "keys" and not has_band
        yield {"octave": max(lead.octave - down, -1), "instrument": "keys" if is_keys else "bass"}
    else:
        yield {}
    for voice in base.voices[1:]:
        if voice.track:
            yield {"mute": kind.is_bare}
        elif voice.role == "chords":
            changes: dict[str, Any] = {"mute": is_accompanied and not has_band}
            if kind.is_bare or not has_band:
                gate = {"arpeggio": 2.0, "held": 1.0}.get(kind.chords or "", 0.8)
                changes |= {"pattern": kind.chords, "gate": gate}
            if kind.in_the_bass:
                changes["octave"] = (68 - tonality.key_of(base).tonic) // 12 - 1
            yield changes
        elif voice.role == "bass":
            yield {"mute": kind.in_the_bass} | ({"pattern": "held"} if kind.is_bare else {})
        else:
            yield {"mute": kind.is_bare and not kind.in_the_bass}


class _Chooser:
    """Gives each variation a later generation than the one before: the best of a few."""

    def __init__(self, base: Piece) -> None:
        self._worlds: list[World] = [base.world]
        self._rolls = cycle(random_words(base.seed, 64).tolist())
        self._seed, self._last = base.seed, 0
        self._theme = self._notes(base, 0)
        self._chosen: list[Notes] = []

    def _notes(self, piece: Piece, generation: int) -> Notes:
        """Return columns and rows, so that another octave or mode does not count as new."""
        while len(self._worlds) <= generation:
            self._worlds.append(self._worlds[-1].advance())
        steps = lead_part(piece, PlayState(self._worlds[generation])).steps
        x = resolved_voices(piece)[0].strip.x
        return frozenset((x + step.playhead.column, y) for step in steps for y in step.rows)

    def choose(self, piece: Piece, kind: _Kind, least_new: float = _LEAST_NEW) -> int:
        first = self._last + 1 + (next(self._rolls) % 16 if self._seed else 0)
        tried: list[tuple[float, int, Notes]] = []
        for generation in range(first, first + _MOST_TRIED):
            notes = self._notes(piece, generation)
            new = len(notes - self._theme) / max(len(notes), 1)
            shared = (len(notes & each) / max(len(notes), len(each), 1) for each in self._chosen)
            faults = (new < least_new) + (least_new > 0 and max(shared, default=0) > _MOST_SHARED)
            tried.append((faults + abs(new - kind.new), generation, notes))
            if len(tried) >= _TRIED and min(tried)[0] < 1:
                break
        _, self._last, notes = min(tried)
        self._chosen.append(notes)
        return self._last
