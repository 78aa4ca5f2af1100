"""A search tree of actions, with the selection and backpropagation steps of UCT.

UCT is from Kocsis and Szepesvári, "Bandit Based Monte-Carlo Planning" (2006). This module is
independent of playouts and of how they are valued. A search repeats `select_leaf`, a playout and
`backpropagate`. It may keep several trees, restrict the root's actions, or assign each node to
either player.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter
from typing import Annotated, Any, NamedTuple, cast

from kumite_engine.actions import Action
from kumite_engine.jit import kernel
from kumite_engine.pickling import RecordOwner
from kumite_engine.records import Array, IntArray, allocate_records, create_int_array
from kumite_engine.rng import RngRecord, roll

MAX_DEPTH = 16
#: A full tree stops growing, and the search continues in the existing nodes.
MAX_NODES = 100_000
#: The index of the root node.
ROOT = 0
#: The `NodeRecord.player` of the player who searches. Its opponent is 1.
SEARCHING_PLAYER = 0
#: Indexing this tuple is faster than calling `Action`.
_ACTIONS = tuple(Action)


class NodeRecord:
    """An action in the tree, and the statistics of the playouts that passed through it."""

    #: The mean value of the playouts, for `player`.
    mean_value: float
    #: 1 / sqrt(visit_count). It is stored so that comparing children needs no square root.
    uncertainty: float
    visit_count: int
    action: int
    #: The player who takes `action`.
    player: int
    depth: int
    #: The index of the parent node, or -1 for the root.
    parent_index: int
    #: The children are adjacent, and the first `visited_child_count` of them have been visited.
    first_child_index: int
    child_count: int
    visited_child_count: int


class TreeRecord:
    """A tree's parameters (see `SearchTree`) and its nodes."""

    exploration: float
    expansion_threshold: int
    max_depth: int
    node_count: int
    nodes: Annotated[Array[NodeRecord], MAX_NODES]


@kernel
def expand_node(tree: TreeRecord, parent_index: int, actions: IntArray, player: int) -> None:
    """Give the leaf at `parent_index` a child for each of `player`'s `actions`, if they fit."""
    if tree.node_count + len(actions) > MAX_NODES:
        return
    node = tree.nodes[parent_index]
    node.first_child_index = tree.node_count
    node.child_count = len(actions)
    for action in actions:
        child = tree.nodes[tree.node_count]
        child.mean_value = 0.0
        child.visit_count = child.child_count = child.visited_child_count = 0
        child.action = action
        child.player = player
        child.depth = node.depth + 1
        child.parent_index = parent_index
        tree.node_count += 1


@kernel
def should_expand(tree: TreeRecord, leaf_index: int) -> bool:
    """Return whether the node at `leaf_index` has enough visits and is above the maximum depth."""
    node = tree.nodes[leaf_index]
    return node.visit_count >= tree.expansion_threshold and node.depth < tree.max_depth


@kernel
def select_leaf(tree: TreeRecord, index: int, rng: RngRecord) -> int:
    """Descend from the node at `index`, and return the index of a leaf.

    Each step takes a random unvisited child if there is one. Otherwise it takes the child with the
    highest UCB1 bound, mean + C·√(2 ln N / n), where N and n are the visits of parent and child.
    """
    while tree.nodes[index].child_count:
        node = tree.nodes[index]
        if node.visited_child_count < node.child_count:
            # Unvisited children differ only in their actions, so shuffling those is sufficient.
            index = node.first_child_index + node.visited_child_count
            swap_index = index + roll(rng, node.child_count - node.visited_child_count)
            child, sibling = tree.nodes[index], tree.nodes[swap_index]
            child.action, sibling.action = sibling.action, child.action
            node.visited_child_count += 1
            break
        exploration_weight = tree.exploration * math.sqrt(2.0 * math.log(node.visit_count))
        max_bound = -math.inf
        for child_index in range(node.first_child_index, node.first_child_index + node.child_count):
            child = tree.nodes[child_index]
            upper_bound = child.mean_value + exploration_weight * child.uncertainty
            if upper_bound > max_bound:
                max_bound, index = upper_bound, child_index
    return index


@kernel
def write_path(tree: TreeRecord, leaf_index: int, actions: IntArray) -> int:
    """Write the actions from the root to `leaf_index` into `actions`, and return their count."""
    index = leaf_index
    while index != ROOT:
        node = tree.nodes[index]
        actions[node.depth - 1], index = node.action, node.parent_index
    return tree.nodes[leaf_index].depth


@kernel
def backpropagate(tree: TreeRecord, index: int, own_value: float, opponent_value: float) -> None:
    """Add a playout to the node at `index` and to its ancestors.

    A node of `SEARCHING_PLAYER` takes `own_value`, and any other node takes `opponent_value`.
    """
    while index >= 0:
        node = tree.nodes[index]
        node.visit_count += 1
        playout_value = opponent_value if node.player else own_value
        node.mean_value += (playout_value - node.mean_value) / node.visit_count
        node.uncertainty = 1.0 / math.sqrt(node.visit_count)
        index = node.parent_index


@kernel
def reset_tree(tree_array: Array[TreeRecord], actions: IntArray, player: int) -> None:
    """Discard every node of the tree, and give a new root a child for each of `actions`."""
    tree = tree_array[0]
    root = tree.nodes[ROOT]
    root.mean_value = 0.0
    root.visit_count = root.visited_child_count = 0
    root.parent_index = -1
    tree.node_count = 1
    expand_node(tree, ROOT, actions, player)


class ActionStatistics(NamedTuple):
    """The number of playouts that began with `action`, and their mean value."""

    action: Action
    visit_count: int
    mean_value: float


class SearchTree(RecordOwner):
    """Owns a `TreeRecord`, which compiled code receives as ``array[0]``.

    Args:
        exploration: The constant C of UCB1.
        expansion_threshold: The number of visits after which a leaf is expanded.
        max_depth: The depth at which nodes are no longer expanded, at most `MAX_DEPTH`.
    """

    def __init__(self, exploration: float, expansion_threshold: int, max_depth: int) -> None:
        self.array = allocate_records(TreeRecord)
        parameters = cast(Any, self.array)[["exploration", "expansion_threshold", "max_depth"]]
        parameters[0] = exploration, expansion_threshold, min(max_depth, MAX_DEPTH)

    @cached_property
    def _nodes(self) -> Any:
        return cast(Any, self.array)["nodes"][0]

    def reset(self, actions: Sequence[int]) -> None:
        """Discard every node, and give a new root a child for each of `actions`."""
        reset_tree(self.array, create_int_array(actions), SEARCHING_PLAYER)

    @property
    def iteration_count(self) -> int:
        """The number of playouts since the last reset."""
        return int(self._nodes["visit_count"][ROOT])

    def get_root_statistics(self) -> list[ActionStatistics]:
        """Return the statistics of the root's children, most visited first."""
        children = self._nodes[1 : 1 + self._nodes["child_count"][ROOT]]
        child_rows = children[["action", "visit_count", "mean_value"]].tolist()
        child_rows.sort(key=itemgetter(1, 2), reverse=True)
        return [
            ActionStatistics(_ACTIONS[action], visits, mean) for action, visits, mean in child_rows
        ]


def format_root_statistics(children: list[ActionStatistics]) -> str:
    """Return a note with the total visits, and the share and mean of the first two `children`."""
    visit_count = sum(child.visit_count for child in children)
    descriptions = (
        f"{child.action} {child.visit_count / visit_count:.0%} {child.mean_value:+.1f}"
        for child in children[:2]
        if visit_count
    )
    return f"{visit_count:,} iterations: {', '.join(descriptions)}"
