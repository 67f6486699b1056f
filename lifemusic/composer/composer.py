"""From a drawing or a tune to a whole song."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from lifemusic import limits
from lifemusic.composer import (
    arrange,
    band,
    drawn_line,
    forms,
    given_tune,
    harmonise,
    kinds,
    length,
    plan,
    turnaround,
    vary,
)
from lifemusic.composer.band import Band
from lifemusic.composer.chance import stream
from lifemusic.composer.choices import merged, mood_of
from lifemusic.composer.forms import Layout, Source
from lifemusic.composer.kinds import Kind
from lifemusic.composer.outline import outline_of
from lifemusic.composer.phrases import Guide
from lifemusic.composer.vary import Take
from lifemusic.editing import arrangement
from lifemusic.life.world import Progress, universe_of, world_of
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece import form, tonality
from lifemusic.piece.piece import PIECE_SETTINGS, Piece, chords_of, meter_of, theme_of, with_voice
from lifemusic.piece.section import Section
from lifemusic.piece.theme import ThemeNote
from lifemusic.theory import harmony, timing


def drawing_of(piece: Piece) -> Piece:
    """Return what a piece is composed from: the drawing that it keeps, or else its own cells."""
    if piece.drawing:
        return piece.drawing
    world = world_of(universe_of(piece.world))
    return replace(piece, world=world, sections={}, form=None, choices={}, title=None)


def composed(
    piece: Piece,
    choices: Mapping[str, Any],
    seed: int | None = None,
    progress: Progress | None = None,
) -> Piece:
    """Return a song on a piece's drawing. `choices` go on top of those that the piece keeps."""
    drawing, choices = drawing_of(piece), merged(piece.choices, choices)
    seed = piece.seed if seed is None else PIECE_SETTINGS["seed"].check(seed)
    writer = _Writer(replace(drawing, seed=seed), choices)
    sections = {}
    for done, (name, kind) in enumerate(writer.kinds.items()):
        if progress:
            progress(done / len(writer.kinds))
        sections[name] = writer.section(name, kind)
    song = replace(writer.base, sections=sections, form=form.spelled(writer.layout.entries))
    if "seconds" in choices and choices.get("loop"):
        song = length.fitted_loop(song, choices["seconds"], "bpm" in writer.fixed)
    elif "seconds" in choices:
        song = length.fitted(song, choices["seconds"], "bpm" in writer.fixed)
    return replace(song, drawing=drawing, choices=choices, title=piece.title)


