"""A song's cards: each place in the form with its length and cells."""

from typing import NamedTuple

import numpy as np

from lifemusic.life.world import Progress
from lifemusic.music.part import Placement
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.music.roles.tune import live_notes
from lifemusic.music.song import Song
from lifemusic.piece.piece import Piece
from lifemusic.runtime.arrays import Array


class Card(NamedTuple):
    """One place in a song's form, as the song strip shows it."""

    place: Placement
    state: PlayState
    """Its earliest generation, which is the one to draw on."""
    cells: Array
    """What the first voice reads in the generation that it starts with, or a tune's notes."""
    first_bar: int
    """The number of its first bar in the song, counted from 0."""
    bars: int


class Outline(NamedTuple):
    """A song's cards and its length."""

    song: Piece
    cards: tuple[Card, ...]
    seconds: float

    @property
    def bars(self) -> int:
        return sum(card.bars for card in self.cards)

    def minutes(self, master_tempo: float = 1) -> str:
        return "{}:{:02}".format(*divmod(round(self.seconds / master_tempo), 60))


def _notes(voice: ResolvedVoice, cells: Array) -> Array:
    """Return a strip in which each note of a tune is as long as it sounds."""
    roll = np.zeros_like(cells)
    for note in live_notes(voice, cells):
        roll[note.y, note.x : note.x + max(round(note.length), 1)] = True
    return roll


def outline(piece: Piece, progress: Progress | None = None) -> Outline:
    song, cards, first_bar, seconds = Song(piece, progress), [], 0, 0.0
    for place in song.placements():
        state, voice = song.first_state(place.entry), resolved_voices(place.piece)[0]
        bars = (place.end_tick - place.tick) // state.context(place.piece).meter.bar_ticks
        cells = voice.heard(*state.cells(state.strip(voice), voice.needs_births))
        if voice.settings.role == "tune":
            has_tune = piece.sections[place.entry.name].tune is not None or not voice.settings.mute
            cells = _notes(voice, cells & has_tune)
        cards.append(Card(place, song.earliest_state(place.entry), cells, first_bar, bars))
        first_bar, seconds = first_bar + bars, seconds + song.seconds(place)
    return Outline(piece, tuple(cards), seconds + (song.tail_s or 0))
