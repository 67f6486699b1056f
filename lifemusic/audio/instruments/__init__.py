"""The built-in instruments. Each is a function from a pitch to the layers of its note."""
