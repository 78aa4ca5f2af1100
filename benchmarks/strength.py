"""Plays `rl-mcts` with its bundled table against other AIs, on TIGER at 350 iterations each.

python benchmarks/strength.py [ROUND_COUNT]
"""

import sys

from kumite import find_character
from kumite_clients.runner.process_pool import GameProcessPool
from kumite_clients.training.evaluation import play_series
from kumite_engine.match import Match
from kumite_protocol.entry.ai_spec import AISpec

PAIRINGS = [
    ("rl-mcts", "machete"),
    ("rl-mcts", "mcts"),
    ("rl-mcts", "mirror-mcts"),
    ("rl-mcts:blank=true", "mirror-mcts"),
]


def main():
    round_count = int(sys.argv[1]) if sys.argv[1:] else 300
    match = Match((find_character("TIGER"),) * 2, seed=777)
    with GameProcessPool() as executor:
        for names in PAIRINGS:
            players = tuple(AISpec.parse(name).with_default_budget(350) for name in names)
            statistics = play_series(executor, players, match, round_count)
            print(f"{' against '.join(names)}: {statistics}")


if __name__ == "__main__":
    main()
