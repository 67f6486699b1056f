"""Make a piece of two voices, save it, and render it."""

import lifemusic
from lifemusic import Piece, Voice

melody = Voice(scale="dorian", root="D4", step="1/8", last_column=15, trim=False, max_notes=1)
bass = Voice(instrument="bass", octave=2, octaves=1, step="1/2", max_notes=1, tie=True)
piece = Piece(lifemusic.load("pi-heptomino").advance(10), [melody, bass], bpm=100, revive=True)

lifemusic.save(piece, "duet.toml")
print("wrote duet.toml and", *lifemusic.export(piece, "duet.wav", generations=4))
