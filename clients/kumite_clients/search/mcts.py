"""The search of FightingICE's MctsAi: open-loop MCTS against an opponent that acts at random.

A plan is the sequence of actions that one fighter takes in a playout.
"""

from kumite_clients.search.tree import (
    MAX_DEPTH,
    ROOT,
    SEARCHING_PLAYER,
    SearchTree,
    TreeRecord,
    backpropagate,
    expand_node,
    select_leaf,
    should_expand,
    write_path,
)
from kumite_engine.jit import kernel
from kumite_engine.pickling import RecordOwner
from kumite_engine.playout import copy_state, hp_lead, play
from kumite_engine.records import (
    Array,
    IntArray,
    MatchupRecord,
    StateRecord,
    allocate_records,
    create_int_array,
)
from kumite_engine.rng import RngRecord, roll
from kumite_engine.simulator import Simulator
from kumite_engine.state import State, StateBuffer

#: The minimum number of actions in a plan.
PLAN_LENGTH = 5


@kernel
def select_plan(
    tree: TreeRecord, actions: IntArray, rng: RngRecord, plan: IntArray
) -> tuple[int, int]:
    """Select a leaf, expand it with `actions` if it is due, and write the path to `plan`.

    Returns:
        The index of the leaf, and the number of actions in the path.
    """
    leaf_index = select_leaf(tree, ROOT, rng)
    if should_expand(tree, leaf_index):
        expand_node(tree, leaf_index, actions, SEARCHING_PLAYER)
        leaf_index = select_leaf(tree, leaf_index, rng)
    return leaf_index, write_path(tree, leaf_index, plan)


@kernel
def pad_plan(plan: IntArray, plan_length: int, actions: IntArray, rng: RngRecord) -> int:
    """Fill `plan` from index `plan_length` with random `actions`, and return its new length."""
    if len(actions) == 0:
        return plan_length
    for index in range(plan_length, PLAN_LENGTH):
        plan[index] = actions[roll(rng, len(actions))]
    return max(plan_length, PLAN_LENGTH)


@kernel
def _run_iterations(
    tree_array: Array[TreeRecord],
    root_array: Array[StateRecord],
    scratch_array: Array[StateRecord],
    matchup_array: Array[MatchupRecord],
    own_actions: IntArray,
    opponent_actions: IntArray,
    own_plan: IntArray,
    opponent_plan: IntArray,
    horizon_frames: int,
    rng_array: Array[RngRecord],
    iteration_count: int,
) -> None:
    tree, root_state, state, rng = tree_array[0], root_array[0], scratch_array[0], rng_array[0]
    for _ in range(iteration_count):
        # 1. Selection and 2. expansion.
        leaf_index, path_length = select_plan(tree, own_actions, rng, own_plan)
        # 3. Playout.
        own_sequence = own_plan[: pad_plan(own_plan, path_length, own_actions, rng)]
        opponent_sequence = opponent_plan[: pad_plan(opponent_plan, 0, opponent_actions, rng)]
        copy_state(root_state, state)
        play(state, matchup_array[0], own_sequence, opponent_sequence, horizon_frames, rng)
        # 4. Backpropagation of the change in the HP lead.
        reward = hp_lead(state) - hp_lead(root_state)
        backpropagate(tree, leaf_index, reward, -reward)


class MctsSearch(RecordOwner):
    """Grows `tree` with playouts of `horizon_frames`, using the matchup and RNG of `simulator`."""

    def __init__(self, simulator: Simulator, tree: SearchTree, horizon_frames: int) -> None:
        self._simulator, self._tree, self._horizon_frames = simulator, tree, horizon_frames
        self._root_state = StateBuffer()
        self._scratch_array = allocate_records(StateRecord)
        #: Each of these pairs is for the searching player and then its opponent.
        self._plans = (create_int_array(range(MAX_DEPTH)), create_int_array(range(MAX_DEPTH)))
        self._actions = (create_int_array(()), create_int_array(()))

    def set_root(self, state: State) -> None:
        """Start a new search from `state`.

        As in MctsAi, both fighters choose at every depth from the actions available in `state`.
        """
        own_actions = self._simulator.actions(state)
        opponent_actions = self._simulator.actions(state, opponent=True)
        self._actions = (create_int_array(own_actions), create_int_array(opponent_actions))
        self._root_state.load_state(state)
        self._tree.reset(own_actions)

    def run_iterations(self, iteration_count: int) -> None:
        """Add `iteration_count` playouts to the tree."""
        _run_iterations(
            self._tree.array,
            self._root_state.array,
            self._scratch_array,
            self._simulator.matchup_array,
            *self._actions,
            *self._plans,
            self._horizon_frames,
            self._simulator.rng_array,
            iteration_count,
        )
