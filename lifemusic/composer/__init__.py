"""The composer: the drawing is the theme, and the song is Life's variations on it.

Start with composer.py. Its steps are:

    read        outline and drawn_line, or given_tune for a .mid: generation 0 and its tune
    plan        choices and band, plan (key and tempo), forms (which sections, and how long)
    harmonise   chords that fit the line
    vary        a generation and a tune for each section, with phrases and rhythms
    arrange     who plays in each section
"""
