"""The table of export formats. The help, the window's dialog and the refusals come from it."""

from lifemusic.formats.exports import midi, musicxml, piano_roll, piece, sound, video

FORMATS = (
    midi.FORMAT,
    sound.WAV,
    sound.FLAC,
    sound.OGG,
    sound.MP3,
    video.MP4,
    video.GIF,
    musicxml.FORMAT,
    piano_roll.FORMAT,
    piece.FORMAT,
)

BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes}
LISTING = ", ".join(each.suffixes[0] for each in FORMATS)
