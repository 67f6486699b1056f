"""One line on how a tune came back, once every option has been applied."""

from dataclasses import replace
from fractions import Fraction

from lifemusic.life.world import universe_of
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.piece import Piece, theme_of, tune_voices
from lifemusic.piece.theme import PEDAL, SWELL, TEMPO
from lifemusic.theory import timing
from lifemusic.tunes.tune import tune_of

_CHANGES = {PEDAL: "pedal", SWELL: "swells", TEMPO: "tempo changes"}


def summary(piece: Piece, count: int) -> str:
    """Return a line that says how a tune of `count` notes was read."""
    voices = [piece.voices[index] for index in tune_voices(piece)]
    # With repeats, or there and back, a note sounds more than once.
    once = replace(piece.voices[0], repeats=1, direction="forward")
    piece = piece if once == piece.voices[0] else replace(piece, voices=[once, *piece.voices[1:]])
    voice, tune, notes = resolved_voices(piece)[0], tune_of(piece), theme_of(piece).notes
    size = f"{_counted(len(tune.notes), 'note')} in {_counted(voice.strip.width, 'step')}"
    scale = f"{voice.tuning.scale} from {voice.note_name(voice.tuning.lowest)}"
    facts = [
        f"theme: {size} of {voice.settings.step}",
        "drums" if voice.drums else scale,
        f"{voice.strip.height} rows, {piece.meter}, {piece.bpm:g} bpm",
    ]
    bar = tune.meter.bar_ticks
    if (
        tune.notes
        and bar / 2 <= (first := timing.rounded_up(int(tune.notes[0].tick) - 30, 60)) < bar
    ):
        beats = Fraction(bar - first, tune.meter.beat_ticks)
        facts.append(f"a pickup of {beats} beat{'s' * (beats > 1)}")
    lines = [", ".join(facts)]
    if early := sum(abs(note.offset) * voice.step_ticks > 5 for note in notes):
        lines.append(f"{early:,} kept between the steps")
    kinds = {each.kind for each in theme_of(piece).changes}
    if kept := [words for kind, words in _CHANGES.items() if kind in kinds]:
        lines.append(f"with its {', '.join(kept)}")
    cells = [note[:2] for note in notes] or piece.theme
    outside = sum(not voice.strip.holds(x, y) for x, y in cells)
    if outside:
        lines.append(f"{outside:,} lost outside the strip")
    if (lost := count - outside - len(tune.notes)) > 0:
        thins = any(v.max_notes or v.tie or v.role or v.chords or v.octaves for v in voices)
        thins = thins or any(v.mute or v.channel or not v.volume for v in voices)
        wrap = universe_of(piece.world).rule.wrap
        cause = "to the voices' settings" if thins else "as doubles"
        folds = wrap and any(not (0 <= x < wrap[0] and 0 <= y < wrap[1]) for x, y in cells)
        lines.append(f"{lost:,} lost {'to the wrap' if folds else cause}")
    if voice.tuning.harmony and not voice.settings.role:
        lines.append("the chords take the place of its pitches")
    return "; ".join(lines)


def _counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
