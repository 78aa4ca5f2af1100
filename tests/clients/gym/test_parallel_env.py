"""The PettingZoo environment with two learners."""

from collections import Counter

import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from environments import choose_kicker_action
from kumite.gym import KumiteParallelEnv

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("frame_count", [None, 3])
def test_passes_pettingzoo_api_test(frame_count):
    parallel_api_test(KumiteParallelEnv(frames=frame_count, hp=50), num_cycles=2000)


@pytest.mark.parametrize("frame_count", [None, 3])
def test_passes_pettingzoo_seed_test(frame_count):
    parallel_seed_test(lambda: KumiteParallelEnv(frames=frame_count))


@pytest.mark.parametrize("attacker", ["player_0", "player_1"])
def test_rewards_sum_to_final_hp_lead(attacker):
    env, total_rewards = KumiteParallelEnv(hp=33), Counter()
    features, _ = env.reset(seed=0)
    while env.agents:
        actions = dict.fromkeys(env.agents, 0) | {
            attacker: choose_kicker_action(features[attacker])
        }
        features, rewards, *_ = env.step(actions)
        total_rewards.update(rewards)
    expected = dict.fromkeys(env.possible_agents, -0.33) | {attacker: 0.33}
    assert total_rewards == pytest.approx(expected)
