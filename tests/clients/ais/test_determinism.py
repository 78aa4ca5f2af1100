"""A seed determines the games of every built-in AI and example."""

import pytest

from harness import PROJECT_ROOT
from kumite import play
from kumite_protocol.entry.ai_spec import BUILT_IN_AI_NAMES, AISpec

AI_SPECS = [
    *(str(AISpec.parse(name).with_default_budget(60)) for name in BUILT_IN_AI_NAMES),
    "mcts:iterations=9,every_frame=true",
    *(
        str(PROJECT_ROOT / "examples" / f"{name}.py")
        for name in ("poker", "flat_search", "maximin")
    ),
]


@pytest.mark.parametrize("ai_spec", AI_SPECS)
@pytest.mark.slow
def test_seed_determines_the_games_over_sockets_and_in_process(cli, ai_spec):
    settings = {"hp": 100, "rounds": 2, "games": 2, "character": "CRANE,BEAR"}

    def play_in_process(seed):
        return play(ai_spec, "random", seed=seed, **settings).model_dump(mode="json")["games"]

    options = ["--clock=lockstep", "--seed=11", *(f"--{key}={settings[key]}" for key in settings)]
    socket_games = cli.play_match(ai_spec, "random", *options)["games"]
    assert [game["forfeit"] for game in socket_games] == [None, None]
    for _ in range(2):
        assert play_in_process(seed=11) == socket_games
    assert play_in_process(seed=12) != socket_games
