"""Measures the win rates of the built-in characters against each other, with `mcts` on both sides.

Usage: python benchmarks/balance.py [ROUNDS [SEED]]
"""

import sys
from itertools import combinations

from kumite import find_character
from kumite_clients.runner.process_pool import GameProcessPool
from kumite_clients.training.evaluation import format_win_rate, play_series
from kumite_engine.characters.registry import BUILT_IN_NAMES
from kumite_engine.match import Match
from kumite_protocol.entry.ai_spec import AISpec

if __name__ == "__main__":
    round_count = int(sys.argv[1]) if sys.argv[1:] else 200
    seed = int(sys.argv[2]) if sys.argv[2:] else 0
    players = (AISpec.parse("mcts:iterations=1000"),) * 2
    with GameProcessPool() as executor:
        for first_name, second_name in combinations(BUILT_IN_NAMES, 2):
            match = Match((find_character(first_name), find_character(second_name)), seed=seed)
            statistics = play_series(executor, players, match, round_count)
            print(
                f"{first_name} won {format_win_rate(statistics.win_count, round_count)}, "
                f"{second_name} won {format_win_rate(statistics.loss_count, round_count)}, "
                f"{statistics.draw_count} drawn"
            )
