"""Generated plays, for the tests of the puppet-master and its metrics."""

from functools import cache

from harness import TIGER
from kumite_clients.puppet.batch_runner import generate_play
from kumite_clients.puppet.config import PuppetConfig
from kumite_engine.match import Match


def generate_verified_play(arc, hp=None, character=TIGER, seed=0, **options):
    """Return the `PlayResult` and the verified replay of one round. `options` are settings."""
    match = Match((character, character), hp, 1, 1, seed, swaps_sides=False)
    config, replays = PuppetConfig(arc=str(arc), **options), []
    play_result = generate_play(config, match, lambda replay, _: replays.append(replay), 1)
    replays[0].verify()
    return play_result, replays[0]


#: Shares a play between tests that use the same arguments.
get_cached_play = cache(generate_verified_play)
