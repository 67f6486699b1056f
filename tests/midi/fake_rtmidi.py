"""The MIDI systems that cannot be run here, behind a fake of either binding.

It behaves as RtMidi.cpp, python-rtmidi's _rtmidi.pyx, supriya-midi's core.py and the kernel's
seq_clientmgr.c do.
"""

import threading
from collections import deque
from dataclasses import dataclass, field
from itertools import count
from types import SimpleNamespace

_handles = count(1)


@dataclass(eq=False)
class Device:
    """It has a port each way."""

    name: str
    address: str = "128:0"
    held: bool = False
    handle: int = field(default_factory=lambda: next(_handles))
    heard: list = field(default_factory=list)


class System:
    def __init__(self, api, is_supriya):
        self.api, self.is_supriya = api, is_supriya
        self.devices, self.clients = [], []
        self.leaves_during_listing = None
        self.before_listing = lambda: None
        self._first_thread, self._notified = None, []

    def plug(self, *arguments, **options):
        self.devices.append(device := Device(*arguments, **options))
        return device

    def play(self, device, message):
        for client in self.clients:
            if client.inputs and client.device is device:
                client.queue.append((list(message), 0.0))

    def seen(self):
        """CoreMIDI's list is brought up to date only on the thread that made the first client."""
        if self.api != "core" or threading.current_thread() is self._first_thread:
            self._notified = self.devices.copy()
        return self._notified

    def full_name(self, number):
        device = self.seen()[number]
        return device.name + {"winmm": f" {number}", "alsa": f" {device.address}"}.get(self.api, "")

    def module(self):
        def client(inputs):
            def make(api, name, queue_size_limit=1024):
                self._first_thread = self._first_thread or threading.current_thread()
                self.clients.append(made := Client(self, name, inputs))
                return made

            return make

        return SimpleNamespace(
            MidiIn=client(True),
            MidiOut=client(False),
            RtMidiError=RtMidiError,
            get_api_name=lambda number: self.api,
            **{"get_compiled_apis" if self.is_supriya else "get_compiled_api": lambda: [1]},
        )

    def core_midi(self):
        def endpoint(number):
            return self.seen()[number.value].handle

        return SimpleNamespace(MIDIGetSource=endpoint, MIDIGetDestination=endpoint)

    def read_text(self, *_):
        """Return /proc/asound/seq/clients."""
        lines = ["Client info", "  cur  clients : 3", ""]
        for client in self.clients:
            lines.append(f'Client {client.number:3} : "{client.name}" [User Legacy]')
            if client.label:
                lines.append(f'  Port   0 : "{client.label}" (R-e-) [In]')
            if client.device in self.devices:
                way = "Connected From" if client.inputs else "Connecting To"
                lines.append(f"    {way}: 14:0[r:0], {client.device.address}")
        return "\n".join(lines)


class RtMidiError(Exception):
    pass


class Client:
    def __init__(self, system, name, inputs):
        self.system, self.name, self.inputs = system, name, inputs
        self.number, self.queue = 200 + next(_handles), deque()
        self.device = self.label = self._callback = None
        self._opened = self._in_error = False

    def set_error_callback(self, callback):
        self._callback = callback

    def _error(self, text):
        """A callback that raises leaves the flag up, so no later error is reported."""
        if not self._callback:
            raise RtMidiError(text)
        if not self._in_error:
            self._in_error = True
            self._callback(0, text, None)
            self._in_error = False

    def ignore_types(self, timing=True):
        self._ignores_clock = timing

    def get_port_count(self):
        self.system.before_listing()
        return len(self.system.seen())

    def get_port_name(self, number, *encoding):
        system = self.system
        assert not (encoding and system.is_supriya)
        if system.leaves_during_listing in system.devices:
            system.devices.remove(system.leaves_during_listing)
        if number >= len(system.seen()):
            self._error(f"getPortName: the 'portNumber' argument ({number}) is invalid.")
            return "" if system.is_supriya else None
        usual = {"winmm": "latin1", "core": "macroman"}.get(system.api, "utf-8")
        name = system.full_name(number)
        return name if system.is_supriya else name.encode().decode(*encoding or [usual])

    def open_port(self, number, label):
        assert not self._opened, "Port already opened."
        self._opened, device = True, self.system.seen()[number]
        ours = any((c.device, c.inputs) == (device, self.inputs) for c in self.system.clients)
        if self.system.api == "winmm" and (device.held or ours):
            self._error("openPort: error creating Windows MM MIDI output port.")
        else:
            self.device, self.label = device, label

    def open_virtual_port(self, label):
        if self.system.api == "winmm":
            raise NotImplementedError("Virtual ports are not supported")
        self.label = label

    def send_message(self, message):
        if self.device in self.system.devices:
            self.device.heard.append(bytes(message))
        elif self.system.api == "winmm":
            self._error("MidiOutWinMM::sendMessage: error sending MIDI message.")

    def get_message(self):
        while self.queue:
            event = self.queue.popleft()
            if not (self._ignores_clock and event[0] == [0xF8]):
                return event
        return None

    def close_port(self):
        self.device, self._opened = None, False

    def delete(self):
        self.system.clients.remove(self)
