"""The ways that the process is ended or suspended from outside.

The first signal unwinds the main thread, whose `finally` blocks release the notes and keep the
work. Those that follow must not break that off, so they count only once it seems to have hung.

Python may drop the exception that unwinds: in a finaliser, in a callback from C, or while it folds
the constants of a module that it compiles. So it is raised again whenever it has ceased to exist.
"""

import _thread
import faulthandler
import os
import signal
import socket
import sys
import threading
import time
import weakref
from contextlib import suppress
from types import FrameType
from typing import Any, NoReturn

from lifemusic.runtime import halting

_GRACE_S = 3.0  # After this, another signal ends the process at once.
_PATIENCE_S = 30.0  # After this it ends unasked, as a closed terminal sends no more.
_RELEASE_S = 1.5
_RETRY_S = 0.02
_ENDING = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
    if hasattr(signal, name)
]
_CONSOLE_CLOSING = (2, 5, 6)  # CTRL_CLOSE_EVENT, CTRL_LOGOFF_EVENT and CTRL_SHUTDOWN_EVENT.

received = 0
"""The first signal that asked for the end, if one has."""
_raised: weakref.ref[SystemExit] | None = None
_finished = _suspending = False
_callbacks: list[object] = []  # C code holds their addresses.


class _Exit(SystemExit):
    """Unlike its base, it can have a weak reference."""


def install() -> None:
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach(), warn_on_full_buffer=False)
    threading.Thread(target=_watch, args=[reader], name="signals", daemon=True).start()
    sys.unraisablehook = _let_go
    for number in _ENDING:
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # As by nohup.
            signal.signal(number, _unwind)
    if sys.platform == "win32":
        watch_console()
    elif signal.getsignal(signal.SIGTSTP) != signal.SIG_IGN:
        signal.signal(signal.SIGTSTP, _suspend)


def stop_unwinding() -> None:
    """From now on no signal raises."""
    global _finished
    _finished = True


def leave(code: int) -> NoReturn:
    """End the process, releasing any note that is still on. Any thread may call this."""
    try:
        halting.pause_for_good(_RELEASE_S)
    finally:  # Not `sys.exit`: a worker may be compiling, which cannot be interrupted.
        os._exit(128 + received if received else code)


def _unwind(number: int, frame: FrameType | None) -> None:
    global received
    received = received or number
    is_due = not _finished and (_raised is None or _raised() is None)
    if is_due and not (frame and frame.f_code is _lose_display.__code__):
        raise _new_exit()  # In a variable, its own traceback would keep it alive.


def _new_exit() -> SystemExit:
    global _raised
    _raised = weakref.ref(end := _Exit(128 + received))
    return end


def _let_go(lost: Any) -> None:
    """Say nothing of an exception that Python drops, and leave it in no reference cycle."""
    if lost.exc_value:
        lost.exc_value.__traceback__ = None


def _watch(reader: socket.socket) -> NoReturn:
    """Repeat an exit that was dropped, and end a clean-up that hangs.

    This hears of signals even while the main thread is in C.
    """
    while (first := reader.recv(1)[0]) not in _ENDING:
        pass
    began_s = time.monotonic()
    # This timer needs no GIL, which whatever hangs may be holding.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    faulthandler.dump_traceback_later(_PATIENCE_S + 2 * _RELEASE_S, exit=True, file=nowhere)
    reader.settimeout(_RETRY_S)
    while time.monotonic() < began_s + _PATIENCE_S:
        with suppress(TimeoutError):
            if _raised is not None and _raised() is None:
                _thread.interrupt_main(signal.Signals(first))
                reader.recv(1)  # That is heard here too, and is no second signal.
            if reader.recv(1)[0] in _ENDING and time.monotonic() > began_s + _GRACE_S:
                break
    leave(128 + first)


def _suspend(number: int, _: object) -> None:
    global _suspending
    if _suspending or _finished or received:
        return
    _suspending = True
    try:
        with halting.paused():
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)  # This returns after `fg` or `bg`.
            signal.signal(number, _suspend)
    finally:
        _suspending = False


def watch_console() -> None:
    """Windows ends a process whose console closes when its handler returns, or after 5 s."""
    import ctypes

    def handle(event: int) -> bool:
        if event not in _CONSOLE_CLOSING:
            return False
        _thread.interrupt_main(signal.SIGTERM)
        time.sleep(_GRACE_S)
        leave(128 + signal.SIGTERM)

    windows: Any = ctypes
    _callbacks.append(windows.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint32)(handle))
    windows.WinDLL("kernel32").SetConsoleCtrlHandler(_callbacks[-1], True)


def watch_x_server() -> None:
    import ctypes

    if "DISPLAY" in os.environ:
        with suppress(OSError):
            _callbacks.append(ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(_lose_display))
            ctypes.CDLL("libX11.so.6").XSetIOErrorHandler(_callbacks[-1])


def _lose_display(_: object) -> NoReturn:
    """Xlib exits as soon as this returns or raises, so nothing can be left to unwinding."""
    global _finished
    _finished = True
    try:
        from lifemusic.cli.messages import say

        halting.rescue()
        say("the display has gone; any unsaved work is offered when the window next opens")
    finally:
        leave(1)
