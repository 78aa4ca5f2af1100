"""The compiled vector environment, compared with Gymnasium's vector of single environments."""

import gymnasium
import numpy as np
import pytest

from harness import expect_refusal
from kumite.encoding import ACTIONS
from kumite.gym import KumiteVectorEnv

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def create_env_pair(env_count, **settings):
    """Return the compiled environment and the reference, after an equal reset."""
    env = gymnasium.make_vec("Kumite-v0", env_count, **settings)
    reference_env = gymnasium.make_vec("Kumite-v0", env_count, "sync", **settings)
    assert isinstance(env, KumiteVectorEnv)
    assert np.array_equal(env.reset(seed=0)[0], reference_env.reset(seed=0)[0])
    return env, reference_env


def test_transitions_match_sync_vector_env():
    env, reference_env = create_env_pair(5, hp=40, frames=5, side=1)
    termination_count = 0
    for actions in np.random.default_rng(0).integers(len(ACTIONS), size=(400, 5)):
        *transition, info = env.step(actions)
        *expected_transition, expected_info = reference_env.step(actions)
        assert all(map(np.array_equal, transition, expected_transition, strict=True))
        assert transition[0] in env.observation_space
        assert np.array_equal(env.action_masks(), reference_env.call("action_masks"))
        assert np.array_equal(info.get("hp"), expected_info.get("hp"))
        termination_count += transition[2].sum()
    assert termination_count > 10


def test_max_episode_steps_matches_time_limit_wrapper():
    env, reference_env = create_env_pair(2, hp=20, frames=20, side=0, max_episode_steps=10)
    end_counts = np.zeros(2)  # Terminations and truncations.
    for actions in np.random.default_rng(0).integers(len(ACTIONS), size=(300, 2)):
        transition = env.step(actions)[:4]
        assert all(map(np.array_equal, transition, reference_env.step(actions)[:4], strict=True))
        end_counts += np.sum(transition[2:], axis=1)
    assert end_counts.all()


def test_uncompiled_opponent_raises():
    with expect_refusal("invalid_argument", "mcts"):
        KumiteVectorEnv(4, "mcts")
