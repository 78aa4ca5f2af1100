"""Finding and injecting the keys of an action."""

import random

import pytest
from numba import njit

from harness import TIGER, override_moves
from kumite import Action, Keys, Simulator
from kumite_clients.ais.sensei.action_encoding import find_key_queue, inject_command
from kumite_clients.sdk.action_keys import unpack_key_queue
from kumite_engine.actions import GROUND_ACTIONS
from kumite_engine.frame import step

ZERO_COST_TIGER = override_moves(TIGER, **{action.name: {"start_energy": 0} for action in Action})


@njit
def find_p1_key_queue(state, scratch_state, action):
    return find_key_queue(state.fighters[0], scratch_state.fighters[0], action, state.frame, 0)


@njit
def inject_p1_command(state, action):
    return inject_command(state.fighters[0], action, state.frame + 1)


def test_key_queue_starts_the_action_after_any_key_history():
    rng, simulator = random.Random(0), Simulator(ZERO_COST_TIGER, ZERO_COST_TIGER)
    directions = [Keys.NONE, Keys.DOWN, Keys.RIGHT, Keys.DOWN | Keys.RIGHT, Keys.DOWN | Keys.LEFT]
    attacks = [action for action in GROUND_ACTIONS if ZERO_COST_TIGER.moves[action].hit_damage]
    queue_lengths = set()
    for _ in range(400):
        key_history = [Keys.NONE] * 5 + rng.choices(directions, k=rng.randrange(6))
        state = simulator.press(simulator.start(), key_history)
        action = rng.choice(attacks)
        keys = unpack_key_queue(find_p1_key_queue(state.record(), state.record(), int(action)))
        assert simulator.press(state, keys).me.action is action
        queue_lengths.add(len(keys))
    assert queue_lengths >= {1, 2, 3}


@pytest.mark.parametrize("action", GROUND_ACTIONS, ids=str)
def test_injected_command_starts_the_action_in_one_frame(action):
    simulator = Simulator(ZERO_COST_TIGER, ZERO_COST_TIGER)
    state = simulator.press(simulator.start(), frames=40).record()
    step(state, simulator.matchup, inject_p1_command(state, int(action)), 0)
    assert state["fighters"][0]["action"] == action
