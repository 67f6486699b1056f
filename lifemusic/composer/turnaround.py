"""The end of a loop: a last chord that leads back to the first."""

from dataclasses import replace
from fractions import Fraction

from lifemusic.composer import harmonise
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece, meter_of
from lifemusic.piece.theme import ThemeNote
from lifemusic.theory import harmony
from lifemusic.theory.chords import ChordSymbol
from lifemusic.tunes.chord_finding import chords_per_bar


def leading_to(
    first: ChordSymbol,
    piece: Piece,
    notes: list[ThemeNote],
    style: str,
    may_shorten: bool,
    cut_bars: int,
) -> tuple[Piece, list[ThemeNote]]:
    """Return a section's piece and notes, with a chord in its last half bar that leads to `first`.

    In three time that is its last bar. It is the strongest chord that holds the notes there. If
    the composer `may_shorten` the tune, a note that is only held on ends there instead. The
    section stops `cut_bars` before its strip does.
    """
    voice, meter, key = resolved_voices(piece)[0], meter_of(piece), tonality.key_of(piece)
    per_bar, columns = chords_per_bar(meter), harmonise.column_chords(voice, meter)
    span = meter.bar_ticks // voice.step_ticks / per_bar
    columns = columns[: len(columns) - round(cut_bars * per_bar * span)]
    notes = [note for note in notes if note.x < len(columns)] if cut_bars else notes
    chords = [columns[int(n * span)] for n in range(round(len(columns) / span))]
    leading, start = harmonise.leading_chords(first, key, style), len(columns) - span
    if len(chords) < 2 or chords[-1].root in (each.root for each in leading):
        return piece, notes

    def clashing(chord: ChordSymbol) -> list[ThemeNote]:
        late = (note for note in notes if note.x + note.length > start)
        rows = voice.tuning.rows[0]
        return [note for note in late if voice.sounded(note, rows).pitch % 12 not in chord.classes]

    def discord(chord: ChordSymbol) -> float:
        kept = (note for note in clashing(chord) if note.x >= start or not may_shorten)
        return sum(note.x + note.length - max(note.x, start) for note in kept)

    chords[-1] = min(leading, key=discord)
    held = [note for note in clashing(chords[-1]) if note.x < start and may_shorten]
    shortened = [note._replace(length=start - note.x) if note in held else note for note in notes]
    written = harmony.written(chords, [Fraction(1, per_bar)] * len(chords), key)
    return replace(piece, chords=str(written)), shortened
