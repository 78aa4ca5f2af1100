"""Training `rl-mcts`, tuning any AI's options, and evaluating AIs over many rounds."""
