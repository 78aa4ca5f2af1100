"""Renders a `Scene` into a buffer of character cells, and that buffer into ANSI text or a GIF."""
