"""A person's own tune: its grid, key and chords, and the piece whose generation 0 plays it."""
