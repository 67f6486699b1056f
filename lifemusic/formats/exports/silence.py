"""Measuring how much of an export is silent."""

from dataclasses import dataclass

from lifemusic.music.clip import Clip

_LONGEST_REST_BARS = 2


@dataclass
class Silence:
    """A tally of silence: generations with no notes, and rests of over two bars."""

    generations: int = 0
    silent_generations: int = 0
    ticks: int = 0
    silent_ticks: int = 0

    def add(self, clip: Clip) -> None:
        heard_until, length = clip.state.tick, clip.end_tick - clip.state.tick
        self.generations += 1
        self.ticks += length
        if not clip.notes:
            self.silent_generations += 1
            self.silent_ticks += length
            return
        longest = _LONGEST_REST_BARS * clip.context.meter.bar_ticks
        for note in clip.notes:
            if note.tick - heard_until > longest:
                self.silent_ticks += note.tick - heard_until
            heard_until = max(heard_until, note.end_tick)
        if clip.end_tick - heard_until > longest:
            self.silent_ticks += clip.end_tick - heard_until

    def described(self) -> str | None:
        """Return a remark if most of the generations, or most of the time, is silent."""
        if 0 < self.silent_generations == self.generations:
            return "the whole export is silent"
        if 2 * self.silent_generations > self.generations:
            return f"{self.silent_generations:,} of the {self.generations:,} generations are silent"
        if 2 * self.silent_ticks > self.ticks:
            return (
                f"the export is silent for {100 * self.silent_ticks // self.ticks}% of its length"
            )
        return None
