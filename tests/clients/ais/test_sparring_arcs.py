"""How closely `sparring` follows an arc."""

import pytest

from harness import TIGER
from kumite_clients.arcs.arc_loader import ArcLoader
from kumite_clients.arcs.model import Arc
from kumite_clients.puppet.metrics import PlayMetrics
from kumite_clients.runner.in_process import play_match
from kumite_engine.match import Match


def measure_tracking_error(opponent, sparring_name, arc):
    match, replays = Match((TIGER, TIGER), None, 1, seed=0), []
    play_match(match, opponent, sparring_name, lambda replay, _: replays.append(replay))
    return PlayMetrics.from_replay(replays[0], arc).tracking_error


@pytest.mark.parametrize("opponent", ["machete", "random"])
def test_default_target_is_a_zero_lead(opponent):
    arc = Arc.from_points([(0, 0)])
    assert measure_tracking_error(opponent, "sparring:iterations=500", arc) < 15


@pytest.mark.parametrize("opponent", ["machete", "random"])
def test_arc_option_sets_the_target_lead(opponent):
    arc = ArcLoader("comeback").schedule.spliced_arc
    assert measure_tracking_error(opponent, "sparring:iterations=500,arc=comeback", arc) < 30
