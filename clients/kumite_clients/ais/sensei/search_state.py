"""The record that `sensei`'s search keeps between frames, and how an observation updates it."""

from typing import Annotated

from kumite_clients.ais.sensei.opponent_model import OpponentModelRecord, update_opponent_model
from kumite_clients.ais.sensei.playout_policy import PolicyRecord
from kumite_clients.ais.sensei.tile_coding import (
    BACKOFF_LEVEL_COUNT,
    FeatureIndexRecord,
    SnapshotHistoryRecord,
    record_snapshots,
)
from kumite_engine.constants import DELAY
from kumite_engine.delay import HIDDEN_FRAMES
from kumite_engine.jit import kernel
from kumite_engine.playout import copy_state
from kumite_engine.records import Array, Int64, IntArray, MatchupRecord, StateRecord

#: The longest horizon, and how long after the horizon a playout waits for `sensei`'s next decision.
MAX_HORIZON_FRAMES, MAX_EXTRA_FRAMES = 300, 120


class SearchConfigRecord:
    """The search's settings. `Sensei` sets these fields by name."""

    horizon_frames: int
    #: How long a playout holds a guard, a walk or a wait.
    hold_frames: int
    #: The discount factor per frame.
    discount: float
    #: The value of one point of energy and of one of `sensei`'s own HP, in the opponent's HP.
    energy_weight: float
    own_hp_weight: float
    #: The HP lead at which `sensei` becomes risk-averse, at the start of a round.
    risk_scale: float
    #: The softmax temperatures of the playout policies, in HP.
    own_temperature: float
    opponent_temperature: float
    #: The learning rate and the λ of TD(λ).
    learning_rate: float
    trace_decay: float
    #: The pseudo-count of each back-off level. See `sample_observed_decision`.
    prior_counts: Annotated[Array[float], BACKOFF_LEVEL_COUNT]
    has_hp_limit: int


class PendingActionRecord:
    """A fighter's next inputs in a playout: first `key_queue`, then a pause, then `action`."""

    key_queue: Int64
    pause_frames: int
    action: int
    #: The number of frames after `key_queue`, including the pause, until the next decision.
    hold_frames: int


class DecisionRecord:
    """One choice of an action in a playout, which is kept for training."""

    features: FeatureIndexRecord
    side: int
    action_index: int
    #: The playout's discounted reward and its cumulative discount, up to this decision.
    accumulated_reward: float
    discount: float


class SearchStateRecord:
    """Everything that the search knows and has learned in one game."""

    config: SearchConfigRecord
    #: The latest observed state.
    delayed_state: StateRecord
    #: For each frame since then, `sensei`'s keys and its control, which is -1 if not observed.
    hidden_frame_count: int
    own_keys: Annotated[Array[int], HIDDEN_FRAMES]
    observed_controls: Annotated[Array[int], HIDDEN_FRAMES]
    history: SnapshotHistoryRecord
    #: The latest sample of the current state, and the opponent's pending action in it.
    sampled_state: StateRecord
    sampled_opponent_action: PendingActionRecord
    #: The playout that is in progress. `pending_actions` is indexed by side.
    playout_state: StateRecord
    pending_actions: Annotated[Array[PendingActionRecord], 2]
    decisions: Annotated[Array[DecisionRecord], 2 * (MAX_HORIZON_FRAMES + MAX_EXTRA_FRAMES + 1)]
    opponent_model: OpponentModelRecord
    #: Indexed by side.
    policies: Annotated[Array[PolicyRecord], 2]


@kernel
def reset_round(search_array: Array[SearchStateRecord]) -> None:
    """Discard the observed state, so that the next one fills the whole snapshot history."""
    search_array[0].delayed_state.frame, search_array[0].hidden_frame_count = -2 * DELAY, 0


@kernel
def add_observation(
    search_array: Array[SearchStateRecord],
    matchup_array: Array[MatchupRecord],
    state_array: Array[StateRecord],
    recent_keys: IntArray,
    has_control: bool,
) -> None:
    """Store the delayed state in `state_array`, `sensei`'s `recent_keys` and its `has_control`.

    If an earlier response was late, some observations have been skipped before this one.
    """
    search, state = search_array[0], state_array[0]
    hidden_frame_count = min(len(recent_keys), HIDDEN_FRAMES)
    elapsed_frames = max(0, state.frame - search.delayed_state.frame)
    for index in range(hidden_frame_count):
        search.own_keys[index] = recent_keys[index]
        search.observed_controls[index] = (
            search.observed_controls[index + elapsed_frames]
            if index + elapsed_frames < search.hidden_frame_count
            else -1
        )
    if hidden_frame_count:
        search.observed_controls[hidden_frame_count - 1] = has_control
    for age_frames in range(min(elapsed_frames, DELAY)):
        record_snapshots(search.history, state, state.frame - age_frames)
    copy_state(state, search.delayed_state)
    search.hidden_frame_count = hidden_frame_count
    if state.frame >= 0:
        update_opponent_model(search.opponent_model, state, matchup_array[0], search.history)
