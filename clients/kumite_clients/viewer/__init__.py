"""The terminal viewer, for live matches, replays and human players."""
