"""The studio's side of the devices: changing the output, and watching for lost ones."""

from lifemusic.errors import NoAudioError
from lifemusic.life.world import Progress
from lifemusic.playback.devices import Devices
from lifemusic.playback.outputs.output import Output, OutputSpec
from lifemusic.playback.outputs.silent import Silent
from lifemusic.studio.notices import Notices
from lifemusic.studio.worker import Worker

NO_SOUND = "no audio device was found, so there is no sound; choose a MIDI port, or export"
_POLL_S = 1.0


class Connections:
    """Only the main thread uses it."""

    def __init__(self, devices: Devices, worker: Worker, notices: Notices) -> None:
        self._devices, self._worker, self._notices = devices, worker, notices
        self.problem: str | None = None
        """What is wrong with the output, an input or the clock, for as long as it is."""
        self._wanted = self.output
        self._device_problem: str | None = None
        self._polled_s = devices.scheduler.now()

    @property
    def output(self) -> OutputSpec:
        return self._devices.player.output.spec

    @property
    def output_name(self) -> str:
        return "starting…" if self._worker.jobs else self._devices.player.output.name

    def set_output(self, spec: OutputSpec) -> None:
        """Open an output in the background, and go on playing there."""
        before, self._wanted = self._wanted if self._worker.jobs else self.output, spec
        if spec == before and not self._device_problem:
            return  # Opening a virtual port again would cut off whatever is connected to it.

        def work(_: Progress) -> Output:
            try:
                return spec.open()
            except NoAudioError:
                self._notices.say(NO_SOUND)
                return OutputSpec(Silent, midi_api=spec.midi_api).open()

        self._worker.submit(work, self._devices.player.switch)

    def update(self) -> None:
        if remark := self._devices.player.output.take_remark():
            self._notices.say(remark)
        if (now_s := self._devices.scheduler.now()) > self._polled_s + _POLL_S:
            self._polled_s = now_s
            self._device_problem = self._devices.poll_and_reconnect()
        before, self.problem = (
            self.problem,
            self._device_problem or self._devices.player.clock.problem,
        )
        if before and not self.problem:
            self._notices.say("Connected again")

    def close(self, linger: bool) -> None:
        self._devices.close(linger)
