"""A tune as generation 0: the cells, step, scale and strip that play it."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import numpy as np

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.life.soup import soup
from lifemusic.life.tiles import Tiles
from lifemusic.life.universe import Universe
from lifemusic.life.world import World, universe_of, world_of
from lifemusic.music import pitch, scales, timing
from lifemusic.music.drums import DRUMS
from lifemusic.music.piece import Piece
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.voice import Voice

_LOOSENESS = timing.QUARTER / 11  # How far from a step a note may be played and still fit it.
_TRIAL = 64  # Generations over which companions are judged.
_CANDIDATES = 48
_COMPANION_ROWS = 7


class TuneNote(NamedTuple):
    """A note of a tune. Its times are in our ticks, but need not be whole."""

    tick: float
    ticks: float
    pitch: int


class Tune(NamedTuple):
    notes: Sequence[TuneNote]
    ticks: float
    """The length, with any rest at the end."""
    bpm: float = 120
    drums: bool = False


def typed(text: str, step: str = "1/4") -> Tune:
    """Read notes such as 'C5 E5+G5 . G5': a word a step, + for a chord and a dot for a rest."""
    words, ticks = text.replace(",", " ").replace("|", " ").split(), timing.STEPS[step]
    notes, octave = [], 5
    for column, word in enumerate(words):
        for name in word.split("+") if word.lower() not in (".", "-", "r", "rest") else ():
            letter, given = pitch.parse_note(name)
            octave = octave if given is None else given
            pitch.parse_note(f"{letter}{octave}")
            notes.append(TuneNote(column * ticks, ticks, pitch.pitch_of(letter, octave)))
    if not notes:
        raise InputError('there are no notes in --notes; write them like "C5 E5 G5 ."')
    return Tune(notes, len(words) * ticks)


def themed(tune: Tune, step: str | None = None) -> tuple[Piece, str]:
    """Return the piece whose generation 0 plays a tune, and a line on what was chosen."""
    step = step or _fitting_step([note.tick for note in tune.notes])
    step_ticks = timing.STEPS[step]
    columns = [round(note.tick / step_ticks) for note in tune.notes]
    width = max(max(columns) + 1, round(tune.ticks / step_ticks))
    if width - 1 > limits.LAST_COLUMN.high:
        raise InputError(
            f"the tune needs {width:,} steps of {step}, over the limit of 4,096; "
            "pick a part with --bars, or a longer --step"
        )
    gate = round(median(note.ticks for note in tune.notes) / step_ticks, 2)
    voice = replace(
        _fitting_voice([note.pitch for note in tune.notes], tune.drums),
        last_column=width - 1,
        step=step,
        trim=False,
        gate=limits.GATE.clamp(gate),
    )
    keys = resolved_voices(Piece(World(), [voice]))[0].tuning.rows[0]
    placed = [(x, note) for x, note in zip(columns, tune.notes, strict=True) if note.pitch in keys]
    cells = {(x, keys.index(note.pitch)) for x, note in placed}
    if not cells:
        raise InputError("none of these drums is in lifemusic's kit; pick another --track")

    key = "drums" if tune.drums else f"{voice.scale} from {voice.root}{voice.octave}"
    said = f"theme: {len(cells)} notes in {width} steps of {step}, {key}, {voice.rows} rows"
    said += f", {tune.bpm:g} bpm"
    for count, what in (
        (sum(note.tick != x * step_ticks for x, note in placed), "quantised to the nearest step"),
        (len(placed) - len(cells), "dropped as doubles"),
        (len(tune.notes) - len(placed), "dropped as not in the kit"),
    ):
        said += f"; {count} {what}" if count else ""
    return Piece(World(cells), [voice], bpm=tune.bpm, theme=sorted(cells)), said


def _fitting_step(onsets: Sequence[float]) -> str:
    """Return the longest step that all onsets lie on, or else near, or else the best fit."""
    ticks = np.unique(onsets)
    errors = {}
    for step in ("1/4", "1/8", "1/8t", "1/16", "1/16t", "1/32", "1/32t"):
        share = ticks / timing.STEPS[step]
        errors[step] = np.abs(share - np.rint(share))
    exact = [step for step, error in errors.items() if error.max() < 1e-6]
    # The finest steps lie near anything, so they count only when they fit exactly.
    usual = list(errors)[:-2]
    near = [s for s in usual if errors[s].max() <= min(_LOOSENESS / timing.STEPS[s], 0.25)]
    return (exact or near or [min(usual[2:], key=lambda step: np.quantile(errors[step], 0.9))])[0]


def _fitting_voice(pitches: Sequence[int], drums: bool) -> Voice:
    if drums:
        return Voice(instrument=DRUMS)
    classes, last, first = {each % 12 for each in pitches}, pitches[-1] % 12, pitches[0] % 12
    keys = [
        ("major", 0),
        *((scale, root) for root in (last, first) for scale in ("major", "minor")),
        *((scale, root) for scale in ("major", "harmonic-minor") for root in range(12)),
        ("chromatic", 0),
    ]
    scale, root = next(
        (scale, root)
        for scale, root in keys
        if root <= min(pitches) and {(n - root) % 12 for n in classes} <= set(scales.SCALES[scale])
    )
    octave = (min(pitches) - root) // 12 - 1
    lowest = pitch.pitch_of(pitch.NAMES[root], octave)
    row_pitches = scales.stacked_rows(lowest, scales.SCALES[scale], 128, None)
    rows = limits.ROWS.clamp(max(row_pitches.index(max(pitches)) + 1, Voice.rows))
    return Voice(scale=scale, root=pitch.NAMES[root], octave=octave, rows=rows)


def held(piece: Piece) -> Piece:
    """Keep the theme alive in every generation. With no theme, keep the first strip's cells.

    Held cells with no neighbours stir nothing. So a theme that does not vary by itself gets
    companions: random cells just outside the strip, silent at first, that grow into it. Seeds are
    tried in order until one makes every generation differ, so the choice is always the same.
    """
    universe, strip = universe_of(piece.world), resolved_voices(piece)[0].strip
    universe = universe.pinned(Tiles.from_grid(universe.grid(strip)).shifted(strip.x, strip.y))
    best, most = universe, _variety(piece, universe)
    inside = Tiles.filling(strip)
    for seed in range(_CANDIDATES if piece.theme else 0):
        if most == _TRIAL:
            break
        around = Universe(soup(strip.grown(_COMPANION_ROWS), seed)).under(universe.rule)
        candidate = universe.edited(around.edited(killed=inside).placed())
        if (variety := _variety(piece, candidate)) > most:
            best, most = candidate, variety
    return replace(piece, world=world_of(best))


def _variety(piece: Piece, universe: Universe) -> int:
    voice = resolved_voices(piece)[0]
    near = voice.strip.grown(_TRIAL)
    (history,), _ = (universe if universe.rule.wrap else universe.cropped(near)).recorded(
        [voice.strip], _TRIAL - 1
    )
    return len({frame.tobytes() for frame in voice.heard(history, history)})
