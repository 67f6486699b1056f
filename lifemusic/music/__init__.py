"""From worlds to notes. Everything here is pure: no files, no threads and no clock."""
