"""Geometric features that the move prior, `sensei` and the environments share."""

from collections.abc import Callable

import numpy as np

from kumite_engine.constants import FLOOR, STAGE_WIDTH
from kumite_engine.jit import inline
from kumite_engine.records import FighterRecord, ProjectileRecord, StateRecord


@inline
def get_height(fighter: FighterRecord) -> int:
    """Return the number of pixels between the floor and the bottom of `fighter`'s body."""
    return FLOOR - fighter.y - fighter.body.bottom


def create_projectile_finder(
    measure_proximity: Callable[[ProjectileRecord, int], float],
) -> Callable[[StateRecord, int, int], tuple[int, float]]:
    """Return a compiled function that finds the nearest projectile by a given measure.

    Args:
        measure_proximity: A compiled function of a projectile and a target's x. It returns a larger
            number for a nearer projectile, and 0 or less for one that must be ignored.

    Returns:
        A function of a state, the side that owns the projectiles, and the target's x. It returns
        the nearest projectile's index and proximity. The proximity is 0 if there is none.
    """

    @inline
    def find_nearest_projectile(state: StateRecord, owner: int, x: int) -> tuple[int, float]:
        # The maximum has the precision of an environment's features, which decides between ties.
        nearest_index, max_proximity = 0, np.float32(0)
        for index in range(state.projectile_count):
            if state.projectiles[index].owner == owner:
                proximity = measure_proximity(state.projectiles[index], x)
                if proximity > max_proximity:
                    nearest_index, max_proximity = index, np.float32(proximity)
        return nearest_index, float(max_proximity)

    return find_nearest_projectile


@inline
def _measure_incoming_proximity(projectile: ProjectileRecord, x: int) -> float:
    """Return 1 - distance / `STAGE_WIDTH`, or 0 if `projectile` is moving away from `x`."""
    offset = x - (projectile.attack.box.left + projectile.attack.box.right) // 2
    return 1 - abs(offset) / STAGE_WIDTH if offset * projectile.vx >= 0 else 0.0


#: Measures from the centre of each projectile that is moving towards the target.
find_incoming_projectile = create_projectile_finder(_measure_incoming_proximity)
