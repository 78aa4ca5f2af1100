"""The search of MctsAi."""

from harness import TIGER
from kumite_clients.search.mcts import MctsSearch
from kumite_clients.search.tree import MAX_NODES, ROOT, SearchTree
from kumite_engine.actions import Keys
from kumite_engine.simulator import Simulator


def run_search(iteration_count, exploration=3.0, expansion_threshold=10, max_depth=2):
    """Return the tree of a search from a state in which the fighters are close."""
    simulator = Simulator(TIGER, TIGER, seed=2)
    tree = SearchTree(exploration, expansion_threshold, max_depth)
    search = MctsSearch(simulator, tree, horizon_frames=60)
    search.set_root(simulator.press(simulator.start(), [Keys.RIGHT] * 60))
    search.run_iterations(iteration_count)
    return tree


def get_nodes(tree):
    return tree.array["nodes"][0][: tree.array["node_count"][0]]


def test_nodes_expand_after_ten_visits_down_to_depth_two():
    nodes = get_nodes(run_search(3000))
    assert (nodes["visit_count"][ROOT], nodes["depth"].max()) == (3000, 2)
    for index in (nodes["depth"] == 1).nonzero()[0]:
        child_visit_count = nodes["visit_count"][nodes["parent_index"] == index].sum()
        assert child_visit_count == max(nodes["visit_count"][index] - 10, 0)


def test_best_root_action_deals_damage():
    assert run_search(3000).get_root_statistics()[0].mean_value > 5


def test_search_continues_after_the_tree_is_full():
    tree = run_search(30_000, exploration=1000.0, expansion_threshold=1, max_depth=16)
    assert MAX_NODES - 25 < len(get_nodes(tree)) <= MAX_NODES
    assert tree.iteration_count == 30_000
