"""A frequency model with back-off of the opponent's decisions in this game.

Each decision is stored under the features that the opponent could see, at three levels of detail.
It is encoded as ``action_index * DECISION_FRAMES + frames before the action began``.
"""

from typing import Annotated

from kumite_clients.ais.sensei.action_encoding import INDEX_BY_ACTION, WAIT_INDEX
from kumite_clients.ais.sensei.tile_coding import (
    BACKOFF_LEVEL_COUNT,
    HASH_TABLE_SIZE,
    FeatureIndexRecord,
    SnapshotHistoryRecord,
    extract_features,
    is_hit_reaction,
)
from kumite_clients.search.action_history import (
    ActionHistoryRecord,
    append_action,
    count_stored_actions,
)
from kumite_engine.fighter import can_start_action
from kumite_engine.jit import inline
from kumite_engine.records import Array, MatchupRecord, StateRecord
from kumite_engine.rng import RngRecord, roll

#: A decision is what a fighter does within this many frames. The longest command takes three.
DECISION_FRAMES = 4
NO_DECISION = -1


class _BucketRecord(ActionHistoryRecord):
    actions: Annotated[Array[int], 15]


class OpponentModelRecord:
    """The opponent's latest decisions in each bucket, and the decision that it faces now."""

    has_pending_decision: int
    #: The frame on which the pending decision arose, and the opponent's features on that frame.
    decision_frame: int
    features: FeatureIndexRecord
    previous_action: int
    buckets: Annotated[Array[_BucketRecord], HASH_TABLE_SIZE]


@inline
def _record_decision(model: OpponentModelRecord, decision: int) -> None:
    for backoff_level in range(BACKOFF_LEVEL_COUNT):
        append_action(model.buckets[model.features.bucket_indices[backoff_level]], decision)
    model.has_pending_decision = False


@inline
def update_opponent_model(
    model: OpponentModelRecord,
    state: StateRecord,
    matchup: MatchupRecord,
    history: SnapshotHistoryRecord,
) -> None:
    """Record the decision that the next observed `state` completes, and start any new one."""
    side = 1 - (state.side & 1)
    opponent, character = state.fighters[side], matchup.characters[side]
    wait_frames = state.frame - model.decision_frame - 1
    if not 0 <= wait_frames < DECISION_FRAMES or is_hit_reaction(opponent.action):
        model.has_pending_decision = False
    if model.has_pending_decision:
        action_index = int(INDEX_BY_ACTION[model.features.is_airborne, opponent.action])
        if not opponent.control and opponent.action != model.previous_action:
            _record_decision(model, action_index * DECISION_FRAMES + wait_frames)
        elif wait_frames == DECISION_FRAMES - 1:
            _record_decision(
                model, (action_index if opponent.control else WAIT_INDEX) * DECISION_FRAMES
            )
        elif opponent.control and not character.moves[model.previous_action].control:
            _record_decision(model, WAIT_INDEX)  # The opponent did not use a chance to cancel.
    model.previous_action = opponent.action
    if not model.has_pending_decision and can_start_action(opponent, character):
        model.has_pending_decision, model.decision_frame = True, state.frame
        extract_features(state, matchup, history, side, model.features)


@inline
def sample_observed_decision(
    model: OpponentModelRecord,
    features: FeatureIndexRecord,
    prior_counts: Array[float],
    rng: RngRecord,
) -> int:
    """Return a decision that the opponent made with similar `features`, or `NO_DECISION`.

    A level with n decisions supplies one with probability n / (n + c), where c is that level's
    element of `prior_counts`. Otherwise the sample backs off to the next level.
    """
    for backoff_level in range(BACKOFF_LEVEL_COUNT):
        bucket = model.buckets[features.bucket_indices[backoff_level]]
        sample_count = count_stored_actions(bucket)
        if (
            sample_count
            and roll(rng, 1024) * (sample_count + prior_counts[backoff_level]) < 1024 * sample_count
        ):
            return bucket.actions[roll(rng, sample_count)]
    return NO_DECISION
