"""Signal handlers: ending and suspending the process with no note left sounding.

The first signal raises SystemExit in the main thread, whose `finally` blocks release the notes and
save the work. Python drops an exception in a finaliser or a callback from C, so a thread repeats
the signal. Repeats and later signals raise nothing while an exception is being handled, and so
cannot interrupt the clean-up.
"""

import _thread
import faulthandler
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from types import FrameType
from typing import Any, NoReturn

from lifemusic.cli.messages import say
from lifemusic.runtime import halting

_GRACE_S = 3.0  # After this, another signal ends the process at once.
_DEADLINE_S = 30.0  # After this it ends anyway: a closed terminal sends no second signal.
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
finished = False
"""Whether the command is over, so that later signals raise nothing."""
_suspending = False
_callbacks: list[object] = []  # C code holds their addresses.


def install() -> None:
    """Handle the signals that end or suspend the process. Call it on the main thread."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach(), warn_on_full_buffer=False)
    threading.Thread(target=_watch, args=[reader], name="signals", daemon=True).start()
    sys.unraisablehook = lambda _: None  # Else a dropped exit would print a traceback.
    for number in _ENDING:
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # As by nohup.
            signal.signal(number, _unwind)
    if sys.platform == "win32":
        watch_console()
    elif signal.getsignal(signal.SIGTSTP) != signal.SIG_IGN:
        signal.signal(signal.SIGTSTP, _suspend)


def leave(code: int) -> NoReturn:
    """End the process, releasing any note that is still on. Any thread may call this."""
    try:
        halting.pause_for_good(_RELEASE_S)
    finally:  # Not `sys.exit`: a worker may be compiling, which cannot be interrupted.
        os._exit(128 + received if received else code)


def _unwind(number: int, frame: FrameType | None) -> None:
    global received
    is_cleaning_up = finished or (received and sys.exception() is not None)
    received = received or number
    if not (is_cleaning_up or (frame and frame.f_code is _lose_display.__code__)):
        raise SystemExit(128 + received)


def _watch(reader: socket.socket) -> NoReturn:
    """Repeat the first signal, and end a clean-up that hangs, even if the main thread is in C."""
    while (first := reader.recv(1)[0]) not in _ENDING:
        pass
    began_s = time.monotonic()
    # This timer needs no GIL, which whatever hangs may be holding.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    faulthandler.dump_traceback_later(_DEADLINE_S + 2 * _RELEASE_S, exit=True, file=nowhere)
    reader.settimeout(_RETRY_S)
    while time.monotonic() < began_s + _DEADLINE_S:
        with suppress(TimeoutError):
            _thread.interrupt_main(signal.Signals(first))
            reader.recv(1)  # The repeat arrives here too, and is no second signal.
            if reader.recv(1)[0] in _ENDING and time.monotonic() > began_s + _GRACE_S:
                break
    leave(128 + first)


def _suspend(number: int, _: object) -> None:
    """Handle Ctrl-Z: release the notes and the terminal, stop, and take them back on resuming."""
    global _suspending
    if _suspending or finished or received:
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
    """Clean up when a Windows console closes. Windows waits for the handler, for up to 5 s."""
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
    """Handle a lost X server: save the work and exit. Xlib allows no unwinding from here."""
    global finished
    finished = True
    try:
        halting.rescue()
        say("the display has gone; any unsaved work is offered when the window next opens")
    finally:
        leave(1)
