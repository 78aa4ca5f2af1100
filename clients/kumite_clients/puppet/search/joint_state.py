"""A game state together with both fighters' queued keys, for a search that controls both."""

from functools import cached_property
from typing import Annotated, Any, cast

import numpy as np

from kumite_engine.actions import ALL_KEYS
from kumite_engine.frame import step
from kumite_engine.jit import inline, kernel
from kumite_engine.pickling import RecordOwner
from kumite_engine.playout import copy_state
from kumite_engine.records import Array, MatchupRecord, StateRecord, allocate_records
from kumite_engine.state import State


class JointStateRecord:
    """A state, and the keys that each fighter has yet to press."""

    #: The state from P1's point of view. `JointState.load_state` needs it to be the first field.
    state: StateRecord
    #: For each side, one byte of keys per frame with the next frame lowest, as `get_key_queue`
    #: packs them.
    key_queues: Annotated[Array[np.int64], 2]


@inline
def copy_joint_state(source: JointStateRecord, destination: JointStateRecord) -> None:
    """Copy the state and the key queues of `source` into `destination`."""
    copy_state(source.state, destination.state)
    destination.key_queues[0] = source.key_queues[0]
    destination.key_queues[1] = source.key_queues[1]


@inline
def needs_action(joint_state: JointStateRecord, side: int) -> bool:
    """Return whether the fighter on `side` has control and no queued keys."""
    return joint_state.state.fighters[side].control != 0 and joint_state.key_queues[side] == 0


@inline
def advance_frame(joint_state: JointStateRecord, matchup: MatchupRecord) -> None:
    """Simulate one frame of `joint_state`, consuming the next keys of each queue."""
    step(joint_state.state, matchup, int(joint_state.key_queues[0]), int(joint_state.key_queues[1]))
    joint_state.key_queues[0] >>= 8
    joint_state.key_queues[1] >>= 8


@kernel
def _get_ready_mask(joint_states: Array[JointStateRecord]) -> int:
    """Return a bit mask of the sides that need an action."""
    return needs_action(joint_states[0], 0) + 2 * needs_action(joint_states[0], 1)


class JointState(RecordOwner):
    """The root of the searches: a round's current state, and the keys that they have chosen."""

    def __init__(self) -> None:
        self.array = allocate_records(JointStateRecord)

    @cached_property
    def _key_queues(self) -> Any:
        """A writable view of `JointStateRecord.key_queues`."""
        return cast(Any, self.array)["key_queues"][0]

    @cached_property
    def _buffer(self) -> memoryview:
        return self.array.data.cast("B")

    def load_state(self, state: State) -> None:
        """Replace the state with `state`, and keep the key queues."""
        self._buffer[: len(state.data)] = state.data

    def get_ready_sides(self) -> tuple[int, ...]:
        """Return the sides that need an action."""
        return ((), (0,), (1,), (0, 1))[_get_ready_mask(self.array)]

    def pop_keys(self) -> tuple[int, int]:
        """Remove one frame from each key queue, and return P1's and P2's keys for that frame."""
        p1_queue, p2_queue = self._key_queues.tolist()
        self._key_queues[:] = p1_queue >> 8, p2_queue >> 8
        return p1_queue & ALL_KEYS, p2_queue & ALL_KEYS
