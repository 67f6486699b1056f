"""A voice with its defaults resolved: its strip, channel, program and the pitch of each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.world import universe_of
from lifemusic.music import harmony, pitch, scales, timing
from lifemusic.music.drums import DRUM_CHANNEL, DRUMS, kit_rows
from lifemusic.music.note import NO_PROGRAM
from lifemusic.music.piece import Piece
from lifemusic.music.settings import Effect, has
from lifemusic.music.timing import Context
from lifemusic.music.voice import PROGRAMS, VOICE_SETTINGS, Voice
from lifemusic.runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class ResolvedVoice:
    settings: Voice
    index: int
    name: str
    strip: Rect
    """Before `follow` moves it."""
    step_ticks: int
    channel: int
    """From 1 to 16."""
    program: int
    drums: bool
    needs_births: bool
    pitches_by_bar: tuple[tuple[int, ...], ...]
    """The pitch of each row, for each bar of the progression, or once if there is none."""
    audible: Array | None
    """The cells of the strip that `stray` lets sound, indexed [y, x], or None for all."""

    def row_pitches(self, context: Context, tick: int) -> tuple[int, ...]:
        return self.pitches_by_bar[context.bar(tick) % len(self.pitches_by_bar)]

    def onset(self, context: Context, tick: int) -> int:
        """Return when the step at a tick sounds: swing delays every second one."""
        if (tick - context.origin_tick) // self.step_ticks % 2:
            return tick + round(self.settings.swing * self.step_ticks)
        return tick

    def heard(self, alive: Array, born: Array) -> Array:
        """Return the cells of the strip that sound."""
        cells = born if self.settings.newborn else alive
        return cells if self.audible is None else cells & self.audible


_resolved = WeakKeyDictionary[Piece, tuple[ResolvedVoice, ...]]()


def resolved_voices(piece: Piece) -> tuple[ResolvedVoice, ...]:
    """The result is kept for as long as the piece is."""
    if (voices := _resolved.get(piece)) is None:
        voices = _resolved[piece] = tuple(_resolve(piece))
    return voices


def _resolve(piece: Piece) -> Iterator[ResolvedVoice]:
    first = piece.voices[0]
    taken = {DRUM_CHANNEL, *(voice.channel for voice in piece.voices)}
    free = (channel for channel in range(1, 17) if channel not in taken)
    programs: dict[int, int] = {}  # A channel has one instrument: that of its first voice.
    for index, voice in enumerate(piece.voices):
        drums = DRUMS in (voice.scale, voice.instrument)
        strip = Rect(voice.x, voice.y, voice.last_column + 1, voice.rows)
        shared = first.scale if first.scale != DRUMS else None
        scale = DRUMS if drums else voice.scale or shared or VOICE_SETTINGS["scale"].inherited
        root = voice.root or first.root or VOICE_SETTINGS["root"].inherited
        chords = (first.chords if voice.chords is None else voice.chords) or ""
        channel = DRUM_CHANNEL if drums else voice.channel or next(free)
        name = voice.name or (DRUMS if drums else voice.instrument)
        yield ResolvedVoice(
            settings=voice,
            index=index,
            name=f"program {name}" if name.isdigit() and not voice.name else name,
            strip=strip,
            step_ticks=timing.STEPS[voice.step],
            channel=channel,
            program=programs.setdefault(channel, _program(voice.instrument, channel)),
            drums=drums,
            needs_births=has(Effect.BIRTHS, voice),
            pitches_by_bar=_pitches_by_bar(
                scale, pitch.pitch_of(root, voice.octave), chords, voice.rows, voice.octaves
            ),
            audible=None if voice.stray is None else _near(_line(piece, strip), voice.stray),
        )


@lru_cache(256)
def _pitches_by_bar(
    scale: str, lowest: int, chords: str, rows: int, octaves: int | None
) -> tuple[tuple[int, ...], ...]:
    if scale == DRUMS:
        return (kit_rows(rows, octaves),)
    if chords:
        return harmony.chord_rows(chords, scale, lowest, rows, octaves or 2)
    return (scales.stacked_rows(lowest, scales.intervals_of(scale), rows, octaves),)


def _program(instrument: str, channel: int) -> int:
    if instrument == "none":
        return NO_PROGRAM
    if channel == DRUM_CHANNEL:
        return 0
    return int(instrument) if instrument.isdigit() else PROGRAMS[instrument]


def _line(piece: Piece, strip: Rect) -> Array:
    """Return the theme's cells in a strip. A rest keeps the line of the note before it."""
    line = _drawn(piece.theme, strip) if piece.theme else universe_of(piece.world).grid(strip)
    sounding = np.flatnonzero(line.any(axis=0))
    if not len(sounding):
        return ~line
    before = np.searchsorted(sounding, np.arange(strip.width), side="right") - 1
    return line[:, sounding[np.maximum(before, 0)]]


def _drawn(cells: Sequence[Cell], strip: Rect) -> Array:
    grid = np.zeros((strip.height, strip.width), bool)
    for x, y in cells:
        if strip.holds(x, y):
            grid[y - strip.y, x - strip.x] = True
    return grid


def _near(line: Array, rows: int) -> Array:
    y = np.arange(len(line))
    return (np.abs(y[:, None] - y) <= rows).astype(np.float32) @ line > 0
