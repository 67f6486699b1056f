"""The MusicXML elements that are not notes: the list of parts, signatures and marks."""

import re
from xml.etree.ElementTree import Element, SubElement

from lifemusic.formats.scores.bars import Bar, Mark
from lifemusic.formats.scores.parts import Clef, ScorePart
from lifemusic.music.mix import LEVEL, PAN
from lifemusic.theory import chords, pitch, timing
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.key import Key
from lifemusic.theory.qualities import quality_of

_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_KINDS = {
    "": "major",
    "m": "minor",
    "5": "power",
    "6": "major-sixth",
    "m6": "minor-sixth",
    "7": "dominant",
    "m7": "minor-seventh",
    "maj7": "major-seventh",
    "9": "dominant-ninth",
    "m9": "minor-ninth",
    "maj9": "major-ninth",
    "11": "dominant-11th",
    "m11": "minor-11th",
    "maj11": "major-11th",
    "13": "dominant-13th",
    "m13": "minor-13th",
    "maj13": "major-13th",
    "mmaj7": "major-minor",
    "sus2": "suspended-second",
    "sus4": "suspended-fourth",
    "dim": "diminished",
    "dim7": "diminished-seventh",
    "m7b5": "half-diminished",
    "aug": "augmented",
}
_WITH_DEGREES = {  # The kinds that MusicXML spells as another, with changes.
    "6/9": ("6", "add9"),
    "m6/9": ("m6", "add9"),
    "mmaj9": ("mmaj7", "add9"),
    "7sus2": ("sus2", "add7"),
    "7sus4": ("sus4", "add7"),
    "9sus4": ("sus4", "add7", "add9"),
    "13sus4": ("sus4", "add7", "add9", "add13"),
}
_DRUM_KIT = "drum.group.set"
_SOUNDS = {  # By program. Without one, MuseScore 4 guesses the instrument from the voice's name.
    0: "keyboard.piano", 4: "keyboard.piano.electric", 9: "pitched-percussion.glockenspiel",
    11: "pitched-percussion.vibraphone", 12: "pitched-percussion.marimba",
    14: "pitched-percussion.tubular-bells", 21: "keyboard.accordion",
    24: "pluck.guitar.nylon-string", 25: "pluck.guitar.acoustic", 27: "pluck.guitar.electric",
    32: "pluck.bass.acoustic", 33: "pluck.bass.electric", 38: "pluck.bass.synth",
    39: "pluck.bass.synth", 40: "strings.violin", 46: "pluck.harp", 48: "strings.group",
    71: "wind.reed.clarinet", 73: "wind.flutes.flute", 80: "synth.tone.square",
    81: "synth.tone.sawtooth", 87: "synth.tone.square", 89: "synth.pad.warm",
}  # fmt: skip


def add(parent: Element, tag: str, text: object = None, **attributes: object) -> Element:
    """Add an element. In the names of attributes, _ stands for -."""
    child = SubElement(parent, tag, {k.replace("_", "-"): str(v) for k, v in attributes.items()})
    child.text = None if text is None else _NOT_XML.sub(" ", str(text))
    return child


def alteration(name: str) -> int:
    return {"#": 1, "b": -1}.get(name[1:], 0)


def work(title: str) -> Element:
    element = Element("work")
    add(element, "work-title", title)
    return element


def score_part(name: str, part: ScorePart) -> Element:
    """Return a <score-part> with the id `name`. Each drum is an instrument of its own."""
    voice, element = part.voice, Element("score-part", id=name)
    add(element, "part-name", voice.name)
    add(element, "part-abbreviation", voice.name)  # Else only the first line names its staves.
    sounds = sorted(part.pitches) if voice.drums and part.pitches else [0]
    for each in sounds:
        instrument = add(element, "score-instrument", id=f"{name}-{each}")
        add(instrument, "instrument-name", pitch.note_name(each, True) if each else voice.name)
        if sound := _DRUM_KIT if voice.drums else _SOUNDS.get(voice.program):
            add(instrument, "instrument-sound", sound)
    for each in sounds:
        midi = add(element, "midi-instrument", id=f"{name}-{each}")
        add(midi, "midi-channel", voice.channel)
        add(midi, "midi-program", max(voice.program, 0) + 1)
        if voice.drums:
            add(midi, "midi-unpitched", each + 1)
        if LEVEL in voice.mix:
            add(midi, "volume", round(100 * voice.mix[LEVEL] / 127, 1))
        if PAN in voice.mix:  # In degrees.
            add(midi, "pan", round(90 * (voice.mix[PAN] / 64 - 1)))
    return element


