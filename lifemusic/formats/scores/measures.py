"""One bar of one part as a MusicXML measure."""

from xml.etree.ElementTree import Element

from lifemusic.formats.scores import elements, rhythm
from lifemusic.formats.scores.bars import Bar, Mark
from lifemusic.formats.scores.elements import add, alteration
from lifemusic.formats.scores.parts import Clef, Staff, clef_for
from lifemusic.formats.scores.rhythm import Symbol
from lifemusic.formats.scores.written import Written
from lifemusic.theory import drums
from lifemusic.theory.key import Key

_ACCIDENTALS = {-1: "flat", 0: "natural", 1: "sharp"}
_FORTE = 90  # The velocity that MusicXML counts dynamics from.
_DRUM_PLACES = {  # The line or space of each drum of the kit, and its head if that is not round.
    "kick": ("F4", None),
    "snare": ("C5", None),
    "rim": ("C5", "x"),
    "clap": ("B4", "x"),
    "hat": ("G5", "x"),
    "open": ("G5", "circle-x"),
    "tom1": ("A4", None),
    "tom2": ("D5", None),
    "tom3": ("E5", None),
    "ride": ("F5", "x"),
    "crash": ("A5", "x"),
    "shaker": ("B5", "triangle"),
    "tamb": ("D5", "triangle"),
    "cowbell": ("E5", "triangle"),
    "clave": ("G4", "x"),
}


class PartWriter:
    """Makes the measures of one part, in order. `name` is its id."""

    def __init__(self, name: str, staves: list[Staff]) -> None:
        self._name, self._staves = name, staves
        self._is_drums = staves[0].clef.sign == "percussion"
        self._number = 0
        self._before: Bar | None = None
        self._clefs: list[Clef] = []

    def measure(self, bar: Bar, notes: list[Written], marks: list[Mark]) -> Element:
        self._number += 1
        measure = Element("measure", number=str(self._number))
        clefs = [staff.clef for staff in self._staves]
        if len(clefs) == 1:
            clefs = [clef_for([note.pitch for note in notes], (self._clefs or clefs)[0], clefs[0])]
        elements.add_signatures(measure, bar, self._before, clefs, self._clefs)
        self._before, self._clefs = bar, clefs
        for number, staff in enumerate(self._staves, 1):
            if number > 1:
                add(add(measure, "backup"), "duration", bar.meter.bar_ticks)
            own = [note for note in notes if note.pitch in staff.pitches]
            self._add_staff(measure, bar, number, own, marks if number == 1 else [])
        if bar.is_last:
            add(add(measure, "barline", location="right"), "bar-style", "light-heavy")
        return measure

    def _add_staff(
        self, measure: Element, bar: Bar, staff: int, notes: list[Written], marks: list[Mark]
    ) -> None:
        breaks = [mark.tick for mark in marks if mark.tick]
        whole_rest = [Symbol(0, bar.meter.bar_ticks, (), 0)]
        altered: dict[tuple[str, int], int] = {}
        for symbol in rhythm.symbols(notes, bar.meter, breaks) if notes or breaks else whole_rest:
            for mark in marks:
                if 0 <= mark.tick - symbol.tick < symbol.ticks:
                    elements.add_mark(measure, mark, bar, mark.tick - symbol.tick)
            chord = sorted(symbol.notes, key=lambda note: note.pitch)
            for index, note in enumerate(chord or [None]):
                self._add_note(
                    add(measure, "note"), symbol, note, not index, staff, bar.key, altered
                )

    def _add_note(
        self,
        element: Element,
        symbol: Symbol,
        note: Written | None,
        is_first: bool,
        staff: int,
        key: Key,
        altered: dict[tuple[str, int], int],
    ) -> None:
        """Fill in a <note>, with its children in the order that the schema requires."""
        end, accidental, head, ties = symbol.tick + symbol.ticks, None, None, []
        if not is_first:
            add(element, "chord")
        if note is None:
            add(element, "rest", **({} if symbol.value else {"measure": "yes"}))
        else:
            ties = ["stop"] * (note.tick < symbol.tick) + ["start"] * (note.end_tick > end)
            element.set("dynamics", f"{100 * note.velocity / _FORTE:.1f}")
            if self._is_drums:
                head = _add_drum(element, note.pitch)
            else:
                accidental = _add_pitch(element, note, key, None if "stop" in ties else altered)
        add(element, "duration", symbol.ticks)
        for tie in ties:
            add(element, "tie", type=tie)
        if note and self._is_drums:
            add(element, "instrument", id=f"{self._name}-{note.pitch}")
        add(element, "voice", 4 * staff - 3)
        if symbol.value:
            add(element, "type", rhythm.VALUES[symbol.value])
        if symbol.dotted:
            add(element, "dot")
        if accidental:
            add(element, "accidental", accidental)
        if symbol.triplet:
            ratio = add(element, "time-modification")
            add(ratio, "actual-notes", 3)
            add(ratio, "normal-notes", 2)
            add(ratio, "normal-type", rhythm.VALUES[(symbol.triplet[1] - symbol.triplet[0]) // 2])
        if note and self._is_drums:
            add(element, "stem", "up")
        if head:
            add(element, "notehead", head)
        add(element, "staff", staff)
        for level, beam in enumerate(symbol.beams if is_first else (), 1):
            add(element, "beam", beam, number=level)
        notations = Element("notations")
        for tie in ties:
            add(notations, "tied", type=tie)
        if is_first and symbol.triplet and symbol.triplet[0] == symbol.tick:
            add(notations, "tuplet", type="start")
        if is_first and symbol.triplet and symbol.triplet[1] == end:
            add(notations, "tuplet", type="stop")
        if is_first and note and note.staccato and not ties:
            add(add(notations, "articulations"), "staccato")
        if len(notations):
            element.append(notations)


def _add_drum(element: Element, number: int) -> str | None:
    """Add a drum's place on the staff, and return the shape of its notehead."""
    place, head = _DRUM_PLACES[drums.KIT[drums.stand_in(number)]]
    unpitched = add(element, "unpitched")
    add(unpitched, "display-step", place[0])
    add(unpitched, "display-octave", place[1])
    return head


def _add_pitch(
    element: Element, note: Written, key: Key, altered: dict[tuple[str, int], int] | None
) -> str | None:
    """Add a <pitch>, and return the accidental that it needs after the key and `altered`."""
    letter, alter = note.name[0], alteration(note.name)
    octave = max((note.pitch - alter) // 12 - 1, 0)
    pitch = add(element, "pitch")
    add(pitch, "step", letter)
    if alter:
        add(pitch, "alter", alter)
    add(pitch, "octave", octave)
    place = "FCGDAEB".index(letter)
    signed = (place < key.sharps) - (6 - place < -key.sharps)
    if altered is None or altered.get((letter, octave), signed) == alter:
        return None
    altered[letter, octave] = alter
    return _ACCIDENTALS[alter]
