"""The window: draws a Studio, and turns input into its commands."""

from lifemusic import look  # noqa: F401  # It quiets pygame, so it comes first.
