"""Clock sync: sharing the tempo, start and stop between the studio and its clock."""

from collections.abc import Callable

from lifemusic.playback.clocks.clock import Clock
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.player import Player
from lifemusic.studio.document import Document
from lifemusic.studio.notices import Notices
from lifemusic.studio.transport import Transport


class ClockSync:
    """Passes on start, stop and the user's tempo. While playing, clips carry the written one."""

    def __init__(
        self,
        player: Player,
        document: Document,
        transport: Transport,
        notices: Notices,
        play: Callable[[], object],
    ) -> None:
        """`play` starts the music when a peer does."""
        self._player, self._document, self._transport = player, document, transport
        self._notices, self._play = notices, play
        self._clock: Clock | None = None
        self._snapshot, self._was_playing = document.snapshot, False
        self._remark: str | None = None
        self.standing_by = False
        """Whether a peer stopped the music, and so may start it again."""

    @property
    def shared_bpm(self) -> float | None:
        """Link's tempo, if that is the clock."""
        clock = self._player.clock
        return None if clock.peers is None else round(clock.bpm(self._transport.tick), 2)

    @property
    def bpm(self) -> float:
        """The written tempo that a nudge starts from: the piece's, unless Link has another."""
        shared, tempo = self.shared_bpm, self._transport.layer.tempo
        if shared is None:
            return self._document.piece.bpm
        return round(shared / tempo, 2) if self._document.hears_layer else shared

    @property
    def _playing(self) -> bool:
        """Whether music runs, or is about to. A single generation does not count for the peers."""
        return (self._transport.armed or self._transport.playing) not in (None, Mode.ONCE)

    def update(self) -> None:
        clock = self._player.clock
        self._offer_tempo(is_new=clock is not self._clock)
        if clock is not self._clock:
            self._clock, self._was_playing, self.standing_by = clock, False, False
        if self._was_playing and not self._playing:
            if self._transport.stopped_by_user:
                self._player.share_stop()
            if clock.peers is not None:  # Or a slowing ending that was sent would stay.
                self._player.offer_tempo(self._transport.heard_piece().bpm, insist=False)
        request = clock.take_request()
        if request and not self._playing:
            self._play()
        elif request is False and self._playing:
            self._transport.stop()
            self.standing_by = True
            self._notices.say(f"Stopped by {clock.label}; playing goes on when a peer starts")
        self._was_playing = self._playing
        self.standing_by = self.standing_by and not self._playing
        if (remark := clock.remark) != self._remark:
            self._remark = remark
            if remark:
                self._notices.say(remark)

    def _offer_tempo(self, is_new: bool) -> None:
        """Send a new tempo to the clock. Peers take an edit, but not another card's or file's."""
        before, now = self._snapshot, self._document.snapshot
        self._snapshot = now
        is_same = now.section == before.section and now.piece.world is before.piece.world
        changed = now.piece.bpm != before.piece.bpm
        if is_new or (changed and (is_same or self._transport.position is None)):
            self._player.offer_tempo(
                self._transport.heard_piece().bpm, insist=is_same and not is_new
            )
