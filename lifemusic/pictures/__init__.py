"""Drawing the grid, for the window and for videos. None of it needs a display."""

from lifemusic import graphics  # noqa: F401  It must come before pygame.
