"""Control messages on their way to the main thread."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from lifemusic import limits
from lifemusic.control import addresses, stopping
from lifemusic.control.control import FLIP, Control, Share, is_on
from lifemusic.errors import InputError, within
from lifemusic.life.geometry import Cell
from lifemusic.piece.settings import Number
from lifemusic.studio.studio import Studio
from lifemusic.values import native, real, whole

_MOST_IN_ORDER = 64
_SHARE = limits.Limit("a fader's value", 0, 1)


class Change(NamedTuple):
    """A checked value for a control."""

    control: Control
    value: Any
    is_passed: bool = False
    """Whether a later stop has gone ahead of it."""


Request = Change | dict[Cell, bool]


class Requests:
    """A queue of checked messages, which any thread may use.

    Between two actions, only a setting's latest value is kept, and all cells make one edit. Once
    many are waiting, repeats of an action are merged too. So the latest message always counts.
    """

    def __init__(self, wake: Callable[[], object] = lambda: None) -> None:
        self._wake, self._lock = wake, threading.Lock()
        self._waiting: dict[tuple[int, Hashable], Request] = {}
        self._run = 0  # Counts the stretches between actions.

    def __len__(self) -> int:
        return len(self._waiting)

    def send(
        self,
        address: object,
        values: Sequence[Any],
        check: Callable[[Change], object] = lambda change: None,
    ) -> None:
        """Check a message and queue it. `check` may raise an error to refuse it."""
        if isinstance(address, str) and address == addresses.CELL:
            with within(address):
                self._post_cell(values)
            return
        faded = addresses.of_fader(address)
        control = faded or addresses.find(address)
        with within(str(address)):
            if values[1:]:
                raise InputError(f"it takes one value at most, not {len(values)}")
            if values:
                value = (_faded if faded else _checked)(control, values[0])
            elif control.is_button or control.is_nudge:
                value = control.pressed
            else:
                raise InputError(f"it needs a value: {'0 to 1' if faded else control.range_text}")
            is_release = not value and (control.takes is None or control.is_nudge)
            if not is_release:
                check(change := Change(control, value))
                self.post(change)

    def post(self, change: Change) -> None:
        with self._lock:
            change = self._added_up(change)
            in_order = change.control.is_action or change.value is FLIP
            in_order &= len(self._waiting) < _MOST_IN_ORDER and not isinstance(change.value, Share)
            self._run += in_order
            self._waiting.pop((self._run, change.control), None)
            self._waiting[self._run, change.control] = change
            self._run += in_order
        self._wake()

    def _added_up(self, change: Change) -> Change:
        """Take in the same nudge if that came last, so that a fast encoder never lags."""
        control, last = change.control, next(reversed(self._waiting.values()), None)
        if isinstance(last, Change) and last.control is control and "/nudge" in control.address:
            assert isinstance(control.takes, Number)
            if control.takes.limit.clamp(total := last.value + change.value) == total:
                self._waiting.popitem()
                return Change(control, total)
        return change

    def _post_cell(self, values: Sequence[Any]) -> None:
        if len(values) not in (2, 3):
            raise InputError("it takes X, Y, and 1 to draw or 0 to erase")
        x, y = (limits.COORDINATE.check(_coordinate(each)) for each in values[:2])
        alive = is_on(values[2]) if values[2:] else True
        with self._lock:
            cells = self._waiting.setdefault((self._run, addresses.CELL), {})
            assert isinstance(cells, dict)
            cells[x, y] = alive
        self._wake()

    def take_stop(self, studio: Studio) -> list[Change]:
        """Return the oldest stop or pause, if any, and drop what would have played before it.

        A pause comes with the last /seek, which says where it pauses.
        """
        with self._lock:
            before: dict[tuple[int, Hashable], Change] = {}
            for key, change in self._waiting.items():
                if isinstance(change, Change):
                    if stopping.stops(studio, change.control, change.value):
                        break
                    before[key] = change
            else:
                return []
            del self._waiting[key]
            for key, passed in before.items():
                if (address := passed.control.address) in stopping.PLAYS:
                    del self._waiting[key]
                else:
                    control = addresses.CONTROLS[stopping.SILENT.get(address, address)]
                    self._waiting[key] = Change(control, passed.value, is_passed=True)
        seeks = [each for each in before.values() if each.control.address == "/seek"]
        return [*seeks[-1:], change] if change.control.address == "/pause" else [change]

    def take(self, voices_wait: bool = False) -> Request | None:
        """Return the oldest, unless `voices_wait` and it changes a voice."""
        with self._lock:
            for key, oldest in self._waiting.items():
                of_voice = isinstance(oldest, Change) and oldest.control.voice is not None
                return None if voices_wait and of_voice else self._waiting.pop(key)
            return None


def _checked(control: Control, value: Any) -> Any:
    try:
        return control.checked(value)
    except InputError as error:
        if isinstance(value, float) and 0 <= value <= 1:
            raise InputError(
                f"{error}. A fader from 0 to 1 sends to {addresses.FADER}{control.address}"
            ) from None
        raise


def _faded(control: Control, value: Any) -> Any:
    value = native(value)
    share = _SHARE.check(real(int(value) if isinstance(value, bool) else value, _SHARE.name))
    if control.is_nudge:
        return control.pressed if is_on(share) else 0
    return is_on(share) if control.is_button else Share(share)


def _coordinate(value: Any) -> int:
    what = "a coordinate"
    return round(real(value, what)) if isinstance(native(value), float) else whole(value, what)
