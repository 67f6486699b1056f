"""Composing: a lively world from a doodle, a plan of sections, and the best phrases for each."""
