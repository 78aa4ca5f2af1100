"""Puppet-Master MCTS (PM-MCTS), from Ito et al. (2017). Equation numbers are that paper's.

One tree covers both fighters, and each node belongs to the fighter that acts next. `select_leaf`
implements UCT (equation 1), and `backpropagate` maintains the mean of equation 2.
"""

import math
from functools import partial

from kumite_clients.puppet.search.frame_targets import FrameTargetRecord, compute_tracking_error
from kumite_clients.puppet.search.joint_state import (
    JointState,
    JointStateRecord,
    advance_frame,
    copy_joint_state,
    needs_action,
)
from kumite_clients.search.budget import SearchBudget
from kumite_clients.search.tree import (
    MAX_DEPTH,
    ROOT,
    SearchTree,
    TreeRecord,
    backpropagate,
    expand_node,
    reset_tree,
    select_leaf,
    should_expand,
)
from kumite_engine.actions import GROUND_ACTIONS
from kumite_engine.jit import inline, kernel
from kumite_engine.playout import get_key_queue, list_actions, sample_random_action
from kumite_engine.records import (
    Array,
    IntArray,
    MatchupRecord,
    StateRecord,
    allocate_records,
    create_int_array,
)
from kumite_engine.rng import RngRecord
from kumite_engine.simulator import Simulator

ROLLOUT_FRAMES = 60
#: Bounds the wait for a fighter to need an action, since a custom move may never return control.
_MAX_WAIT_FRAMES = 600


@inline
def compute_strength(root_state: StateRecord, final_state: StateRecord, side: int) -> int:
    """Return the HP that the opponent of `side` lost between the two states (equation 3)."""
    return root_state.fighters[1 - side].hp - final_state.fighters[1 - side].hp


@kernel
def compute_arc_fitness(
    leaf_error: float, rollout_error: float, error_scale: float, discount_rate: float
) -> float:
    """Return the play arc term PA (equation 4), which is 1 on the arc and tends to 0 far from it.

    Args:
        leaf_error: The tracking error at the leaf, in HP.
        rollout_error: The tracking error after the rollout, in HP.
        error_scale: The scale parameter S, in HP.
        discount_rate: The discount rate gamma, which is the weight of the rollout's term.
    """
    leaf_fitness = 1 - math.tanh(leaf_error / error_scale)
    return (1 - discount_rate) * leaf_fitness + discount_rate * (
        1 - math.tanh(rollout_error / error_scale)
    )


@inline
def _queue_action(joint_state: JointStateRecord, side: int, action: int) -> None:
    joint_state.key_queues[side] = get_key_queue(action, joint_state.state.fighters[side])  # type: ignore[assignment]


@kernel
def _apply_action(
    joint_state: JointStateRecord, matchup: MatchupRecord, side: int, action: int
) -> int:
    """Queue `action` for `side`, simulate until a fighter needs an action, and return its side."""
    _queue_action(joint_state, side, action)
    for _ in range(_MAX_WAIT_FRAMES):
        if needs_action(joint_state, 0) or needs_action(joint_state, 1):
            break
        advance_frame(joint_state, matchup)
    return 0 if needs_action(joint_state, 0) else 1


@inline
def _run_rollout(joint_state: JointStateRecord, matchup: MatchupRecord, rng: RngRecord) -> None:
    """Simulate `ROLLOUT_FRAMES` frames in which both fighters take random actions."""
    for _ in range(ROLLOUT_FRAMES):
        for side in range(2):
            if needs_action(joint_state, side):
                fighter = joint_state.state.fighters[side]
                action = sample_random_action(fighter, matchup.characters[side], rng)
                _queue_action(joint_state, side, action)
        advance_frame(joint_state, matchup)


@kernel
def _reset_root(
    trees: Array[TreeRecord],
    roots: Array[JointStateRecord],
    matchups: Array[MatchupRecord],
    action_buffer: IntArray,
    side: int,
) -> None:
    action_count = list_actions(roots[0].state, matchups[0], side, action_buffer)
    reset_tree(trees, action_buffer[:action_count], side)


