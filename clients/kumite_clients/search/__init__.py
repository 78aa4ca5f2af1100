"""Compiled Monte Carlo tree search (MCTS), and the parts that the searching AIs share."""
