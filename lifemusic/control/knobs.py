"""The MIDI input's knobs and pads: passing them on by the map, and MIDI learn."""

from collections import deque
from itertools import groupby

from lifemusic.control import encoders, map_file
from lifemusic.control.knob import Knob
from lifemusic.control.learning import Learning
from lifemusic.control.map_file import Assignment, KnobMap, Target
from lifemusic.control.requests import Requests
from lifemusic.control.sources import SELECTS, Reader, Source, plain_move
from lifemusic.midi import messages
from lifemusic.studio.studio import Studio


class Knobs:
    """The assigned knobs and pads. Only `receive` is called from another thread."""

    def __init__(self, studio: Studio, knob_map: KnobMap, requests: Requests) -> None:
        self._studio, self._map, self._requests = studio, knob_map, requests
        self.learning: Learning | None = None
        self._use([Knob(assignment) for assignment in knob_map.assignments])
        self._taught: dict[Knob, list[float]] = {}  # What each encoder's kind was guessed from.
        self._received: deque[tuple[Source, int]] = deque()
        self._reader = Reader()
        self._pads_down: set[tuple[int, int]] = set()

    @property
    def busy(self) -> bool:
        return bool(self._received) or self._reader.busy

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
        if not (move := plain_move(message)):
            return False
        source, value = move
        is_mapped = bool({source, source._replace(channel=None)} & self._parts)
        # A parameter may be chosen long before it is learnt.
        if not (self.learning or is_mapped or (source.kind == "cc" and source.number in SELECTS)):
            return False
        if kind == messages.NOTE_ON:
            self._pads_down.add((channel, message[1]))
        self._received.append(move)
        self._studio.wake()
        # Likewise a pedal that went down as a pedal.
        return source[:2] != ("cc", messages.SUSTAIN) or value >= 64

    def _read(self) -> list[tuple[Source, float]]:
        plain = [self._received.popleft() for _ in range(len(self._received))]
        return self._reader.read(plain, self._studio.now())

    def update(self) -> None:
        received = self._read()
        if learning := self.learning:
            if new := learning.listen(received, self._studio.now()):
                self._assign(new, learning.heard[new.source])
            return
        used = {knob.assignment.source[:2] for knob in self._knobs}
        received = [move for move in received if move[0][:2] in used]
        # Pads keep their order. Between them, all that a knob has sent counts as one move.
        turned = {knob.assignment.source[:2] for knob in self._knobs if knob.assignment.is_turned}
        for is_turned, run in groupby(received, lambda each: each[0][:2] in turned):
            moves: dict[Source, list[float]] = {}
            for source, value in run:
                if is_turned:
                    moves.setdefault(source, []).append(value)
                else:
                    self._move(source, [value])
            for source, values in moves.items():
                self._move(source, values)

    def _move(self, source: Source, values: list[float]) -> None:
        studio, heard = self._studio, (source, source._replace(channel=None))
        for knob in self._knobs:
            target = knob.assignment.target
            if knob.assignment.source not in heard or not target.control.exists(studio):
                continue
            if taught := self._taught.get(knob):
                mode = encoders.corrected(knob.assignment.mode, taught, values)
                if mode != knob.assignment.mode:
                    self.set_mode(knob.assignment, mode)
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
        self._read()
        self._reader.forget_halves()
        self.learning = Learning(target, self._studio.now())

    def _assign(self, new: Assignment, values: list[float]) -> None:
        """Add an assignment, in place of any with the same source or the same target."""
        source, target, mode, _ = new
        others = [each for each in self._knobs if not source.overlaps(each.assignment.source)]
        others = [each for each in others if each.assignment.target != target]
        knob = Knob(new, values[-1])
        if mode in encoders.ENCODERS:
            self._taught[knob] = values
        self._store([*others, knob])
        self.learning = None
        kind = ", an endless encoder," if knob in self._taught else ""
        unkept = self._map.problem and f", but it cannot be remembered: {self._map.problem}"
        self._studio.notices.say(f"Learnt {source}{kind} for {target}{unkept}")

    def forget(self, target: Target) -> None:
        self._store([knob for knob in self._knobs if knob.assignment.target != target])
        self._studio.notices.say(f"Forgot the knob or pad of {target}")

    def set_mode(self, assignment: Assignment, mode: str) -> None:
        for knob in self._knobs:
            if knob.assignment == assignment:
                knob.assignment = assignment._replace(mode=mode)
                self._taught.pop(knob, None)
        self._store(self._knobs)

    def _use(self, knobs: list[Knob]) -> None:
        self._knobs = knobs
        self._parts = {part for knob in knobs for part in knob.assignment.source.parts}

    def _store(self, knobs: list[Knob]) -> None:
        self._use(knobs)
        kept = [knob.assignment for knob in knobs]
        if path := self._map.path:
            self._studio.workers.saving.submit(lambda _: map_file.save(kept, path), lambda _: None)
