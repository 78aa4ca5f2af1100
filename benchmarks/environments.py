"""Measures the environments' speed on one core, and their memory use over a million resets.

Each step is one frame, and the actions are random.
"""

from time import perf_counter

import gymnasium
import numpy as np
import psutil

from kumite.encoding import ACTIONS
from kumite.gym import KumiteEnv

#: The opponent and the number of steps, for each run of the single environment.
SINGLE_CASES = (("machete", 500_000), ("zoner", 100_000))
#: The opponent and the number of rounds, for each run of the vector environment.
VECTOR_CASES = (
    ("machete", 64),
    ("machete", 1024),
    ("machete", 4096),
    ("random", 1024),
    ("idle", 1024),
)


def measure_single_rate(opponent, step_count):
    """Return the steps per second of the single environment."""
    env = gymnasium.make("Kumite-v0", opponent=opponent, frames=1)
    actions = np.random.default_rng(0).integers(len(ACTIONS), size=step_count).tolist()
    env.reset(seed=0)
    start_time = perf_counter()
    for action in actions:
        if env.step(action)[2]:  # The round has terminated.
            env.reset()
    return step_count / (perf_counter() - start_time)


def measure_vector_rate(opponent, env_count, step_count=4000):
    """Return the steps per second of the vector environment, summed over its rounds."""
    env = gymnasium.make_vec("Kumite-v0", env_count, opponent=opponent, frames=1)
    action_batches = np.random.default_rng(0).integers(len(ACTIONS), size=(step_count, env_count))
    env.reset(seed=0)
    start_time = perf_counter()
    for actions in action_batches:
        env.step(actions)
    return action_batches.size / (perf_counter() - start_time)


def measure_memory_mb(reset_count):
    """Return the resident memory after each of five batches of `reset_count` resets."""
    env, sizes_mb = KumiteEnv(), []
    for _ in range(5):
        for _ in range(reset_count):
            env.reset()
            env.step(1)
        sizes_mb.append(round(psutil.Process().memory_info().rss / 2**20, 1))
    return sizes_mb


def main():
    for opponent, step_count in SINGLE_CASES:
        steps_per_second = measure_single_rate(opponent, step_count)
        print(f"{steps_per_second:>12,.0f} steps/s  single environment against {opponent}")
    for opponent, env_count in VECTOR_CASES:
        steps_per_second = measure_vector_rate(opponent, env_count)
        print(f"{steps_per_second:>12,.0f} steps/s  vector of {env_count:,} against {opponent}")
    print(f"Resident memory in MB after each 200,000 resets: {measure_memory_mb(200_000)}")


if __name__ == "__main__":
    main()
