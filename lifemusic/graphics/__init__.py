"""Colours and text, for the window, the terminal view and exported pictures."""
