"""The entry point. It installs a Ctrl-C handler before it imports anything else."""

import os


def run() -> None:
    """Run the command line as the whole of this process."""
    try:
        import signal

        signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    except KeyboardInterrupt:
        os._exit(130)
    from lifemusic.cli import dispatch

    dispatch.run()
