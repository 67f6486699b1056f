"""Music theory as values: pitches, scales, keys, chords, meters and time."""
