"""devices.toml: the devices last chosen in the window, and reconnecting them. Flags win over it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import platformdirs

from lifemusic.errors import InputError, LifeMusicError, check_keys
from lifemusic.formats import files, toml_text
from lifemusic.limits import LATENCY_MS
from lifemusic.midi import port_names, ports
from lifemusic.playback.clocks.clock import Clock, ClockSpec
from lifemusic.playback.clocks.table import clock_from
from lifemusic.playback.devices import DeviceConfig, Devices
from lifemusic.playback.outputs.output import OutputSpec, Silent
from lifemusic.playback.outputs.table import OUTPUTS, output_named

_HEADING = """\
# What was chosen in lifemusic's window. Flags win over it, and `lifemusic play` ignores it.
# An output is synth, virtual, silent, a SoundFont's path or a MIDI port's name.
"""


@dataclass(frozen=True)
class Remembered:
    """The contents of devices.toml, a field for each key."""

    output: str | None = None
    midi_in: str | None = None
    clock: str = ClockSpec().kind
    clock_in: str | None = None
    clock_options: tuple[str, ...] = ()
    send_clock: bool = False
    routes: Mapping[str, str] = field(default_factory=dict)
    latency_ms: Mapping[str, int] = field(default_factory=dict)


def path() -> Path:
    return platformdirs.user_config_path("lifemusic", appauthor=False) / "devices.toml"


def _check(key: str, value: Any) -> None:
    if key == "send_clock":
        fits, wanted = isinstance(value, bool), "true or false"
    elif key == "clock_options":
        fits, wanted = isinstance(value, list) and all(map(_is_name, value)), "a list of names"
    elif key == "routes":
        fits = isinstance(value, dict) and all(map(_is_name, [*value, *value.values()]))
        wanted = "a table of voices and outputs"
    elif key == "latency_ms":
        fits = isinstance(value, dict) and all(map(_is_latency, value.values()))
        wanted = f"a table of devices and whole numbers from 0 to {LATENCY_MS.high}"
    else:
        fits, wanted = _is_name(value), "a name in quotes"
    if not fits:
        raise InputError(f"{key} must be {wanted}")


def _is_name(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_latency(value: object) -> bool:
    return type(value) is int and LATENCY_MS.clamp(value) == value


def load() -> Remembered:
    """Read the file. A missing one gives the defaults, and a damaged one raises an error."""
    try:
        if not path().exists():
            return Remembered()
        table = toml_text.parsed(files.exact_text(files.read_bytes(path())))
        check_keys(table, [each.name for each in fields(Remembered)])
        for key, value in table.items():
            _check(key, value)
    except (LifeMusicError, OSError, RecursionError, ValueError) as error:
        raise InputError(
            f"{path()} cannot be used ({error}); mend it, or choose the devices again"
        ) from None
    table["clock_options"] = tuple(table.get("clock_options", ()))
    return Remembered(**table)


def update(change: Callable[[Remembered], Remembered]) -> None:
    """Apply a change to the file as it is now, so that another window's choices are kept."""
    try:
        before = load()
    except InputError:
        before = Remembered()
    table = {key: value or None for key, value in vars(change(before)).items()}
    inner = {key: table.pop(key) for key in ("routes", "latency_ms")}
    text = toml_text.table_text(_HEADING, table)
    for key, entries in inner.items():
        if entries:
            spelled = {toml_text.key_text(name): value for name, value in entries.items()}
            text += toml_text.table_text(f"\n[{key}]", spelled)
    try:
        files.write_bytes(path(), text.encode(errors="replace"))
    except LifeMusicError as error:
        raise LifeMusicError(f"this choice is in use, but is not remembered: {error}") from None


def flags_choose_clock(config: DeviceConfig) -> bool:
    return config.send_clock or config.clock.spec != ClockSpec()


class Recall:
    """The result of reconnecting. Making one may block, and leaves out what cannot be opened."""

    def __init__(self, devices: Devices) -> None:
        self._devices, self._api = devices, devices.config.output.midi_api
        self.has_output = False
        """Whether the main output is a remembered one."""
        self.clock: tuple[Clock, bool] | None = None
        """The remembered clock, with its input open, and whether to send clock."""
        self._remarks: list[str] = []
        self._missing: dict[str, list[str]] = {}  # By port: what is done without it.
        try:
            self._connect(load(), devices.config)
        except InputError as error:
            self._remarks.append(str(error))

    @property
    def remark(self) -> str:
        missing = self._missing.items()
        gone = [f"the port {name} is not there, so {' and '.join(each)}" for name, each in missing]
        return "; ".join([*gone, *self._remarks])

    def _connect(self, before: Remembered, flags: DeviceConfig) -> None:
        devices, router = self._devices, self._devices.router
        router.latencies_ms = {**before.latency_ms, **router.latencies_ms}
        if before.output and flags.output.kind is OUTPUTS[0]:
            with self._or_else(before.output, "the built-in synth plays"):
                devices.set_output(self._output(before.output))
                self.has_output = True
        flagged = router.routes
        for voice, name in before.routes.items():
            if flags.output.kind is not Silent and voice.casefold() not in flags.routes:
                with self._or_else(name, f"the route of {voice} is left out"):
                    devices.change_routes({voice: self._output(name)})
        recalled = {voice: each for voice, each in router.routes.items() if voice not in flagged}
        router.assign(router.main, {**recalled, **flagged})  # The later of two routes counts.
        if before.midi_in and flags.midi_in is None:
            with self._or_else(before.midi_in, "there is no MIDI input"):
                devices.set_keyboard(self._port(before.midi_in, inputs=True))
        spec = ClockSpec(before.clock, before.clock_in, before.clock_options)
        if (spec != ClockSpec() or before.send_clock) and not flags_choose_clock(flags):
            with self._or_else(spec.source or spec.kind, "the internal clock is used"):
                source = spec.source and self._port(spec.source, inputs=True)
                clock = clock_from(spec._replace(source=source))
                devices.set_clock_input(clock.input_port)
                self.clock = clock, before.send_clock and not clock.leader

    def _output(self, name: str) -> OutputSpec:
        spec = output_named(name, self._api)
        if spec.kind.is_port and spec.target:
            return replace(spec, target=self._port(spec.target, inputs=False))
        return spec

    def _port(self, name: str, inputs: bool) -> str:
        if found := port_names.found_again(name, ports.names(self._api, inputs)):
            return found
        raise _MissingError

    @contextmanager
    def _or_else(self, name: str, instead: str) -> Iterator[None]:
        try:
            yield
        except _MissingError:
            self._missing.setdefault(name, []).append(instead)
        except LifeMusicError as error:
            self._remarks.append(f"{instead}, as {name} cannot be used ({error})")


class _MissingError(Exception):
    """A remembered port is not there."""
