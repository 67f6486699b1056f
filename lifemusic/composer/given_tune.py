"""From a .mid or typed notes to generation 0: the melody apart, on a grid with room to vary."""

import math
import warnings
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median, median_low

from lifemusic import limits
from lifemusic.composer.band import Band
from lifemusic.composer.choices import Mood
from lifemusic.composer.kinds import Kind
from lifemusic.composer.plan import TUNE_CENTRE
from lifemusic.editing import mixing, styles
from lifemusic.errors import InputError, LifeMusicWarning
from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.universe import Universe, tiles_of
from lifemusic.life.world import universe_of, world_of
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.roles.slots import figure_steps, strong_tick
from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece, chords_of, meter_of, theme_of, tune_voices, with_voice
from lifemusic.piece.theme import TEMPO, Theme, ThemeNote
from lifemusic.piece.voice import Voice
from lifemusic.theory import timing
from lifemusic.theory.key import Key, key_on
from lifemusic.tunes import grid, placing
from lifemusic.tunes.chord_finding import found_chords, kept_in_key
from lifemusic.tunes.key_finding import home_key
from lifemusic.tunes.tune import Tune, TuneNote, tune_of

_MOST_BARS, _MOST_SECONDS, _OPENING_BARS = 32, 80, 16
_MOST_TRACKS = 11  # The backing needs channels too.
_TOGETHER = timing.QUARTER / 10
_SPARE_ROWS = 3
_SHORTEST_RUNS = (2, 3, 4, 5, 6)
_SHORTEST_NOTE_S, _SLOWEST_BPM = 0.09, 48
_TRIAL = 24  # Generations


