"""Reading and writing: Life patterns, pieces, tunes and exports."""
