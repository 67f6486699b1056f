"""Reconnecting the remembered devices as the window opens. Flags win over them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from lifemusic.errors import InputError, LifeMusicError
from lifemusic.midi import ports
from lifemusic.playback.clocks.clock import Clock, ClockSpec
from lifemusic.playback.clocks.table import clock_from
from lifemusic.playback.devices import DeviceConfig, Devices
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.playback.outputs.silent import Silent
from lifemusic.playback.outputs.table import OUTPUTS, output_named
from lifemusic.studio.devices import remembered
from lifemusic.studio.devices.remembered import Remembered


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
            self._connect(remembered.load(), devices.config)
        except InputError as error:
            self._remarks.append(str(error))

    @property
    def remark(self) -> str:
        missing = self._missing.items()
        gone = [f"the port {name} is not there, so {' and '.join(each)}" for name, each in missing]
        return "; ".join([*gone, *self._remarks])

    def _connect(self, before: Remembered, flags: DeviceConfig) -> None:
        devices, router = self._devices, self._devices.router
        if before.output and flags.output.kind is OUTPUTS[0]:
            with self._or_else(before.output, "the built-in synth plays"):
                devices.set_output(self._output(before.output))
                self.has_output = True
        flagged = router.routes
        for voice, name in before.routes.items():
            if flags.output.kind is not Silent and voice.casefold() not in flags.routes:
                with self._or_else(name, f"the route of {voice} is left out"):
                    devices.set_route(voice, self._output(name))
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
                devices.inputs.use_for_clock(clock.input_port)
                self.clock = clock, before.send_clock and not clock.leader

    def _output(self, name: str) -> OutputSpec:
        spec = output_named(name, self._api)
        if spec.kind.is_port and spec.target:
            return replace(spec, target=self._port(spec.target, inputs=False))
        return spec

    def _port(self, name: str, inputs: bool) -> str:
        if found := ports.found_again(name, ports.names(self._api, inputs)):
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
