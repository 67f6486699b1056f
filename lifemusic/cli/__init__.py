"""The command line: its arguments, commands, messages and signal handlers."""
