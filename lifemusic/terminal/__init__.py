"""The terminal view of a piece as it plays."""
