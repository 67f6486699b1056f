"""The entry point. It installs a Ctrl-C handler before it imports anything else."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn


def main(argv: Sequence[str]) -> int:
    """Run a command within this process, and return its exit code."""
    from lifemusic.cli import dispatch

    return dispatch.exit_code(argv)


def run() -> NoReturn:
    """Run the command line as the whole of this process."""
    try:
        import signal

        signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    except KeyboardInterrupt:
        os._exit(130)
    from lifemusic.cli import dispatch

    dispatch.run()
