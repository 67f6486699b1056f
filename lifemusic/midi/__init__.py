"""MIDI: messages, notes as timed events, standard MIDI files and ports."""
