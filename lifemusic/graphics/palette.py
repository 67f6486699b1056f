"""The colours of the window, the terminal view and the piano roll.

Amber is kept for what is sounding.
"""

Colour = tuple[int, int, int]

GROUND = (16, 19, 25)
STRIP = (25, 31, 42)
PANEL = (23, 27, 35)
CONTROL = (37, 43, 55)
HOVER = (52, 60, 76)
CHOSEN = (56, 92, 112)
LINE = (58, 68, 86)
FAINT = (90, 100, 118)
QUIET = (146, 157, 175)
TEXT = (224, 229, 237)
OLD = (78, 134, 158)
NEWBORN = (168, 226, 232)
HELD = (190, 160, 240)
TUNE = (240, 246, 255)
COUNTER_LINE = (130, 205, 150)
ACCENT = (255, 184, 77)
ERROR = (255, 138, 128)
VOICES = (
    (128, 205, 220),
    (170, 150, 235),
    (130, 205, 150),
    (230, 140, 165),
    (120, 160, 240),
    (200, 210, 120),
    (215, 150, 225),
    (190, 195, 205),
)
