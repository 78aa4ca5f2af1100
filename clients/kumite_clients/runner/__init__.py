"""Runs AIs: in the calling process, in a process pool, or as clients of a match server."""
