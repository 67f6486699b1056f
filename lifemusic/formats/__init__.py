"""Reading and writing: Life patterns, the library, pieces, .mid, .wav and pictures."""
