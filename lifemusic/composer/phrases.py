"""Finding a section's tune among the live cells of many generations at once.

A tune is a question of up to four bars, and an answer that starts the same and ends on the tonic.
Each bar takes one of a few rhythms, and each note a live cell. The cheapest path (Viterbi) keeps
near a guide line, moves mostly by step, and has chord notes on strong beats.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lifemusic.composer.chance import noise
from lifemusic.composer.rhythms import Rhythm, rhythms, strengths
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.tuning import fitted
from lifemusic.piece.theme import AS_PLAYED, ThemeNote
from lifemusic.runtime.arrays import Array
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.timing import Meter

PHRASE_BARS = 4
_INTERVALS = np.array([0, 0, 0, 1.5, 1.5, 4, 18, 6, 13, 13, 22, 28, 20, 50], np.float32)
"""The cost of a move of each number of semitones. The last is for all that are wider."""
_DISSONANCE = np.array([0.5, 2.5, 9, 12])  # Of a note outside the chord, by its beat's strength.
_UNRESOLVED, _UNPREPARED = 9, 5  # Such a note is left by a leap, or reached by one.
_AUGMENTED_SECOND = 25
_EARLY_TONIC, _OPEN_CLASH = 4, 25  # A question ends on the tonic, or outside its chord.
_LEAP_HOME, _NOT_HOME = 7, 150  # A tune's last note is not reached by step, or is not the tonic.
_HIGHEST = 84  # Each semitone above it costs.
_DEAD = 200  # A note with no cell, for a world in which nothing lives.
_EARNED = 1.5  # By each note, or else the fewest notes would always cost least.
_FINALISTS = 12


class Guide(NamedTuple):
    """What a tune should be like. Its arrays have an entry for each column of the section."""

    line: Array
    """The row to keep near, or NaN for a rest."""
    closeness: Array
    """The cost of each row away from that."""
    notes: float
    """How many notes a bar should have."""
    rows: range
    chords: Sequence[ChordSymbol] | None = None
    whim: float = 0.0
    """How much chance may add to the cost of a note."""
    repeat: float = 2.3
    """The cost of a note at the pitch of the one before."""
    leaves_room: bool = False
    """Whether the question ends on its last bar's first beat, and rests for an answer."""


class _Note(NamedTuple):
    column: int
    end: int
    row: int
    """Within the guide's rows."""


class _Link(NamedTuple):
    """One note of a rhythm, with what it takes to find the row of the note before."""

    column: int
    end: int
    before: Array
    """The cheapest way to that note, indexed [row, grid]."""
    move: Array


