"""The composer: from a drawing or a tune to a song."""
