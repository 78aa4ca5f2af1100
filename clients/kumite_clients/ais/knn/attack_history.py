"""A nearest-neighbour store of the opponent's attacks, keyed by the fighters' relative position."""

from collections import defaultdict, deque

import numpy as np

from kumite_engine.actions import COMMANDS, Action, Stance
from kumite_engine.state import State

#: The limit for each bucket. Discarding older attacks bounds the work on each frame.
_MAX_RETAINED_ATTACKS = 500


def _get_bucket_key(state: State) -> tuple[bool, bool]:
    """Return whether each fighter is airborne."""
    return state.me.stance is Stance.AIR, state.opponent.stance is Stance.AIR


def _get_relative_position(state: State) -> complex:
    """Return the horizontal and the vertical distance between the fighters, as one number."""
    return complex(state.distance, state.opponent.body.bottom - state.me.body.bottom)


def _create_bucket() -> tuple[deque[complex], deque[Action]]:
    return deque(maxlen=_MAX_RETAINED_ATTACKS), deque(maxlen=_MAX_RETAINED_ATTACKS)


class AttackHistory:
    """The opponent's latest attacks, each with the position from which it started."""

    def __init__(self) -> None:
        self._buckets: dict[tuple[bool, bool], tuple[deque[complex], deque[Action]]] = defaultdict(
            _create_bucket
        )
        self._previous_state: State | None = None

    def observe_state(self, state: State | None) -> None:
        """Record the attack, if any, that the opponent starts in `state`. Call this every frame."""
        previous_state, self._previous_state = self._previous_state, state
        if state is None or previous_state is None:
            return
        action = state.opponent.action
        if (
            action is not previous_state.opponent.action
            and action >= Action.THROW_A
            and action in COMMANDS
        ):
            positions, actions = self._buckets[_get_bucket_key(previous_state)]
            positions.append(_get_relative_position(previous_state))
            actions.append(action)

    def find_nearest_attacks(
        self, state: State, neighbour_count: int
    ) -> list[tuple[Action, float]]:
        """Return the `neighbour_count` attacks nearest to `state`, with distances in pixels."""
        positions, actions = self._buckets[_get_bucket_key(state)]
        distances = np.abs(np.array(positions, complex) - _get_relative_position(state))
        nearest_indices = np.argsort(distances, kind="stable")[:neighbour_count].tolist()
        return [(actions[index], float(distances[index])) for index in nearest_indices]
