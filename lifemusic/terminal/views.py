"""Playing without a window: animated in a terminal, or as plain lines in a pipe."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from lifemusic.errors import LifeMusicError
from lifemusic.music.passage import Passage, step_at
from lifemusic.player.conductor import Mode
from lifemusic.player.easel import Easel
from lifemusic.player.studio import Studio
from lifemusic.terminal.lines import described

Draw = Callable[[Passage, float | None, str], None]
"""Shows a passage, the tick that is being heard if any, and a line of status."""

_FRAME_S = 0.02
_SILENT_GENERATION_S = 0.1
_NOTICE_S = 5


def in_terminal() -> bool:
    return bool(sys.stdout and sys.stdout.isatty()) and os.environ.get("TERM") != "dumb"


@contextmanager
def _screen() -> Iterator[Draw]:
    """Take over the terminal, and give it back on every way out."""
    from rich.console import Console
    from rich.live import Live

    from lifemusic.terminal.picture import picture

    console, shown = Console(), None
    unicode = console.encoding.startswith("utf")
    with Live(console=console, screen=True, auto_refresh=False, redirect_stderr=False) as live:

        def draw(passage: Passage, tick: float | None, status: str) -> None:
            nonlocal shown
            step = None if tick is None else step_at(passage.parts[0].steps, tick)
            frame = passage, step, f"{status}  Ctrl-C stops.", console.size
            if frame != shown:
                live.update(picture(*frame, unicode), refresh=True)
                shown = frame

        yield draw


def _paced(passages: Iterable[Passage]) -> Iterator[Passage]:
    due_s = 0.0
    for passage in passages:
        time.sleep(max(due_s - time.perf_counter(), 0))
        due_s = max(due_s, time.perf_counter() - _SILENT_GENERATION_S / 4) + _SILENT_GENERATION_S
        yield passage
    time.sleep(_SILENT_GENERATION_S)


def animate(passages: Iterable[Passage]) -> None:
    """Show ten generations a second, with no sound."""
    if not in_terminal():
        for passage in _paced(passages):
            print(described(passage), flush=True)
        return
    with _screen() as draw:
        for passage in _paced(passages):
            draw(passage, None, "Silent.")


def _frames(studio: Studio) -> Iterator[None]:
    """Play on, and yield between updates until the end."""
    easel = Easel(studio)
    studio.play(Mode.ON)
    while studio.mode:
        easel.plant()
        studio.update()
        if studio.notice.error:
            raise LifeMusicError(studio.notice.text)
        yield
        time.sleep(_FRAME_S)


def perform(studio: Studio, warn: Callable[[str], None], status: str) -> None:
    """Play a Studio to its end."""
    if not in_terminal():
        _print_as_heard(studio, warn)
        return
    with _screen() as draw:
        for _ in _frames(studio):
            recent = time.perf_counter() < studio.notice.time_s + _NOTICE_S and studio.notice.text
            if heard := studio.transport.position:
                tick = None if studio.rig.waiting else heard.tick
                draw(heard.passage, tick, studio.trouble or recent or status)


def _print_as_heard(studio: Studio, warn: Callable[[str], None]) -> None:
    lines: dict[int, str] = {}  # Each generation's, until it is heard.
    trouble = None

    def keep(passage: Passage) -> None:
        if passage.cue.playhead is None:
            lines[passage.cue.world.generation] = described(passage)

    def print_until(last: float) -> None:
        for generation in sorted(lines.copy()):
            if generation <= last:
                print(lines.pop(generation), flush=True)

    studio.rig.player.on_passage = keep
    for _ in _frames(studio):
        if heard := studio.transport.position:
            print_until(heard.passage.cue.world.generation)
        if trouble != studio.trouble:
            trouble = studio.trouble
            warn(trouble or "connected again")
    print_until(float("inf"))
