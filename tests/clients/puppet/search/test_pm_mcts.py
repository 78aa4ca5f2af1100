"""PM-MCTS, against the definitions in Ito et al. (2017)."""

import math
from types import SimpleNamespace

import pytest

from harness import BEAR, TIGER
from kumite import Action, Simulator
from kumite_clients.arcs.arc_loader import ArcLoader
from kumite_clients.puppet.search.joint_state import JointState
from kumite_clients.puppet.search.pm_mcts import PmMctsSearch, compute_arc_fitness
from kumite_clients.puppet.target_plan import TargetPlan
from kumite_clients.search.tree import SearchTree


def test_arc_fitness_matches_equation_4():
    assert compute_arc_fitness(0, 0, 10, 0.5) == 1
    expected = 0.75 * (1 - math.tanh(0.5)) + 0.25 * (1 - math.tanh(2))
    assert compute_arc_fitness(5, 20, 10, 0.25) == pytest.approx(expected)


def test_each_node_belongs_to_the_fighter_that_acts_next():
    simulator, root, tree = Simulator(TIGER, BEAR, seed=0), JointState(), SearchTree(0.025, 10, 10)
    state = simulator.play(simulator.start(), [Action.DASH] * 3, frames=90)
    root.load_state(state)
    plan, snapshots = TargetPlan(ArcLoader("close").schedule), []

    def run_and_snapshot(run_iterations, _remaining_seconds):
        run_iterations(3000)
        nodes = tree.array["nodes"][0][1 : tree.array["node_count"][0]].copy()
        snapshots.append((nodes, tree.get_root_statistics()))

    search = PmMctsSearch(simulator, root, tree, error_scale=10, discount_rate=0.5)
    targets = plan.create_frame_targets(plan.schedule.spliced_arc)
    search.choose_actions(targets, SimpleNamespace(run_search=run_and_snapshot), 0)
    nodes, root_statistics = snapshots[0]  # P1's search.
    # Both fighters have control at the root, so P2 acts second. After that, their moves decide.
    assert [set(nodes["player"][nodes["depth"] == depth]) for depth in (1, 2)] == [{0}, {1}]
    assert set(nodes["player"][nodes["depth"] > 2]) == {0, 1}
    assert 2 < nodes["depth"].max() <= 10
    assert {child.action for child in root_statistics} == set(simulator.actions(state))
    assert nodes["mean_value"].min() >= 0 < nodes["mean_value"].max()
