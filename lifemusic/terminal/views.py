"""Playing without a window: animated in a terminal, or as plain lines in a pipe."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from lifemusic.control.remote import Remote
from lifemusic.errors import LifeMusicError
from lifemusic.music.clip import Clip
from lifemusic.playback.lookahead import Mode
from lifemusic.runtime import halting
from lifemusic.terminal.lines import described

Draw = Callable[[Clip, float | None, str], None]
"""Shows a clip, the tick that is being heard if any, and a line of status."""

_FRAME_S = 0.02
_SILENT_GENERATION_S = 0.1
_NOTICE_S = 5
_TAKE_SCREEN, _GIVE_SCREEN_BACK = b"\x1b[?1049h\x1b[?25l", b"\x1b[?1049l\x1b[?25h"


def in_terminal() -> bool:
    return bool(sys.stdout and sys.stdout.isatty()) and os.environ.get("TERM") != "dumb"


def _in_background() -> bool:
    if sys.platform != "win32":
        with suppress(OSError):
            return os.tcgetpgrp(sys.stdout.fileno()) != os.getpgrp()
    return False


@contextmanager
def _screen() -> Iterator[Draw]:
    """Take over the terminal, and give it back on every way out, and while suspended."""
    from rich.console import Console
    from rich.live import Live

    from lifemusic.terminal.picture import picture

    console, shown, given_back = Console(), None, False
    unicode, terminal = console.encoding.startswith("utf"), sys.stdout.fileno()

    def take_again() -> None:
        nonlocal shown, given_back
        if given_back and not _in_background():
            os.write(terminal, _TAKE_SCREEN)
            shown, given_back = None, False

    @contextmanager
    def give_back() -> Iterator[None]:
        """Restore the terminal while suspended. It bypasses `sys.stdout`, which may be in use."""
        nonlocal given_back
        if not given_back:
            os.write(terminal, _GIVE_SCREEN_BACK)
        given_back = True
        yield
        take_again()

    live = Live(console=console, screen=True, auto_refresh=False, redirect_stderr=False)

    def draw(clip: Clip, tick: float | None, status: str) -> None:
        nonlocal shown
        take_again()
        step = None if tick is None else clip.parts[0].step_at(tick)
        frame = clip, step, f"{status}  Ctrl-C stops.", console.size
        if frame != shown and not given_back:
            shown = frame
            live.update(picture(*frame, unicode), refresh=True)

    with halting.holding(halting.pauses, give_back), live:
        yield draw


def _paced(clips: Iterable[Clip]) -> Iterator[Clip]:
    due_s = 0.0
    for clip in clips:
        time.sleep(max(due_s - time.perf_counter(), 0))
        due_s = max(due_s, time.perf_counter() - _SILENT_GENERATION_S / 4) + _SILENT_GENERATION_S
        yield clip
    time.sleep(_SILENT_GENERATION_S)


def animate(clips: Iterable[Clip]) -> None:
    """Show ten generations a second, with no sound."""
    if not in_terminal():
        for clip in _paced(clips):
            print(described(clip), flush=True)
        return
    with _screen() as draw:
        for clip in _paced(clips):
            draw(clip, None, "Silent.")


def _frames(remote: Remote) -> Iterator[None]:
    """Start playing, and yield after each update until the music ends or fails."""
    studio = remote.studio
    studio.play(Mode.SONG if studio.document.song.form else Mode.ON)
    while not remote.finished:
        before = studio.notices.latest
        remote.update()
        is_the_cause = remote.finished and studio.notices.latest is not before
        if studio.notices.latest.error and (is_the_cause or not remote.used):
            raise LifeMusicError(studio.notices.latest.text)
        yield
        time.sleep(_FRAME_S)


def perform(remote: Remote, warn: Callable[[str], None], status: Callable[[float], str]) -> None:
    """Play a remote's Studio to its end. `status` gives the line to show for a tempo."""
    studio, clip = remote.studio, None
    if not in_terminal():
        _print_as_heard(remote, warn)
        return
    with _screen() as draw:
        for _ in _frames(remote):
            recent = studio.notices.age_s < _NOTICE_S and studio.notices.latest.text
            waiting = studio.launcher.waiting and f"At the next bar: {studio.launcher.waiting}."
            waiting = studio.player.clock.waiting_for if studio.transport.waiting else waiting
            if heard := studio.transport.position:
                clip, tick = heard.clip, None if studio.transport.waiting else heard.tick
                line = status(clip.context.bpm if remote.used else studio.document.song.bpm)
                if clip.placement and studio.transport.loops_section:
                    line = f"Looping {clip.placement.entry}. {line}"
                draw(clip, tick, studio.connections.problem or waiting or recent or line)
            elif clip and not (studio.mode or remote.finished):
                state = "Paused" if studio.transport.paused else "Stopped"
                draw(clip, None, recent or f"{state}; /play goes on.")


def _print_as_heard(remote: Remote, warn: Callable[[str], None]) -> None:
    studio = remote.studio
    lines: dict[int, str] = {}  # Each clip's, by its tick, until it is heard.
    problem, notice = None, studio.notices.latest
    printed: deque[tuple[int, str]] = deque(maxlen=64)  # Every change makes a song's clips again.

    def keep(clip: Clip) -> None:
        for later in [tick for tick in lines.copy() if tick > clip.state.tick]:
            lines.pop(later, None)  # The song has gone another way.
        lines[clip.state.tick] = described(clip)

    def print_until(last: float) -> None:
        for tick in sorted(lines.copy()):
            if tick <= last and (line := lines.pop(tick, None)) and (tick, line) not in printed:
                printed.append((tick, line))
                print(line, flush=True)

    studio.player.lookahead.on_clip = keep
    for _ in _frames(remote):
        if not (studio.mode or remote.finished):
            lines.clear()
            printed.clear()
        if heard := studio.transport.position:
            print_until(heard.clip.state.tick)
        if problem != studio.connections.problem:
            problem = studio.connections.problem
            if problem:
                warn(problem)
        if notice is not studio.notices.latest:
            notice = studio.notices.latest
            warn(notice.text)
    print_until(float("inf"))
