"""The latency that the user gives for a device: reading it, and finding whose it is."""

import re
from collections.abc import Collection, Mapping

from lifemusic.errors import InputError, within
from lifemusic.limits import LATENCY_MS
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.playback.outputs.router import Router
from lifemusic.playback.outputs.table import output_name

Latencies = Mapping[OutputSpec | None, int]
"""Milliseconds for each output that is named. None stands for the main one."""


def parse_latency(text: str) -> int:
    """Read 150 or 150 ms."""
    if match := re.fullmatch(r"([-+]?\d{1,30})(\.0*)?\s*(ms)?", text.strip().lower()):
        return LATENCY_MS.check(int(match[1]))
    raise InputError(f"{text[:40]!r} is not a latency; write whole milliseconds, like 150")


class FlaggedLatencies:
    """Those of --latency. Each waits until its output is open, as only that knows the device."""

    def __init__(self, latencies: Latencies, outputs: Collection[OutputSpec]) -> None:
        """Refuse a latency for an output that is not one of `outputs`. This may block."""
        self._waiting: dict[OutputSpec | None, int] = {}
        used = [each.kind.in_full(each) for each in outputs] if any(latencies) else []
        for named, milliseconds in latencies.items():
            with within("--latency"):
                spec = named and named.kind.in_full(named)
                if spec and spec not in used:
                    known = ", ".join(dict.fromkeys(map(output_name, used)))
                    raise InputError(f"{output_name(spec)} is not in use; name one of: {known}")
            self._waiting[spec] = milliseconds

    def apply(self, router: Router) -> None:
        for spec in list(self._waiting):
            outputs = (o for o in router.outputs if (o.is_for(spec) if spec else o is router.main))
            if device := next((each.device for each in outputs), None):
                router.latencies_ms = {**router.latencies_ms, device: self._waiting.pop(spec)}
