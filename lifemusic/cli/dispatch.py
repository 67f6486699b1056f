"""Runs a command, and turns every way that it can end into an exit code."""

import os
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from lifemusic.cli import signals
from lifemusic.cli.messages import say
from lifemusic.errors import InputError, LifeMusicError, LifeMusicWarning
from lifemusic.runtime import compiling, log


def main(argv: Sequence[str]) -> int:
    """Run a command within this process, and return its exit code."""
    compiling.announce = say
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("always", LifeMusicWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            _dispatch(argv)
    except LifeMusicError as error:
        say(str(error))
        return 2 if isinstance(error, InputError) else 1
    except BrokenPipeError:
        pass
    except MemoryError:
        say("this machine ran out of memory; lower --max-memory, or use a smaller pattern")
        return 1
    except OSError as error:
        say(f"cannot write {error.filename or 'the output'}: {error.strerror}; check the disk")
        return 1
    except Exception as error:
        if not signals.received:  # A library may make its own error of an interrupted import.
            say(log.explained(error))
        return 1
    return 0


def _dispatch(argv: Sequence[str]) -> None:
    from lifemusic.cli import arguments

    args = arguments.parse(argv)
    if getattr(args, "version", False):
        from importlib.metadata import version

        print(f"lifemusic {version('lifemusic')}", flush=True)
        return
    from lifemusic.cli import commands, live
    from lifemusic.life import memory

    memory.set_max_memory(getattr(args, "max_memory", None) or memory.DEFAULT_MB)
    plays = args.command in ("play", arguments.WINDOW)
    getattr(live if plays else commands, args.command)(args)
    sys.stdout.flush()


def _report_thread(died: threading.ExceptHookArgs) -> None:
    """Print an uncaught error of a library's thread. Our own threads have error callbacks."""
    if died.exc_value:
        say(log.explained(died.exc_value))


def _open_closed_streams() -> None:
    """Open closed standard streams on the null device, so that no file takes their descriptors."""
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(number, "w", errors="backslashreplace", closefd=False))


def run() -> NoReturn:
    _open_closed_streams()
    threading.excepthook = _report_thread
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin at start-up.
    with suppress(AttributeError):
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            signals.install()
            code = main(sys.argv[1:])
        finally:
            signals.finished = True
    except SystemExit as end:
        code = int(end.code or 0)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    signals.leave(code)
