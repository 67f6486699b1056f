"""Clocks. clock.py has the interface and the internal clock, and table.py lists them all."""
