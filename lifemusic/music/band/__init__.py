"""The roles and patterns that follow a piece's groove and energy, and so play together."""
