"""Clocks. clock.py has the interface, and table.py lists the clocks to follow."""
