"""An output that renders to the audio device, and opens it again when it has been lost."""

import threading
import time
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from lifemusic.errors import LifeMusicError, NoAudioError
from lifemusic.midi.events import ChannelState
from lifemusic.playback.outputs.output import Output, OutputSpec
from lifemusic.runtime import compiling, log
from lifemusic.runtime.scheduler import start_thread

if TYPE_CHECKING:
    from lifemusic.audio.stream import Stream

_GONE = "the audio device is gone; it is used again when it is back"
_POLL_S, _RETRY_S = 0.25, 1.0
_STALLED_POLLS = 8  # Counted and not timed, so that a suspended process loses no device.
_LONGEST_TAIL_S, _LONGEST_CLOSE_S = 4, 2


class Speaker(Output):
    """The built-in synth as an output. Its own thread watches, reopens and closes the device."""

    label = "built-in synth"

    def __init__(self, spec: OutputSpec) -> None:
        super().__init__(spec)
        self.check(spec)
        self.name = spec.soundfont.name if spec.soundfont else self.label
        self._failure: str | None = None
        self._problem: str | None = None
        self._remarks: deque[str] = deque()
        self._state = ChannelState()
        self._stream_lock, self._closing = threading.Lock(), threading.Event()
        self.stream = self._open(None)
        self._thread = start_thread("speaker", self._watch, self._fail)

    def _open(self, backend: str | None) -> "Stream":
        from lifemusic.audio.device import Device

        device = Device(backend)
        self.device = device.name
        try:
            compiling.wait_for_synth()  # Or these imports would compile it a second time.
            if soundfont := self.spec.soundfont:
                from lifemusic.audio.ring_stream import RingStream

                return RingStream(device, soundfont, self._remarks.append, self._fail)
            from lifemusic.audio.stream import LiveStream

            return LiveStream(device)
        except BaseException:
            device.close()
            raise

    @property
    def lead_s(self) -> float:
        return self.stream.lead_s

    def send(self, message: bytes, due_s: float) -> None:
        if self._failure:
            raise LifeMusicError(self._failure)
        with self._stream_lock:
            self._state.update(message)
            if not self._problem:
                self.stream.send(message, due_s)

    def poll_and_reconnect(self) -> str | None:
        return self._failure or self._problem

    def take_remark(self) -> str | None:
        remarks = [self._remarks.popleft() for _ in range(len(self._remarks))]
        return "; ".join(remarks) or None

    def _fail(self, error: BaseException) -> None:
        self._failure = f"the sound has stopped: {log.explained(error)}"

    def _watch(self) -> None:
        while not self._problem:
            self._wait_for_loss()
            self._problem = _GONE
            self.stream.close()
            while self._problem and not self._closing.wait(_RETRY_S):
                self._reconnect()

    def _wait_for_loss(self) -> None:
        device, played, still = self.stream.device, -1, 0
        while device.running and still < _STALLED_POLLS and not self._closing.wait(_POLL_S):
            before, played = played, device.played
            still = still + 1 if played == before else 0
            self.stream.adapt(time.perf_counter())

    def _reconnect(self) -> None:
        """Reopen on the same sound system, as ALSA would take the card that JACK needs."""
        try:
            stream = self._open(self.stream.device.backend)
        except NoAudioError:
            self._problem = _GONE
        except LifeMusicError as error:
            self._problem = f"the audio device is back, but there is no sound: {error}"
        else:
            with self._stream_lock:
                for message in self._state:
                    stream.send(message, time.perf_counter())
                self.stream, self._problem = stream, None

    def close(self, linger: bool = False) -> None:
        end_s = time.monotonic() + (_LONGEST_TAIL_S if linger and not self._failure else 0)
        try:
            while self.stream.sounding and not self._problem and time.monotonic() < end_s:
                time.sleep(0.02)
        finally:
            self._closing.set()
            self._thread.join(_LONGEST_CLOSE_S)


class SoundFontSpeaker(Speaker):
    label = "a SoundFont"
    flag = "--soundfont FILE"
    help = "sound an .sf2 or .sf3 through FluidSynth"
    suffixes = (".sf2", ".sf3")

    @classmethod
    def check(cls, spec: OutputSpec) -> None:
        from lifemusic.audio import soundfont

        soundfont.check(spec.soundfont or Path())
