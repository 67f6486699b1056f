"""Remote control of a Studio: addresses, MIDI knobs and pads, OSC, and Python programs."""
