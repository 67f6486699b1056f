"""The window: draws a Studio, and turns input into its actions."""

from lifemusic import graphics  # noqa: F401  # It quiets pygame, so it comes first.
