"""A chart's bars, beats and repeats, written out as chords with lengths."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.theory.chart_tokens import Token
from lifemusic.theory.chords import NO_CHORD
from lifemusic.theory.harmony import length_in_bars

_MOST_BEATS = 32


class Layout:
    """`words` are in the plain form of harmony.py."""

    def __init__(self, tokens: Sequence[Token], symbols: Mapping[str, str]) -> None:
        self.words, self.remarks = list[str](), list[str]()
        self._bar_lines = {each.text for each in tokens if each.kind == "bar"}
        self._last_bar = list[str]()
        self._opened: list[tuple[str, int]] = []
        self._line = self._strain = 0  # Where an x2, and a :| with no |:, go back to.
        self._first_ending: int | None = None
        self._line_has_count = False
        run, kinds = list[Token](), [*(each.kind for each in tokens), "line"]
        signs = iter(range(len(kinds)))
        for n in signs:
            if kinds[n] in ("chord", "shared", "beat"):
                names = tuple(symbols.get(name, name) for name in tokens[n].names)
                run.append(tokens[n]._replace(names=names))
                continue
            self._add(run, is_repeated=kinds[n] == "close")
            is_inside, run = bool(run) and kinds[n + 1 : n + 2] == ["bar"], []
            if kinds[n] == "bar" and kinds[n + 1] in ("bar", "close"):
                self._empty_bar()
            elif kinds[n] in ("open", "start"):
                self._opened.append((kinds[n], len(self.words)))
            elif kinds[n] == "ending":
                self._ending(tokens[n].text)
            elif kinds[n] in ("close", "end"):
                times = tokens[next(signs)].text if kinds[n + 1] == "times" else ""
                self._close(kinds[n], times)
            elif kinds[n] == "times" and kinds[n + 1] == "close":
                next(signs)
                self._close("close", tokens[n].text)
            elif kinds[n] == "times":
                is_plain = kinds[n + 1] == "line" and not (is_inside or tokens[n].is_joined)
                self._repeat_line(tokens[n].text, is_plain)
            elif kinds[n] == "line" and kinds[n + 1 : n + 2] != ["times"]:
                self._line, self._line_has_count = len(self.words), False
        if self._opened or self._first_ending is not None:
            raise InputError("a repeat is never closed; write it like |: C | G :| or (C G) x2")

    def _empty_bar(self) -> None:
        self.remarks.append("an empty bar holds the chord before it; for a double bar, write ||")
        self._last_bar = ["%" if self.words else NO_CHORD]
        self.words += self._last_bar
        limits.CHORDS.check(len(self.words))

    def _ending(self, number: str) -> None:
        if self._first_ending is not None or (number == "2") != (self._strain == len(self.words)):
            raise InputError("an ending is out of place; write them like |: C |1. F :|2. G |")
        self._first_ending = len(self.words) if number == "1" else None

    def _close(self, kind: str, times: str) -> None:
        opener = "open" if kind == "close" else "start"
        found, start = self._opened.pop() if self._opened else ("open", self._strain)
        if found != opener or (kind == "end" and not times):
            raise InputError("round brackets are for a repeat, as in (C G) x2; [C G] shares a bar")
        first = self._first_ending
        left_out = len(self.words) - first if kind == "close" and first is not None else 0
        self._repeat(start, times or "2")
        if left_out and first is not None and first > start:  # The last time skips that ending.
            del self.words[-left_out:]
            self._first_ending, self._line, self._strain = None, len(self.words), len(self.words)

    def _repeat_line(self, times: str, is_plain: bool) -> None:
        """A count is plain if it ends its line, and stands apart from the last chord."""
        start = max(self._line, self._opened[-1][1] if self._opened else 0)
        if (self._line_has_count or not is_plain) and len(self.words) - start > 1:
            self.remarks.append(
                f"x{times} repeats all from {self.words[start]} on; "
                f"to repeat less, put that in round brackets, as in C (F G) x{times}"
            )
        self._repeat(start, times)
        self._line_has_count = True

    def _repeat(self, start: int, times: str) -> None:
        if start == len(self.words) or not int(times):
            raise InputError("a repeat needs chords to play at least once, as in C G x2")
        limits.CHORDS.check(start + (len(self.words) - start) * int(times))
        self.words += self.words[start:] * (int(times) - 1)
        self._line = self._strain = len(self.words)

    def _add(self, run: list[Token], is_repeated: bool) -> None:
        """Add what stands between two bar lines or other signs."""
        if not (run := self._without_separators(run)):
            return
        if self._bar_lines:
            if "|" not in self._bar_lines and len(run) > 1 and not any(each.text for each in run):
                self.remarks.append("those before a || share a bar; for one each, write C | G ||")
            self._last_bar = self._bar(run)
            self.words += self._last_bar
        else:
            if is_repeated and len(run) > 1 and not any(each.text for each in run):
                self.remarks.append("each has a whole bar; for chords that share one, write [C G]")
            self.words += map(_word, _without_beats(run))
        limits.CHORDS.check(len(self.words))

    def _without_separators(self, run: list[Token]) -> list[Token]:
        """Drop dashes or slashes that only stand between chords, and so count no beats."""
        shape = "".join("c" if each.names else each.text for each in run)
        if not re.fullmatch("c(-c)*+", shape):
            is_even = re.fullmatch(r"c(-+)(c\1)*c?", shape) and shape.count("c") > 1
            if self._bar_lines or not (is_even or re.fullmatch("c(-?c)*+|c(/c)*+", shape)):
                return run
            if "/" in shape:
                self.remarks.append("a / between spaces separates two; for a bass note, write C/E")
            elif "-" in shape and not is_even:
                self.remarks.append("a dash separates two; to hold one for longer, write C:2")
        return [each for each in run if each.names]

    def _bar(self, run: list[Token]) -> list[str]:
        if run == [Token("chord", ("%",))] and " " in " ".join(self._last_bar):
            self.remarks.append(
                "% plays the whole bar before again; to hold its last chord, write /"
            )
            return self._last_bar
        if any(each.kind == "shared" or (each.names and each.text) for each in run):
            return self._with_lengths(run)
        names = [each.names[0] if each.names else "%" for each in run]
        if "%" not in names[1:] and (run[0].names or len(run) == 1):
            return [f"[{' '.join(names)}]" if names[1:] else names[0]]
        starts = [n for n, name in enumerate(names) if not n or name != "%"]
        if len(starts) == 1:
            return names[:1]
        if len(names) > _MOST_BEATS:
            raise InputError(f"a bar has at most {_MOST_BEATS} beats; add bar lines")
        beats = [end - start for start, end in zip(starts, [*starts[1:], len(names)], strict=True)]
        words = [
            f"{names[n]}:{Fraction(k, len(names))}" for n, k in zip(starts, beats, strict=True)
        ]
        if len(names) not in (4, 8) and len({*beats}) > 1:
            self.remarks.append(
                f"a bar is read as {' '.join(words[:4])}; "
                "a chord counts as a beat, as in | C / / G |"
            )
        return words

    def _with_lengths(self, run: list[Token]) -> list[str]:
        """Chords with no length share what the others leave of the bar."""
        if any(each.kind == "beat" for each in run):
            raise InputError("a bar has both lengths and beats; write | C:3/4 G | or | C / / G |")
        free = {n for n, each in enumerate(run) if each.kind == "chord" and not each.text}
        left = 1 - sum(length_in_bars(e.text or "1") for n, e in enumerate(run) if n not in free)
        if free and left <= 0:
            self.remarks.append(
                f"{run[min(free)].names[0]} has a whole bar, as its own is full; give it a length"
            )
        share = str(Fraction(left, len(free))) if free and left > 0 else ""
        return [_word(e._replace(text=share) if n in free else e) for n, e in enumerate(run)]


def _without_beats(run: list[Token]) -> list[Token]:
    """With no bar lines, beats can be read only if each chord has one bar's worth."""
    names = [each for each in run if each.names]
    beats = len(run) // max(len(names), 1)
    if len(names) < len(run) and not (
        beats in (3, 4) and run[::beats] == names and not len(run) % beats
    ):
        raise InputError("beats need bar lines round them, as in | C / / / | F / G / |; add them")
    return names


def _word(token: Token) -> str:
    if token.kind == "shared":
        return f"[{' '.join(token.names)}]"
    return token.names[0] + (f":{token.text}" if token.text else "")
