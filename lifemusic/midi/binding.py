"""RtMidi, from python-rtmidi where that is installed, and otherwise from supriya-midi."""

import threading
from collections.abc import Callable
from typing import Any

from lifemusic.errors import LifeMusicError
from lifemusic.midi import jack

_QUEUE = 8192  # Messages that an input keeps until they are read.
_reported = threading.local()


class DriverError(Exception):
    """RtMidi reported an error or a warning."""


def _note_error(kind: object, text: str, data: object) -> None:
    """RtMidi's error callback. If it raised, supriya-midi would report no later error."""
    _reported.text = text


def checked(function: Callable[..., Any], *arguments: object) -> Any:
    """Call a method of a client, and raise what RtMidi reported meanwhile."""
    _reported.text = None
    result = function(*arguments)
    if _reported.text:
        raise DriverError(_reported.text)
    return result


class Binding:
    """One interface to python-rtmidi and supriya-midi."""

    def __init__(self) -> None:
        jack.library()
        try:
            import rtmidi as module
        except ImportError as first:
            try:
                import supriya_midi as module
            except ImportError as second:
                raise LifeMusicError(_how_to_install(first, second)) from None
            self.is_supriya, numbers = True, module.get_compiled_apis()
        else:
            self.is_supriya, numbers = False, module.get_compiled_api()
        self._module = module
        self.systems: dict[str, Any] = {module.get_api_name(each): each for each in numbers}

    def client(self, system: str, name: str, inputs: bool) -> Any:
        module, number = self._module, self.systems[system]
        try:
            client = module.MidiIn(number, name, _QUEUE) if inputs else module.MidiOut(number, name)
        except (module.RtMidiError, RuntimeError) as error:
            raise DriverError(str(error)) from None
        client.set_error_callback(_note_error)
        if inputs:
            client.ignore_types(timing=False)
        return client

    def port_name(self, client: Any, number: int) -> str:
        """Return a port's name, or '' if the port has just left or its name is not text."""
        try:
            # RtMidi gives UTF-8 everywhere, which python-rtmidi has to be told.
            return client.get_port_name(number, *([] if self.is_supriya else ["utf-8"])) or ""
        except UnicodeError:
            return ""


def _how_to_install(*errors: ImportError) -> str:
    if any("libasound" in str(error) for error in errors):
        return "MIDI ports need ALSA's library; install it (apt install libasound2)"
    for error in errors:
        if not isinstance(error, ModuleNotFoundError):
            return f"the MIDI library cannot be loaded ({error}); install lifemusic again"
    return "MIDI ports need python-rtmidi or supriya-midi; in lifemusic's folder run: pip install ."