def add_signatures(
    measure: Element, bar: Bar, before: Bar | None, clefs: list[Clef], clefs_before: list[Clef]
) -> None:
    """Add the key signature, time signature and clefs that differ from the bar before."""
    attributes, is_drums = Element("attributes"), clefs[0].sign == "percussion"
    if not before:
        add(attributes, "divisions", timing.QUARTER)
    if not (is_drums or (before and before.key == bar.key)):
        key = add(attributes, "key")
        add(key, "fifths", bar.key.sharps)
        add(key, "mode", bar.key.mode)
    if not (before and before.meter == bar.meter):
        time = add(attributes, "time")
        add(time, "beats", str(bar.meter).partition("/")[0])
        add(time, "beat-type", bar.meter.unit)
    if not before and clefs[1:]:
        add(attributes, "staves", len(clefs))
    for number, clef in enumerate(() if clefs == clefs_before else clefs, 1):
        element = add(attributes, "clef", number=number)
        add(element, "sign", clef.sign)
        add(element, "line", clef.line)
        if clef.octaves:
            add(element, "clef-octave-change", clef.octaves)
    if len(attributes):
        measure.append(attributes)


def add_mark(measure: Element, mark: Mark, bar: Bar, offset: int) -> None:
    """Add a chord symbol or a direction, `offset` ticks after the start of the next note."""
    if mark.chord:
        _add_chord(measure, mark.chord, bar.key, offset)
        return
    direction = add(measure, "direction", placement="above")
    kind = add(direction, "direction-type")
    if mark.rehearsal:
        add(kind, "rehearsal", mark.rehearsal)
    elif mark.bpm:
        metronome = add(kind, "metronome")
        add(metronome, "beat-unit", "quarter")
        if is_compound := bar.meter.unit == 8 and set(bar.meter.groups) == {3}:
            add(metronome, "beat-unit-dot")
        add(metronome, "per-minute", round(mark.bpm / (1.5 if is_compound else 1)))
    else:
        add(kind, "words", mark.words)
    if offset:
        add(direction, "offset", offset, sound="yes")
    if mark.bpm:
        add(direction, "sound", tempo=f"{mark.bpm:g}")


def _add_chord(measure: Element, chord: ChordSymbol, key: Key, offset: int) -> None:
    def add_note(tag: str, name: str) -> None:
        element = add(harmony, tag)
        add(element, f"{tag}-step", name[0])
        if alteration(name):
            add(element, f"{tag}-alter", alteration(name))

    harmony = add(measure, "harmony")
    if chord.is_rest:  # The format asks for a root even so.
        add(add(harmony, "root"), "root-step", "C").set("text", "")
        add(harmony, "kind", "none").set("text", chords.NO_CHORD)
    else:
        (root, *bass), quality = chords.note_names(chord, key), quality_of(chord.intervals)
        kind, *changes = _WITH_DEGREES.get(quality.kind, (quality.kind,))
        add_note("root", root)
        add(harmony, "kind", _KINDS[kind])
        for name in bass:
            add_note("bass", name)
        for change in (*changes, *quality.changes):
            _add_degree(harmony, change)
    if offset:
        add(harmony, "offset", offset)


def _add_degree(harmony: Element, change: str) -> None:
    """Add a change such as b5, #9, add11 or no3."""
    word, degree = change.rstrip("0123456789"), add(harmony, "degree")
    add(degree, "degree-value", change.removeprefix(word))
    add(degree, "degree-alter", {"b": -1, "#": 1, "addmaj": 1}.get(word, 0))
    add(degree, "degree-type", "subtract" if word == "no" else "alter" if "5" in change else "add")
