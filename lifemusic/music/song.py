"""A song as clips: each place in the form plays its section, from a bar line to a bar line.

A section remembers nothing of those before it. So the same name gives the same notes each time, but
for its `build` and for where its `transition` leads.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

from lifemusic.errors import InputError, suggestion
from lifemusic.life.universe import tiles_of
from lifemusic.life.world import Progress, universe_of, with_cells, world_of
from lifemusic.music import theme_changes, timeline
from lifemusic.music.clip import Clip, lead_part, make_clip
from lifemusic.music.ending import final_chord
from lifemusic.music.part import Placement, Transition
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece import form, tonality
from lifemusic.piece.form import Entry
from lifemusic.piece.piece import PIECE_SETTINGS, Piece, meter_of, named_key, theme_of
from lifemusic.piece.section import Section, section_voices, voice_ids
from lifemusic.piece.section_titles import section_title
from lifemusic.piece.theme import TEMPO, Theme
from lifemusic.piece.voice import Voice
from lifemusic.text import normalised
from lifemusic.theory import timing

_QUIETEST = 0.08  # Where a fade starts or ends, as a share of the velocity.


class SongStart(NamedTuple):
    """Where to play a song from."""

    number: int = 0
    """A place in the form."""
    tick: int = 0
    """Where that starts on the timeline."""
    skip_to: int = 0
    """Later places that are over by this tick are left out too."""


BEGINNING = SongStart()


def section_piece(piece: Piece, section: Section) -> Piece:
    """Return the endless piece that has a section's world and settings."""
    world = section.world or piece.world
    world = world_of(universe_of(world)) if world.generation else world
    flat = replace(piece, world=world, sections={}, form=None, drawing=None, choices={})
    if section.tune is not None:
        flat = replace(flat, theme=Theme(notes=section.tune, changes=theme_of(piece).changes))
    if section.key is not None:
        flat = tonality.with_key(flat, named_key(section))
    own = {key: value for key in PIECE_SETTINGS if (value := getattr(section, key)) is not None}
    voices = section_voices(section, flat.voices)
    if isinstance(section.voices, Mapping):  # Chords that the section gives a voice do not move.
        voices = section_voices(section, backing_for(flat, voices[0]))
    return replace(flat, voices=voices, **own)


def backing_for(piece: Piece, first: Voice) -> Sequence[Voice]:
    """Return a piece's voices, with the backing's named chords moved to another first's root."""
    if first.root == piece.voices[0].root:
        return piece.voices
    moved = tonality.with_first_root(piece, replace(piece, voices=[first, *piece.voices[1:]]))
    return piece.voices[0], *moved.voices[1:]


def place_of(piece: Piece, name: str, first: int = 0) -> int:
    """Return the next place in the form that has a name, or a title such as Chorus.

    It looks from `first` on, and then from the start.
    """
    entries, name = form.entries(piece.form or ""), normalised(name)
    names = list(map(str, entries))
    places = [*range(len(names))[first:], *range(len(names))[:first]]
    if name in names:
        return next(place for place in places if names[place] == name)
    for place in places if piece.drawing else ():
        title = section_title(piece, entries[place]).lower()
        if name.lower() in (title, title.split()[0]):
            return place
    raise InputError(
        f"the song has no section {name[:40]!r}{suggestion(name, names)}; "
        f"start from one of {', '.join(dict.fromkeys(names))}"
    )


def is_last(piece: Piece, clip: Clip) -> bool:
    place, last = clip.placement, len(form.entries(piece.form or "")) - 1
    return place is not None and place.number == last and clip.end_tick == place.end_tick


