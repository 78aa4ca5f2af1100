"""The ring buffer that the opponent models share."""

from typing import Annotated

import pytest
from numba import njit

from kumite_clients.search.action_history import (
    ActionHistoryRecord,
    append_action,
    count_stored_actions,
)
from kumite_engine.records import Array, allocate_records


class ShortHistoryRecord(ActionHistoryRecord):
    actions: Annotated[Array[int], 3]


@njit
def append_range(history, action_count):
    for action in range(action_count):
        append_action(history, action)
    return count_stored_actions(history)


@pytest.mark.parametrize(("action_count", "expected"), [(0, []), (2, [0, 1]), (5, [2, 3, 4])])
def test_history_keeps_the_latest_actions_up_to_its_capacity(action_count, expected):
    history = allocate_records(ShortHistoryRecord)[0]
    stored_count = append_range(history, action_count)
    assert sorted(history["actions"][:stored_count]) == expected
