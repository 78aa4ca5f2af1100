"""Support for the tests of the Gymnasium and PettingZoo environments."""

import random
from typing import NamedTuple

from kumite import Action
from kumite.encoding import ACTIONS, FEATURES


class Episode(NamedTuple):
    #: The features and the action mask of each step on which the learner could act.
    observations: list
    final_hp: list
    total_reward: float


def play_random_episode(env, seed=0):
    """Play one episode of the single environment `env`, with a fixed random action sequence."""
    rng, (features, _) = random.Random(0), env.reset(seed=seed)
    observations, total_reward, is_terminated = [], 0, False
    while not is_terminated:
        action = 0
        if features[FEATURES.index("can_act")]:
            observations.append((features.tolist(), env.action_masks().tolist()))
            action = rng.randrange(len(ACTIONS))
        features, reward, is_terminated, _, info = env.step(action)
        total_reward += reward
    return Episode(observations, info["hp"].tolist(), total_reward)


def choose_kicker_action(features):
    """Return the action index of a policy that walks up to its opponent and kicks."""
    is_in_range = features[FEATURES.index("distance")] < 0.3
    return ACTIONS.index(Action.STAND_B if is_in_range else Action.FORWARD_WALK)
