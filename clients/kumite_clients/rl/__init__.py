"""The move prior of `rl-mcts`: its state features, its two value models and its checkpoints.

The method is from Vu, "Building a Strong Fighting Game Player" (2016), which these modules call
the thesis.
"""
