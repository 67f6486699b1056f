"""Launch quantisation: while music plays, some changes wait for the next bar line."""

from collections.abc import Callable
from typing import NamedTuple

from lifemusic.playback.lookahead import Mode
from lifemusic.playback.player import Player
from lifemusic.studio.transport import Transport
from lifemusic.theory import timing

_EARLY_S = 0.25  # A change is made this long before its bar line, so that its notes are ready.
_LATEST_S = 0.02  # One that comes later than this before it waits for the next.


class _Change(NamedTuple):
    label: str
    make: Callable[[], object]
    afresh: bool
    place: int | None


class Launcher:
    """The changes that wait for a bar line. A later one replaces an earlier of the same kind."""

    def __init__(self, transport: Transport, player: Player) -> None:
        self._transport, self._player = transport, player
        self._changes: dict[str, _Change] = {}

    @property
    def waiting(self) -> str | None:
        """The labels of the waiting changes, as one line."""
        return ", ".join(each.label for each in self._changes.values()) or None

    def is_waiting(self, kind: str) -> bool:
        return kind in self._changes

    @property
    def place(self) -> int | None:
        """The place of the card that is about to be launched."""
        return next((c.place for c in self._changes.values() if c.place is not None), None)

    @property
    def _has_bars(self) -> bool:
        transport = self._transport
        is_running = transport.playing not in (None, Mode.ONCE) and not transport.waiting
        return is_running and self._player.position() is not None

    def at_next_bar(
        self,
        kind: str,
        label: str,
        make: Callable[[], object],
        afresh: bool = False,
        place: int | None = None,
    ) -> None:
        """Call `make` for the next bar line, or at once if no music plays.

        With `afresh`, the generation starts again from its first column there.
        """
        self._changes.pop(kind, None)
        self._changes[kind] = _Change(label, make, afresh, place)
        self.update()

    def cancel(self) -> bool:
        """Drop the waiting changes, and return whether there were any."""
        waiting, self._changes = self._changes, {}
        return bool(waiting)

    def cancel_launch(self) -> None:
        self._changes.pop("launch", None)

    def update(self) -> None:
        if not self._changes:
            return
        if self._has_bars and (heard := self._player.position()):
            tick_s = timing.tick_seconds(self._player.clock.bpm(heard.tick))
            sent = heard.tick + (self._player.output.lead_s + _LATEST_S) / tick_s
            bar_line = heard.clip.context.next_bar_line(int(sent) + 1)
            if (bar_line - sent) * tick_s > _EARLY_S:
                return
            self._transport.change_at(bar_line, any(c.afresh for c in self._changes.values()))
        elif self._transport.playing is None:
            self.cancel_launch()  # The music was stopped first.
        self.make_now()

    def make_now(self) -> None:
        while self._changes:
            self._changes.pop(next(iter(self._changes))).make()
