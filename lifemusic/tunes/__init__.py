"""A tune that was played or typed: finding its grid, key and chords, and laying it on cells."""
