"""Tunes from standard MIDI files."""
