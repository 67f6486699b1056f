"""A tune as generation 0: the cells, grid, scale and voices that play it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.life.world import World
from lifemusic.piece.piece import Piece
from lifemusic.piece.theme import Theme, ThemeChange, ThemeNote
from lifemusic.piece.voice import KITS, Voice
from lifemusic.theory import drums, pitch, scales, timing
from lifemusic.theory.key import Key
from lifemusic.tunes import grid
from lifemusic.tunes.key_finding import found_key
from lifemusic.tunes.tune import Track, Tune, TuneNote, typed

_MOST_STEPS = int(limits.LAST_COLUMN.high) + 1
_DEGREES = (0, 0, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6)  # Where an accidental is written, by semitones.

Scale = tuple[str, int]
"""A scale's name, and its root as a pitch class."""


def from_text(text: str, step: str | None) -> tuple[Piece, int]:
    """Return the piece of some typed notes, and how many they are."""
    tune = typed(text, step or "1/4")
    has_lengths = ":" in text
    step = step or (_fitting_step(tune) if has_lengths else "1/4")
    if tune.ticks > _MOST_STEPS * timing.STEPS[step]:
        raise InputError("--notes is over the limit of 4,096 steps; give fewer")
    piece = placed(tune, step, _exact_scale([note.pitch for note in tune.notes]))
    return piece, len(tune.notes)


def from_file(tune: Tune, step: str | None) -> tuple[Piece, int, list[str]]:
    """Return the piece of as much as fits, its number of notes, and remarks. `step` quantises."""
    best, remarks, bar = step or _fitting_step(tune), [], tune.meter.bar_ticks
    chosen = step or _step_with_room(tune, best)
    ticks = timing.STEPS[chosen]
    if tune.ticks > _MOST_STEPS * ticks:
        bars, first = _MOST_STEPS * ticks // bar, tune.first_bar
        last = first - int(-tune.ticks // bar) - 1
        tune = tune.until(bars * bar)
        remarks.append(
            f"kept bars {first}-{first + bars - 1}, as a strip has at most 4,096 steps; "
            f"--bars {first + bars}-{last} goes on from there"
        )
        if not tune.notes:
            raise InputError(f"bars {first}-{first + bars - 1} hold no notes; choose with --bars")
    elif chosen != best:
        remarks.append(f"it is too long for steps of {best}; --bars picks a part that is not")
    if step:
        notes = [note._replace(tick=round(note.tick / ticks) * ticks) for note in tune.notes]
        if moved := sum(abs(a.tick - b.tick) >= 1 for a, b in zip(notes, tune.notes, strict=True)):
            remarks.append(f"quantised {moved:,} notes to the nearest step")
        tune = tune._replace(notes=notes, ticks=max(tune.ticks, notes[-1].tick + ticks))
    return placed(tune, chosen), len(tune.notes), remarks


def _fitting_step(tune: Tune) -> str:
    return grid.fitting_step([note.tick for note in tune.notes], tune.meter.bar_ticks)


def _step_with_room(tune: Tune, step: str) -> str:
    """Return a step that is long enough for the strip to hold a tune, or else a quarter."""
    longer = (each for each in ("1/16", "1/8", "1/4") if timing.STEPS[each] > timing.STEPS[step])
    steps = [step, *(each for each in longer if tune.meter.bar_ticks % timing.STEPS[each] == 0)]
    return next((s for s in steps if tune.ticks <= _MOST_STEPS * timing.STEPS[s]), steps[-1])


def placed(tune: Tune, step: str, scale: Scale | None = None, margin: int = 0) -> Piece:
    """Return the piece whose generation 0 is a tune, with some spare rows above and below."""
    ticks = timing.STEPS[step]
    width = min(max(-int(-tune.ticks // ticks), 1), _MOST_STEPS)
    key = tune.key
    if tune.tracks[0].instrument in KITS:
        voice, key = Voice(), None
        rows = {note.pitch: _drum_row(note.pitch) for note in tune.notes}
    else:
        voice, rows = _pitched_rows(tune, scale, margin)
        key = key if key and voice.root == pitch.NAMES[key.tonic] else None
    notes = [_theme_note(note, ticks, width, *rows[note.pitch]) for note in tune.notes]
    changes = [ThemeChange(round(round(each.tick) / ticks, 4), *each[1:]) for each in tune.changes]
    is_plain = not changes and all(note == ThemeNote(note.x, note.y) for note in notes)
    theme = Theme({note[:2] for note in notes}, () if is_plain else notes, changes)
    voice = replace(voice, last_column=width - 1, step=step, trim=False)
    voices = [_playing(voice, track, number) for number, track in enumerate(tune.tracks, 1)]
    meter = str(tune.meter)
    return Piece(World(theme), voices, bpm=tune.bpm, meter=meter, key=key and str(key), theme=theme)


def _playing(voice: Voice, track: Track, number: int) -> Voice:
    own: dict[str, Any] = {"name": track.name, "instrument": track.instrument, **track.mix}
    return replace(voice, track=number if number > 1 else None, **own)


def _theme_note(note: TuneNote, step: int, width: int, y: int, sign: int | None) -> ThemeNote:
    x = min(round(note.tick / step), width - 1)
    offset, length = round(note.tick) / step - x, max(round(note.ticks), 1) / step
    return ThemeNote(x, y, round(offset, 4), round(length, 4), note.velocity, note.track, sign)


def _drum_row(number: int) -> tuple[int, int | None]:
    like = drums.stand_in(number)
    return list(drums.KIT).index(like), number - like or None


def _pitched_rows(
    tune: Tune, scale: Scale | None, margin: int
) -> tuple[Voice, dict[int, tuple[int, int | None]]]:
    """Return a voice, and the row and accidental of each pitch."""
    pitches = {note.pitch for note in tune.notes}
    if not scale:
        key = tune.key or found_key(tune.notes)
        key = key if key.tonic <= min(pitches) else Key(0, "major")  # No strip starts below C-1.
        scale = key.mode, key.tonic
    name, root = scale
    octave = max((min(pitches) - 2 * margin - root) // 12 - 1, -1)
    lowest, intervals = pitch.pitch_of(pitch.NAMES[root], octave), scales.SCALES[name]
    rows: dict[int, tuple[int, int | None]] = {}
    for each in pitches:
        octaves, above = divmod(each - lowest, 12)
        if above in intervals:
            rows[each] = 7 * octaves + intervals.index(above), None
        else:
            degree = _DEGREES[above] - (each + 1 > 127)  # The row above it may not exist.
            rows[each] = 7 * octaves + degree, above - scales.SCALES["major"][degree]
    height = max(max(row for row, _ in rows.values()) + 1 + margin, Voice.rows)
    return Voice(scale=name, root=pitch.NAMES[root], octave=octave, rows=height), rows


def _exact_scale(pitches: Sequence[int]) -> Scale | None:
    """Return the first of the usual scales that needs no accidental."""
    classes, last, first = {each % 12 for each in pitches}, pitches[-1] % 12, pitches[0] % 12
    usual = [
        ("major", 0),
        *((scale, root) for root in (last, first) for scale in ("major", "minor")),
        *((scale, root) for scale in ("major", "harmonic-minor") for root in range(12)),
    ]
    for scale, root in usual:
        if root <= min(pitches) and {(n - root) % 12 for n in classes} <= set(scales.SCALES[scale]):
            return scale, root
    return None