@kernel
def _run_iterations(
    trees: Array[TreeRecord],
    roots: Array[JointStateRecord],
    matchups: Array[MatchupRecord],
    action_buffer: IntArray,
    scratch_states: Array[JointStateRecord],
    node_path: IntArray,
    error_scale: float,
    discount_rate: float,
    rng_array: Array[RngRecord],
    targets: Array[FrameTargetRecord],
    iteration_count: int,
) -> None:
    tree, root, matchup, rng = trees[0], roots[0], matchups[0], rng_array[0]
    joint_state, state = scratch_states[0], scratch_states[0].state
    for _ in range(iteration_count):
        # 1. Selection: choose a leaf, and simulate the actions on the path from the root.
        node_index = leaf_index = select_leaf(tree, ROOT, rng)
        while node_index != ROOT:
            node_path[tree.nodes[node_index].depth - 1] = node_index
            node_index = tree.nodes[node_index].parent_index
        copy_joint_state(root, joint_state)
        next_side = 0
        for node_index in node_path[: tree.nodes[leaf_index].depth]:
            node = tree.nodes[node_index]
            next_side = _apply_action(joint_state, matchup, node.player, node.action)
        # 2. Expansion: add the actions that the next fighter can take in the leaf's state.
        if leaf_index != ROOT and should_expand(tree, leaf_index):
            action_count = list_actions(state, matchup, next_side, action_buffer)
            expand_node(tree, leaf_index, action_buffer[:action_count], next_side)
            if tree.nodes[leaf_index].child_count:
                leaf_index = select_leaf(tree, leaf_index, rng)
                _apply_action(joint_state, matchup, next_side, tree.nodes[leaf_index].action)
        # 3. Rollout.
        leaf_error = compute_tracking_error(targets, state)
        _run_rollout(joint_state, matchup, rng)
        fitness = compute_arc_fitness(
            leaf_error, compute_tracking_error(targets, state), error_scale, discount_rate
        )
        # 4. Backpropagation of each fighter's value.
        backpropagate(
            tree,
            leaf_index,
            compute_strength(root.state, state, 0) * fitness,
            compute_strength(root.state, state, 1) * fitness,
        )


@kernel
def _queue_root_action(roots: Array[JointStateRecord], side: int, action: int) -> None:
    _queue_action(roots[0], side, action)


class PmMctsSearch:
    """PM-MCTS, which chooses the action of one fighter at a time.

    Args:
        simulator: Provides the characters and the random number generator.
        root: The state to search from, which also receives the keys of each chosen action.
        tree: The tree to use, which holds the paper's C, Nmax and Dmax.
        error_scale: The scale parameter S of equation 4, in HP.
        discount_rate: The discount rate gamma of equation 4.
    """

    def __init__(
        self,
        simulator: Simulator,
        root: JointState,
        tree: SearchTree,
        error_scale: float,
        discount_rate: float,
    ) -> None:
        self._tree, self._root = tree, root
        self._root_arguments = (
            tree.array,
            root.array,
            simulator.matchup_array,
            create_int_array(GROUND_ACTIONS),
        )
        self._iteration_arguments = (
            *self._root_arguments,
            allocate_records(JointStateRecord),
            create_int_array(range(MAX_DEPTH)),
            error_scale,
            discount_rate,
            simulator.rng_array,
        )

    def choose_actions(
        self, targets: Array[FrameTargetRecord], budget: SearchBudget, remaining_seconds: float
    ) -> None:
        """Search once for each fighter that needs an action, and queue that action's keys.

        As in the paper, the chosen action has the highest mean value, and not the most visits.

        Args:
            targets: The targets of every frame of the round.
            budget: The budget of each search.
            remaining_seconds: The time until the frame's deadline.
        """
        run_iterations = partial(_run_iterations, *self._iteration_arguments, targets)
        for side in self._root.get_ready_sides():
            _reset_root(*self._root_arguments, side)
            budget.run_search(run_iterations, remaining_seconds)
            if candidates := [
                child for child in self._tree.get_root_statistics() if child.visit_count
            ]:
                best_child = max(candidates, key=lambda child: child.mean_value)
                _queue_root_action(self._root.array, side, best_child.action.value)
