"""From a drawing's outline to generation 0: the line, fitted to a phrase and held alive.

The world is a torus as wide as a section, and holds the phrase twice. So each later generation
repeats half way too, and whatever opens a section can come back in it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lifemusic.composer import harmonise, plan
from lifemusic.composer.band import Band
from lifemusic.composer.chance import noise
from lifemusic.composer.choices import Mood
from lifemusic.composer.outline import Outline, filled, stretched
from lifemusic.composer.phrases import PHRASE_BARS, Guide, best_tune
from lifemusic.editing import mixing
from lifemusic.life.geometry import Rect
from lifemusic.life.rule import Rule
from lifemusic.life.tiles import Tiles
from lifemusic.life.universe import Universe
from lifemusic.life.world import universe_of, world_of
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece, meter_of, with_voice
from lifemusic.piece.theme import Theme, ThemeNote
from lifemusic.piece.voice import Voice, scale_of
from lifemusic.runtime.arrays import Array
from lifemusic.theory import timing
from lifemusic.theory.key import scale_in
from lifemusic.tunes.chord_finding import chords_per_bar

_TRIAL = 128  # Generations
_NARROW = 12  # A line with fewer columns fills half a phrase, and is repeated a step away.
_CLOSENESS = 3.5
_LIVELY, _ATTEMPTS = 0.17, 6
_SECOND_LINE = Voice(name="second line", role="tune", instrument="strings", track=2, volume=74)


def opening(band: Band, outline: Outline, bars: int, mood: Mood, seed: int) -> Piece:
    """Return the endless piece whose generation 0 plays the line, over chords that fit it."""
    piece = _with_tune_voice(band, outline, bars, mood)
    voice, meter = resolved_voices(piece)[0], meter_of(piece)
    guide = line_guide(piece, outline, mood)
    anywhere = np.ones((1, voice.strip.height, voice.strip.width), bool)
    if not piece.chords:
        plain = best_tune(voice, meter, anywhere, guide, seed)[1]
        piece = replace(piece, chords=str(harmonise.fitting_chords(piece, plain, band.style, seed)))
    # Once there are chords, the line's chord notes move onto its strong beats.
    guide = guide._replace(chords=harmonise.column_chords(resolved_voices(piece)[0], meter))
    notes = best_tune(voice, meter, anywhere, guide, seed)[1]
    if outline.lower is not None:
        notes += _second_line(piece, outline.lower, notes)
        piece = replace(
            piece,
            voices=[
                *piece.voices[:15],
                mixing.mixed(_SECOND_LINE, "harmony") if band.line_up else _SECOND_LINE,
            ],
        )
    period = min(bars, PHRASE_BARS) * voice.strip.width // bars
    world = _lively(_cells(voice, guide.line[:period], notes), bars, universe_of(piece.world).rule)
    return replace(piece, world=world_of(world), theme=Theme(notes=notes))


def _with_tune_voice(band: Band, outline: Outline, bars: int, mood: Mood) -> Piece:
    """Return a band in its key, with a first voice of two octaves and a section's length."""
    piece, meter, first = band.piece, meter_of(band.piece), band.piece.voices[0]
    key = tonality.key_of(piece)
    key = key if "key" in band.fixed else key._replace(mode=mood.mode or key.mode)
    scale = scale_in(key, scale_of(first))
    scale = scale if 5 <= len(scale.intervals) <= 7 and scale.intervals[-1] < 12 else key.scale
    octave = len(scale.intervals)
    above = 12 / octave * np.nanmean(_as_rows(outline.top, scale.intervals))
    tonic = plan.centre(plan.features_of(outline), mood, piece.seed) - above
    key = key if "key" in band.fixed else plan.key_near(tonic, key.mode)
    below = outline.lower is not None
    # A voice's root is the tonic nearest to the C of its octave.
    lowest = key.tonic + 12 * round((tonic - key.tonic) / 12) - 12 * below
    steps = (first.step, "1/8", "1/16")
    step = next(
        s for s in steps if meter.bar_ticks % timing.STEPS[s] == 0 and timing.STEPS[s] >= 120
    )
    tune = replace(
        first,
        role="tune",
        pattern=first.pattern if first.pattern == "syncopated" else "flowing",
        scale=None if scale == key.scale else str(scale),
        octave=(lowest + 6) // 12 - 1,
        octaves=None,
        rows=(2 + below) * octave + 1,
        step=step,
        last_column=bars * meter.bar_ticks // timing.STEPS[step] - 1,
    )
    piece = tonality.with_key(replace(piece, voices=[tune, *piece.voices[1:]]), key)
    # As one of its notes, so that the voice is tuned as a tune's is.
    return replace(with_voice(piece, 0, root=None), theme=Theme(notes=[ThemeNote(0, 0)]))


def _as_rows(heights: Array, intervals: Sequence[int]) -> Array:
    """Return a line as rows above a tonic. It starts on a note of the tonic chord."""
    span, octave = np.nanmax(heights) - np.nanmin(heights), len(intervals)
    line = (heights - heights[0]) * min(9 * octave / 7 / max(3 * math.ceil(span / 3), 1), 1)
    starts = (row for row in range(3 * octave) if intervals[row % octave] in (0, 3, 4, 7))
    return line + next(row for row in starts if row + np.nanmin(line) > -0.4)


