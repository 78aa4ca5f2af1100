"""Analysis of replays: statistics for each move, and a ranking by spectators' preferences."""