def best_tune(
    voice: ResolvedVoice, meter: Meter, grids: Array, guide: Guide, seed: int
) -> tuple[int, list[ThemeNote]]:
    """Return which of some grids, indexed [generation, y, x], has the best tune, and that tune."""
    search = _Search(voice, meter, guide, seed)
    alive = grids[:, guide.rows.start : guide.rows.stop]
    bars = len(guide.line) // search.bar
    if bars <= PHRASE_BARS:
        costs, tunes = search.paths(alive, range(bars), None, closes=True)
        return int(costs.argmin()), search.notes(tunes[0])

    # Every grid offers a question. The best few go on to be answered.
    costs, questions = search.paths(alive, range(PHRASE_BARS), None, closes=False)
    finalists = np.argsort(costs, kind="stable")[: len(questions)]

    # The answer repeats the question's opening, the hook, if the chords under both are the same.
    half, chords = PHRASE_BARS * search.bar, guide.chords
    is_same = chords is None or chords[: half // 2] == chords[half : half + half // 2]
    hook_bars = PHRASE_BARS // 2 * is_same
    hooks = [[n for n in each if n.column < hook_bars * search.bar] for each in questions]
    rows = np.array([(hook or each)[-1].row for hook, each in zip(hooks, questions, strict=True)])
    rest = range(PHRASE_BARS + hook_bars, bars)
    answer_costs, answers = search.paths(alive[finalists], rest, rows, closes=True)

    winner = int((costs[finalists] + answer_costs + list(map(_dullness, questions))).argmin())
    answer = answers[np.argsort(answer_costs, kind="stable").tolist().index(winner)]
    hook = [_Note(n.column + half, n.end + half, n.row) for n in hooks[winner]]
    return int(finalists[winner]), search.notes([*questions[winner], *hook, *answer])


def _dullness(notes: list[_Note]) -> float:
    """Return the cost of what no single move shows: few pitches, and trills."""
    rows = [note.row for note in notes]
    trills = sum(rows[n : n + 2] == rows[n + 2 : n + 4] for n in range(len(rows) - 3))
    return 9 * max(6 - len(set(rows)), 0) + 4 * trills


class _Search:
    """The costs of a section, indexed [column, row], or for a move [column, row before, row]."""

    def __init__(self, voice: ResolvedVoice, meter: Meter, guide: Guide, seed: int) -> None:
        self._voice, self._guide = voice, guide
        strength, rows = strengths(meter, voice.step_ticks), np.array(guide.rows)
        self.bar, columns = len(strength), len(guide.line)
        self._strength = np.tile(strength, columns // self.bar)
        self._rests = np.isnan(guide.line)
        plain = voice.tuning.rows[0]
        self._pitches = np.tile(np.array(plain)[rows], (columns, 1))
        self._outside = np.zeros(self._pitches.shape, bool)
        for chord in set(guide.chords or ()):
            under = np.array([each == chord for each in guide.chords or ()])
            pitches = np.array(fitted(plain, chord))[rows]
            self._pitches[under] = pitches
            self._outside[under] = [pitch % 12 not in chord.classes for pitch in pitches.tolist()]
        self._is_tonic = (self._pitches[-1] - voice.tuning.lowest) % 12 == 0

        # A note costs for each column that it is held through, and more for the one it starts on.
        away = np.nan_to_num(np.abs(rows - guide.line[:, None]))
        dissonance = self._outside * _DISSONANCE[self._strength, None]
        shrill = np.maximum(self._pitches - _HIGHEST, 0)
        held = (
            guide.closeness[:, None] * away * (1 + away / 8) + dissonance + self._outside + shrill
        )
        self._held = np.vstack((0 * held[0], held.cumsum(axis=0))).astype(np.float32)
        self._onset = 0.6 * dissonance + guide.whim * noise(seed, "notes", *held.shape)
        self._onset += 0.4 * guide.closeness[:, None] * (away > 0.75) - _EARNED

        before, was_outside = (np.roll(a, 1, axis=0) for a in (self._pitches, self._outside))
        interval = np.abs(self._pitches[:, None, :] - before[:, :, None])
        self._is_step = (interval == 1) | (interval == 2)
        self._move = (
            _INTERVALS[np.minimum(interval, len(_INTERVALS) - 1)]
            + guide.repeat * (interval == 0)
            + _UNRESOLVED * (was_outside[:, :, None] & ~self._is_step)
            + _UNPREPARED * (self._outside[:, None, :] & (interval > 2))
            + _AUGMENTED_SECOND
            * ((interval == 3) & (abs(rows - rows[:, None]) == 1))
            * (len(voice.tuning.scale.intervals) == 7)
        ).astype(np.float32)

        syncopated = voice.settings.pattern == "syncopated"
        self._rhythms = [
            rhythms(strength, guide.notes, syncopated, seed, "first"),
            rhythms(strength, 0.85 * guide.notes, syncopated, seed, "second"),
            rhythms(strength, 0.55 * guide.notes, False, seed, "last", closes=True),
        ]

    def _spans(self, rhythm: Rhythm, first: int) -> list[tuple[int, int]]:
        """Return the columns that a bar's notes start and end on, around the guide's rests."""
        rests = self._rests[first : first + self.bar].tolist()
        resumed = (step for step in range(1, self.bar) if rests[step - 1])
        starts = sorted(step for step in {*rhythm, *resumed} if not rests[step])
        return [
            (first + a, first + next((step for step in range(a, b) if rests[step]), b))
            for a, b in pairwise([*starts, self.bar])
        ]

    def paths(
        self, alive: Array, bars: range, after: Array | None, closes: bool
    ) -> tuple[Array, list[list[_Note]]]:
        """Choose the notes of some bars. `after` has each grid's row before them.

        Returns each grid's cost, and the notes of the best few, best first.
        """
        onsets = np.ascontiguousarray((_DEAD * ~alive.T + self._onset[..., None]), np.float32)
        total = np.zeros(onsets.shape[1:], np.float32)
        if after is not None:
            total += 1e6 * (np.arange(len(total))[:, None] != after)
        trail = []
        for bar in bars:
            is_last, totals, ways = bar == bars[-1], [], []
            # A tune of one bar still needs some notes before its last.
            choices = self._rhythms[2 if is_last and bar else bar % 2]
            if is_last and not closes and self._guide.leaves_room:
                choices = {(0,): 0.0}
            for rhythm, cost in choices.items():
                spans, reached, links = self._spans(rhythm, bar * self.bar), total + cost, []
                for start, end in spans:
                    move = self._move[start] * (start > 0) + self._held[end] - self._held[start]
                    if is_last and start == spans[-1][0]:
                        move += self._last_note(start, closes)
                    links.append(_Link(start, end, reached, move))
                    reached = (reached[:, None] + move[..., None]).min(axis=0) + onsets[start]
                totals.append(reached)
                ways.append(links)
            trail.append((np.argmin(totals, axis=0), ways))
            total = np.min(totals, axis=0)
        costs = total.min(axis=0)
        best = np.argsort(costs, kind="stable")[:_FINALISTS].tolist()
        return costs, [_traced(trail, grid, int(total[:, grid].argmin())) for grid in best]

    def _last_note(self, column: int, closes: bool) -> Array:
        """Return the cost of a phrase's last move. A tune ends on the tonic, if that fits."""
        if not closes:
            return _EARLY_TONIC * self._is_tonic + _OPEN_CLASH * self._outside[column]
        wanted = self._is_tonic & ~self._outside[-1]
        wanted = wanted if wanted.any() else ~self._outside[-1]
        return _LEAP_HOME * ~self._is_step[column] + _NOT_HOME * ~wanted

    def notes(self, path: Sequence[_Note]) -> list[ThemeNote]:
        """Return a path as notes: louder on the beat, up high and mid-phrase, with a breath."""
        found, phrase = [], min(PHRASE_BARS * self.bar, len(self._rests))
        for column, end, row in path:
            y, pitch = self._guide.rows[row], int(self._pitches[column, row])
            level = 88 + 4 * int(self._strength[column]) + 12 * row // len(self._guide.rows)
            level += round(5 - 16 * abs(column % phrase / phrase - 0.6))
            length = end - column - (end % phrase == 0 and end - column > 2)
            if end - column == self.bar and end == phrase < len(self._rests):
                length = -(-self.bar // 2)
            velocity, sign = AS_PLAYED * level // 100, self._voice.accidental(y, pitch)
            found.append(ThemeNote(column, y, 0.0, float(length), velocity, 1, sign))
        return found


def _traced(trail: list[tuple[Array, list[list[_Link]]]], grid: int, row: int) -> list[_Note]:
    """Follow a path back from its last row, through each bar's best rhythm."""
    notes = []
    for chosen, ways in reversed(trail):
        for column, end, before, move in reversed(ways[chosen[row, grid]]):
            notes.append(_Note(column, end, row))
            row = int((before[:, grid] + move[:, row]).argmin())
    return notes[::-1]
