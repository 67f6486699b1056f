"""The Studio: the whole application but for its views. It joins the parts, and updates them.

Only the main thread calls it, and no call waits for the engine or the player. Results arrive in
`update`. actions.py lists what the user can ask of it.
"""

import gc
from collections.abc import Callable
from functools import partial

from lifemusic.errors import InputError
from lifemusic.piece.piece import Piece, meter_of
from lifemusic.playback import warmup
from lifemusic.playback.devices import Devices
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.cell_editor import CellEditor
from lifemusic.studio.clock_sync import ClockSync
from lifemusic.studio.compose_action import ComposeAction
from lifemusic.studio.devices.connections import Connections
from lifemusic.studio.document import Document
from lifemusic.studio.file_actions import FileActions
from lifemusic.studio.forecast_cache import ForecastCache
from lifemusic.studio.generations import Generations
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.launcher import Launcher
from lifemusic.studio.mixer import Mixer
from lifemusic.studio.note_editor import NoteEditor
from lifemusic.studio.notices import Notices
from lifemusic.studio.performance import Performance
from lifemusic.studio.settings_editor import SettingsEditor
from lifemusic.studio.snapshot import Origin
from lifemusic.studio.song_editor import SongEditor
from lifemusic.studio.step_input import StepInput
from lifemusic.studio.transport import Transport
from lifemusic.studio.worker import Workers
from lifemusic.studio.written_mix import WrittenMix


