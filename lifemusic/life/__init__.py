"""Worlds, rules and the two engines. Knows nothing of music, files or time."""
