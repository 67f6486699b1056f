"""The colours of the window, the video, the terminal view and the piano roll.

White is kept for what is sounding, and amber for the playhead and the next thing to press. Cells
and voices are of middle brightness, so that they stand 3:1 against both white and the ground.
"""

Colour = tuple[int, int, int]

GROUND = (14, 17, 23)
STRIP = (25, 31, 42)
PANEL = (23, 27, 35)
CONTROL = (37, 43, 55)
HOVER = (52, 60, 76)
CHOSEN = (36, 84, 110)
LINE = (58, 68, 86)
FAINT = (90, 100, 118)
"""For lines, and for a control that is disabled. Too faint for text that must be read."""
QUIET = (184, 194, 209)
TEXT = (228, 233, 240)
HEADING = (150, 222, 232)
OLD = (58, 126, 176)
NEWBORN = (0, 163, 178)
HELD = (150, 120, 232)
SOUNDING = (255, 255, 255)
ACCENT = (255, 184, 77)
ERROR = (255, 138, 128)
_VOICES = (
    (244, 84, 140),
    (156, 122, 255),
    (36, 166, 92),
    (228, 114, 36),
    (150, 152, 20),
    (66, 146, 255),
    (206, 100, 222),
    (16, 162, 156),
    (186, 134, 92),
    (132, 146, 168),
)


def of_voice(index: int) -> Colour:
    return _VOICES[index % len(_VOICES)]


def mixed(one: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(one, other, strict=True))
    return red, green, blue
