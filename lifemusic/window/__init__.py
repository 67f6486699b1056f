"""The window: draws a Studio, and turns input into its commands."""

from lifemusic.graphics import palette  # noqa: F401  # It quiets pygame, so it comes first.
