"""Music to files. format.py has the interface, and table.py lists every format."""
