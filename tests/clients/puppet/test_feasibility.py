"""Warnings about arcs that the fighters cannot follow."""

import pytest

from harness import TIGER
from kumite_clients.arcs.model import BUILT_IN_ARCS, Arc, ArcSchedule
from kumite_clients.puppet.config import PuppetConfig
from kumite_clients.puppet.feasibility import find_feasibility_warnings
from kumite_clients.puppet.target_plan import TargetPlan


def list_point_warnings(*points):
    plan = TargetPlan(ArcSchedule([(0, Arc.from_points(points))]))
    return list(find_feasibility_warnings(plan, (TIGER, TIGER)))


def list_knockout_warnings(**settings):
    config = PuppetConfig(**settings)
    plan = config.create_target_plan(config.create_arc_loader(400).schedule, 400)
    return list(find_feasibility_warnings(plan, (TIGER, TIGER)))


def test_feasible_arc_has_no_warning():
    assert not list_point_warnings((0, 0), (20, 200), (60, -200))


def test_steep_arc_warning_names_the_interval():
    (warning,) = list_point_warnings((0, 0), (20, 0), (22, -200), (60, -200))
    assert "from 20.0 to 22.0 s: P2 must gain 200 HP" in warning


def test_large_initial_lead_has_a_warning():
    assert list_point_warnings((0, 100))


def test_steep_slope_in_small_steps_has_a_warning():
    assert list_point_warnings(*((index / 10, index * 8) for index in range(50)))


@pytest.mark.parametrize("arc", [*BUILT_IN_ARCS, "comeback+runaway@30"])
def test_built_in_arcs_are_feasible_at_400_hp(arc):
    assert not list_knockout_warnings(arc=arc)


def test_early_knockout_time_has_a_warning():
    (warning,) = list_knockout_warnings(arc="close", knockout_seconds=20)
    assert "late knock-out" in warning
