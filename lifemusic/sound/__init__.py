"""Outputs behind one small interface, and the rendering of notes to audio."""
