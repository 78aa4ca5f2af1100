"""The move prior: it selects the actions that a search considers, and learns from the results.

This is the reinforcement learning of the thesis (section 4.2). The prior has two models of action
values: a look-up table, and the network of `value_network`. The table ranks actions by UCB1, from
Auer, Cesa-Bianchi and Fischer, "Finite-time Analysis of the Multiarmed Bandit Problem" (2002).
"""

import math
from functools import cached_property
from typing import Annotated, Any, cast

import numpy as np
from numpy.typing import NDArray

from kumite_clients.rl.state_features import INPUT_COUNT, STATE_HASH_COUNT, hash_state
from kumite_clients.rl.value_network import (
    HIDDEN_UNIT_COUNT,
    NetworkRecord,
    compute_hidden_layer,
    estimate_action_value,
    fit_action_value,
)
from kumite_engine.actions import Action
from kumite_engine.jit import inline, kernel
from kumite_engine.pickling import RecordOwner
from kumite_engine.playout import sample_random_action
from kumite_engine.records import Array, CharacterRecord, IntArray, StateRecord, allocate_records
from kumite_engine.rng import RngRecord, roll


class RowRecord:
    """One hashed state of the value table. A checkpoint stores each field under its own name."""

    #: The number of searches from this state.
    visits: int
    #: For each action: the number of searches that valued it, and the mean of those values in HP.
    selections: Annotated[Array[int], len(Action)]
    means: Annotated[Array[float], len(Action)]


class MovePriorRecord:
    """The prior's settings (see `MovePrior`) and both of its models."""

    candidate_count: int
    exploration: float
    uses_network: int
    #: The value table, indexed by `hash_state`.
    rows: Annotated[Array[RowRecord], STATE_HASH_COUNT]
    network: NetworkRecord
    #: Scratch space for `select_top_actions`, indexed by action.
    scores: Annotated[Array[float], len(Action)]


@inline
def _compute_ucb1(table_row: RowRecord, action: int, exploration: float) -> float:
    """Return the UCB1 bound of `action`: mean + `exploration`·√(ln visits / selections)."""
    if table_row.selections[action] == 0:
        return math.inf
    exploration_bonus = math.sqrt(math.log(table_row.visits) / table_row.selections[action])
    return table_row.means[action] + exploration * exploration_bonus


@kernel
def select_top_actions(
    prior: MovePriorRecord, state: StateRecord, actions: IntArray, rng: RngRecord
) -> int:
    """Move the best of `actions` in `state` to the front, and return how many were selected."""
    table_row, scores = prior.rows[hash_state(state)], prior.scores
    if prior.uses_network:
        compute_hidden_layer(prior.network, state)
    # A Fisher-Yates shuffle breaks ties at random.
    for index in range(len(actions)):
        swap_index = index + roll(rng, len(actions) - index)
        actions[index], actions[swap_index] = actions[swap_index], actions[index]
        action = actions[index]
        if not prior.uses_network:
            scores[action] = _compute_ucb1(table_row, action, prior.exploration)
        elif index == 0 and prior.candidate_count > 1:
            # The network has no visit counts, so it explores with one random candidate.
            scores[action] = math.inf
        else:
            scores[action] = estimate_action_value(prior.network, action)
    selected_count = min(prior.candidate_count, len(actions))
    for rank in range(selected_count):
        for index in range(rank + 1, len(actions)):
            if scores[actions[index]] > scores[actions[rank]]:
                actions[rank], actions[index] = actions[index], actions[rank]
    return selected_count


@kernel
def sample_playout_action(
    prior: MovePriorRecord,
    state: StateRecord,
    character: CharacterRecord,
    sample_count: int,
    rng: RngRecord,
) -> int:
    """Return the most valuable of `sample_count` random actions of `character` in `state`."""
    table_row = prior.rows[0 if prior.uses_network else hash_state(state)]
    if prior.uses_network:
        compute_hidden_layer(prior.network, state)
    max_value, best_action = -math.inf, 0
    for _ in range(sample_count):
        action = sample_random_action(state.fighters[state.side & 1], character, rng)
        action_value = (
            estimate_action_value(prior.network, action)
            if prior.uses_network
            else table_row.means[action]
        )
        if action_value > max_value:
            max_value, best_action = action_value, action
    return best_action


@inline
def record_visit(prior: MovePriorRecord, state: StateRecord) -> None:
    """Count one search from `state`."""
    prior.rows[hash_state(state)].visits += 1


@inline
def record_action_value(
    prior: MovePriorRecord, state: StateRecord, action: int, action_value: float
) -> None:
    """Train both models on the `action_value`, in HP, that a search from `state` gave `action`."""
    table_row = prior.rows[hash_state(state)]
    table_row.selections[action] += 1
    # The thesis describes a mean, but prints R + r / selections, which grows without bound.
    table_row.means[action] += (action_value - table_row.means[action]) / table_row.selections[
        action
    ]
    fit_action_value(prior.network, state, action, action_value)


class MovePrior(RecordOwner):
    """Owns an untrained `MovePriorRecord`, which compiled code receives as ``array[0]``.

    Args:
        candidate_count: The number of actions that `select_top_actions` selects.
        exploration: The constant C of the table's UCB1.
        uses_network: Whether the network ranks actions instead of the table. Both always learn.
    """

    def __init__(
        self, candidate_count: int = len(Action), exploration: float = 0, uses_network: bool = False
    ) -> None:
        self.array = allocate_records(MovePriorRecord)
        fields = cast(Any, self.array)
        fields["candidate_count"], fields["exploration"] = candidate_count, exploration
        fields["uses_network"] = uses_network
        # He initialisation, with a fixed seed so that every untrained prior is the same.
        noise = np.random.RandomState(0).standard_normal((INPUT_COUNT, HIDDEN_UNIT_COUNT))
        fields["network"]["parameters"]["inputs"]["weights"] = noise * math.sqrt(2 / INPUT_COUNT)

    @cached_property
    def rows(self) -> NDArray[Any]:
        """A view of the table, with the fields of `RowRecord`."""
        return cast(NDArray[Any], cast(Any, self.array)["rows"][0])

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """A flat view of the network's parameters."""
        return cast(NDArray[Any], cast(Any, self.array)["network"]["parameters"]).view(np.float64)
