"""What the band shares: the bars and chords along a voice's route, and the groove laid over them.

Ticks here are before swing. Voices that read the same strip choose the same figure in each bar.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from lifemusic.music.part import Reading
from lifemusic.music.roles.beats import in_range
from lifemusic.music.roles.slots import strong_tick
from lifemusic.music.step import Step, StepNote
from lifemusic.piece.theme import AS_PLAYED
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.grooves import EIGHTH, Lines, figures

PHRASE_BARS = 4
_ENERGIES = 0.4, 0.65  # Where the middle and the high line of a groove begin.


class Strike(NamedTuple):
    """One character of a figure, in its place."""

    tick: int
    end_tick: int
    letter: str
    chord: ChordSymbol


class Hit(NamedTuple):
    """A note to be played."""

    tick: int
    ticks: float
    pitch: int
    level: float
    """Its share of the voice's volume, in percent."""
    row: int | None = None
    """That of the cell that decided it."""


class Bars:
    def __init__(self, reading: Reading) -> None:
        self._reading, self.context, self.meter = reading, reading.context, reading.context.meter
        self._ticks = [tick for tick, _ in reading.route]
        self.voice, self._harmony = reading.voice, reading.voice.tuning.harmony
        self.tick, self.end_tick = self._ticks[0], self._ticks[-1] + self.voice.step_ticks
        first = self.tick - self.context.ticks_into_bar(self.tick)
        self.lines = range(first, self.end_tick, self.meter.bar_ticks)
        """The tick of each bar line."""
        self.energy = bisect_right(_ENERGIES, self.voice.energy)
        """Low, middle or high, as 0 to 2."""
        transition = reading.placement and reading.placement.transition
        self.transition = transition if transition and transition.tick <= self.end_tick else None
        """How it leads into the next section, if that comes within this route."""
        self.stop_tick = self.end_tick
        """Where the band plays its last note, in a stop."""
        if self.transition and self.transition.kind == "stop":
            last = self.lines[-1]
            self.stop_tick = last + strong_tick(self.meter.bar_ticks - 1, self.meter)

    def _step(self, tick: int) -> int:
        return max(bisect_right(self._ticks, tick) - 1, 0)

    def rows(self, tick: int) -> list[int]:
        """Return the live rows of the column at a tick, from the bottom."""
        column = self._reading.route[self._step(tick)][1].column
        rows: list[int] = self._reading.cells[:, column].nonzero()[0].tolist()
        return rows

    def top_row(self, tick: int) -> int | None:
        return max(self.rows(tick), default=None)

    def population(self, bar_tick: int) -> int:
        steps = slice(self._step(bar_tick), self._step(bar_tick + self.meter.bar_ticks - 1) + 1)
        columns = [playhead.column for _, playhead in self._reading.route[steps]]
        return int(self._reading.cells[:, columns].sum())

    def chord(self, tick: int) -> ChordSymbol:
        if not self._harmony:  # Drums have none.
            return ChordSymbol(0, ())
        return self._harmony.chords[self._harmony.index_at(self.context, tick)]

    @property
    def changes(self) -> list[int]:
        """The ticks where the chord changes. For drums, those of the first voice."""
        lead = self._reading.earlier[0].voice if self._reading.earlier else self.voice
        if not (harmony := self._harmony or lead.tuning.harmony):
            return []
        first = self.tick - (self.tick - self.context.origin_tick) % harmony.ticks
        rounds = range(first, self.end_tick, harmony.ticks)
        ticks = (each + start for each in rounds for start in harmony.starts)
        return [tick for tick in ticks if self.tick <= tick < self.end_tick]

    def shape(self, tick: int) -> float:
        """Return a factor on the velocity: a phrase grows to its third bar, and eases off."""
        phrase = PHRASE_BARS * self.meter.bar_ticks
        along = (tick - self.context.origin_tick) % phrase / phrase
        return 1.04 - 0.14 * abs(along - 0.65) + 0.012 * (len(self.rows(tick)) % 5 - 2)

    def figure(self, lines: Lines, bar_tick: int) -> Mapping[int, str]:
        """Return a bar's figure: the usual one, or in every second bar one that its cells pick."""
        usual, *others = figures(lines[self.energy], self.meter)
        if self.context.bar(bar_tick) % 2 == 0:
            return usual
        return others[self.population(bar_tick) % len(others)]

    def strikes(self, lines: Lines, on_change: str) -> list[Strike]:
        """Lay a part's figures over the chords, with the pushes and the stop that all make.

        A note that would be held into a new chord is struck again there, as `on_change`.
        """
        letters = {
            bar + into: letter
            for bar in self.lines
            for into, letter in self.figure(lines, bar).items()
        }
        chords = {}
        for change in self.changes:
            before = max((tick for tick in letters if tick <= change), default=change)
            if letters.get(before) == "." or change in letters:
                continue
            if change - before <= EIGHTH and self.context.ticks_into_bar(change):
                chords[before] = self.chord(change)
            else:
                letters[change] = on_change
        for bar in filter(self._is_pushed, self.lines[1:]):
            letters = {tick: each for tick, each in letters.items() if not 0 <= bar - tick < EIGHTH}
            letters[bar - EIGHTH], chords[bar - EIGHTH] = on_change, self.chord(bar)
        if self.stop_tick < self.end_tick:
            letters = {tick: each for tick, each in letters.items() if tick < self.stop_tick}
            letters |= {self.stop_tick: on_change, self.stop_tick + EIGHTH: "."}
        return [
            Strike(tick, end, letters[tick], chords.get(tick) or self.chord(tick))
            for tick, end in pairwise([*sorted(letters), self.lines.stop])
            if letters[tick] != "."
        ]

    def _is_pushed(self, bar_tick: int) -> bool:
        """The cells decide whether a phrase's second or its fourth bar comes early."""
        if not (self.voice.groove.pushes and self.energy == 2 and len(self.meter.pulses) == 4):
            return False
        place = self.context.bar(bar_tick) % PHRASE_BARS
        first = max(bar_tick - place * self.meter.bar_ticks, self.lines[0])
        is_last = bar_tick == self.lines[-1] and self.transition
        return place == 1 + 2 * (self.population(first) % 2) and not is_last

    def steps(self, hits: Iterable[Hit], swell: Mapping[int, float] = {}) -> tuple[Step, ...]:
        """Return the route's steps with some notes. `swell` has the expression by tick, up to 1."""
        voice, notes = self.voice, defaultdict[int, list[StepNote]](list)

        def offset(tick: int) -> float:
            start = self._ticks[self._step(tick)]
            late = voice.onset(self.context, tick) - voice.onset(self.context, start)
            return late / voice.step_ticks

        for tick, ticks, pitch, level, row in hits:
            if self.tick <= tick < self.end_tick:
                start, end = (voice.onset(self.context, at) for at in (tick, round(tick + ticks)))
                length, velocity = (end - start) / voice.step_ticks, round(AS_PLAYED * level / 100)
                note = StepNote(in_range(pitch), row, offset(tick), length, velocity)
                notes[self._step(tick)].append(note)
        expression = defaultdict[int, list[tuple[float, int]]](list)
        for tick in sorted(swell):
            expression[self._step(tick)].append((offset(tick), round(127 * swell[tick])))
        return tuple(
            Step(*at, (), (), is_swung=True, expression=tuple(expression[n])).with_notes(notes[n])
            for n, at in enumerate(self._reading.route)
        )

    def tune(self) -> Iterator[Hit]:
        """Yield the first voice's top line, whether or not that is muted."""
        for lead in self._reading.earlier[:1]:
            ticks, shares_cells = lead.voice.step_ticks, lead.voice.strip == self.voice.strip
            for step in lead.steps if not lead.voice.drums else ():
                rows = step.rows or (None,)
                plain = (StepNote(p, rows[-1], 0, step.length, AS_PLAYED) for p in step.chord[-1:])
                tops = {own.offset: own for own in sorted(step.own_notes or plain, key=_pitch)}
                for own in (tops[offset] for offset in sorted(tops)):
                    tick = step.tick + round(own.offset * ticks)
                    is_lit = shares_cells and own.row in self.rows(tick)
                    level, row = 100 * own.velocity / AS_PLAYED, own.row if is_lit else None
                    yield Hit(max(tick, self.tick), own.length * ticks, own.pitch, level, row)


def _pitch(note: StepNote) -> int:
    return note.pitch
