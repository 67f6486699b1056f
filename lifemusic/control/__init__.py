"""Playing a Studio from outside: addresses, knobs and pads, OSC, and Python programs."""
