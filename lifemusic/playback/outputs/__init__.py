"""Outputs. output.py has the interface, and table.py lists every kind."""
