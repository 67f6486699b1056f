"""The document: a `Piece` with its voices, sections and form, and the tables of their settings."""
