"""States and helpers for the tests of the learning AIs."""

import numpy as np

from harness import TIGER
from kumite import Keys, Simulator, play
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.match import Match

SIMULATOR = Simulator(TIGER, TIGER, seed=0)
START_STATE = SIMULATOR.start()
CLOSE_RANGE_STATE = SIMULATOR.press(START_STATE, [Keys.RIGHT] * 70)


def start_ai(ai, character=TIGER, seed=1):
    """Call the `game_start` hook of `ai` for a mirror match of `character`, and return `ai`."""
    AIDriver(ai).game_start(Match((character, character), seed=seed).create_briefing(1, 1))
    return ai


def run_search(ai, state, iteration_count=350):
    """Run the search of `ai` from `state`, and return the statistics of its root actions."""
    ai.search.set_root(state, b"")
    ai.search.run_iterations(iteration_count)
    return ai.tree.get_root_statistics()


def measure_mean_score(*players, **settings):
    """Return the first player's mean score over two timed games."""
    result = play(*players, **{"seed": 0, "games": 2, "timed": True} | settings)
    return np.mean([round_result.score[0] for game in result.games for round_result in game.rounds])