def line_guide(piece: Piece, outline: Outline, mood: Mood) -> Guide:
    """Return the drawn line across a section. At its end it may leave that, to reach the tonic."""
    voice, meter = resolved_voices(piece)[0], meter_of(piece)
    intervals, bar = voice.tuning.scale.intervals, meter.bar_ticks // voice.step_ticks
    width, rows = voice.strip.width, _tune_rows(voice)
    period = min(width, PHRASE_BARS * bar)
    line = np.resize(_in_phrase(_as_rows(outline.top, intervals), period, bar), width) + rows.start
    home = min(rows[:: len(intervals)], key=lambda row: abs(row - line[-1]))
    cadence = min(max(width // 6, 1), 2 * bar)
    towards = np.clip((np.arange(width) - width + cadence + bar / 2) / cadence, 0, 1) ** 2
    line = np.where(towards > 0.7, filled(line), line) * (1 - towards) + home * towards
    return Guide(line, _CLOSENESS * (1 - 0.7 * (towards > 0)), _notes_per_bar(piece, mood), rows)


def theme_guide(piece: Piece, mood: Mood) -> Guide:
    """Return the line as a song's theme has it. The drawing may have been changed since."""
    voice = resolved_voices(piece)[0]
    line = np.full(voice.strip.width, np.nan)
    for note in voice.theme.notes if voice.theme else ():
        if note.track == 1:
            line[note.x : note.x + round(note.length)] = note.y
    closeness = np.full(len(line), _CLOSENESS / 2)
    return Guide(line, closeness, _notes_per_bar(piece, mood), _tune_rows(voice))


def _tune_rows(voice: ResolvedVoice) -> range:
    """Return the top two octaves of a strip. Any rows under those are the second line's."""
    height = voice.strip.height
    return range(max(height - 2 * len(voice.tuning.scale.intervals) - 1, 0), height)


def _notes_per_bar(piece: Piece, mood: Mood) -> float:
    """Return how many notes a bar of a tune has: a jig runs in eighths, a quick waltz in beats."""
    meter, is_quick = meter_of(piece), piece.bpm / mood.tempo > 130
    share = 0.8 if meter.groups[0] == 3 else 0.57 if is_quick and meter.beats == 3 else 0.68
    notes = share * meter.bar_ticks / timing.STEPS["1/8"] * mood.busyness
    return min(notes, 0.9 * (meter.bar_ticks // timing.STEPS[piece.voices[0].step]))


def _in_phrase(line: Array, columns: int, bar: int) -> Array:
    if len(line) >= _NARROW or columns < PHRASE_BARS * bar:
        return stretched(line, columns)
    half = stretched(line, columns // 2)
    return np.concatenate((half, half + 1))


def _second_line(piece: Piece, lower: Array, tune: list[ThemeNote]) -> Iterator[ThemeNote]:
    """Yield a slow line of chord notes under the tune, in the shape of the drawing's lower line."""
    voice, meter = resolved_voices(piece)[0], meter_of(piece)
    bar, width = meter.bar_ticks // voice.step_ticks, voice.strip.width
    span = np.nanmax(lower) - np.nanmin(lower)
    rows = (lower - np.nanmin(lower)) * min(5 / max(span, 1), 1) + 1
    line = np.resize(_in_phrase(rows, min(width, PHRASE_BARS * bar), bar), width)
    chords, length = harmonise.column_chords(voice, meter), bar // chords_per_bar(meter)
    for x in range(0, width, length := max(length, 1)):
        heights = line[x : x + length]
        ceiling = min((n.y for n in tune if n.x < x + length and n.x + n.length > x), default=99)
        pitches = enumerate(voice.tuning.rows[0][: ceiling - 1])
        fitting = [y for y, pitch in pitches if pitch % 12 in chords[x].classes]
        if fitting and not np.isnan(heights).all():
            y = min(fitting, key=lambda row: abs(row - np.nanmean(heights)))
            yield ThemeNote(x, y, length=float(length), track=2)


def _cells(voice: ResolvedVoice, line: Array, notes: Sequence[ThemeNote]) -> Array:
    """Return one phrase's cells: the line, and the notes of both the question and the answer."""
    cells = np.zeros((voice.strip.height, len(line)), bool)
    drawn = np.flatnonzero(~np.isnan(line))
    cells[np.rint(line[drawn]).astype(int).clip(0, len(cells) - 1), drawn] = True
    for note in notes:
        cells[note.y, note.x % len(line)] = True
    return cells


def _lively(phrase: Array, bars: int, rule: Rule) -> Universe:
    """Return the held line on its torus. If it stirs little life, it gets free cells around it."""
    times = max(bars // PHRASE_BARS, 1)
    held, rect = np.tile(phrase, times), Rect(0, 0, times * phrase.shape[1], len(phrase))
    tried = []
    for attempt in range(_ATTEMPTS):
        free = noise(attempt, "cells", *phrase.shape) < min(0.1 * attempt, 0.3)
        world = Universe(Tiles.from_grid(np.tile(free, times)))
        world = world.under(rule.wrapped((rect.width, rect.height + 1))).pinned(
            Tiles.from_grid(held)
        )
        later = world.recorded([rect], _TRIAL)[0][0][8:, -len(phrase) // 2 :]
        tried.append((float(np.median(later.mean(axis=(1, 2)))), -attempt, world))
        if tried[-1][0] >= _LIVELY:
            break
    return max(tried)[2]
