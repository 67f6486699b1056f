"""The choice of outputs, input and clock, and the watch for lost devices."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from lifemusic.errors import NoAudioError
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.playback.clocks.clock import Clock, ClockSpec
from lifemusic.playback.clocks.table import clock_from
from lifemusic.playback.devices import Devices
from lifemusic.playback.outputs.output import OutputSpec, Silent
from lifemusic.playback.outputs.router import names_voice, routed
from lifemusic.playback.outputs.table import output_name
from lifemusic.studio.devices import remembered
from lifemusic.studio.devices.remembered import Recall, Remembered, flags_choose_clock
from lifemusic.studio.notices import Notices
from lifemusic.studio.worker import Worker

NO_SOUND = "no audio device was found, so there is no sound; choose a MIDI port, or export"
_POLL_S = 1.0


class Connections:
    """The devices in use. A worker makes each change, and saves it for the next start."""

    def __init__(self, devices: Devices, worker: Worker, notices: Notices) -> None:
        self._devices, self._worker, self._notices = devices, worker, notices
        self._router, self._player, config = devices.router, devices.player, devices.config
        self.problem: str | None = None
        """What is wrong with an output, an input or the clock, for as long as it is."""
        self._device_problem: str | None = None
        self._polled_s = devices.scheduler.now()
        self._to_recall, self._clock_is_flagged = config.remembers, flags_choose_clock(config)
        self._unchecked_routes = [*config.routes]
        self._wanted: OutputSpec | None = None  # The output that is being opened.
        if not all(spec.kind.is_port for spec in config.routes.values()):
            self._submit(self._open_slow_routes)

    @property
    def output(self) -> OutputSpec:
        return self._router.spec

    @property
    def output_name(self) -> str:
        return "starting…" if self._wanted else self._router.name

    @property
    def input_name(self) -> str | None:
        keyboard = self._devices.keyboard
        return keyboard.name if keyboard else None

    @property
    def has_port(self) -> bool:
        return any(output.is_port for output in self._router.outputs)

    @property
    def routed_voices(self) -> list[str]:
        """The name or number in each route."""
        return [*self._router.routes]

    @property
    def latencies_ms(self) -> dict[str, int]:
        """The latency of each device in use, the main output's first."""
        outputs = self._router.outputs
        return {each.device: self._router.latency_ms(each) for each in outputs if each.device}

    def set_latency(self, device: str, milliseconds: int) -> None:
        def change(before: Remembered) -> Remembered:
            latencies = {**before.latency_ms, device: milliseconds}
            return replace(before, latency_ms={name: ms for name, ms in latencies.items() if ms})

        def work() -> None:
            self._router.latencies_ms = {**self._router.latencies_ms, device: milliseconds}
            if self._devices.config.remembers:
                remembered.update(change)

        self._submit(work)

    def route_name(self, voice: ResolvedVoice) -> str | None:
        """Return the name of a voice's own output, if it has one."""
        output = routed(self._router.routes, voice.index, voice.name)
        return output.name if output else None

    def set_output(self, spec: OutputSpec) -> None:
        """Open an output in the background, and go on playing there.

        The window's first call passes the output of its flags. That is not saved as a choice, and
        it connects the remembered devices too.
        """
        opening, self._to_recall = self._to_recall and spec is self._devices.config.output, False
        self._wanted = spec
        if opening:
            self._submit(partial(self._recall, spec), self._recalled)
        else:
            self._submit(partial(self._choose_output, spec))

    def _choose_output(self, spec: OutputSpec) -> None:
        if self._open_output(spec) and spec.kind is not Silent:  # No window should open silent.
            self._remember(output=output_name(self.output))

    def _open_output(self, spec: OutputSpec) -> bool:
        """Open the main output. With no audio device, go on silently and return False."""
        try:
            self._devices.set_output(spec)
        except NoAudioError:
            self._notices.say(NO_SOUND)
            self._devices.set_output(OutputSpec(Silent, midi_api=spec.midi_api))
            return False
        finally:
            if self._wanted is spec:
                self._wanted = None
        return True

    def _recall(self, spec: OutputSpec) -> Recall:
        recall = Recall(self._devices)
        with self._notices.reporting():
            if recall.has_output:
                self._wanted, heard = None, True
            else:
                heard = self._open_output(spec)
            if recall.remark:
                self._notices.warn(recall.remark if heard else f"{recall.remark}; {NO_SOUND}")
        return recall

    def _recalled(self, recall: Recall) -> None:
        if recall.clock:
            self._player.set_clock(*recall.clock)

    def _open_slow_routes(self) -> None:
        """Open the routes of the flags, ports included, so that they keep the flags' order."""
        for voice, spec in self._devices.config.routes.items():
            try:
                self._devices.change_routes({voice: spec})
            except NoAudioError:
                self._notices.warn(
                    f"no audio device was found, so the route of {voice} is left out"
                )

    def set_route(
        self, voice: ResolvedVoice, spec: OutputSpec | None, voices: Sequence[ResolvedVoice]
    ) -> None:
        """Send one of `voices` to an output of its own, or with None to the main one."""
        name = _route_word(voice, voices)
        stale = partial(_replaced_routes, voice=voice, voices=voices, by_route=bool(spec))

        def change(before: Remembered) -> Remembered:
            gone = stale(before.routes)
            routes = {each: to for each, to in before.routes.items() if each not in gone}
            added = {name: output_name(self._router.routes[name].spec)} if spec else {}
            return replace(before, routes=routes | added)

        def work() -> None:
            self._devices.change_routes({name: spec} if spec else {}, stale(self._router.routes))
            if self._devices.config.remembers:
                remembered.update(change)

        self._submit(work)

    def clear_routes(self) -> None:
        def work() -> None:
            self._devices.change_routes({}, self._router.routes)
            self._remember(routes={})

        self._submit(work)

    def set_input(self, name: str | None) -> None:
        """Take keys and knobs from another port, or from none."""

        def work() -> None:
            self._devices.set_keyboard(name)
            self._remember(midi_in=self.input_name)

        self._submit(work)

    def choose_clock(self, spec: ClockSpec, then: Callable[[], object]) -> None:
        """Switch to another clock, and call `then` if that has stopped the player."""
        clock = self._player.clock if spec == self._player.clock.spec else clock_from(spec)
        send = self._player.send_clock and not (self._clock_is_flagged or clock.leader)
        self._clock_is_flagged = False
        self._set_clock(clock, send, then)

    def adjust_clock(
        self, options: Collection[str], send_clock: bool, then: Callable[[], object]
    ) -> None:
        """Change the clock's options, as `choose_clock` does. They are saved if the clock is."""
        self._set_clock(self._player.clock.with_options(options), send_clock, then)

    def _set_clock(self, clock: Clock, send: bool, then: Callable[[], object]) -> None:
        kind, source, options = clock.spec

        def connect() -> None:
            self._devices.set_clock_input(clock.input_port)

        def use(_: None) -> None:
            is_new = (clock, send) != (self._player.clock, self._player.send_clock)
            if is_new and not self._player.set_clock(clock, send):
                then()
            if not self._clock_is_flagged:
                keys = {"clock": kind, "clock_in": source, "clock_options": options}
                self._submit(partial(self._remember, send_clock=send, **keys))

        self._submit(connect, use)

    def _remember(self, **choices: Any) -> None:
        if self._devices.config.remembers:
            remembered.update(lambda before: replace(before, **choices))

    def _submit(
        self, work: Callable[[], Any], then: Callable[[Any], object] = lambda _: None
    ) -> None:
        def finish(result: object) -> None:
            if self.problem:  # A lost device that was given up has not connected again.
                self.problem = self._device_problem = self._devices.poll_and_reconnect()
            then(result)

        self._worker.submit(lambda _: work(), finish)

    def _check_routes(self) -> None:
        """Warn of a --route that names no voice. A remembered route may be for another piece."""
        if self._unchecked_routes and (heard := self._player.position()):
            voices = [part.voice for part in heard.clip.parts]
            names, self._unchecked_routes = self._unchecked_routes, []
            if idle := unmatched_routes(names, voices):
                known = ", ".join(f"{voice.index + 1} {voice.name}" for voice in voices)
                self._notices.warn(
                    f"--route names no voice of this piece: {', '.join(idle)}; "
                    f"use a number or a name from {known}"
                )

    def update(self) -> None:
        self._check_routes()
        if remark := self._router.take_remark():
            self._notices.say(remark)
        if (now_s := self._devices.scheduler.now()) > self._polled_s + _POLL_S:
            self._polled_s = now_s
            self._device_problem = self._devices.poll_and_reconnect()
        before, self.problem = self.problem, self._device_problem or self._player.clock.problem
        if before and not self.problem:
            self._notices.say("Connected again")

    def close(self, linger: bool) -> None:
        self._devices.close(linger)


def _has_namesake(voice: ResolvedVoice, voices: Sequence[ResolvedVoice]) -> bool:
    return sum(each.name.casefold() == voice.name.casefold() for each in voices) > 1


def _route_word(voice: ResolvedVoice, voices: Sequence[ResolvedVoice]) -> str:
    """Return a voice's name if that is unique and not just its instrument's, else its number."""
    by_name = (voice.settings.name or voice.drums) and not _has_namesake(voice, voices)
    return voice.name.casefold() if by_name else str(voice.index + 1)


def _replaced_routes(
    names: Iterable[str], voice: ResolvedVoice, voices: Sequence[ResolvedVoice], by_route: bool
) -> list[str]:
    """Return the routes to remove when a voice gets a new route, or loses its own.

    A route by a name that other voices share is kept for them if a new route overrides it.
    """
    name = "" if by_route and _has_namesake(voice, voices) else voice.name
    return [each for each in names if names_voice(each, voice.index, name)]


def unmatched_routes(names: Iterable[str], voices: Sequence[ResolvedVoice]) -> list[str]:
    """Return the routes that name none of the voices."""
    return [each for each in names if not any(names_voice(each, v.index, v.name) for v in voices)]
