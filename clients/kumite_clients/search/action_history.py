"""A ring buffer of the opponent's latest actions in one situation, for the opponent models."""

from kumite_engine.jit import inline
from kumite_engine.records import Array


class ActionHistoryRecord:
    """The base layout. A subclass annotates `actions` with the buffer's capacity."""

    #: The number of actions ever appended.
    total_count: int
    actions: Array[int]


@inline
def append_action(history: ActionHistoryRecord, action: int) -> None:
    """Add `action` to `history`. If the buffer is full, this replaces the oldest action."""
    history.actions[history.total_count % len(history.actions)] = action
    history.total_count += 1


@inline
def count_stored_actions(history: ActionHistoryRecord) -> int:
    """Return the number of valid items at the start of ``history.actions``."""
    return min(history.total_count, len(history.actions))
