"""How the value table and the value network learn, and how they rank actions."""

import math
import random

import numpy as np
import pytest

from kumite import Action
from kumite_clients.ais.rl_mcts import RlMcts
from kumite_clients.rl.model_parameters import ModelParameters
from kumite_clients.rl.move_prior import MovePrior, sample_playout_action, select_top_actions
from kumite_clients.rl.state_features import STATE_HASH_COUNT, hash_state
from kumite_clients.rl.value_network import fit_action_value
from kumite_engine.actions import GROUND_ACTIONS
from kumite_engine.records import create_int_array
from kumite_engine.rng import create_rng
from search_samples import CLOSE_RANGE_STATE, SIMULATOR, START_STATE, run_search, start_ai


def test_actions_are_selected_in_ucb1_order():
    rng, prior = random.Random(0), MovePrior(candidate_count=5, exploration=7.0)
    row = prior.rows[hash_state(START_STATE.record())]
    row["visits"] = 100
    untried_action, *tried_actions = GROUND_ACTIONS
    for action in tried_actions:
        row["selections"][action], row["means"][action] = rng.randint(1, 60), rng.gauss(0, 3)
    actions = create_int_array(GROUND_ACTIONS)
    action_count = select_top_actions(
        prior.array[0], START_STATE.record(), actions, create_rng(0)[0]
    )
    upper_bounds = {
        action: row["means"][action] + 7 * math.sqrt(math.log(100) / row["selections"][action])
        for action in tried_actions
    }
    best_actions = sorted(upper_bounds, key=upper_bounds.get, reverse=True)[:4]
    assert list(actions[:action_count]) == [untried_action, *best_actions]


def test_table_holds_the_mean_search_value_of_each_action():
    ai, values_by_action = start_ai(RlMcts(thesis=True, blank=True, suggestions=4)), {}
    for _ in range(30):
        children = run_search(ai, CLOSE_RANGE_STATE)
        assert len(children) == 4
        ai.search.update_prior()
        for child in children:
            values_by_action.setdefault(child.action, []).append(child.mean_value)
    (row,) = ai.move_prior.rows[ai.move_prior.rows["visits"] > 0]
    assert row["visits"] == 30 and row["selections"].sum() == 120
    for action, search_values in values_by_action.items():
        assert row["selections"][action] == len(search_values)
        assert row["means"][action] == pytest.approx(np.mean(search_values))


def test_state_hashes_are_varied_and_within_the_table():
    state, state_hashes = START_STATE, set()
    for _ in range(3000):
        state = SIMULATOR.play(state, [-1], [-1], frames=7)
        state_hashes.add(hash_state(state.record()))
    assert len(state_hashes) > 300
    assert min(state_hashes) >= 0 and max(state_hashes) < STATE_HASH_COUNT


def test_network_learns_the_best_action_of_each_state():
    prior_record = MovePrior(uses_network=True).array[0]
    best_actions = {START_STATE: Action.DASH, CLOSE_RANGE_STATE: Action.STAND_B}
    for _ in range(300):
        for state, best_action in best_actions.items():
            for action in best_actions.values():
                target_value = 20 if action is best_action else -20
                fit_action_value(prior_record["network"], state.record(), action, target_value)
    character = SIMULATOR.matchup["characters"][0]
    for state, best_action in best_actions.items():
        rng = create_rng(0)[0]
        action = sample_playout_action(prior_record, state.record(), character, 300, rng)
        assert action == best_action


def test_merged_updates_equal_the_mean_over_all_learners():
    values_by_index = {}

    def compute_update(baseline, seed):
        ai = start_ai(RlMcts(blank=True), seed=seed)
        baseline.load_into(ai.move_prior)
        for state in (CLOSE_RANGE_STATE, CLOSE_RANGE_STATE, START_STATE)[: 2 + seed % 2]:
            for child in run_search(ai, state):
                table_index = (hash_state(state.record()), child.action)
                values_by_index.setdefault(table_index, []).append(child.mean_value)
            ai.search.update_prior()
        return ModelParameters.from_prior(ai.move_prior, baseline=baseline)

    parameters, prior = ModelParameters.from_prior(MovePrior()), MovePrior()
    for seeds in (range(3), range(3, 6)):
        parameters = parameters.merge_updates([compute_update(parameters, seed) for seed in seeds])
    parameters.load_into(prior)
    assert prior.rows["selections"].sum() == sum(map(len, values_by_index.values()))
    for table_index, search_values in values_by_index.items():
        assert prior.rows["means"][table_index] == pytest.approx(np.mean(search_values), abs=1e-3)
