"""The playhead's route: which column of its strip a voice reads at which tick."""

from bisect import bisect_left

from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.step import Playhead
from lifemusic.theory.timing import Context

Route = list[tuple[int, Playhead]]
"""The tick of each step, and where the playhead is then."""


def one_lap(columns: range, direction: str) -> list[Playhead]:
    """Return the playheads of one pass. A bounce goes there and back, and plays each end once."""
    heading = -1 if direction == "backward" else 1
    column, lap = columns.stop - 1 if heading < 0 else columns.start, []
    for _ in range(len(columns) + max(len(columns) - 2, 0) * (direction == "bounce")):
        lap.append(Playhead(column, heading))
        if column + heading not in columns:
            heading = -heading
        column += heading
    return lap


def leading_route(voice: ResolvedVoice, lap: list[Playhead], tick: int) -> Route:
    """Return the first voice's route through a generation that starts at a tick."""
    heads = (Playhead(x, way, n) for n in range(voice.settings.repeats) for x, way, _ in lap)
    return [(tick + i * voice.step_ticks, head) for i, head in enumerate(heads)]


def looping_route(
    voice: ResolvedVoice, lap: list[Playhead], context: Context, tick: int, end_tick: int
) -> Route:
    """Return another voice's route. Its place in its loop depends on the tick alone."""
    step, origin = voice.step_ticks, context.origin_tick
    return [
        (at, lap[(at - origin) // step % len(lap)])
        for at in (range(tick - (tick - origin) % step, end_tick, step) if lap else ())
        if tick <= voice.onset(context, at) < end_tick
    ]


def steps_before(route: Route, playhead: Playhead, direction: str) -> int:
    """Return how many steps of the first voice's route come before a playhead."""

    def order(head: Playhead) -> tuple[int, bool, int]:
        heading = {"forward": 1, "backward": -1}.get(direction, head.heading)
        return head.lap, heading < 0, head.column * heading

    return bisect_left(route, order(playhead), key=lambda step: order(step[1]))
