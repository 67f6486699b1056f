"""The transport: starts, pauses and stops the player, and keeps what is heard and shown in step."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from lifemusic import limits
from lifemusic.editing import arrangement
from lifemusic.music.clip import resume_state
from lifemusic.music.play_state import PlayState
from lifemusic.music.song import Song, SongStart
from lifemusic.piece.piece import Piece
from lifemusic.playback.lookahead import Cue, Mode, PlayRequest
from lifemusic.playback.player import Player
from lifemusic.playback.sequencer import Position
from lifemusic.studio.document import Document
from lifemusic.studio.layer import Layer, names_in
from lifemusic.studio.pause import Pause


class _BarLine(NamedTuple):
    """The tick from which quantised changes are heard, and what starts there."""

    tick: int
    afresh: bool = False
    place: int | None = None


class _Pass(NamedTuple):
    """A playing of a section that has been drawn on. It goes on to its end as it began."""

    tick: int
    song: Piece


class Transport:
    """The state of playback: stopped, armed (about to play), playing or paused."""

    def __init__(self, player: Player, document: Document) -> None:
        self._player, self._document = player, document
        self._request: PlayRequest | None = None
        self.armed: Mode | None = None
        """How to play as soon as the studio is ready."""
        self.last_generation = limits.LAST_GENERATION
        """Where playing on ends."""
        self.first_place = 0
        """Where in its form a song starts playing."""
        self.skipped_ticks = 0
        """How far into that place it starts, the next time."""
        self.stopped_by_user = False
        """Whether it was told to stop, and did not just end or give way to an edit."""
        self.layer = Layer()
        self.loops_section = False
        """Whether a song stays in its section until another is launched."""
        self._back_to_sketch = self._layer_waits = False
        self._bar_line: _BarLine | None = None
        self._pause: Pause | None = None
        self._pass: _Pass | None = None
        self._origin_tick = 0  # Where playing began, before any pause.
        self._written = Song(document.song)  # The song that is playing, without the layer.
        self.rewind_section: Callable[[], object] = lambda: None
        self.position: Position | None = None
        """What was being heard at the last `update`."""
        self.attached = False
        """Whether the music follows the generation on show. If not, it plays on as it was."""

    @property
    def playing(self) -> Mode | None:
        return self._request.mode if self._request else None

    @property
    def paused(self) -> bool:
        return self._pause is not None

    @property
    def paused_at(self) -> Position | None:
        return self._pause.heard if self._pause else None

    @property
    def waiting(self) -> bool:
        """Whether an external clock is followed, and stands still."""
        return self._player.clock.waiting

    @property
    def tick(self) -> int:
        """Where the playhead is, or would start."""
        return int(self.position.tick) if self.position else self._document.state.tick

    @property
    def song_position(self) -> tuple[int, float] | None:
        """The place in the form that is playing or paused, and the share of it that has passed."""
        heard = self.position or self.paused_at
        if not (heard and (place := heard.clip.placement)):
            return None
        return place.number, (heard.tick - place.tick) / (place.end_tick - place.tick)

    def heard_piece(self) -> Piece:
        """Return the piece on the grid with the layer over it."""
        piece, song, section = self._document.piece, self._document.song, self._document.section
        if not self._document.hears_layer:
            return piece
        return self.layer.over_section(piece, names_in(song, song.sections.get(section or "")))

    # Starting and stopping.

    def start(self, mode: Mode) -> None:
        snapshot, skipped = self._document.snapshot, self.skipped_ticks
        start = replace(snapshot.state, ringing=())
        self._bar_line = self._pass = self.position = None
        if mode is Mode.SONG:
            request = self._song_request(PlayRequest.of_song(snapshot.song, self.first_place))
            request = replace(request, cue=Cue(skipped, 0) if skipped else None)
        else:
            piece = self.heard_piece()
            request = PlayRequest(piece, start, mode, self.last_generation, snapshot.edits)
        from_sketch = self._back_to_sketch or snapshot.section is None
        self._back_to_sketch = mode is Mode.SONG and from_sketch
        self._origin_tick, self.attached = request.start.tick, True
        self._play(request)

    def _play(self, request: PlayRequest) -> None:
        self._request = replace(request, revision=self._player.play(request))
        self.armed, self._pause, self.skipped_ticks, self._layer_waits = None, None, 0, False

    def launch(self, place: int) -> None:
        """Play the song from a place: at the tick of `change_at`, or else at once."""
        self.first_place, self.skipped_ticks = place, 0
        if not (self._request and self._bar_line):
            self.start(Mode.SONG)
            return
        self._back_to_sketch = self._back_to_sketch or self._document.section is None
        self._bar_line = self._bar_line._replace(place=place)
        self._request = replace(self._request, mode=Mode.SONG)
        self.revise()

    def pause(self) -> None:
        """Stop, and remember the beat that was being heard."""
        if (request := self._request) is None:
            self.armed = None
            return
        latest = self._player.position() if self.position and request.mode is Mode.SONG else None
        heard = self._since_cue(latest) if latest else self._latest()
        self._player.stop()
        self._pause = Pause.at(request, heard, self._origin_tick, self._shown(request.mode))
        self.armed = self._request = self.position = self._bar_line = self._pass = None
        self.stopped_by_user = True

    def _shown(self, mode: Mode) -> object:
        document = self._document
        follows = self.attached and mode is not Mode.SONG
        return document.entry, document.song.form, follows and document.world.generation

    def resume(self) -> None:
        if pause := self._pause:
            self.stopped_by_user, self._pass = False, None
            if pause.of_song:
                self._play(self._song_request(pause.request))
            else:
                self._play(self._from(pause.request, pause.heard))

    def end_pause(self) -> None:
        """If it is paused, stop where it is."""
        if pause := self._pause:
            self._pause, self._back_to_sketch = None, False
            if pause.of_song:
                self.rewind_section()

    def stop(self) -> None:
        self._player.stop()
        self.armed, self.skipped_ticks = None, 0
        self._ended()
        self.stopped_by_user = True

    def _ended(self) -> None:
        """Reset after playing. If a song was started from the sketch, show the sketch again."""
        if self._back_to_sketch:
            self._document.show_sketch()
        elif self.playing is Mode.SONG:
            self.rewind_section()
        self.end_pause()
        self._request = self.position = self._bar_line = self._pass = None
        self._back_to_sketch = self.stopped_by_user = False

    def stop_song(self) -> None:
        """Stop a song, with the section that was playing still on the grid."""
        if self._pause and self._pause.of_song:
            self.end_pause()
        elif self.playing is Mode.SONG:
            self._back_to_sketch = False
            self.stop()
            self.stopped_by_user = False

    # Changes while it plays.

    def before_drawing(self, plays_on: bool = False) -> None:
        """Show the generation that a song's section starts from, so that its cells can change.

        The song stops, unless it is paused, or loops, or is told that it `plays_on`.
        """
        heard = self.position or self.paused_at
        place = heard.clip.placement if heard else None
        if not (place and (self.paused or self.loops_section or plays_on)):
            self.stop_song()
        elif self._pass is None:
            self._pass = _Pass(place.tick, self._document.song)
            self.rewind_section()

    def offer_tempo(self) -> None:
        """Send the user's tempo to the clock's peers, even if the piece had it already."""
        self._player.offer_tempo(self.heard_piece().bpm, insist=True)

    def change_at(self, tick: int, afresh: bool) -> None:
        """Let changes be heard only from a tick. `afresh` starts the generation there."""
        before = self._bar_line
        if before and before.tick == tick:
            self._bar_line = before._replace(afresh=afresh or before.afresh)
        else:
            self._bar_line = _BarLine(tick, afresh)

    def set_layer(self, layer: Layer) -> None:
        self.layer, self._layer_waits = layer, True
        self._send_layer()

    def _send_layer(self) -> None:
        """Send it once the last change has arrived. Or a knob's sweep would cancel every clip."""
        heard, request = self.position, self._request
        if self._layer_waits and heard and request and heard.revision >= request.revision:
            self.revise()

    def toggle_loop(self) -> None:
        self.loops_section = not self.loops_section
        self.revise()

    def revise_now(self) -> None:
        """Revise, and let a drawing that waits for the next pass be heard at once too."""
        self._pass = self._pass and self._pass._replace(song=self._document.song)
        self.revise()

    def revise(self, mode: Mode | None = None) -> None:
        """Send the changed document to the player, to be heard from the step that is playing."""
        if self._request is None:
            return
        if self.playing is Mode.SONG:
            self._revise_song(self._request)
        else:
            request = replace(self._request, mode=mode or self._request.mode)
            self._send(self._from(request, self._latest()))

    def _latest(self) -> Position | None:
        """Return `position`, moved on to now if the same clip still plays."""
        heard, latest = self.position, self._player.position()
        return self._since_cue(latest) if heard and latest and latest.clip is heard.clip else heard

    def _since_cue(self, heard: Position) -> Position:
        cue = self._request.cue if self._request else None
        return heard._replace(tick=cue.tick) if cue and heard.tick < cue.tick else heard

    def _from(self, request: PlayRequest, heard: Position | None) -> PlayRequest:
        """Return a request that takes up the piece on the grid from what is heard."""
        piece, shown = self.heard_piece(), self._document.state
        start = resume_state(heard.clip, heard.tick, piece) if heard else request.start
        if self.attached:
            start = replace(start, world=shown.world, previous=shown.previous, shift=shown.shift)
            start = replace(start, planted=shown.planted)
        if (bar := self._bar_line) and bar.afresh:
            start = PlayState(start.world, start.previous, bar.tick, bar.tick, shift=start.shift)
        return replace(request, piece=piece, start=start, edits=self._document.snapshot.edits)

    def _send(self, request: PlayRequest) -> None:
        request = replace(request, since_tick=self._bar_line.tick if self._bar_line else 0)
        self._request = replace(request, revision=self._player.revise(request))
        self._layer_waits = False

    def _revise_song(self, request: PlayRequest) -> None:
        start = request.song_start
        if self._bar_line and self._bar_line.place is not None:
            start, self._pass = SongStart(self._bar_line.place, self._bar_line.tick), None
        elif self.position and (place := self.position.clip.placement):
            start = SongStart(place.number, place.tick)
        if start.number >= len(arrangement.entries_of(self._document.song)):
            self.stop()
            return
        self._send(self._song_request(replace(request, song_start=start)))

    def _song_request(self, request: PlayRequest) -> PlayRequest:
        song, over = self._document.song, self.layer.over_song
        if self._written.piece is not song:
            self._written = Song(song)
        first = over(self._pass.song) if self._pass else None
        return replace(request, piece=over(song), first_pass=first, loops=self.loops_section)

    def update(self, editing: bool) -> None:
        """Follow the player. While `editing`, the generation on show stays."""
        if self._pause and self._pause.shown != self._shown(self._pause.request.mode):
            self._pause, self._pass, self._back_to_sketch = None, None, False
        if self._request is None:
            return
        if not self._player.playing:
            self._ended()
            return
        position = self._player.position()
        if position is None:
            return
        position = self._since_cue(position)
        if editing or position.revision < self._request.revision:
            # A change has not reached the player yet, so stay with the clip that it is for.
            if self.position and position.clip is self.position.clip:
                self.position = position
            return
        is_new = self.position is None or position.clip is not self.position.clip
        self.position, state, place = position, position.clip.state, position.clip.placement
        bar_ticks = position.clip.context.meter.bar_ticks
        if self._bar_line and not 0 < self._bar_line.tick - position.tick <= 2 * bar_ticks:
            self._bar_line = None  # It has passed, or a followed clock has jumped back.
        if self._pass and place and place.tick != self._pass.tick:
            self._pass = None
        if place and is_new and not self._pass:
            piece = self._written.section_piece(place.entry.name)
            self._document.show_section(place.entry, piece, state)
        elif self.attached and self.playing is Mode.ON and state.world is not self._document.world:
            self._document.show(state, keep_edits=True)
        self._send_layer()