class Song:
    """A song's timeline, with a cache of its sections' cells and lengths. Not thread-safe."""

    def __init__(self, piece: Piece, progress: Progress | None = None) -> None:
        self.piece, self.entries = piece, form.entries(piece.form or "")
        self._check = progress and (lambda _: progress(0))
        self._pieces: dict[str, Piece] = {}
        self._cells: dict[Piece, dict[int, PlayState]] = {}
        self._ticks: dict[Entry, int] = {}
        self._seconds: dict[Entry, float] = {}

    @property
    def tail_s(self) -> float | None:
        """How long its sound goes on after the last bar, if that is set."""
        return self.piece.sections[self.entries[-1].name].tail

    def section_piece(self, name: str) -> Piece:
        if name not in self._pieces:
            self._pieces[name] = section_piece(self.piece, self.piece.sections[name])
        return self._pieces[name]

    def first_state(self, entry: Entry, tick: int = 0) -> PlayState:
        section = self.piece.sections[entry.name]
        first = section.generations[0] if section.generations else section.start or 0
        fresh = PlayState(self.piece.world, tick=tick, origin_tick=tick)
        return self._with_cells(fresh, entry, first)

    def earliest_state(self, entry: Entry) -> PlayState:
        earliest = self.piece.sections[entry.name].earliest
        return self._with_cells(PlayState(self.piece.world), entry, earliest)

    def _with_cells(self, state: PlayState, entry: Entry, generation: int) -> PlayState:
        """Return a state with the cells of one of a section's generations."""
        piece, generation = self.section_piece(entry.name), generation + entry.primes
        known = self._cells.setdefault(_steering(piece), {0: timeline.initial_state(piece)})
        if generation not in known:
            # A far jump starts afresh, so that it cannot depend on what was asked for before.
            walks = generation <= timeline.LONGEST_WALK or not (piece.revive or piece.follow)
            earlier = max(each for each in known if each < generation) if walks else 0
            known[generation] = timeline.seek_cells(piece, known[earlier], generation, self._check)
        cells = known[generation]
        state = replace(state, world=cells.world, previous=cells.previous, shift=cells.shift)
        section = self.piece.sections[entry.name]
        is_written = section.tune and generation == section.earliest
        return _with_tune_alive(state, piece) if is_written else replace(state, planted=())

    def _length(self, entry: Entry) -> int:
        if entry not in self._ticks:
            section, piece = self.piece.sections[entry.name], self.section_piece(entry.name)
            bar, ticks = meter_of(piece).bar_ticks, 0
            for generation in section.generations or ():
                state = self._with_cells(PlayState(piece.world), entry, generation)
                ticks += lead_part(piece, state).end_tick
            listed = timing.rounded_up(ticks, bar) + (bar if section.ending else 0)
            self._ticks[entry] = section.bars * bar if section.bars else listed
        return self._ticks[entry]

    def placements(self, start: SongStart = BEGINNING, loops: bool = False) -> Iterator[Placement]:
        """Yield the places to the end of the song, or if it `loops`, the first for ever."""
        tick, count = start.tick, len(self.entries)
        for number in repeat(start.number) if loops else range(start.number, count):
            entry, after = self.entries[number], number if loops else (number + 1) % count
            end_tick = tick + self._length(entry)
            if end_tick > start.skip_to or (number == count - 1 and not loops):
                ids = voice_ids(self.piece.sections[entry.name], self.piece.voices)
                piece, transition = (
                    self.section_piece(entry.name),
                    self._transition(entry.name, self.entries[after].name, end_tick),
                )
                yield Placement(number, entry, piece, tick, end_tick, ids, transition)
            tick = end_tick

    def _built(self, number: int) -> Piece:
        """Return the piece of a place in the form, with the energy that it has built up there."""
        name = self.entries[number].name
        piece, build = self.section_piece(name), self.piece.sections[name].build
        places = [n for n, entry in enumerate(self.entries) if entry.name == name] if build else []
        if not build or number == places[0]:
            return piece
        gained = build * places.index(number) / (len(places) - 1)
        return replace(piece, energy=min(round(piece.energy + gained, 3), 1))

    def _transition(self, name: str, after: str, end_tick: int) -> Transition | None:
        if not (kind := self.piece.sections[name].transition):
            return None
        if self.piece.sections[name].ending:  # It leads into its own last chord.
            return Transition(kind, end_tick - meter_of(self.section_piece(name)).bar_ticks, None)
        harmonies = (voice.tuning.harmony for voice in resolved_voices(self.section_piece(after)))
        return Transition(
            kind, end_tick, next((each.chords[0] for each in harmonies if each), None)
        )

    def clips(self, start: SongStart = BEGINNING, loops: bool = False) -> Iterator[Clip]:
        for placement in self.placements(start, loops):
            yield from self.section_clips(placement)

    def section_clips(self, place: Placement) -> Iterator[Clip]:
        section = self.piece.sections[place.entry.name]
        tempos = self.tempos(place)
        for plain in self._plain_clips(place, section):
            clip = _ramped(plain, tempos, place.piece.bpm)
            yield _faded(clip, place, section.fade) if section.fade else clip

    def _plain_clips(self, place: Placement, section: Section) -> Iterator[Clip]:
        piece, state = self._built(place.number), self.first_state(place.entry, place.tick)
        end_tick = place.end_tick - (state.context(piece).meter.bar_ticks if section.ending else 0)
        coming = list(reversed(section.generations or ()))[:-1]
        while state.tick < end_tick:
            is_final = bool(section.generations and not coming)
            is_final = is_final or lead_part(piece, state, place).end_tick >= end_tick
            clip = make_clip(piece, state, end_tick if is_final else None, place)
            if is_final:
                state = timeline.repeat_state(clip)
            elif section.generations:
                state = self._with_cells(timeline.repeat_state(clip), place.entry, coming.pop())
            else:
                state = timeline.next_state(piece, clip, self._check)
                if state.tick >= end_tick:  # A revival has waited for the last bar line.
                    clip = make_clip(piece, clip.state, end_tick, place)
                    state = timeline.repeat_state(clip)
                else:  # Or for an earlier one, and a change of tempo goes on meanwhile.
                    clip = replace(clip, end_tick=state.tick)
            yield _cut_at(clip, end_tick)
        if section.ending:
            yield final_chord(place, state)

    def tempos(self, place: Placement) -> list[tuple[int, float]]:
        """Return the tick and bpm of each tempo of a section. A change moves on every beat."""
        first, last = place.piece.bpm, self.piece.sections[place.entry.name].end_bpm
        if last is None:
            return [(place.tick, first)]
        beat = min(meter_of(place.piece).beat_ticks, timing.QUARTER)
        ticks = range(place.tick, place.end_tick, beat)
        steps = max(len(ticks) - 1, 1)
        return [
            (tick, round(first + (last - first) * i / steps, 3)) for i, tick in enumerate(ticks)
        ]

    def length_s(self, start: SongStart = BEGINNING) -> float:
        """Return the time from a place to the end of the last bar."""
        return sum(map(self.seconds, self.placements(start)))

    def seconds(self, place: Placement) -> float:
        if place.entry not in self._seconds:
            changes = self.tempos(place)
            if any(each.kind == TEMPO for each in theme_of(place.piece).changes):
                changes = [each for clip in self.section_clips(place) for each in clip.tempos]
            self._seconds[place.entry] = theme_changes.seconds_of(changes, place.end_tick)
        return self._seconds[place.entry]


