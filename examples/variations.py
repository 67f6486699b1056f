"""Print a glider's first variations, and export them as one MIDI file."""

import lifemusic

world = lifemusic.load("glider")
for generation in range(5):
    print(generation, lifemusic.variation(world.advance(generation)).chords)

print("wrote", *lifemusic.export(world, "glider.mid", generations=5))
