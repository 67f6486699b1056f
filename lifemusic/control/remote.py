"""The remote: applies what knobs, OSC and programs ask of a Studio, a little in each frame."""

import math
from collections import deque
from collections.abc import Callable, Hashable
from functools import partial

from lifemusic.control import addresses, stopping
from lifemusic.control.control import FLIP, Control, Share
from lifemusic.control.knobs import Knobs
from lifemusic.control.map_file import KnobMap
from lifemusic.control.osc import OscServer
from lifemusic.control.requests import Change, Requests
from lifemusic.errors import LifeMusicError, within
from lifemusic.life.geometry import Cell
from lifemusic.life.universe import tiles_of
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.inbox import Edit
from lifemusic.studio.studio import Studio

_BUDGET_S = 0.004  # Of one frame.
_PACE_S = 0.03  # Between batches of changes, as each batch makes the clips again.
_GESTURE_S = 0.7  # A longer pause ends a knob's sweep.
_MOST_BEHIND = 32  # Of the changes that may queue up behind a slow edit.
_MOST_REPORTS = 100


class Remote:
    """The main thread's end of remote control. Other threads call `requests` and `knobs`."""

    def __init__(
        self,
        studio: Studio,
        knob_map: KnobMap | None = None,
        osc: OscServer | None = None,
        requests: Requests | None = None,
        say: Callable[[str], object] | None = None,
    ) -> None:
        """`say` gets the reports of refused messages. By default they become notices."""
        self.studio, self._osc, self._say = studio, osc, say or studio.notices.say
        self.requests = Requests(studio.wake) if requests is None else requests
        self.knobs = Knobs(studio, knob_map or KnobMap(), self.requests)
        self.used = False
        """Whether any control message has arrived."""
        self.finished = False
        """Whether the music has reached its end. A /stop does not count."""
        self._applied_s, self._behind, self._stops = -math.inf, 0, 0
        self._gesture, self._moved_s = object(), dict[Control | None, float]()
        self._faded: dict[Control, object] = {}  # The last value of each fader's sweep.
        self._reported: set[Hashable] = set()
        self._reports: deque[str] = deque()
        if osc:
            osc.start(self.requests, self._report, studio.notices.report, studio.wake)

    def update(self) -> None:
        """Update the studio, and apply what has come in. Call this every frame."""
        studio = self.studio
        self._update_studio()
        if studio.now() >= self._applied_s + _PACE_S:
            self.knobs.update()
            self._stop_first()
            self._apply_some()
        if self.requests or self.knobs.busy or self._reports:
            studio.wake()
        if self._osc:
            self._osc.answer(studio)
        if self._reports:
            self._say(self._reports.popleft())

    def _update_studio(self) -> None:
        studio, transport = self.studio, self.studio.transport
        was_running, ran_out = transport.playing in (Mode.ON, Mode.SONG), not studio.player.playing
        may_be_stopped = studio.inbox.busy or studio.launcher.waiting or studio.workers.search.jobs
        studio.update()
        if studio.mode is None and not studio.sync.standing_by:
            self.finished = not self.used or (was_running and (ran_out or not may_be_stopped))
        elif not transport.armed and (heard := transport.position) and heard.clip.placement:
            transport.first_place = heard.clip.placement.number  # Where /play goes on after /stop.

    def _stop_first(self) -> None:
        """Apply each stop that waits, ahead of what came before it."""
        studio = self.studio
        if not (self.requests or studio.inbox.busy or studio.compose.busy):
            studio.plays_takes = True
        while changes := self.requests.take_stop(studio):
            self.used, studio.plays_takes = True, False
            self._stops += 1
            for change in changes:
                self._change(change)
            studio.launcher.cancel_launch()

    def _apply_some(self) -> None:
        studio, deadline_s = self.studio, self.studio.now() + _BUDGET_S
        self._behind = self._behind if studio.inbox.busy else 0
        # Until a song's first section is on the grid, the voices there are those of its sketch.
        starting = studio.mode is Mode.SONG and studio.document.section is None
        while self._behind < _MOST_BEHIND and (request := self.requests.take(starting)):
            self.used = True
            try:
                if isinstance(request, Change):
                    self._change(request)
                else:
                    self._draw(request)
            except LifeMusicError as error:
                self._report(None, str(error))
            self._behind += studio.inbox.busy
            self._applied_s = studio.now()
            if self._applied_s > deadline_s:
                break

    def _change(self, change: Change) -> None:
        studio, (control, value, is_passed) = self.studio, change
        if isinstance(value, Share) and control.is_action and not self._is_new(control, value):
            return
        gesture = None if control.is_button or control.is_action else self._gesture_of(control)
        stops = self._stops

        def put() -> None:
            try:
                with within(control.address):
                    addresses.check_voice(control, studio.document.piece)
                    new = not control.get(studio) if value is FLIP and control.get else value
                    new = control.at(studio, new.share) if isinstance(new, Share) else new
                    is_after_stop = not is_passed and stops == self._stops
                    studio.plays_takes |= is_after_stop and control.address in stopping.COMPOSES
                    control.put(studio, new, gesture)
            except LifeMusicError as error:
                self._report(control, str(error))

        if control.queued:
            studio.inbox.apply(put)
        else:
            put()

    def _is_new(self, control: Control, place: Share) -> bool:
        """Whether a fader has reached another choice, so that a sweep launches a section once."""
        choice = round(place.share * (len(control.positions(self.studio)) - 1))
        before, self._faded[control] = self._faded.get(control), (self._gesture_of(control), choice)
        return before != self._faded[control]

    def _draw(self, cells: dict[Cell, bool]) -> None:
        if self.studio.notes.strip:
            self.studio.inbox.apply(partial(self.studio.notes.put, cells, self._gesture_of(None)))
            return
        drawn = tiles_of([cell for cell, alive in cells.items() if alive])
        erased = tiles_of([cell for cell, alive in cells.items() if not alive])
        edit = Edit(lambda universe: universe.edited(drawn, erased), self._gesture_of(None))
        self.studio.inbox.apply(edit)

    def _gesture_of(self, control: Control | None) -> object:
        """Return the gesture of a knob's sweep. Knobs that turn together share one step of undo."""
        now_s = self.studio.now()
        if now_s > self._moved_s.get(control, -math.inf) + _GESTURE_S:
            self._gesture = object()
        self._moved_s[control] = now_s
        return self._gesture

    def _report(self, subject: Hashable, text: str) -> None:
        """Report an error once for each subject. Any thread may call this."""
        if subject not in self._reported and len(self._reported) < _MOST_REPORTS:
            self._reported.add(subject)
            last = len(self._reported) == _MOST_REPORTS
            self._reports.append(f"{text}. No more will be reported" if last else text)
            self.studio.wake()
