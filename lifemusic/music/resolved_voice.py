"""A voice as it stands in a piece, with all that it leaves open worked out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.world import universe_of
from lifemusic.music import pitch, timing
from lifemusic.music.piece import Piece
from lifemusic.music.voice import DRUM_CHANNEL, NO_PROGRAM, PROGRAMS, Voice
from lifemusic.runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class ResolvedVoice:
    voice: Voice
    name: str
    strip: Rect
    step_ticks: int
    channel: int
    """From 1 to 16."""
    program: int
    drums: bool
    pitches_by_bar: tuple[tuple[int, ...], ...]
    audible: Array | None
    """The cells of the strip that `stray` lets sound, indexed [y, x], or None for all."""

    def row_pitches(self, tick: int) -> tuple[int, ...]:
        """Return the pitch of each row at a moment."""
        return self.pitches_by_bar[tick // timing.BAR % len(self.pitches_by_bar)]

    def onset(self, tick: int) -> int:
        """Return when the step at a tick sounds: swing delays every second one."""
        return tick + tick // self.step_ticks % 2 * round(self.voice.swing * self.step_ticks)

    def heard(self, alive: Array, born: Array) -> Array:
        """Return the cells of the strip that sound."""
        cells = born if self.voice.newborn else alive
        return cells if self.audible is None else cells & self.audible


@lru_cache(4)
def resolved_voices(piece: Piece) -> tuple[ResolvedVoice, ...]:
    first, result = piece.voices[0], []
    drums = [pitch.DRUMS in (voice.scale, voice.instrument) for voice in piece.voices]
    taken = {DRUM_CHANNEL, *(voice.channel for voice in piece.voices)}
    free = (channel for channel in range(1, 17) if channel not in taken)
    programs: dict[int, int] = {}  # A channel has one instrument: that of its first voice.
    for voice, is_drums in zip(piece.voices, drums, strict=True):
        strip = Rect(voice.x, voice.y, voice.last_column + 1, voice.rows)
        shared = first.scale if first.scale != pitch.DRUMS else None
        scale = pitch.DRUMS if is_drums else voice.scale or shared or "major"
        lowest = pitch.pitch_of(voice.root or first.root or "C", voice.octave)
        chords = (first.chords if voice.chords is None else voice.chords) or ""
        channel = DRUM_CHANNEL if is_drums else voice.channel or next(free)
        name = voice.name or (pitch.DRUMS if is_drums else voice.instrument)
        result.append(
            ResolvedVoice(
                voice=voice,
                name=f"program {name}" if name.isdigit() and not voice.name else name,
                strip=strip,
                step_ticks=timing.STEPS[voice.step],
                channel=channel,
                program=programs.setdefault(channel, _program(voice.instrument, channel)),
                drums=is_drums,
                pitches_by_bar=pitch.pitches_by_bar(
                    scale, lowest, chords, voice.rows, voice.octaves
                ),
                audible=None if voice.stray is None else _near(_line(piece, strip), voice.stray),
            )
        )
    return tuple(result)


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
