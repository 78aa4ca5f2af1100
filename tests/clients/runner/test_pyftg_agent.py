"""A kumite AI behind pyftg's interface."""

from types import SimpleNamespace

import pytest

pytest.importorskip("pyftg", reason="pip install --no-deps pyftg")

from kumite.pyftg import PyftgAgent


def test_round_score_uses_hp_limit_of_each_side():
    agent = PyftgAgent("idle")
    agent.initialize(SimpleNamespace(character_names=["BEAR"] * 2, max_hps=[400, 100]), False)
    agent.round_end(SimpleNamespace(remaining_hps=[100, 0], elapsed_frame=900))
    (result,) = agent.round_results
    assert (result.hp, result.score) == ((0, 100), (750, 250))
