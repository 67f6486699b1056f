"""From worlds to notes, with no files, threads or clock.

A note passes through playhead, mapping (start there), voicing, articulation, clip and timeline.
"""
