"""The values that the mirrored search computes."""

import pytest

from harness import FREE_PROJECTILE_CHARACTER
from kumite import Keys, Simulator
from kumite_clients.ais.mirror_mcts import MirrorMcts
from kumite_clients.ais.rl_mcts import RlMcts
from search_samples import CLOSE_RANGE_STATE, run_search, start_ai


def test_each_playout_updates_both_trees_with_opposite_values():
    ai = start_ai(MirrorMcts())
    own_children = run_search(ai, CLOSE_RANGE_STATE, 2000)
    opponent_children = ai.opponent_tree.get_root_statistics()
    assert ai.tree.iteration_count == ai.opponent_tree.iteration_count == 2000
    own_total, opponent_total = (
        sum(child.visit_count * child.mean_value for child in children)
        for children in (own_children, opponent_children)
    )
    assert own_total == pytest.approx(-opponent_total)
    assert opponent_children[0].visit_count > 3 * 2000 / len(opponent_children)


def test_distant_projectile_has_value_only_with_extended_playouts():
    simulator = Simulator(FREE_PROJECTILE_CHARACTER, FREE_PROJECTILE_CHARACTER)
    long_range_state = simulator.press(
        simulator.start(), [Keys.LEFT | Keys.UP] * 90, [Keys.RIGHT | Keys.UP] * 90, 160
    )
    max_values = {}
    for is_extended in (False, True):
        ai = RlMcts(thesis=True, blank=True, suggestions=25, horizon=20, projectiles=is_extended)
        children = run_search(start_ai(ai, FREE_PROJECTILE_CHARACTER), long_range_state, 2000)
        max_values[is_extended] = max(abs(child.mean_value) for child in children)
    assert max_values[False] == 0 < max_values[True]
