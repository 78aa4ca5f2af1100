"""A result that was stored before results had `faults` can still be read."""

import json

import pytest
from pydantic import TypeAdapter

from kumite_engine.results import GameResult

DOUBLE_FORFEIT_REASON = "crashed with A; player 2 too: crashed with B"


@pytest.mark.parametrize(
    ("winner", "player", "reason", "expected_messages"),
    [
        (None, 1, DOUBLE_FORFEIT_REASON, ["crashed with A", "crashed with B"]),
        (None, 2, "forfeited", ["forfeited", "forfeited"]),
        (1, 2, DOUBLE_FORFEIT_REASON, [None, DOUBLE_FORFEIT_REASON]),
    ],
)
def test_result_without_faults_is_migrated(winner, player, reason, expected_messages):
    adapter = TypeAdapter(GameResult)
    fields = {"winner": winner, "forfeit": {"player": player, "reason": reason}, "rounds": []}
    result = adapter.validate_json(json.dumps(fields))
    assert [fault and fault.message for fault in result.faults] == expected_messages
    assert result.forfeit.code == "unknown"
    assert adapter.validate_json(adapter.dump_json(result)) == result
