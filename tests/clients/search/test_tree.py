"""UCT's selection and backpropagation."""

import math
import random
from statistics import fmean

import pytest

from kumite_clients.search.tree import (
    ROOT,
    SEARCHING_PLAYER,
    SearchTree,
    backpropagate,
    expand_node,
    select_leaf,
    write_path,
)
from kumite_engine.actions import Action
from kumite_engine.records import create_int_array
from kumite_engine.rng import create_rng


def test_selection_visits_each_child_once_and_then_follows_ucb1():
    tree, tree_rng, reward_rng = SearchTree(3.0, 10, 1), create_rng(0)[0], random.Random(0)
    actions = {Action.STAND_A, Action.STAND_B, Action.JUMP}
    tree.reset([Action.STAND_A, Action.STAND_B, Action.JUMP])
    rewards_by_node = {}
    for visit_count in range(200):
        leaf_index = select_leaf(tree.array[0], ROOT, tree_rng)
        if visit_count >= len(actions):
            upper_bounds = {
                node: fmean(rewards) + 3 * math.sqrt(2 * math.log(visit_count) / len(rewards))
                for node, rewards in rewards_by_node.items()
            }
            assert leaf_index == max(upper_bounds, key=upper_bounds.get)
        reward = reward_rng.gauss(leaf_index, 2)
        rewards_by_node.setdefault(leaf_index, []).append(reward)
        backpropagate(tree.array[0], leaf_index, reward, 0.0)
    children = tree.get_root_statistics()
    expected_visit_counts = sorted(map(len, rewards_by_node.values()), reverse=True)
    assert [child.visit_count for child in children] == expected_visit_counts
    assert {child.action for child in children} == actions


@pytest.fixture
def two_player_tree():
    """A single path of three nodes, of which the middle one is the opponent's."""
    tree = SearchTree(1.0, 1, 3)
    tree.reset([Action.DASH])
    expand_node(tree.array[0], 1, create_int_array([Action.JUMP]), 1 - SEARCHING_PLAYER)
    expand_node(tree.array[0], 2, create_int_array([Action.THROW_A]), SEARCHING_PLAYER)
    return tree.array[0]


def test_backpropagation_gives_each_node_the_value_of_its_player(two_player_tree):
    backpropagate(two_player_tree, 3, 10.0, 4.0)
    nodes = two_player_tree["nodes"][: two_player_tree["node_count"]]
    assert nodes["mean_value"].tolist() == [10, 10, 4, 10]


@pytest.mark.parametrize("leaf_index", [1, 2, 3])
def test_write_path_writes_the_actions_from_the_root_to_the_leaf(two_player_tree, leaf_index):
    actions = create_int_array([0, 0, 0])
    action_count = write_path(two_player_tree, leaf_index, actions)
    assert list(actions[:action_count]) == [Action.DASH, Action.JUMP, Action.THROW_A][:leaf_index]
