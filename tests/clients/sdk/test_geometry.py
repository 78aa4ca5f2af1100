"""Finding the nearest projectile."""

import pytest
from numba import njit

from kumite_clients.sdk.geometry import find_incoming_projectile
from kumite_engine.constants import STAGE_WIDTH
from kumite_engine.records import StateRecord, allocate_records

TARGET_X = 500


@njit
def find_projectile_of_p1(state):
    return find_incoming_projectile(state, 0, TARGET_X)


def create_state(*projectiles):
    """Return a state record with a projectile for each tuple of owner, x and velocity."""
    state = allocate_records(StateRecord)[0]
    state["projectile_count"] = len(projectiles)
    for record, (owner, x, vx) in zip(state["projectiles"], projectiles, strict=False):
        record["owner"], record["vx"] = owner, vx
        record["attack"]["box"] = (x - 10, x + 10, 0, 20)
    return state


def test_nearest_incoming_projectile_is_found_on_either_side():
    index, proximity = find_projectile_of_p1(create_state((0, 100, 3), (0, 600, -3), (0, 300, 3)))
    assert (index, proximity) == (1, pytest.approx(1 - 100 / STAGE_WIDTH))


@pytest.mark.parametrize("projectile", [(1, 400, 3), (0, 400, -3)], ids=["other_owner", "receding"])
def test_projectile_of_the_other_owner_or_moving_away_is_ignored(projectile):
    assert find_projectile_of_p1(create_state(projectile))[1] == 0
