"""The Studio: what the user is working on, and the commands that play it and move through it.

Only the main thread calls it, and no call waits for the engine or the player. Results arrive in
`update`. `Easel` has the commands that change cells, and `Errands` those that touch files.
"""

import gc
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from lifemusic import limits
from lifemusic.errors import LifeMusicError, NoAudioError
from lifemusic.life.world import Progress, World
from lifemusic.music import styles, timeline
from lifemusic.music.clip import PlayState
from lifemusic.music.piece import Piece, with_voice
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.music.voice import Voice
from lifemusic.playback import warmup
from lifemusic.playback.devices import Devices
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.output import Output
from lifemusic.playback.outputs.table import OutputSpec
from lifemusic.studio.document import Document
from lifemusic.studio.evolve_rate import EvolveRate
from lifemusic.studio.forecast_cache import ForecastCache
from lifemusic.studio.transport import Transport
from lifemusic.studio.worker import Job, Worker

NO_SOUND = "no audio device was found, so there is no sound; choose a MIDI port, or export"
_WATCH_S = 1.0


class Notice(NamedTuple):
    text: str
    error: bool = False
    time_s: float = 0.0


class Studio:
    def __init__(self, piece: Piece, devices: Devices) -> None:
        self.wake: Callable[[], object] = lambda: None
        """Called, on any thread, when `update` has something new to take in."""
        self.document, self.devices, self.transport = (
            Document(piece),
            devices,
            Transport(devices.player),
        )
        self.engine, self.file_worker, self._ahead = (
            Worker(name, lambda: self.wake()) for name in ("engine", "chores", "forecast")
        )
        # The audio threads are started from this one, and would inherit a low priority.
        self.device_worker = Worker("output", lambda: self.wake(), low_priority=False)
        self._workers = self.engine, self.file_worker, self._ahead, self.device_worker
        self.forecasts, self.rate = ForecastCache(self._ahead), EvolveRate()
        self.choice, self.volume = devices.config.output, 1.0
        self.evolving = False
        self.last_generation: int | None = None
        """Where playing on ends, if it does."""
        self.voice_index = 0
        """The voice whose settings and keys are shown."""
        self.notice = Notice("")
        self.trouble: str | None = None
        """What is wrong with the output or an input, for as long as it is."""
        self._steps = 0
        self._wanted: Mode | None = None  # How to play once the engine is done.
        self._watched_s = 0.0
        devices.on_key = lambda: self.wake()
        self.warm = False
        """Whether the kernels are loaded, and compiled if they had to be."""
        self.engine.submit(lambda _: warmup.warm_up(), self._warmed)

    def _warmed(self, _: None) -> None:
        self.warm = True
        gc.freeze()  # A full collection of all that has been loaded would delay a note.

    @property
    def piece(self) -> Piece:
        return self.document.snapshot.piece

    @property
    def state(self) -> PlayState:
        return self.document.snapshot.state

    @property
    def world(self) -> World:
        return self.state.world

    @property
    def resolved(self) -> ResolvedVoice:
        return resolved_voices(self.piece)[min(self.voice_index, len(self.piece.voices) - 1)]

    @property
    def mode(self) -> Mode | None:
        """How it is playing, or is about to. None while stopped."""
        return self._wanted or self.transport.mode

    @property
    def job(self) -> Job | None:
        """The work in hand that the user may want to see or cancel."""
        return next(filter(None, (worker.shown for worker in self._workers)), None)

    @property
    def output_name(self) -> str:
        return "starting…" if self.device_worker.jobs else self.devices.player.output.name

    @property
    def settled(self) -> bool:
        return not (self._steps or self._wanted or any(worker.jobs for worker in self._workers))

    def say(self, text: str, error: bool = False) -> None:
        """Any thread may call this one."""
        self.notice = Notice(text, error, time.perf_counter())
        self.wake()

    def complain(self, error: Exception) -> None:
        known = isinstance(error, LifeMusicError)
        self.say(str(error) if known else f"unexpected {type(error).__name__}: {error}", error=True)

    # Playing.

    def play(self, mode: Mode = Mode.ONCE) -> None:
        self.evolving &= mode is not Mode.ON
        self._wanted = mode
        self._start_if_ready()

    def play_next(self) -> None:
        self.evolving = False
        self.stop()
        self.step()
        self.play()

    def play_on_or_stop(self) -> None:
        if self.mode:
            self.stop()
        else:
            self.play(Mode.ON)

    def loop_or_stop(self) -> None:
        if self.mode is Mode.LOOP:
            self.stop()
        elif self.transport.mode:
            self.transport.revise(self.document.snapshot, Mode.LOOP)
        else:
            self.play(Mode.LOOP)

    def stop(self) -> None:
        self._wanted = None
        self.transport.stop()

    def _start_if_ready(self) -> None:
        """Playing waits for steps that were asked for first, for the kernels and for the output."""
        waiting = self._steps or self.device_worker.jobs or (self.engine.jobs and not self.evolving)
        if self._wanted and self.warm and not waiting:
            mode, self._wanted = self._wanted, None
            self.transport.play(self.document.snapshot, mode, self.last_generation)

    # Moving through the generations.

    def step(self) -> None:
        limits.GENERATION.check(self.world.generation + self._steps + 1)
        self._steps += 1
        self._advance()

    def step_back(self) -> None:
        if self.world.generation:
            self.go_to(self.world.generation - 1)

    def restart(self) -> None:
        self.go_to(0)

    def go_to(self, generation: int) -> None:
        limits.GENERATION.check(generation)
        self.engine.cancel()
        self._steps, self.evolving = 0, False
        piece, start = self.piece, self.document.nearest(generation)
        if start.world.generation == generation:
            self._show(timeline.apply_follow(piece, start))
            return

        def work(progress: Progress) -> PlayState:
            return timeline.seek_with_births(
                piece, start, generation - start.world.generation, progress
            )

        def arrive(state: PlayState) -> None:
            if self.piece.world is piece.world:
                self._show(state)
            else:  # The cells were edited on the way.
                self.go_to(generation)

        self.engine.submit(work, arrive, f"Going to generation {generation:,}")

    def toggle_evolving(self) -> None:
        self.evolving = not self.evolving
        self.rate.start()
        if self.evolving and self.transport.mode is Mode.ON:
            self.transport.revise(self.document.snapshot, Mode.ONCE)
        if self.evolving and self._wanted is Mode.ON:
            self._wanted = None

    def cancel(self) -> None:
        if job := self.job:
            job.cancelled.set()
            self._wanted, self._steps, self.evolving = None, 0, False
            self.say("Cancelled")

    def _advance(self) -> None:
        if self.engine.jobs:
            return
        asked, piece, state = self._steps, self.piece, self.state
        count = asked or (self.rate.take(time.perf_counter()) if self.evolving else 0)

        def work(progress: Progress) -> tuple[PlayState, float]:
            started_s = time.perf_counter()
            return timeline.seek_with_births(
                piece, state, count, progress
            ), time.perf_counter() - started_s

        def arrive(result: tuple[PlayState, float]) -> None:
            if self.world is state.world and (asked or self.evolving):  # Else it is done again.
                self._steps -= asked
                self.rate.done(count, result[1], time.perf_counter())
                self._show(result[0])

        if count:
            self.engine.submit(work, arrive, "Stepping")

    def _show(self, state: PlayState) -> None:
        self.document.show(state)
        if self.evolving or self.transport.mode is Mode.ONCE:
            self.transport.attached = False
        else:
            self.transport.attached = True
            self.changed()

    # Settings.

    def changed(self) -> None:
        """Let a change to the document be heard."""
        self.transport.revise(self.document.snapshot)

    def set_settings(self, piece: Piece, gesture: object = None) -> None:
        if piece != self.piece:
            self.document.set_settings(piece, gesture)
            self.voice_index = min(self.voice_index, len(piece.voices) - 1)
            self.changed()

    def set_piece(self, gesture: object = None, **settings: Any) -> None:
        self.set_settings(replace(self.piece, **settings), gesture)

    def set_voice(self, gesture: object = None, **settings: Any) -> None:
        self.set_settings(with_voice(self.piece, self.voice_index, **settings), gesture)

    def set_style(self, name: str) -> None:
        self.set_settings(styles.restyled(self.piece, name))

    def add_voice(self) -> None:
        x, y, width, _ = self.resolved.strip
        low = Voice(x=x, y=y, last_column=width - 1, instrument="pluck", octave=3, max_notes=1)
        self.set_piece(voices=(*self.piece.voices, low))
        self.voice_index = len(self.piece.voices) - 1

    def remove_voice(self) -> None:
        self.set_piece(voices=[v for i, v in enumerate(self.piece.voices) if i != self.voice_index])

    def undo(self) -> None:
        self._rewind(self.document.undo)

    def redo(self) -> None:
        self._rewind(self.document.redo)

    def _rewind(self, move: Callable[[], None]) -> None:
        move()
        self.voice_index = min(self.voice_index, len(self.piece.voices) - 1)
        self.changed()

    def set_volume(self, volume: float) -> None:
        self.volume = min(max(volume, 0), 1)
        self.devices.player.set_volume(self.volume)

    def set_output(self, choice: OutputSpec) -> None:
        """Open an output in the background, and go on playing there."""
        working = type(self.devices.player.output) is not Output and not self.trouble
        if working and choice == self.choice:
            return  # Opening a virtual port again would cut off whatever is connected to it.

        def work(_: Progress) -> tuple[OutputSpec, Output]:
            try:
                return choice, choice.open()
            except NoAudioError:
                self.say(NO_SOUND)
                return OutputSpec(midi_api=choice.midi_api, silent=True), Output()

        def plug(opened: tuple[OutputSpec, Output]) -> None:
            self.choice = opened[0]
            self.devices.player.switch(opened[1])

        self.device_worker.submit(work, plug)

    # Time.

    def update(self) -> None:
        """Take in what the other threads have done. Call this every frame."""
        for worker in self._workers:
            try:
                worker.poll()
            except Exception as error:
                self.complain(error)
                if worker is self.engine:
                    self._wanted, self._steps, self.evolving = None, 0, False
        if (heard := self.transport.update()) and heard.world is not self.world:
            self.document.show(heard, keep_edits=True)
        self._start_if_ready()
        self._advance()
        if time.perf_counter() > self._watched_s + _WATCH_S:
            self._watch()
        if failure := self.devices.player.error:
            self.devices.player.error = None
            self.complain(failure)

    def _watch(self) -> None:
        self._watched_s = time.perf_counter()
        before, self.trouble = self.trouble, self.devices.trouble()
        if before and not self.trouble:
            self.say("Connected again")

    def close(self, linger: bool = False) -> None:
        """Silence the output first, and then let the work on files finish."""
        for worker in self._workers:
            worker.cancel(hidden_too=worker in (self.engine, self._ahead))
        self.devices.close(linger)
        for worker in self._workers:
            worker.close(wait=worker is self.file_worker)
