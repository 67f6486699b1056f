"""From a person's tune to a theme that can be varied: its melody apart, on a grid with room."""

import warnings
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median, median_low

from lifemusic.errors import InputError, LifeMusicWarning
from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.universe import Universe, tiles_of
from lifemusic.life.world import universe_of, world_of
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.roles.slots import strong_tick
from lifemusic.piece.piece import Piece, theme_of
from lifemusic.piece.theme import Theme, ThemeNote
from lifemusic.theory import timing
from lifemusic.tunes import grid, placing
from lifemusic.tunes.key_finding import home_key
from lifemusic.tunes.tune import Track, Tune, TuneNote, tune_of

_MOST_BARS, _MOST_SECONDS, _OPENING_BARS = 32, 80, 16
_MOST_TRACKS = 11  # The backing needs channels too.
_TOGETHER = timing.QUARTER / 10
_SPARE_ROWS = 3
_SHORTEST_RUNS = (2, 3, 4, 5, 6)
_TRIAL = 24  # Generations


def theme_tune(piece: Piece) -> Tune:
    """Return a piece's tune, or its opening, with its key and with the melody alone on track 1."""
    tune = tune_of(piece)
    if not tune.notes:
        raise InputError("the tune has no notes that sound; unmute it, or open it again")
    bar = tune.meter.bar_ticks
    silent = int((tune.notes[0].tick + _TOGETHER) // bar)  # Or each variation would wait as long.
    tune = _from_bar(tune, silent)
    most = _MOST_SECONDS / (bar * timing.tick_seconds(tune.bpm))
    ends = max(note.tick + max(0.85 * note.ticks, 1) for note in tune.notes)
    if ends > bar * max(min(most, _MOST_BARS), _OPENING_BARS / 2):
        bars = _OPENING_BARS if most >= _OPENING_BARS else _OPENING_BARS // 2
        entry = next((n for n in tune.notes if n.track == 1), tune.notes[0])
        first = int((entry.tick + _TOGETHER) // bar)
        tune = _from_bar(tune, first).until(bars * bar - _TOGETHER)
        first += silent
        remark = f"the theme is bars {first + 1}-{first + bars} of the tune; --bars picks others"
        warnings.warn(remark, LifeMusicWarning, 2)
        ends = max(note.tick + note.ticks for note in tune.notes)
    tune = _with_melody_apart(tune._replace(ticks=-(-ends // bar) * bar))
    return tune._replace(key=home_key(tune.notes, tune.key))


def _from_bar(tune: Tune, bar: int) -> Tune:
    """Bars count from 0. A note that is a little early for that one starts it."""
    start = bar * tune.meter.bar_ticks
    later = (note for note in tune.notes if note.tick + _TOGETHER >= start)
    notes = [note._replace(tick=max(note.tick - start, 0)) for note in later]
    return tune._replace(notes=notes, ticks=tune.ticks - start)


def _with_melody_apart(tune: Tune) -> Tune:
    """The melody is the top line of the first track. The rest of that gets a track of its own."""
    lead = min(note.track for note in tune.notes)
    tops: list[TuneNote] = []
    for note in (note for note in tune.notes if note.track == lead):
        if tops and note.tick - tops[-1].tick < _TOGETHER:
            tops[-1] = max(tops[-1], note, key=lambda each: each.pitch)
        elif not (tops and _lies_under(note, tops[-1])):
            tops.append(note)
    has_chords = len(tops) < sum(note.track == lead for note in tune.notes)
    floor = median(note.pitch for note in tops) - 12 if has_chords else 0
    melody = {note for note in tops if note.pitch >= floor}
    used = sorted({note.track for note in tune.notes if note not in melody})
    numbers = {track: min(place, _MOST_TRACKS) for place, track in enumerate(used, 2)}
    first = tune.tracks[lead - 1]
    tracks = [Track(first.name or "melody", first.instrument)] + [
        Track("accompaniment", first.instrument) if each == lead else tune.tracks[each - 1]
        for each in used[: _MOST_TRACKS - 1]
    ]
    notes = [n._replace(track=1 if n in melody else numbers[n.track]) for n in tune.notes]
    return tune._replace(notes=notes, tracks=tracks)


def _lies_under(note: TuneNote, top: TuneNote) -> bool:
    return note.pitch < top.pitch - 2 and note.tick < top.tick + top.ticks - 2 * _TOGETHER


def usual_gap(tune: Tune) -> float:
    """Return the ticks from one note of the melody to the next."""
    onsets = [tick for tick, _ in groupby(note.tick for note in tune.notes if note.track == 1)]
    return median_low([after - tick for tick, after in pairwise(onsets)] or [timing.QUARTER])


def theme_piece(tune: Tune, like: Piece) -> Piece:
    """Return the piece that plays just the tune, in any generation.

    Each note of the melody is drawn for as long as it lasts, and held alive, so that cells are
    born all along it. Short notes are drawn longer, by whatever stirs the most life.
    """
    step = grid.fitting_step([n.tick for n in tune.notes if n.track == 1], tune.meter.bar_ticks)
    names = {ticks: name for name, ticks in timing.STEPS.items()}
    gaps = [b.tick - a.tick for a, b in pairwise(n for n in tune.notes if n.track == 1)]
    # There is room for a note between most, and any two a 1/16 apart have a column each.
    shortest = max(min(gaps, default=timing.QUARTER), timing.STEPS["1/16"])
    while timing.STEPS[step] > min(usual_gap(tune) / 1.75, 1.4 * shortest):
        if timing.STEPS[step] < 120:
            break
        step = names[timing.STEPS[step] // 2]
    piece = placing.placed(tune, step, margin=_SPARE_ROWS)
    notes = theme_of(piece).notes or [ThemeNote(x, y) for x, y in piece.theme]
    strip, line = resolved_voices(piece)[0].strip, [note for note in notes if note.track == 1]
    rule = universe_of(like.world).rule.wrapped(None)
    ticks, last = timing.STEPS[step], line[-1]
    # The slow variation starts its last note on a strong beat, and needs a cell there.
    cells = [*piece.theme, (strong_tick(last.x * ticks, tune.meter) // ticks, last.y)]
    drawings = (tiles_of([*cells, *_drawn(line, run)]) for run in _SHORTEST_RUNS)
    worlds = (Universe(each).under(rule).pinned(each) for each in drawings)
    world = max(worlds, key=lambda each: _liveliness(each, strip, line))
    voices = [replace(voice, stray=0, chords="") for voice in piece.voices]
    return replace(
        piece, world=world_of(world), voices=voices, theme=Theme(notes=notes), seed=like.seed
    )


def _drawn(line: list[ThemeNote], shortest: int) -> list[Cell]:
    ends = [*(note.x for note in line[1:]), line[-1].x]
    return [
        (note.x + along, note.y)
        for note, end in zip(line, ends, strict=True)
        for along in range(max(end - note.x, round(note.length), shortest))
    ]


def _liveliness(world: Universe, strip: Rect, line: list[ThemeNote]) -> int:
    """Count the births beside the melody's notes, in each generation."""
    (history,), _ = world.recorded([strip], _TRIAL)
    born = history[1:] & ~history[:-1]
    return sum(int(born[:, max(n.y - 2, 0) : n.y + 3, n.x].any(axis=1).sum()) for n in line)
