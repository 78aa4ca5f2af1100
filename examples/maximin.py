"""A one-ply maximin search in compiled code: prefers the action with the best worst case."""

import numpy as np
from numba import njit

from kumite import AI, Action, Observation, Simulator, find_character
from kumite.compiled import copy_state, hp_lead, list_actions, play


@njit(cache=True)
def find_best_action(root_state, scratch_state, matchup, rng):
    """Return the action that maximises the minimum HP lead plus half of the mean HP lead."""
    own_actions, replies = np.empty(25, np.int64), np.empty(25, np.int64)
    action_count = list_actions(root_state, matchup, root_state.side, own_actions)
    reply_count = list_actions(root_state, matchup, 1 - root_state.side, replies)
    best_action, best_value = Action.STAND.value, -np.inf
    for action_index in range(action_count):
        own_sequence = own_actions[action_index : action_index + 1]
        min_lead, total_lead = np.inf, 0.0
        for reply_index in range(reply_count):
            reply_sequence = replies[reply_index : reply_index + 1]
            copy_state(root_state, scratch_state)
            play(scratch_state, matchup, own_sequence, reply_sequence, 60, rng)
            min_lead = min(min_lead, hp_lead(scratch_state))
            total_lead += hp_lead(scratch_state)
        action_value = min_lead + 0.5 * total_lead / reply_count
        if action_value > best_value:
            best_action, best_value = own_actions[action_index], action_value
    return best_action


def choose_action(simulator, state):
    """Run the compiled search from `state`, and return its result as an `Action`."""
    root_state, scratch_state = state.record(), state.record()
    return Action(find_best_action(root_state, scratch_state, simulator.matchup, simulator.dice))


class Maximin(AI):
    """Searches whenever its fighter can act."""

    def act(self, observation: Observation) -> Action | None:
        """Return the best action from the predicted state, or None if the fighter cannot act."""
        return choose_action(self.simulator, observation.predict()) if observation.can_act else None


# One call during the import compiles the search before any time limit applies.
_simulator = Simulator(find_character("TIGER"), find_character("TIGER"))
choose_action(_simulator, _simulator.start())
