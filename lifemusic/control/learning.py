"""MIDI learn: which knob or pad the user moved, and how it is to be read."""

from dataclasses import dataclass, field

from lifemusic.control import encoders
from lifemusic.control.map_file import ABSOLUTE, TOGGLE, Assignment, Target
from lifemusic.control.sources import DATA, LOW, PARAMETERS, SELECTS, Move, Source
from lifemusic.piece.settings import Number

_FIRST_MODE_MESSAGE = 120  # Controllers from here on, such as All Notes Off, are no knobs.
_FINE_VELOCITY = 88  # Some keyboards send this controller before each note.
_QUIET_S, _ENOUGH = 0.6, 16  # Learning ends on a pause, or after so many values.
_BURST_S = 0.03  # The messages of one move come within this time.


@dataclass
class Learning:
    """A MIDI learn in progress: its target, and what has been received."""

    target: Target
    since_s: float
    heard: dict[Source, list[float]] = field(default_factory=dict)
    needs_other_way: bool = False
    """Whether an encoder's kind cannot be told until it is turned back."""
    _times_s: dict[Source, tuple[float, float]] = field(default_factory=dict)  # First and latest.

    def listen(self, moves: list[Move], now_s: float) -> Assignment | None:
        """Take in moves, and return the assignment once it is clear."""
        for moved, value in moves:
            self.heard.setdefault(moved, []).append(value)
            self._times_s[moved] = self._times_s.get(moved, (now_s,))[0], now_s
        if not (source := next(filter(self._is_meant, self.heard), None)):
            return None
        new = Assignment(source, self.target)
        if source.is_pad:
            return new
        self.needs_other_way = new.is_turned and encoders.is_ambiguous(self.heard[source])
        if self.needs_other_way:
            return None
        return new._replace(mode=self._mode(new)) if self._is_clear(new, now_s) else None

    def _is_meant(self, source: Source) -> bool:
        """Whether a source is a knob or pad, and not a part of one, or a keyboard's setting up."""
        kind, number, channel = source
        values = self.heard[source]
        if source.is_pad or kind in ("nrpn", "nrpn_steps"):
            return True
        if kind == "rpn":  # Keyboards send their bend range and tuning unasked.
            return len({*values}) > 1
        beside = [each for each in self.heard if each.channel == channel and each != source]
        if number in (0, LOW) and any(each.kind == "program" for each in beside):
            return False  # It is a bank select.
        if number == _FINE_VELOCITY and any(each.kind == "note" for each in beside):
            return False
        if kind == "cc14":
            return self._has_halves(source) and (number > 0 or len({*values}) > 1)
        if number in SELECTS and source._replace(number=number ^ 1) in beside:
            return False
        wholes = (each for each in beside if each.kind in PARAMETERS or self._has_halves(each))
        is_part = any(source in whole.parts for whole in wholes)
        is_release = not (any(values) or values[2:])
        return not (is_part or is_release or number >= _FIRST_MODE_MESSAGE)

    def _has_halves(self, source: Source) -> bool:
        return source.kind == "cc14" and all(part in self.heard for part in source.parts)

    def _is_fine(self, source: Source) -> bool:
        low_data = Source("cc", DATA + LOW, source.channel)
        return source.kind == "cc14" or (source.kind in ("nrpn", "rpn") and low_data in self.heard)

    def _is_clear(self, new: Assignment, now_s: float) -> bool:
        source, values = new.source, self.heard[new.source]
        first_s, latest_s = self._times_s[source]
        paused = now_s > latest_s + _QUIET_S
        if source.kind == "nrpn_steps":
            return True
        is_part = source.kind == "cc" and (source.number in SELECTS or source.number // LOW == 1)
        if is_part or (source.kind in ("cc", "cc14") and source.number == 0):
            # A program, a value or a high half may follow. That changes after 128 low halves.
            if not (paused or values[128 if source.number // LOW == 1 else _ENOUGH :]):
                return False
        elif now_s < first_s + _BURST_S:
            return False
        if (self._is_fine(source) and new.is_turned) or not encoders.could_send(values):
            return True
        return bool(values[_ENOUGH:] or (paused and (values[1:] or not new.is_turned)))

    def _mode(self, new: Assignment) -> str:
        source, values, control = new.source, self.heard[new.source], self.target.control
        if source.kind == "nrpn_steps":
            return "1/127"
        is_number = isinstance(control.takes, Number) and not control.takes.choices
        # A button that springs back sends these in turn, and is of no use for a number.
        is_sprung = values[1:] and {*values[::2]} == {127} and {*values[1::2]} == {0}
        if is_sprung and not (new.is_turned and is_number):
            is_toggle = control.get and control.takes and self.target.value is None
            return TOGGLE if is_toggle else ABSOLUTE
        if (new.is_turned or control.is_nudge) and not self._is_fine(source):
            return encoders.guessed(values) or ABSOLUTE
        return TOGGLE if control.is_switch and {*values} == {0, 127} else ABSOLUTE
