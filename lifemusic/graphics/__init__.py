"""Colours and text, for the window, the terminal view and exported pictures."""

import os

# pygame greets on standard output when imported. All that use pygame import this package first.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
