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
from lifemusic.errors import LifeMusicError
from lifemusic.life.world import Progress, World
from lifemusic.music import course, styles
from lifemusic.music.passage import Cue
from lifemusic.music.piece import Piece, with_voice
from lifemusic.music.staff import Staff, staves
from lifemusic.music.voice import Voice
from lifemusic.player import kernels
from lifemusic.player.conductor import Mode
from lifemusic.player.document import Document
from lifemusic.player.jobs import Job, Lane
from lifemusic.player.outlook import Outlook
from lifemusic.player.pace import Pace
from lifemusic.player.rig import Rig
from lifemusic.player.transport import Transport
from lifemusic.sound.choice import Choice
from lifemusic.sound.output import NoAudioError, Output

NO_SOUND = "no audio device was found, so there is no sound; choose a MIDI port, or export"
_WATCH_S = 1.0


class Notice(NamedTuple):
    text: str
    error: bool = False
    time_s: float = 0.0


class Studio:
    def __init__(self, piece: Piece, rig: Rig) -> None:
        self.wake: Callable[[], object] = lambda: None
        """Called, on any thread, when `update` has something new to take in."""
        self.document, self.rig, self.transport = Document(piece), rig, Transport(rig.player)
        self.engine, self.chores, self._ahead = (
            Lane(name, lambda: self.wake()) for name in ("engine", "chores", "forecast")
        )
        # The audio threads are started from this one, and would inherit a low priority.
        self.plugging = Lane("output", lambda: self.wake(), give_way=False)
        self._lanes = self.engine, self.chores, self._ahead, self.plugging
        self.outlook, self.pace = Outlook(self._ahead), Pace()
        self.choice, self.volume = rig.wiring.output, 1.0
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
        rig.on_key = lambda: self.wake()
        self.warm = False
        """Whether the kernels are loaded, and compiled if they had to be."""
        self.engine.submit(lambda _: kernels.warm_up(), self._warmed)

    def _warmed(self, _: None) -> None:
        self.warm = True
        gc.freeze()  # A full collection of all that has been loaded would delay a note.

    @property
    def piece(self) -> Piece:
        return self.document.state.piece

    @property
    def cue(self) -> Cue:
        return self.document.state.cue

    @property
    def world(self) -> World:
        return self.cue.world

    @property
    def staff(self) -> Staff:
        return staves(self.piece)[min(self.voice_index, len(self.piece.voices) - 1)]

    @property
    def mode(self) -> Mode | None:
        """How it is playing, or is about to. None while stopped."""
        return self._wanted or self.transport.mode

    @property
    def job(self) -> Job | None:
        """The work in hand that the user may want to see or cancel."""
        return next(filter(None, (lane.shown for lane in self._lanes)), None)

    @property
    def output_name(self) -> str:
        return "starting…" if self.plugging.jobs else self.rig.player.output.name

    @property
    def settled(self) -> bool:
        return not (self._steps or self._wanted or any(lane.jobs for lane in self._lanes))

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
            self.transport.revise(self.document.state, Mode.LOOP)
        else:
            self.play(Mode.LOOP)

    def stop(self) -> None:
        self._wanted = None
        self.transport.stop()

    def _start_if_ready(self) -> None:
        """Playing waits for steps that were asked for first, for the kernels and for the output."""
        waiting = self._steps or self.plugging.jobs or (self.engine.jobs and not self.evolving)
        if self._wanted and self.warm and not waiting:
            mode, self._wanted = self._wanted, None
            self.transport.play(self.document.state, mode, self.last_generation)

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
            self._show(course.placed(piece, start))
            return

        def work(progress: Progress) -> Cue:
            return course.stepped(piece, start, generation - start.world.generation, progress)

        def arrive(cue: Cue) -> None:
            if self.piece.world is piece.world:
                self._show(cue)
            else:  # The cells were edited on the way.
                self.go_to(generation)

        self.engine.submit(work, arrive, f"Going to generation {generation:,}")

    def toggle_evolving(self) -> None:
        self.evolving = not self.evolving
        self.pace.start()
        if self.evolving and self.transport.mode is Mode.ON:
            self.transport.revise(self.document.state, Mode.ONCE)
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
        asked, piece, cue = self._steps, self.piece, self.cue
        count = asked or (self.pace.take(time.perf_counter()) if self.evolving else 0)

        def work(progress: Progress) -> tuple[Cue, float]:
            started_s = time.perf_counter()
            return course.stepped(piece, cue, count, progress), time.perf_counter() - started_s

        def arrive(result: tuple[Cue, float]) -> None:
            if self.world is cue.world and (asked or self.evolving):  # Else it is done again.
                self._steps -= asked
                self.pace.done(count, result[1], time.perf_counter())
                self._show(result[0])

        if count:
            self.engine.submit(work, arrive, "Stepping")

    def _show(self, cue: Cue) -> None:
        self.document.show(cue)
        if self.evolving or self.transport.mode is Mode.ONCE:
            self.transport.attached = False
        else:
            self.transport.attached = True
            self.changed()

    # Settings.

    def changed(self) -> None:
        """Let a change to the document be heard."""
        self.transport.revise(self.document.state)

    def arrange(self, piece: Piece, gesture: object = None) -> None:
        if piece != self.piece:
            self.document.arrange(piece, gesture)
            self.voice_index = min(self.voice_index, len(piece.voices) - 1)
            self.changed()

    def set_piece(self, gesture: object = None, **settings: Any) -> None:
        self.arrange(replace(self.piece, **settings), gesture)

    def set_voice(self, gesture: object = None, **settings: Any) -> None:
        self.arrange(with_voice(self.piece, self.voice_index, **settings), gesture)

    def set_style(self, name: str) -> None:
        self.arrange(styles.restyled(self.piece, name))

    def add_voice(self) -> None:
        x, y, width, _ = self.staff.strip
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
        self.rig.player.set_volume(self.volume)

    def set_output(self, choice: Choice) -> None:
        """Open an output in the background, and go on playing there."""
        working = type(self.rig.player.output) is not Output and not self.trouble
        if working and choice == self.choice:
            return  # Opening a virtual port again would cut off whatever is connected to it.

        def work(_: Progress) -> tuple[Choice, Output]:
            try:
                return choice, choice.open()
            except NoAudioError:
                self.say(NO_SOUND)
                return Choice(midi_api=choice.midi_api, silent=True), Output()

        def plug(opened: tuple[Choice, Output]) -> None:
            self.choice = opened[0]
            self.rig.player.switch(opened[1])

        self.plugging.submit(work, plug)

    # Time.

    def update(self) -> None:
        """Take in what the other threads have done. Call this every frame."""
        for lane in self._lanes:
            try:
                lane.poll()
            except Exception as error:
                self.complain(error)
                if lane is self.engine:
                    self._wanted, self._steps, self.evolving = None, 0, False
        if (heard := self.transport.update()) and heard.world is not self.world:
            self.document.show(heard, keep_edits=True)
        self._start_if_ready()
        self._advance()
        if time.perf_counter() > self._watched_s + _WATCH_S:
            self._watch()
        if failure := self.rig.player.error:
            self.rig.player.error = None
            self.complain(failure)

    def _watch(self) -> None:
        self._watched_s = time.perf_counter()
        before, self.trouble = self.trouble, self.rig.trouble()
        if before and not self.trouble:
            self.say("Connected again")

    def close(self, linger: bool = False) -> None:
        """Silence the output first, and then let the work on files finish."""
        for lane in self._lanes:
            lane.cancel(hidden_too=lane in (self.engine, self._ahead))
        self.rig.close(linger)
        for lane in self._lanes:
            lane.close(wait=lane is self.chores)