def theme_tune(band: Band, mood: Mood) -> Tune:
    """Return a piece's tune, or its opening, with its key and with the melody alone on track 1."""
    tune = tune_of(band.piece)
    if not tune.notes:
        raise InputError("the tune has no notes that sound; unmute it, or open it again")
    bar = tune.meter.bar_ticks
    silent = int((tune.notes[0].tick + _TOGETHER) // bar)  # Or each variation would wait as long.
    tune = _from_bar(tune, silent)
    most = _MOST_SECONDS / tune.bar_seconds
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
    bpm = tune.bpm if "bpm" in band.fixed else limits.BPM.clamp(round(tune.bpm * mood.tempo, 3))
    return tune._replace(key=home_key(tune.notes, tune.key), bpm=bpm)


def lengths(tune: Tune, may_be_shorter: bool) -> dict[int, float]:
    """Return the bars that the theme may have, each with what it costs a form."""
    bars = round(tune.ticks / tune.meter.bar_ticks)
    shorter = (each for each in (16, 8, 4, 2, 1) if each < bars and may_be_shorter)
    return {bars: 0.0} | {each: 2 + math.log2(bars / each) for each in shorter}


def backing(piece: Piece) -> list[Voice]:
    return [voice for i, voice in enumerate(piece.voices) if i not in tune_voices(piece)]


def opening(band: Band, tune: Tune, bars: int, mood: Mood) -> Piece:
    """Return the endless piece whose generation 0 plays some bars of a tune, with their chords."""
    if bars * tune.meter.bar_ticks < tune.ticks:
        remark = (
            f"the theme is the tune's first {bars} bars, to fit the length; --bars picks others"
        )
        warnings.warn(remark, LifeMusicWarning, 2)
        tune = tune.until(bars * tune.meter.bar_ticks - _TOGETHER)._replace(
            ticks=bars * tune.meter.bar_ticks
        )
    key = tune.key or Key(0, "major")
    piece = _held_piece(tune, band.piece)
    piece = _with_backing(piece, tune, backing(band.piece))
    piece = replace(
        piece, chords=band.piece.chords or str(found_chords(tune, key)), swing=band.piece.swing
    )
    if mood.mode and "key" not in band.fixed:
        piece = tonality.with_key(piece, key_on(key.tonic, mood.mode))
    if mood.register and not any(voice.track for voice in piece.voices):
        octaves = round((TUNE_CENTRE + mood.register - median(_pitches(tune))) / 12)
        piece = with_voice(piece, 0, octave=min(max(piece.voices[0].octave + octaves, -1), 9))
    return piece


def for_variation(
    base: Piece, kind: Kind, fixed: Collection[str], keeps_tempo: bool
) -> tuple[Piece, Kind]:
    """Return a piece at a variation's tempo, and the kind that can be played at that."""
    meter, step, key = meter_of(base), timing.STEPS[base.voices[0].step], tonality.key_of(base)
    bpm = max(base.bpm * kind.tempo, min(0.9 * base.bpm, _SLOWEST_BPM))
    if kind.tune in ("ornamented", "running"):
        gap = _usual_gap([note.x * step for note in theme_of(base).notes if note.track == 1])
        unit = step * figure_steps(round(gap / step), step, meter)
        most = max([1, *(each.value for each in theme_of(base).changes if each.kind == TEMPO)])
        fastest = unit * timing.tick_seconds(most) / _SHORTEST_NOTE_S
        if kind.tempo > 1 and fastest < 1.1 * base.bpm:  # The tune is quick enough as it is.
            kind = kind._replace(tune="free")
        else:
            bpm = min(bpm, max(fastest, 0.7 * bpm))
    bpm = base.bpm if keeps_tempo or bpm == base.bpm else limits.BPM.clamp(round(bpm))
    # The backing's notes are new ones too, so they stay in the key, unless the chords were given.
    chords = chords_of(base) if "chords" in fixed else kept_in_key(chords_of(base), key, meter)
    return replace(base, bpm=bpm, chords=str(chords)), kind


def _pitches(tune: Tune) -> list[int]:
    return sorted(note.pitch for note in tune.notes if note.track == 1)


def _with_backing(piece: Piece, tune: Tune, band: Sequence[Voice]) -> Piece:
    """Put a band under the tune, and as loud. With no band, a piano plays chords."""
    tonic, pitches = tonality.key_of(piece).tonic, _pitches(tune)
    level = median(note.velocity for note in tune.notes if note.track == 1) / 90
    level *= 10 ** (tune.tracks[0].mix.get("level", 0) / 40)
    under = max(pitches[len(pitches) // 4] - 10, 53)
    tops = {"chords": under, "pad": under, "bass": 42}
    piano = mixing.unmixed(replace(styles.STYLES["nocturne"].voices[1], volume=54))
    voices = []
    for voice in (band or [piano])[: int(limits.VOICES.high) - len(piece.voices)]:
        octave = (min(tops.get(voice.role or "", 60), 60) - tonic) // 12 - 1
        octave = voice.octave if voice.role in ("counter", "drums") else octave
        volume = min(max(round(voice.volume * level), 1), 127)
        taken = voice.name in (each.name for each in piece.voices)
        name = f"backing {voice.name}" if taken else voice.name
        voice = replace(voice, name=name, root=None, scale=None, octave=octave, volume=volume)
        voices.append(styles.in_whole_bars(voice, tune.meter))
    return replace(piece, voices=[*piece.voices, *voices])


def _from_bar(tune: Tune, bar: int) -> Tune:
    """Bars count from 0. A note that is a little early for that one starts it."""
    start = bar * tune.meter.bar_ticks
    later = (note for note in tune.notes if note.tick + _TOGETHER >= start)
    notes = [note._replace(tick=max(note.tick - start, 0)) for note in later]
    return tune._replace(notes=notes, ticks=tune.ticks - start).with_changes(tune.changes, start)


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
    tracks = [first._replace(name=first.name or "melody")] + [
        first._replace(name="accompaniment") if each == lead else tune.tracks[each - 1]
        for each in used[: _MOST_TRACKS - 1]
    ]
    notes = [n._replace(track=1 if n in melody else numbers[n.track]) for n in tune.notes]
    changes = [each for each in tune.changes if each.kind == TEMPO] + [
        each._replace(track=number)
        for number, track in enumerate([lead, *used[: _MOST_TRACKS - 1]], 1)
        for each in tune.changes
        if each.kind != TEMPO and each.track == track
    ]
    return tune._replace(notes=notes, tracks=tracks).with_changes(changes)


def _lies_under(note: TuneNote, top: TuneNote) -> bool:
    return note.pitch < top.pitch - 2 and note.tick < top.tick + top.ticks - 2 * _TOGETHER


def _usual_gap(ticks: Iterable[float]) -> float:
    """Return the ticks from one note of a melody to the next."""
    onsets = sorted(set(ticks))
    return median_low([after - tick for tick, after in pairwise(onsets)] or [timing.QUARTER])


def _held_piece(tune: Tune, like: Piece) -> Piece:
    """Return the piece that plays just the tune, in any generation.

    Each note of the melody is drawn for as long as it lasts, and held alive, so that cells are
    born all along it. Short notes are drawn longer, by whatever stirs the most life.
    """
    step = grid.fitting_step([n.tick for n in tune.notes if n.track == 1], tune.meter.bar_ticks)
    names = {ticks: name for name, ticks in timing.STEPS.items()}
    gaps = [b.tick - a.tick for a, b in pairwise(n for n in tune.notes if n.track == 1)]
    # There is room for a note between most, and any two a 1/16 apart have a column each.
    shortest = max(min(gaps, default=timing.QUARTER), timing.STEPS["1/16"])
    usual = _usual_gap(n.tick for n in tune.notes if n.track == 1)
    while timing.STEPS[step] > min(usual / 1.75, 1.4 * shortest):
        if timing.STEPS[step] < 120:
            break
        step = names[timing.STEPS[step] // 2]
    # The pedal lengthens the tune's own notes, and would blur those that the variations add.
    piece = placing.placed(tune.with_pedal_as_lengths(), step, margin=_SPARE_ROWS)
    notes = theme_of(piece).notes or [ThemeNote(x, y) for x, y in piece.theme]
    strip, line = resolved_voices(piece)[0].strip, [note for note in notes if note.track == 1]
    rule = universe_of(like.world).rule.wrapped(None)
    ticks, last = timing.STEPS[step], line[-1]
    # The slow variation starts its last note on a strong beat, and needs a cell there.
    cells = [*piece.theme, (strong_tick(last.x * ticks, tune.meter) // ticks, last.y)]
    drawings = (tiles_of([*cells, *_drawn(line, run)]) for run in _SHORTEST_RUNS)
    worlds = (Universe(each).under(rule).pinned(each) for each in drawings)
    world = max(worlds, key=lambda each: _liveliness(each, strip, line))
    lead, *tracks = (replace(voice, chords="") for voice in piece.voices)
    voices = [replace(lead, role="tune"), *(replace(voice, stray=0) for voice in tracks)]
    theme = Theme(notes=notes, changes=theme_of(piece).changes)
    return replace(piece, world=world_of(world), voices=voices, theme=theme, seed=like.seed)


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
