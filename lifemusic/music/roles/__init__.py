"""Voices that play like musicians. Each reads its cells along a route, and returns steps."""
