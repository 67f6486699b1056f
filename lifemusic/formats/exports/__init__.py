"""Exports: MIDI, sound, video, scores and pictures. format.py has the interface."""
