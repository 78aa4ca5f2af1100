"""The Gymnasium environment with one learner."""

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from environments import play_random_episode
from harness import expect_refusal
from kumite import Action
from kumite.encoding import ACTIONS, FEATURES
from kumite.gym import KumiteEnv

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("settings", [{}, {"frames": 4, "timed": True}, {"opponent": "knn"}])
def test_passes_gymnasium_env_checker(settings):
    check_env(gymnasium.make("Kumite-v0", **settings).unwrapped)


def test_disabling_delay_shows_state_14_frames_sooner():
    def count_steps_until_airborne(has_delay):
        env = KumiteEnv("idle", frames=1, delay=has_delay)
        env.reset(seed=0)
        observations = [env.step(ACTIONS.index(Action.JUMP))[0] for _ in range(40)]
        return [features[FEATURES.index("my_airborne")] for features in observations].index(1)

    assert count_steps_until_airborne(True) == count_steps_until_airborne(False) + 14


def test_seed_determines_episode():
    env = KumiteEnv("random", hp=100)
    assert play_random_episode(env, 1) == play_random_episode(env, 1) != play_random_episode(env, 2)


def test_step_before_reset_raises():
    with expect_refusal("invalid_state", "reset"):
        KumiteEnv().step(0)


def test_unknown_opponent_raises():
    with expect_refusal("unknown_ai", "nobody"):
        KumiteEnv("nobody")
