"""The MIDI input's knobs and pads: passing them on by the map, and MIDI learn."""

from collections import deque
from dataclasses import dataclass, field
from itertools import groupby

from lifemusic.control import map_file
from lifemusic.control.knob import Knob, encoder_could_send, is_really_1_65, mode_of
from lifemusic.control.map_file import (
    ABSOLUTE,
    ENCODERS,
    TOGGLE,
    Assignment,
    KnobMap,
    Source,
    Target,
)
from lifemusic.control.requests import Requests
from lifemusic.midi import messages
from lifemusic.studio.studio import Studio

_KINDS = {messages.CONTROL: "cc", messages.NOTE_ON: "note", messages.PROGRAM: "program"}
_FIRST_MODE_MESSAGE = 120  # Controllers from here on, such as All Notes Off, are no knobs.
_QUIET_S, _ENOUGH = 0.6, 16  # Learning ends on a pause, or after so many values.


@dataclass
class Learning:
    """A MIDI learn in progress: its target, and what has been received."""

    target: Target
    since_s: float
    source: Source | None = None
    values: list[int] = field(default_factory=list)


class Knobs:
    """The assigned knobs and pads. Only `receive` is called from another thread."""

    def __init__(self, studio: Studio, knob_map: KnobMap, requests: Requests) -> None:
        self._studio, self._map, self._requests = studio, knob_map, requests
        self.learning: Learning | None = None
        self._knobs = [Knob(assignment) for assignment in knob_map.assignments]
        self._sources = {assignment.source for assignment in knob_map.assignments}
        self._guessed: set[Knob] = set()
        self._received: deque[tuple[Source, int]] = deque(maxlen=1 << 12)
        self._pads_down: set[tuple[int, int]] = set()

    @property
    def busy(self) -> bool:
        return bool(self._received)

    @property
    def in_use(self) -> bool:
        return bool(self._knobs or self.learning)

    def assignments(self, target: Target) -> list[Assignment]:
        return [knob.assignment for knob in self._knobs if knob.assignment.target == target]

    def receive(self, message: bytes) -> bool:
        """Take a message on the input's thread. Returns False if it is not for a control."""
        kind, channel = messages.kind(message), messages.channel(message)
        if kind == messages.NOTE_OFF:  # A key that went down as a key must come up as one.
            was_pad = (channel, message[1]) in self._pads_down
            self._pads_down.discard((channel, message[1]))
            return was_pad
        if kind not in _KINDS:
            return False
        source = Source(_KINDS[kind], message[1], channel)
        if not (self.learning or {source, source._replace(channel=None)} & self._sources):
            return False
        if kind == messages.NOTE_ON:
            self._pads_down.add((channel, message[1]))
        self._received.append((source, 127 if kind == messages.PROGRAM else message[-1]))
        self._studio.wake()
        return True

    def update(self) -> None:
        received = [self._received.popleft() for _ in range(len(self._received))]
        if self.learning:
            self._listen(self.learning, received)
            return
        # Pads keep their order. Between them, all that a knob has sent counts as one move.
        turned = {knob.assignment.source[:2] for knob in self._knobs if knob.assignment.is_turned}
        for is_turned, run in groupby(received, lambda each: each[0][:2] in turned):
            moves: dict[Source, list[int]] = {}
            for source, value in run:
                if is_turned:
                    moves.setdefault(source, []).append(value)
                else:
                    self._move(source, [value])
            for source, values in moves.items():
                self._move(source, values)

    def _move(self, source: Source, values: list[int]) -> None:
        studio, heard = self._studio, (source, source._replace(channel=None))
        for knob in self._knobs:
            target = knob.assignment.target
            if knob.assignment.source not in heard or not target.control.exists(studio):
                continue
            if knob in self._guessed and is_really_1_65(knob.assignment.mode, values[-1]):
                self.set_mode(knob.assignment, "1/65")
            before = knob.wanted
            for change in knob.moved(studio, values):
                self._requests.post(change)
            if knob.wanted is not None and before is None:
                way = "up" if knob.wanted > values[-1] else "down"
                studio.notices.say(f"Turn the knob {way} to pick up {target}")
            elif before is not None and knob.wanted is None:
                studio.notices.say(f"Picked up {target}")

    def learn(self, target: Target) -> None:
        """Give a control to the next knob that moves, or pad that is hit."""
        self._received.clear()
        self.learning = Learning(target, self._studio.now())

    def _listen(self, learning: Learning, received: list[tuple[Source, int]]) -> None:
        now_s, values = self._studio.now(), learning.values
        for source, value in received:
            if source.kind != "cc" or (value and source.number < _FIRST_MODE_MESSAGE):
                learning.source = learning.source or source
            if source == learning.source:
                values.append(value)
                learning.since_s = now_s
        if not learning.source:
            return
        new, control = Assignment(learning.source, learning.target), learning.target.control
        paused = now_s > learning.since_s + _QUIET_S
        is_plain = new.source.kind != "cc" or not all(map(encoder_could_send, values))
        if not (is_plain or values[_ENOUGH:] or (paused and (values[1:] or not new.is_turned))):
            return
        if set(values) == {0, 127} and control.get and new.target.value is None:
            new = new._replace(mode=TOGGLE if control.takes else ABSOLUTE)
        elif new.is_turned or control.is_nudge:
            new = new._replace(mode=mode_of(values))
        self._assign(Knob(new, values[-1]))

    def _assign(self, knob: Knob) -> None:
        """Add an assignment, in place of any with the same source or the same target."""
        source, target, mode, _ = knob.assignment
        heard = source, source._replace(channel=None)
        others = [each for each in self._knobs if each.assignment.source not in heard]
        others = [each for each in others if each.assignment.target != target]
        self._guessed.add(knob)
        self._store([*others, knob])
        self.learning = None
        kind = ", an endless encoder," if mode in ENCODERS else ""
        unkept = self._map.problem and f", but it cannot be remembered: {self._map.problem}"
        self._studio.notices.say(f"Learnt {source}{kind} for {target}{unkept}")

    def forget(self, target: Target) -> None:
        self._store([knob for knob in self._knobs if knob.assignment.target != target])
        self._studio.notices.say(f"Forgot the knob or pad of {target}")

    def set_mode(self, assignment: Assignment, mode: str) -> None:
        for knob in self._knobs:
            if knob.assignment == assignment:
                knob.assignment = assignment._replace(mode=mode)
                self._guessed.discard(knob)
        self._store(self._knobs)

    def _store(self, knobs: list[Knob]) -> None:
        kept = [knob.assignment for knob in knobs]
        self._knobs, self._sources = knobs, {each.source for each in kept}
        if path := self._map.path:
            self._studio.workers.saving.submit(lambda _: map_file.save(kept, path), lambda _: None)
