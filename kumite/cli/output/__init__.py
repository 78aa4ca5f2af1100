"""Formatting of the commands' results and progress for a terminal."""
