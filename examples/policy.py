"""An AI that plays the network that train_ppo.py has saved beside this file."""

from itertools import batched
from pathlib import Path

import numpy as np

from kumite import AI
from kumite.encoding import ACTIONS, Encoder


class Policy(AI):
    """A multilayer perceptron with tanh activations, which samples from a softmax of its output."""

    def __init__(self):
        with np.load(Path(__file__).with_name("policy.npz")) as arrays:
            # Each layer is a pair of weights and biases.
            *self.hidden_layers, self.output_layer = batched(arrays.values(), 2, strict=True)

    def game_start(self, game):
        self.encoder = Encoder(self.simulator)

    def act(self, observation):
        if not observation.can_act:
            return None
        activations, _ = self.encoder(observation)
        for weights, biases in self.hidden_layers:
            activations = np.tanh(weights @ activations + biases)
        weights, biases = self.output_layer
        logits = weights @ activations + biases
        return self.rng.choices(ACTIONS, np.exp(logits - logits.max()))[0]
