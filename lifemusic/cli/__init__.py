"""Arguments and messages."""
