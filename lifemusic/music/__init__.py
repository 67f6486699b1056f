"""The path of a note, from a world to a clip, with no files, threads or clock.

Start with mapping.py, which turns a column of cells into a chord. In order:

    resolved_voice, tuning   each voice's strip, channel and the pitch of each row
    playhead                 which column is read at which tick
    mapping, roles/ or band/ cells become steps; voicing thins the mapping's chords
    articulation             steps become notes
    mix, controls            level, pan, reverb and swells become controller changes
    clip                     one generation's notes: `make_clip` calls all the above
    timeline, song           from one clip to the next, without end or through a form
"""
