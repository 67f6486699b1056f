"""The lookahead: computes clips ahead of need, on a thread of its own."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import NamedTuple

from lifemusic import limits
from lifemusic.errors import Cancelled
from lifemusic.life.world import Progress
from lifemusic.music import timeline
from lifemusic.music.clip import Clip, make_clip
from lifemusic.music.play_state import PlayState
from lifemusic.music.song import BEGINNING, Song, SongStart, is_last
from lifemusic.piece.piece import Piece
from lifemusic.runtime.scheduler import OnError, Scheduler
from lifemusic.theory import timing

_AHEAD_S = 1.0  # Besides one whole generation.
_SECTION_S = 0.25  # Time enough to make the first clip of a song's next section.
_POLL_S = 0.05
_MOST_CHECKPOINTS = 128


class Mode(Enum):
    ONCE = "this generation"
    LOOP = "this generation, again and again"
    ON = "generation after generation"
    SONG = "the sections of the form, to the end"


class Cue(NamedTuple):
    """A start in the middle of the music, after a pause or a seek."""

    tick: int
    origin_tick: int
    """Song position 0, for those that follow our clock."""


@dataclass(frozen=True, eq=False)
class PlayRequest:
    """What to play, and from where."""

    piece: Piece
    start: PlayState
    mode: Mode
    last_generation: int = limits.LAST_GENERATION
    edits: timeline.Edits | None = None
    """Edited generations, which are played again when an external clock loops."""
    revision: int = 0
    song_start: SongStart = BEGINNING
    since_tick: int = 0
    """Before this, the request that it revises goes on."""
    cue: Cue | None = None
    loops: bool = False
    """Whether a song stays in the place that it starts from."""
    first_pass: Piece | None = None
    """An earlier state of the song, for the first playing of that place."""

    @classmethod
    def of_song(cls, piece: Piece, place: int = 0) -> "PlayRequest":
        return cls(piece, PlayState(piece.world), Mode.SONG, song_start=SongStart(place))


@dataclass(eq=False)
class _Task:
    """A request, and the last clip that was made for it."""

    request: PlayRequest
    revises: bool
    latest: Clip | None = None
    unfed: list[Clip] = field(default_factory=list)
    song_clips: Iterator[Clip] | None = None


class Lookahead:
    """Computes the clips of a request. Any thread may make one, which cancels the one before.

    The player's thread seeks, so the lock is never held during anything slow.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        cursor: Callable[[], int],
        feed: Callable[[Clip, int, bool, int], None],
        fail: OnError,
        seekable: bool,
    ) -> None:
        """If `seekable`, it keeps play states along the way to `seek` from."""
        self.on_clip: Callable[[Clip], object] = lambda clip: None
        """Told of each clip ahead of its time, on the lookahead's thread."""
        self._now, self._cursor, self._feed = scheduler.now, cursor, feed
        self._lock = threading.RLock()
        self._task: _Task | None = None
        self._request: PlayRequest | None = None
        self._checkpoints: list[PlayState] | None = [] if seekable else None
        self._revision, self._song_start = 0, BEGINNING
        self._loop = scheduler.loop("lookahead", self._step, fail)

    def request(self, request: PlayRequest | None, afresh: bool = False) -> int:
        """Start on a request, or stop for None. Returns the revision that its clips will carry."""
        with self._lock:
            if afresh and self._checkpoints is not None:
                self._checkpoints.clear()
            if afresh and request:
                self._song_start = request.song_start
            self._revision += 1
            self._request = request and replace(request, revision=self._revision)
            self._task = _Task(self._request, not afresh) if self._request else None
            self._loop.wake()
            return self._revision

    def seek(self, tick: int) -> int:
        """Take up the latest request again from before a tick. Returns the new revision."""
        with self._lock:
            self._request = self._request and replace(self._request, since_tick=0)
            if self._request and self._request.mode is Mode.SONG:
                start = self._song_start._replace(skip_to=tick)
                if self._request.loops:
                    start = start._replace(number=self._request.song_start.number)
                return self.request(replace(self._request, song_start=start, first_pass=None))
            if not self._request or not self._checkpoints:
                return self.request(self._request)
            earlier = [state for state in self._checkpoints if state.tick <= tick]
            return self.request(replace(self._request, start=[self._checkpoints[0], *earlier][-1]))

    def close(self) -> None:
        self.request(None)
        self._loop.close(2)

    def _step(self) -> float:
        task = self._task
        if task is None:
            return math.inf
        if task.latest:
            ahead = task.latest.state.tick - self._cursor()
            if ahead * timing.tick_seconds(task.latest.context.bpm) >= _AHEAD_S:
                return self._now() + _POLL_S
        try:
            with suppress(Cancelled):
                self._make_clip(task)
        except Exception:
            if self._task is task:  # An error in work that is no longer wanted does not matter.
                self._task = None
                raise
        return self._now()

    def _make_clip(self, task: _Task) -> None:
        request = task.request

        def check(_: float) -> None:
            if self._task is not task:
                raise Cancelled

        if request.mode is Mode.SONG:
            if task.song_clips is None:
                task.song_clips = _song_clips(request, check)
            clip = next(task.song_clips)
            state, final = clip.state, is_last(request.piece, clip) and not request.loops
        else:
            if task.latest is None:
                state = request.start
            elif request.mode is Mode.LOOP:
                state = timeline.repeat_state(task.latest)
            else:
                state = timeline.next_state(request.piece, task.latest, check, request.edits)
            clip = make_clip(request.piece, state)
            final = request.mode is Mode.ONCE or (
                request.mode is Mode.ON and state.world.generation >= request.last_generation
            )
        if self._task is task and not state.resume:
            self.on_clip(clip)
        with self._lock:
            if self._task is task:
                task.latest, self._task = clip, None if final else task
                task.unfed.append(clip)
                if final or not self._would_run_out(task, clip):
                    for each in task.unfed:
                        self._feed(
                            each, request.revision, final and each is clip, request.since_tick
                        )
                    task.unfed.clear()
                if self._checkpoints is not None:
                    _add_checkpoint(self._checkpoints, state)

    def _would_run_out(self, task: _Task, clip: Clip) -> bool:
        """Whether a revised song should wait for its next clip, while the old ones play on."""
        left_s = (clip.end_tick - self._cursor()) * timing.tick_seconds(clip.context.bpm)
        return task.revises and task.request.mode is Mode.SONG and left_s < _SECTION_S


def _song_clips(request: PlayRequest, check: Progress) -> Iterator[Clip]:
    start = request.song_start
    if request.first_pass:
        earlier = Song(request.first_pass, check)
        place = next(earlier.placements(start, request.loops))
        yield from earlier.section_clips(place)
        start = SongStart(place.number + (not request.loops), place.end_tick)
    yield from Song(request.piece, check).clips(start, request.loops)


def _add_checkpoint(checkpoints: list[PlayState], state: PlayState) -> None:
    """Make a state the latest checkpoint. An edit within a generation counts for all of it."""
    tick = state.resume.tick if state.resume else state.tick
    while len(checkpoints) > 1 and checkpoints[-1].tick > tick:
        checkpoints.pop()
    if checkpoints and (state.resume or checkpoints[-1].tick >= tick):
        checkpoints[-1] = replace(checkpoints[-1], world=state.world, previous=state.previous)
    else:
        checkpoints.append(state)
    if len(checkpoints) > _MOST_CHECKPOINTS:
        del checkpoints[1:-1:2]