class Studio:
    def __init__(self, piece: Piece, devices: Devices) -> None:
        self.on_wake: Callable[[], object] = lambda: None
        """Called, on any thread, when `update` has something new to take in."""
        self.scheduler, self.player = devices.scheduler, devices.player
        self.now = now = devices.scheduler.now
        self.notices = notices = Notices(now, self.wake)
        self.workers = workers = Workers(devices.scheduler, self.wake)
        self.document = document = Document(piece)
        self.transport = transport = Transport(self.player, document)
        self.inbox = inbox = Inbox(document, transport, workers.edits, self.wake, now)
        self.connections = Connections(devices, workers.devices, notices)
        self.generations = Generations(document, transport, workers, notices, now)
        self.cells = CellEditor(document, transport, inbox, self.player)
        self.notes = NoteEditor(document, transport, inbox, self.player)
        self.launcher = Launcher(transport, self.player)
        self.settings = SettingsEditor(document, transport, inbox, self.launcher, notices)
        self.performance = Performance(document, transport)
        written = WrittenMix(document, transport, inbox, self.settings)
        self.mixer = Mixer(document, self.performance, written, self.player)
        self.song = SongEditor(
            document, transport, self.generations, inbox, workers.outline, notices
        )
        self.step_input = StepInput(document, transport, inbox, self.notes, self.player)
        self.forecasts = ForecastCache(workers.forecast, now)
        self.files = FileActions(
            document, transport, inbox, self.player, workers, notices, self._open
        )
        self.compose = ComposeAction(document, inbox, workers.search, notices, self._play_take)
        self.sync = ClockSync(self.player, document, transport, notices, self.play_on)
        if piece.form:
            self.song.select(0)
        devices.on_key = self.step_input.receive
        self.plays_takes = True
        """Whether a new take starts the music. A stop that has gone ahead of it clears this."""
        self.warm = False
        """Whether the kernels are loaded, and compiled if they had to be."""
        workers.engine.submit(lambda _: warmup.warm_up(), self._warmed)

    def _warmed(self, _: None) -> None:
        self.warm = True
        gc.freeze()  # A full collection of all that has been loaded would delay a note.

    def wake(self) -> None:
        self.on_wake()

    @property
    def mode(self) -> Mode | None:
        """How it is playing, or is about to. None while stopped."""
        return self.transport.armed or self.transport.playing

    @property
    def settled(self) -> bool:
        """Whether no work is running or waiting."""
        waiting = self.generations.busy or self.inbox.busy or self.song.busy
        pending = self.transport.armed or self.launcher.waiting
        return not (waiting or pending or any(worker.jobs for worker in self.workers.all))

    def play(self, mode: Mode = Mode.ONCE) -> None:
        if mode in (Mode.ON, Mode.SONG):
            self.generations.evolving = False
        self.transport.armed = mode
        self._start_if_ready()

    def play_song(self, place: int, skipped_ticks: int = 0) -> None:
        self.transport.first_place, self.transport.skipped_ticks = place, skipped_ticks
        self.play(Mode.SONG)

    def play_on(self) -> None:
        """Go on after a pause, or play the song from the card on show, or else the generations."""
        if self.transport.paused:
            self.transport.resume()
        elif (place := self.song.place) is None:
            self.play(Mode.ON)
        else:
            self.play_song(place)

    def toggle_pause(self) -> None:
        if self.transport.paused:
            self.transport.resume()
        else:
            self._check_own_position("pause")
            self.transport.pause()

    def seek(self, place: int, share: float) -> None:
        """Play the song from the bar that lies a share of the way through a place in its form."""
        self._check_own_position("move")
        if 0 <= place < len(cards := self.song.outline.cards):
            card = cards[place]
            bar = min(max(int(share * card.bars + 1e-9), 0), card.bars - 1)
            self.launcher.cancel_launch()
            self.play_song(place, bar * meter_of(card.place.piece).bar_ticks)

    def _check_own_position(self, verb: str) -> None:
        if (clock := self.player.clock).input_port:
            raise InputError(f"the music follows {clock.leader}; {verb} it there")

    def launch(self, place: int) -> None:
        """Play the song from a place, at the next bar if music is playing."""
        if self.transport.playing in (None, Mode.ONCE):
            self.play_song(place)
            return

        def launch() -> None:
            if place < len(self.song.entries):
                self.generations.evolving = False
                self.transport.launch(place)

        self.launcher.at_next_bar("launch", str(self.song.entries[place]), launch, place=place)

    def select_card(self, place: int | None) -> None:
        """Put a card on the grid, or the sketch. Music that plays goes there at the next bar."""
        is_card = place is not None and 0 <= place < len(self.song.entries)
        if self.transport.playing is not Mode.SONG:
            label = str(self.song.entries[place or 0]) if is_card else "the sketch"
            select = partial(self.song.select, place)
            self.launcher.at_next_bar("card", label, select, afresh=True, place=place)
        elif is_card:
            self.launch(place or 0)
        else:
            self.song.select(None)

    def _start_if_ready(self) -> None:
        """Start an armed transport once steps, edits, kernels and the output are ready."""
        transport = self.transport
        if self.generations.busy or self.inbox.busy or self.workers.devices.jobs:
            return
        if transport.armed is Mode.SONG and transport.first_place >= len(self.song.entries):
            transport.armed = None
        if transport.armed and self.warm:
            transport.start(transport.armed)

    def undo(self) -> None:
        """Stop composing, or drop the changes that wait for a bar line, or undo the last one."""
        if not (self.compose.cancel() or self.launcher.cancel()):
            self.document.undo()
            self.transport.revise()

    def redo(self) -> None:
        self.document.redo()
        self.transport.revise()

    def _open(self, piece: Piece, same_settings: bool) -> None:
        self.generations.cancel()
        self.launcher.cancel()
        self.transport.stop_song()
        self.transport.end_pause()
        if not same_settings:
            self.performance.reset()
            self.step_input.set_recording(False)
            self.transport.loops_section = False
        self.document.open(piece, same_settings)
        self.transport.revise()
        self.song.select(0 if piece.form and not same_settings else None)

    def _play_take(self, song: Piece, origin: Origin, place: int) -> None:
        plays = self.plays_takes or self.mode
        self.transport.stop()
        self.launcher.cancel()
        self.document.open_take(song, origin, place)
        self.song.select(place)
        if plays:
            self.play_song(place)

    def cancel(self) -> None:
        """Cancel the job that is shown, and whatever was waiting for it."""
        if job := self.workers.shown:
            if job in self.workers.engine.jobs:
                self._cancel_stepping()
            job.cancelled.set()
            self.notices.say(f"Cancelled: {job.title}")

    def _cancel_stepping(self) -> None:
        self.transport.armed = None
        self.generations.cancel()

    def update(self) -> None:
        """Take in what the other threads have done. Call this every frame."""
        for worker in self.workers.all:
            try:
                worker.poll()
            except Exception as error:
                self.notices.report(error)
                if worker is self.workers.engine:
                    self._cancel_stepping()
        self.transport.update(editing=bool(self.workers.edits.jobs))
        with self.notices.reporting():
            self.inbox.update()
            self.launcher.update()
        self.performance.update()
        self.mixer.update()
        self.song.update()
        self.sync.update()
        self._start_if_ready()
        self.generations.update()
        self.connections.update()
        if failure := self.player.error:
            self.player.error = None
            self.notices.report(failure)

    def close(self, linger: bool = False) -> None:
        """Silence the output first, and then let saves finish and exports clean up."""
        saving = self.workers.saving, self.workers.recovery
        for worker in self.workers.all:
            worker.cancel(hidden_too=worker not in (*saving, self.workers.devices))
        self.connections.close(linger)
        for worker in self.workers.all:
            worker.close(wait=worker in (*saving, self.workers.exports))
