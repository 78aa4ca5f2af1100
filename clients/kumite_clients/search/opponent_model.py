"""A frequency model of the opponent's actions, with back-off, for the mirrored search.

Each frame on which the opponent can start an action is a decision, which counts as STAND if the
opponent does nothing. The model stores the latest decisions in a fine and a coarse state bucket.
"""

from typing import Annotated

import numpy as np

from kumite_clients.rl.state_features import (
    DISTANCE_BIN_COUNT,
    get_distance_bin,
    get_energy_bin,
    get_height_bin,
)
from kumite_clients.search.action_history import (
    ActionHistoryRecord,
    append_action,
    count_stored_actions,
)
from kumite_engine.actions import COMMANDS, Action, Stance
from kumite_engine.fighter import can_start_action
from kumite_engine.jit import inline, kernel
from kumite_engine.playout import sample_random_action
from kumite_engine.records import Array, CharacterRecord, MatchupRecord, StateRecord
from kumite_engine.rng import RngRecord, roll

_COARSE_BUCKET_COUNT = 2 * 2 * DISTANCE_BIN_COUNT
_FINE_BUCKETS_PER_COARSE = 4 * 3 * 2
#: For each action, whether keys can request it.
_HAS_COMMAND = np.array([action in COMMANDS for action in Action])


class _BucketRecord(ActionHistoryRecord):
    actions: Annotated[Array[int], 24]


class OpponentModelRecord:
    """The opponent's latest decisions in each bucket, and the decision that it faces now."""

    #: The frame of the pending decision, or 0 if there is none.
    decision_frame: int
    #: The fine bucket and the opponent's action on the frame before `decision_frame`.
    previous_bucket: int
    previous_action: int
    coarse_buckets: Annotated[Array[_BucketRecord], _COARSE_BUCKET_COUNT]
    fine_buckets: Annotated[Array[_BucketRecord], _COARSE_BUCKET_COUNT * _FINE_BUCKETS_PER_COARSE]


@inline
def _get_fine_bucket(state: StateRecord) -> int:
    """Return the fine bucket's index, in which the coarse features are the high digits."""
    fighter, opponent = state.fighters[state.side & 1], state.fighters[1 - (state.side & 1)]
    index = (opponent.control & 1) * 2 + (opponent.stance == Stance.AIR)
    index = index * DISTANCE_BIN_COUNT + get_distance_bin(opponent, fighter)
    index = index * 4 + get_energy_bin(opponent)
    index = index * 3 + get_height_bin(fighter)
    return index * 2 + (fighter.stance == Stance.DOWN)


@kernel
def update_opponent_model(
    model_array: Array[OpponentModelRecord],
    state_array: Array[StateRecord],
    matchup_array: Array[MatchupRecord],
) -> None:
    """Record the opponent's decision, if any, between the previous state and this one.

    Call this with every observed state. It misses a decision if the two frames are not adjacent.
    """
    model, state = model_array[0], state_array[0]
    side = 1 - (state.side & 1)
    opponent = state.fighters[side]
    if model.decision_frame and model.decision_frame == state.frame:
        has_acted = _HAS_COMMAND[opponent.action] and (
            opponent.control or opponent.action != model.previous_action
        )
        action = int(opponent.action) if has_acted else Action.STAND.value
        bucket = model.previous_bucket
        append_action(model.coarse_buckets[bucket // _FINE_BUCKETS_PER_COARSE], action)
        append_action(model.fine_buckets[bucket], action)
    can_act = can_start_action(opponent, matchup_array[0].characters[side])
    model.decision_frame = state.frame + 1 if can_act else 0
    model.previous_bucket, model.previous_action = _get_fine_bucket(state), opponent.action


@kernel
def sample_opponent_action(
    model: OpponentModelRecord, state: StateRecord, character: CharacterRecord, rng: RngRecord
) -> int:
    """Return an action for the opponent, whose character is `character`, in `state`.

    A bucket with n actions supplies one with probability n / (n + 1). Otherwise the sample backs
    off from the fine bucket to the coarse one, and from there to a random action.
    """
    bucket = _get_fine_bucket(state)
    coarse_bucket = bucket // _FINE_BUCKETS_PER_COARSE
    for history in (model.fine_buckets[bucket], model.coarse_buckets[coarse_bucket]):
        action_count = count_stored_actions(history)
        index = roll(rng, action_count + 1)
        if index < action_count:
            return history.actions[index]
    opponent = state.fighters[1 - (state.side & 1)]
    return (
        sample_random_action(opponent, character, rng) if opponent.control else Action.STAND.value
    )
