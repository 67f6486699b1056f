"""The transport: starts and stops the player, and keeps what is heard and shown in step."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from lifemusic import limits
from lifemusic.editing import arrangement
from lifemusic.music.clip import resume_state
from lifemusic.music.play_state import PlayState
from lifemusic.music.song import SongStart
from lifemusic.playback.lookahead import Mode, PlayRequest
from lifemusic.playback.player import Player
from lifemusic.playback.sequencer import Position
from lifemusic.studio.document import Document


class _BarLine(NamedTuple):
    """The tick from which quantised changes are heard, and what starts there."""

    tick: int
    afresh: bool = False
    place: int | None = None


class Transport:
    """The state of playback: stopped, armed (about to play) or playing."""

    def __init__(self, player: Player, document: Document) -> None:
        self._player, self._document = player, document
        self._request: PlayRequest | None = None
        self.armed: Mode | None = None
        """How to play as soon as the studio is ready."""
        self.last_generation = limits.LAST_GENERATION
        """Where playing on ends."""
        self.first_place = 0
        """Where in its form a song starts playing."""
        self.stopped_by_user = False
        """Whether it was told to stop, and did not just end or give way to an edit."""
        self._back_to_sketch = False
        self._bar_line: _BarLine | None = None
        self.on_song_stopped: Callable[[], object] = lambda: None
        self.position: Position | None = None
        """What was being heard at the last `update`."""
        self.attached = False
        """Whether the music follows the generation on show. If not, it plays on as it was."""

    @property
    def playing(self) -> Mode | None:
        return self._request.mode if self._request else None

    @property
    def waiting(self) -> bool:
        """Whether an external clock is followed, and stands still."""
        return self._player.clock.waiting

    @property
    def tick(self) -> int:
        """Where the playhead is, or would start."""
        return int(self.position.tick) if self.position else self._document.state.tick

    def start(self, mode: Mode) -> None:
        if mode is not Mode.SONG:
            self._back_to_sketch = False
        piece, state, *_ = snapshot = self._document.snapshot
        start = replace(state, ringing=())
        request = PlayRequest(piece, start, mode, self.last_generation, snapshot.edits)
        if mode is Mode.SONG:
            request = PlayRequest.of_song(snapshot.song, self.first_place)
            self._back_to_sketch = self._back_to_sketch or snapshot.section is None
        self._request = replace(request, revision=self._player.play(request))
        self.armed, self.position, self.attached, self._bar_line = None, None, True, None

    def offer_tempo(self, bpm: float) -> None:
        """Send the user's tempo to the clock's peers, even if the piece had it already."""
        self._player.offer_tempo(bpm, insist=True)

    def change_at(self, tick: int, afresh: bool) -> None:
        """Let changes be heard only from a tick. `afresh` starts the generation there."""
        before = self._bar_line
        if before and before.tick == tick:
            self._bar_line = before._replace(afresh=afresh or before.afresh)
        else:
            self._bar_line = _BarLine(tick, afresh)

    def launch(self, place: int) -> None:
        """Play the song from a place: at the tick of `change_at`, or else at once."""
        self.first_place = place
        if not (self._request and self._bar_line):
            self.start(Mode.SONG)
            return
        self._back_to_sketch = self._back_to_sketch or self._document.section is None
        self._bar_line = self._bar_line._replace(place=place)
        self._request = replace(self._request, mode=Mode.SONG)
        self.revise()

    def stop(self) -> None:
        self._player.stop()
        self.armed = None
        self._ended()
        self.stopped_by_user = True

    def _ended(self) -> None:
        """Reset after playing. If a song was started from the sketch, show the sketch again."""
        if self._back_to_sketch:
            self._document.show_sketch()
        elif self.playing is Mode.SONG:
            self.on_song_stopped()
        self._request = self.position = self._bar_line = None
        self._back_to_sketch = self.stopped_by_user = False

    def stop_song(self) -> None:
        """Stop a song, with the section that was playing still on the grid."""
        if self.playing is Mode.SONG:
            self._back_to_sketch = False
            self.stop()
            self.stopped_by_user = False

    def revise(self, mode: Mode | None = None) -> None:
        """Send the changed document to the player, to be heard from the step that is playing."""
        if self._request is None:
            return
        if self.playing is Mode.SONG:
            self._revise_song(self._request)
            return
        piece, shown, *_ = snapshot = self._document.snapshot
        start, heard = self._request.start, self.position
        if heard and (latest := self._player.position()) and latest.clip is heard.clip:
            heard = latest
        if heard:
            start = resume_state(heard.clip, heard.tick, piece)
        if self.attached:
            start = replace(start, world=shown.world, previous=shown.previous, shift=shown.shift)
            start = replace(start, planted=shown.planted)
        if (bar := self._bar_line) and bar.afresh:
            start = PlayState(start.world, start.previous, bar.tick, bar.tick, shift=start.shift)
        mode = mode or self._request.mode
        self._send(
            replace(self._request, piece=piece, start=start, edits=snapshot.edits, mode=mode)
        )

    def _send(self, request: PlayRequest) -> None:
        request = replace(request, since_tick=self._bar_line.tick if self._bar_line else 0)
        self._request = replace(request, revision=self._player.revise(request))

    def _revise_song(self, request: PlayRequest) -> None:
        song, start = self._document.song, request.song_start
        if self._bar_line and self._bar_line.place is not None:
            start = SongStart(self._bar_line.place, self._bar_line.tick)
        elif self.position and (place := self.position.clip.placement):
            start = SongStart(place.number, place.tick)
        if start.number >= len(arrangement.entries_of(song)):
            self.stop()
            return
        self._send(replace(request, piece=song, song_start=start))

    def update(self, editing: bool) -> None:
        """Follow the player. While `editing`, the generation on show stays."""
        if self._request is None:
            return
        if not self._player.playing:
            self._ended()
            return
        position = self._player.position()
        if position is None:
            return
        if editing or position.revision < self._request.revision:
            # A change has not reached the player yet, so stay with the clip that it is for.
            if self.position and position.clip is self.position.clip:
                self.position = position
            return
        is_new = self.position is None or position.clip is not self.position.clip
        self.position, state = position, position.clip.state
        bar_ticks = position.clip.context.meter.bar_ticks
        if self._bar_line and not 0 < self._bar_line.tick - position.tick <= 2 * bar_ticks:
            self._bar_line = None  # It has passed, or a followed clock has jumped back.
        if (place := position.clip.placement) and is_new:
            self._document.show_section(place.entry, place.piece, state)
        elif self.attached and self.playing is Mode.ON and state.world is not self._document.world:
            self._document.show(state, keep_edits=True)
