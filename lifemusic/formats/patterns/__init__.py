"""Life pattern files, and the library of patterns."""
