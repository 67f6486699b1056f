"""Drawing that the window and the exports share: palette, text, camera, grid and video frames."""

import os

# pygame greets on standard output when imported. All that use pygame import this package first.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
