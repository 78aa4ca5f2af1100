"""Simulate how many pairs of games ``kumite compare`` plays before it reaches a verdict.

python benchmarks/compare.py [TRIAL_COUNT]
"""

import statistics
import sys

import numpy as np

from kumite_server.comparison.sequential_test import SequentialTest

WIN_PROBABILITIES = (1, 0.9, 0.8, 0.7, 0.6, 0.55, 0.5)
ROUNDS_PER_PAIR = 6


def count_pairs_until_verdict(win_probability, rng):
    """Return the pair count of one comparison, whose rounds are independent.

    The first AI wins each round with `win_probability`.
    """
    sequential_test = SequentialTest()
    while sequential_test.verdict is None:
        sequential_test.add_sample(rng.binomial(ROUNDS_PER_PAIR, win_probability) / ROUNDS_PER_PAIR)
    return sequential_test.sample_count


def main():
    trial_count, rng = int(sys.argv[1]) if sys.argv[1:] else 1000, np.random.default_rng(0)
    for win_probability in WIN_PROBABILITIES:
        pair_counts = [count_pairs_until_verdict(win_probability, rng) for _ in range(trial_count)]
        median_count = statistics.median_low(pair_counts)
        print(f"win probability {win_probability}: median {median_count} pairs", flush=True)


if __name__ == "__main__":
    main()
