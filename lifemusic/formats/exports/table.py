"""The table of export formats. The help, the window's dialog and the refusals come from it."""

from lifemusic.formats.exports import midi, musicxml, piano_roll, piece, wav

FORMATS = (midi.FORMAT, wav.FORMAT, musicxml.FORMAT, piano_roll.FORMAT, piece.FORMAT)

BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes}
LISTING = ", ".join(f"{each.suffixes[0]} ({each.about})" for each in FORMATS)
