"""Chords: those that fit a drawn line, and a style's progressions for a chorus or a bridge."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from lifemusic.composer.chance import noise
from lifemusic.composer.rhythms import strengths
from lifemusic.editing import styles
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece, meter_of
from lifemusic.piece.theme import ThemeNote
from lifemusic.theory import harmony
from lifemusic.theory.chords import ChordSymbol, degree_chord
from lifemusic.theory.harmony import Progression
from lifemusic.theory.key import Key
from lifemusic.theory.timing import Context, Meter
from lifemusic.tunes.chord_finding import chords_per_bar, likeliest

_MOVES = np.array([0, 0.25, -0.1, 0.3, 0.15, 0.22, 0.08])
"""What a change of chord earns, by the degrees that its root rises: most for a falling fifth."""
_LIKING = {False: (0.1, -0.08, -0.25, 0.05, 0.05, 0, 0), True: (0.1, 0, 0, 0, -0.12, 0.05, 0)}
"""What each degree's chord earns, in a major key and in a minor one."""
_WEIGHTS = np.array([0.6, 1, 2, 2.6])  # Of a note, by its beat's strength.
_CHANGE_IN_BAR, _SAME_AGAIN = -0.75, -0.25
_NEVER = -100.0


def _key_chords(key: Key) -> list[tuple[int, ChordSymbol]]:
    """Return a key's triads by degree from 0, but the diminished. A minor key has a major V too."""
    triads = [(n, degree_chord(n + 1, key.scale, key.tonic)) for n in range(7)]
    found = [(n, chord) for n, chord in triads if 6 not in chord.intervals or not n]
    return found + [(4, ChordSymbol((key.tonic + 7) % 12, (0, 4, 7)))] * (key.mode == "minor")


def _dominants(key: Key) -> list[ChordSymbol]:
    """Return the chords that lead home, the strongest first."""
    chords = dict(_key_chords(key))
    return [chords[n] for n in ((4, 6) if 4 in chords else (1, 6)) if n in chords]


def leading_chords(to: ChordSymbol, key: Key, style: str) -> list[ChordSymbol]:
    """Return the chords of a key that lead to another, the strongest first."""
    # From a fifth above, a tone below, a fourth above, and a step above or a semitone below.
    by_root = {(chord.root - to.root) % 12: chord for _, chord in _key_chords(key)}
    return [_in_style(by_root[n], key, style) for n in (7, 10, 5, 1, 2, 11) if n in by_root]


def _in_style(chord: ChordSymbol, key: Key, style: str) -> ChordSymbol:
    """Give a triad the key's seventh, if the style has those. A tonic's would rub on the tune."""
    if not styles.STYLES[style].has_sevenths or chord.intervals not in ((0, 3, 7), (0, 4, 7)):
        return chord
    above = {(key.tonic + each - chord.root) % 12 for each in key.intervals}
    added = 10 if 10 in above else 2 if chord.root == key.tonic or chord.mode == "minor" else 11
    return replace(chord, intervals=tuple(sorted({*chord.intervals, *above & {added}})))


def fitting_chords(piece: Piece, notes: Sequence[ThemeNote], style: str, seed: int) -> Progression:
    """Return the likeliest chords under a line that ends on the tonic (Viterbi)."""
    voice, meter, key = resolved_voices(piece)[0], meter_of(piece), tonality.key_of(piece)
    strength, per_bar = strengths(meter, voice.step_ticks), chords_per_bar(meter)
    count = voice.strip.width // len(strength) * per_bar
    heard = np.zeros((count, 12))
    for note in notes:
        for x in range(note.x, note.x + round(note.length)):
            weight = _WEIGHTS[strength[x % len(strength)]] * (1 if x == note.x else 0.7)
            heard[x * count // voice.strip.width, voice.tuning.rows[0][note.y] % 12] += weight

    degrees, chords = zip(*_key_chords(key), strict=True)
    members = np.array([[n in chord.classes for n in range(12)] for chord in chords])
    shares = heard / np.maximum(heard.sum(axis=1, keepdims=True), 1e-9)
    liking = np.array(_LIKING[key.is_minor])[list(degrees)] + 0.2 * noise(
        seed, "chords", len(chords)
    )
    scores = (shares @ np.where(members, 1, -1.2).T + liking) * 2 / per_bar
    if key.mode == "minor":  # Its major V would clash with the key's own seventh.
        scores[:, -1] += 0.2 + _NEVER * (heard[:, (key.tonic + 10) % 12] > 0)
    leads_home = np.array([chord in _dominants(key) for chord in chords])
    home = notes[-1].x * count // voice.strip.width
    scores[0, 0] += 2.5
    scores[count // 2 - 1] += 0.4 * leads_home
    scores[home:, 1:] += _NEVER
    if home:
        scores[home - 1] += 3.5 * leads_home + 2 * (np.array(degrees) == 3)

    rises = (np.array(degrees) - np.array(degrees)[:, None]) % 7
    stays = np.eye(len(chords), dtype=bool)
    moves = _MOVES[rises] + _NEVER * ((rises == 0) & ~stays)
    if key.mode == "minor":  # The major V leads to the tonic, or to VI.
        moves[-1, :-1] -= 1.5 * ~np.isin(degrees[:-1], (0, 5))
    in_bar, at_bar = ~stays * 2 * _CHANGE_IN_BAR, stays * _SAME_AGAIN
    changes = [in_bar if span % per_bar and span != home else at_bar for span in range(1, count)]
    coloured = [_in_style(chord, key, style) for chord in chords]
    return likeliest(coloured, scores, moves, changes, meter, key)


def ready_chords(piece: Piece, style: str, bars: int, is_bridge: bool, seed: int) -> Progression:
    """Return the end of one of a style's progressions. A bridge starts and ends away from home."""
    meter, key = meter_of(piece), tonality.key_of(piece)
    per_bar = chords_per_bar(meter)
    span = meter.bar_ticks // per_bar
    choices = []
    for progression in styles.ready_progressions(style, key):
        changes = harmony.piece_harmony(progression, key, meter)
        ticks = range(span - 1, changes.ticks, span)
        choices.append([changes.chords[changes.index_at(Context(), tick)] for tick in ticks])
    if is_bridge:
        choices = [each for each in choices if each[0].root != key.tonic] or choices
    chords = choices[int(noise(seed, "progression", 1)[0] * len(choices))]
    if is_bridge:
        fourth, fifth = degree_chord(4, key.scale, key.tonic, True), _dominants(key)[0]
        chords[-2 * per_bar :] = [fourth] * per_bar + [fifth] * per_bar
    chords = [_in_style(chord, key, style) for chord in chords[-bars * per_bar :]]
    return harmony.written(chords, [Fraction(1, per_bar)] * len(chords), key)


def column_chords(voice: ResolvedVoice, meter: Meter) -> list[ChordSymbol]:
    """Return the chord under each column of a voice's strip."""
    changes, context = voice.tuning.harmony, Context(meter=meter)
    assert changes
    ticks = range(0, voice.strip.width * voice.step_ticks, voice.step_ticks)
    return [changes.chords[changes.index_at(context, tick)] for tick in ticks]