class _Writer:
    """Reads generation 0 and plans the form, and then writes the sections in order."""

    def __init__(self, drawing: Piece, choices: Mapping[str, Any]) -> None:
        self._choices = choices
        self._line: Guide | None = None
        self._takes: dict[str, Take] = {}
        self._stream, self._has_band = drawing.seed, True  # Each section's stream comes from it.
        read = self._read_tune if band.has_theme(drawing) else self._read_drawing
        self._band, self.layout = read(drawing)
        self.base, self.fixed = arrange.on_one_strip(self._band.piece), self._band.fixed
        self._names = [entry.name for entry in self.layout.entries]
        self.kinds = kinds.kinds_of(self._names, is_given_tune=self._line is None)

    def _read_drawing(self, drawing: Piece) -> tuple[Band, Layout]:
        outline, mood = outline_of(universe_of(drawing.world)), mood_of(self._choices)
        features, seed = plan.features_of(outline), drawing.seed
        chosen = band.for_drawing(drawing, self._choices, features.shape + features.breadth + seed)
        piece, fixed = chosen.piece, chosen.fixed
        if "bpm" not in fixed:
            piece = replace(piece, bpm=plan.tempo(piece.bpm, features, mood, seed))
        choice = (features.shape + 2 * features.breadth + seed) % len(forms.SONG_FORMS)
        names = partial(forms.song_names, choice)
        source = Source(_bar_seconds(piece), forms.SECTION_BARS, names, choice != 1, False)
        layout = forms.planned(source, self._choices, "bpm" in fixed)
        self._stream = stream(seed, features.pace, choice)
        base = drawn_line.opening(
            chosen._replace(piece=piece), outline, layout.bars, mood, self._stream
        )
        self._line = drawn_line.line_guide(base, outline, mood)
        return chosen._replace(piece=arrange.with_chords_under(base)), layout

    def _read_tune(self, drawing: Piece) -> tuple[Band, Layout]:
        chosen, mood = band.for_tune(drawing, self._choices), mood_of(self._choices)
        tune = given_tune.theme_tune(chosen, mood)
        bars = given_tune.lengths(tune, may_be_shorter="seconds" in self._choices)
        source = Source(tune.bar_seconds, bars, forms.variation_names, False, True)
        layout = forms.planned(source, self._choices, "bpm" in chosen.fixed)
        self._has_band = bool(given_tune.backing(chosen.piece))
        return chosen._replace(piece=given_tune.opening(chosen, tune, layout.bars, mood)), layout

    def section(self, name: str, kind: Kind) -> Section:
        if self._line is None and kind.new:
            is_strict = "seconds" in self._choices and "bpm" in self.fixed
            base, kind = given_tune.for_variation(self.base, kind, self.fixed, is_strict)
        else:
            base = self._with_chords(name, kind)
        piece = arrange.arranged(base, kind, self._has_band)
        if kinds.is_ending(name):
            piece = _last_bars(piece, self.layout.ending_bars)
        take = self._take(name, kind, piece)
        others = (note for note in theme_of(piece).notes if note.track > 1)
        notes = [note for note in (*take.notes, *others) if _is_played(piece, note[:2], note.track)]
        closes_loop = self._choices.get("loop") and name == self._names[-1]
        if closes_loop and "chords" not in self.fixed:
            piece, notes = self._leading_back(piece, notes)
        section = Section(generations=[take.generation] * self.layout.rounds, tune=notes)
        if kinds.is_ending(name):
            bars, end_bpm = self.layout.ending_bars + 1, _end_bpm(piece, kind)
            section = Section(
                start=take.generation, bars=bars, tune=notes, ending=True, end_bpm=end_bpm
            )
        elif not kinds.is_body(name):
            section = Section(bars=self.layout.intro_bars)
        elif closes_loop and self.layout.cut_bars:
            bars = self.layout.bars - self.layout.cut_bars
            section = Section(start=take.generation, bars=bars, tune=notes)
        piece = arrange.with_soloist(piece, self._band, kind, take.notes)
        section = arrangement.sounding_like(self.base, section, piece)
        return replace(section, **arrange.shaping(name, self._names, self.kinds, self.base))

    def _leading_back(self, piece: Piece, notes: list[ThemeNote]) -> tuple[Piece, list[ThemeNote]]:
        opening = self._with_chords(self._names[0], self.kinds[self._names[0]])
        first = chords_of(opening).chords_in(tonality.key_of(opening))[0]
        style, may_shorten = self._band.style, bool(self._line)
        return turnaround.leading_to(first, piece, notes, style, may_shorten, self.layout.cut_bars)

    def _with_chords(self, name: str, kind: Kind) -> Piece:
        if "chords" in self.fixed or kind.tune not in ("chorus", "bridge"):
            return self.base
        seed, is_bridge = stream(self._stream, kinds.stem(name)), kind.tune == "bridge"
        style, bars = self._band.style, self.layout.bars
        chords = harmonise.ready_chords(self.base, style, bars, is_bridge, seed)
        return replace(self.base, chords=str(chords))

    def _take(self, name: str, kind: Kind, piece: Piece) -> Take:
        if kind.tune == "theme":
            return Take(0, [note for note in theme_of(piece).notes if note.track == 1])
        key = kinds.tune_name(name, kind)
        seed = stream(self._stream, key)
        if key in self._takes:
            return self._takes[key]
        if self._line:
            take = vary.phrases(piece, kind, self._line, seed)
        else:
            after = max((each.generation for each in self._takes.values()), default=0)
            others = [] if kinds.is_ending(name) else [Take(0, []), *self._takes.values()]
            take = vary.variation(piece, kind, after, others, seed if self._stream else None)
        return self._takes.setdefault(key, take)


def _bar_seconds(piece: Piece) -> float:
    return meter_of(piece).bar_ticks * timing.tick_seconds(piece.bpm)


def _is_played(piece: Piece, cell: tuple[int, int], track: int) -> bool:
    voices = (each for each in resolved_voices(piece) if track in each.tracks)
    return any(each.strip.holds(*cell) and not each.settings.mute for each in voices)


def _last_bars(piece: Piece, bars: int) -> Piece:
    """Return a piece that plays the last bars of its tune, and has the tonic chord next."""
    voice, meter, key = resolved_voices(piece)[0], meter_of(piece), tonality.key_of(piece)
    bar = meter.bar_ticks // voice.step_ticks
    first = max(voice.strip.width // bar - max(bars, 1), 0)
    chords = harmony.some_bars(chords_of(piece), first, max(bars, 1), key, meter)
    tonic = key.names[key.tonic] + "m" * key.is_minor
    piece = with_voice(piece, 0, x=first * bar, last_column=voice.strip.width - first * bar - 1)
    return replace(piece, chords=f"{chords} {tonic}" if bars else tonic)


def _end_bpm(piece: Piece, kind: Kind) -> float | None:
    """Return the tempo that an ending slows to. Dance music keeps its own."""
    if piece.groove == "dance" or any(v.pattern == "four-on-the-floor" for v in piece.voices):
        return None
    return limits.BPM.clamp(round((0.7 if kind.new else 0.8) * piece.bpm))
