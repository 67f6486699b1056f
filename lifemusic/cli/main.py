"""The entry point: runs a command, and turns every way that it can end into an exit code."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from lifemusic.errors import InputError, LifeMusicError, LifeMusicWarning
from lifemusic.runtime import compiling, log


def main(argv: Sequence[str]) -> int:
    from lifemusic.cli.messages import say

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
    from lifemusic.playback import warmup

    memory.set_max_memory(getattr(args, "max_memory", None) or memory.DEFAULT_MB)
    plays = args.command in ("play", arguments.WINDOW)
    getattr(live if plays else commands, args.command)(args)
    sys.stdout.flush()
    warmup.compile_the_rest()


def _end(number: int, _: object) -> NoReturn:
    raise SystemExit(128 + number)


def _raise_again(lost: Any) -> None:
    """Python drops what is raised inside a callback from C, as when numba compiles."""
    if isinstance(lost.exc_value, SystemExit):
        threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()


def _report_thread(died: threading.ExceptHookArgs) -> None:
    """Our own threads report to their owners. This is for any other."""
    from lifemusic.cli.messages import say

    if died.exc_value:
        say(log.explained(died.exc_value))


def run() -> NoReturn:
    """Signals end the program through its `finally` blocks, which release the notes."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):
            signal.signal(number, _end)
    sys.unraisablehook, threading.excepthook = _raise_again, _report_thread
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin at start-up.
    with suppress(AttributeError):
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        code = main(sys.argv[1:])
    except SystemExit as end:
        code = int(end.code or 0)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(code)  # A worker may be in the middle of compiling, which cannot be interrupted.
