"""Searching the generations for the best phrases, and fitting them together as a b a c."""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from lifemusic.composer.plan import Plan
from lifemusic.music import playhead
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.roles import melody
from lifemusic.piece.piece import Piece
from lifemusic.runtime.arrays import Array

_WHIM = 18  # How much chance may sway a choice, so that takes differ.
_USED = 200
_WIDE_JOIN = 5  # Semitones between two phrases, past which each costs.


class Phrase(NamedTuple):
    cost: float
    onsets: tuple[int, ...]
    pitches: tuple[int, ...]


class PhraseBook:
    """Chooses generations for sections, and remembers what it has used."""

    def __init__(self, history: Array, rolls: Iterator[int]) -> None:
        self._history, self._rolls = history, rolls
        self._themes: dict[str, list[int]] = {}
        self._used: set[tuple[int, ...]] = set()
        self._last: int | None = None  # The pitch that the section before ended on.

    def choose(self, plan: Plan, piece: Piece, primes: Collection[int]) -> list[int]:
        """Return a generation for each phrase. `piece` has the section's chords.

        A theme that comes back keeps its first phrase, and finds new answers to it.
        """
        slots = [self._phrases(piece, slot) for slot in range(min(plan.phrases, 8))]
        known = None if plan.ending else self._themes.get(plan.theme or "")
        chosen: list[int] = []
        for slot, phrases in enumerate(slots):
            if slot % 4 == 2 and slot < len(slots) - 1:
                generation = chosen[slot - 2]
            elif known and slot < (2 if plan.is_chorus else 1):
                generation = known[slot]
            else:
                again = (
                    slots[slot + 2 : slot + 3] if slot % 4 == 0 and slot + 3 < len(slots) else []
                )
                back_to = (
                    slots[slot + 1][chosen[slot - 1]]
                    if slot % 4 == 1 and slots[slot + 2 :]
                    else None
                )
                generation = self._best(plan, [phrases, *again], primes, back_to)
            chosen.append(generation)
            self._used.add(phrases[generation].pitches)
            self._last = (self._last, *phrases[generation].pitches)[-1]
        self._themes.setdefault(plan.theme or "", chosen)
        return [chosen[slot % len(chosen)] for slot in range(plan.phrases)]

    def _phrases(self, piece: Piece, slot: int) -> list[Phrase]:
        """Return what each generation would play at one place in a section."""
        voice, context = resolved_voices(piece)[0], PlayState(piece.world).context(piece)
        lap = playhead.one_lap(range(voice.strip.width), voice.settings.direction)
        route = playhead.leading_route(voice, lap, slot * len(lap) * voice.step_ticks)
        pitches = [voice.row_pitches(context, tick) for tick, _ in route]
        found = []
        for cost, notes in melody.best_paths(voice, self._history, route, context):
            line = tuple(pitches[index][row] for index, row in notes)
            onsets = tuple(index for index, _ in notes)
            found.append(Phrase(cost + _dullness(onsets, line), onsets, line))
        return found

    def _best(
        self, plan: Plan, slots: list[list[Phrase]], primes: Collection[int], back_to: Phrase | None
    ) -> int:
        floor = min((min(each.pitches) for each in slots[0] if each.pitches), default=0)

        def cost(generation: int) -> float:
            heard = [phrases[generation + prime] for phrases in slots for prime in primes]
            pitches = slots[0][generation].pitches
            total = sum(each.cost for each in heard) / len(heard) + next(self._rolls) % _WHIM
            if not pitches:
                return total
            # A chorus lies high, and all else low. Earlier generations look more like the doodle.
            height = sum(pitches) / len(pitches) - floor
            total += 3 * abs(height - (13 if plan.is_chorus else 6)) + generation / 16
            total += _USED if pitches in self._used else 0
            joins = [(self._last, pitches[0])]
            joins += [(pitches[-1], back_to.pitches[0])] if back_to and back_to.pitches else []
            return total + sum(
                8 * max(abs(a - b) - _WIDE_JOIN, 0) for a, b in joins if a is not None
            )

        return min(range(max(len(self._history) - max(primes), 1)), key=cost)


def _dullness(onsets: tuple[int, ...], pitches: tuple[int, ...]) -> int:
    """Return the cost of what no single move shows: an even rhythm, few pitches, a trill."""
    gaps = [later - earlier for earlier, later in pairwise(onsets)]
    commonest = max(map(gaps.count, gaps), default=0)
    trills = sum(
        a == c and b == d for a, b, c, d in zip(*(pitches[n:] for n in range(4)), strict=False)
    )
    even = max(commonest - 0.66 * len(gaps), 0)
    return round(14 * even) + 14 * max(4 - len(set(pitches)), 0) + 14 * trills
