"""Messages and progress bars on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from lifemusic.text import printable

_BAR_DELAY_S = 0.4


def say(text: str) -> None:
    with suppress(OSError):
        print("lifemusic:", printable(text), file=sys.stderr, flush=True)


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a progress callback, which shows a bar in a terminal if the work takes long."""
    due_s, bar = time.perf_counter() + _BAR_DELAY_S, None
    with ExitStack() as stack:

        def report(fraction: float) -> None:
            nonlocal bar, due_s
            if time.perf_counter() < due_s or not sys.stderr.isatty():
                return
            if bar is None:
                import rich.console
                import rich.progress as rp

                columns = rp.BarColumn(), rp.TaskProgressColumn(), rp.TimeElapsedColumn()
                console = rich.console.Console(stderr=True)
                bar = rp.Progress(
                    rp.SpinnerColumn(), title, *columns, console=console, transient=True
                )
                stack.enter_context(bar).add_task(title, total=1)
            bar.update(bar.task_ids[0], completed=fraction)
            due_s = time.perf_counter() + 0.05

        yield report