def _with_tune_alive(state: PlayState, piece: Piece) -> PlayState:
    """Return a state in which each note of a section's tune has a live cell."""
    strip = resolved_voices(piece)[0].strip
    alive = universe_of(state.world).grid(strip)
    inside = ((x, y) for x, y in piece.theme if strip.holds(x, y))
    dead = tuple((x, y) for x, y in inside if not alive[y - strip.y, x - strip.x])
    world = with_cells(state.world, tiles_of(dead)) if dead else state.world
    return replace(state, world=world, planted=dead)


def _steering(piece: Piece) -> Piece:
    """Return a piece without what cannot change its cells, so that sections can share those."""
    if not (piece.revive or piece.follow):
        return Piece(piece.world)
    voices = [
        replace(voice, mute=False, volume=80, level=None, pan=None, reverb=None)
        for voice in piece.voices
    ]
    return replace(piece, bpm=120, voices=voices)


def _cut_at(clip: Clip, end_tick: int) -> Clip:
    if all(note.end_tick <= end_tick for note in clip.notes):
        return clip
    notes = (note._replace(end_tick=min(note.end_tick, end_tick)) for note in clip.notes)
    return replace(clip, notes=tuple(notes))


def _ramped(clip: Clip, tempos: list[tuple[int, float]], usual: float) -> Clip:
    """Return a clip at its section's tempos. Those of its theme stay in proportion."""
    own = clip.tempos

    def bpm(tick: int) -> float:
        section, theme = (
            each[bisect_right(each, (tick, math.inf)) - 1][1] for each in (tempos, own)
        )
        return theme_changes.scaled_bpm(section, theme / usual)

    ticks = sorted({tick for tick, _ in (*tempos, *own) if clip.state.tick < tick < clip.end_tick})
    context = clip.context._replace(bpm=bpm(clip.state.tick))
    return replace(clip, context=context, ramp=tuple((tick, bpm(tick)) for tick in ticks))


def _faded(clip: Clip, place: Placement, way: str) -> Clip:
    def level(tick: int) -> float:
        passed = (tick - place.tick) / (place.end_tick - place.tick)
        return _QUIETEST + (1 - _QUIETEST) * (passed if way == "in" else 1 - passed)

    notes = (n._replace(velocity=max(round(n.velocity * level(n.tick)), 1)) for n in clip.notes)
    return replace(clip, notes=tuple(notes))
