"""The features of a state: a hash of binned features for the table, and a vector for the network.

Stored checkpoints depend on every feature here, so a change needs a new checkpoint format version.
"""

import numpy as np

from kumite_clients.sdk.geometry import find_incoming_projectile, get_height
from kumite_engine.actions import Action, Stance
from kumite_engine.constants import MAX_ENERGY, STAGE_WIDTH
from kumite_engine.fighter import centre
from kumite_engine.jit import inline, kernel
from kumite_engine.records import Array, FighterRecord, StateRecord

_DISTANCE_BIN_EDGES = (65, 95, 125, 160, 210, 280, 400)
_BIN_BY_DISTANCE = np.searchsorted(_DISTANCE_BIN_EDGES, np.arange(STAGE_WIDTH + 1)).astype(np.uint8)
DISTANCE_BIN_COUNT = len(_DISTANCE_BIN_EDGES) + 1
#: The product of the numbers of values of the features in `hash_state`.
STATE_HASH_COUNT = DISTANCE_BIN_COUNT * 3 * 4 * 3 * 4 * 2 * 2 * 2
INPUT_COUNT = 20 + DISTANCE_BIN_COUNT
_MAX_PROJECTILE_DISTANCE = 400


@inline
def get_distance_bin(fighter: FighterRecord, opponent: FighterRecord) -> int:
    """Return the bin of the horizontal distance between the centres of the two fighters."""
    return int(_BIN_BY_DISTANCE[min(abs(centre(fighter) - centre(opponent)), STAGE_WIDTH)])


@inline
def get_energy_bin(fighter: FighterRecord) -> int:
    """Return the bin of `fighter`'s energy, from 0 to 3."""
    return int(fighter.energy >= 20) + int(fighter.energy >= 55) + int(fighter.energy >= 150)


@inline
def get_height_bin(fighter: FighterRecord) -> int:
    """Return 0 if `fighter` is on the ground, 1 if it is rising, or 2 if it is falling."""
    return 0 if fighter.stance != Stance.AIR else 1 if fighter.vy < 0 else 2


@inline
def _get_phase(fighter: FighterRecord) -> int:
    """Return 0 if `fighter` can act now or soon, 1 in start-up, 2 in recovery, or 3 if down."""
    if fighter.stance == Stance.DOWN:
        return 3
    if fighter.control or fighter.remaining < 8:
        return 0
    return 1 if fighter.action >= Action.THROW_A and fighter.remaining > fighter.attack_due else 2


@inline
def _get_wall_distance(fighter: FighterRecord, opponent: FighterRecord) -> int:
    """Return the distance from `fighter` to the wall on the side away from `opponent`."""
    return centre(fighter) if centre(fighter) < centre(opponent) else STAGE_WIDTH - centre(fighter)


@inline
def _get_projectile_distance(state: StateRecord, side: int) -> int:
    """Return the distance from `side` to the nearest incoming projectile, up to the maximum."""
    _, proximity = find_incoming_projectile(state, 1 - side, centre(state.fighters[side]))
    return min(int((1 - proximity) * STAGE_WIDTH + 0.5), _MAX_PROJECTILE_DISTANCE)


@kernel
def hash_state(state: StateRecord) -> int:
    """Return the thesis's H(s) for ``state.side``: a perfect hash of eight binned features."""
    side = state.side & 1
    fighter, opponent = state.fighters[side], state.fighters[1 - side]
    index = get_distance_bin(fighter, opponent)
    index = index * 3 + get_height_bin(fighter)
    index = index * 4 + get_energy_bin(fighter)
    index = index * 3 + get_height_bin(opponent)
    index = index * 4 + _get_phase(opponent)
    index = index * 2 + (opponent.energy >= 150)
    index = index * 2 + (_get_wall_distance(fighter, opponent) < 120)
    return index * 2 + (_get_projectile_distance(state, side) < 300)


@inline
def _compute_fighter_inputs(fighter: FighterRecord, opponent: FighterRecord) -> tuple[float, ...]:
    return (
        np.float64(fighter.stance == Stance.AIR),
        get_height(fighter) / 150,
        (fighter.vx if centre(fighter) < centre(opponent) else -fighter.vx) / 10,
        fighter.vy / 15,
        2 * min(fighter.energy, MAX_ENERGY) / MAX_ENERGY,
        max(1 - _get_wall_distance(fighter, opponent) / 250, 0.0),
    )


@inline
def write_inputs(state: StateRecord, inputs: Array[float]) -> None:
    """Write `INPUT_COUNT` features of `state` to `inputs`, each scaled to a magnitude near 1."""
    side = state.side & 1
    fighter, opponent = state.fighters[side], state.fighters[1 - side]
    fighter_values = _compute_fighter_inputs(fighter, opponent) + _compute_fighter_inputs(
        opponent, fighter
    )
    situation_values = (
        abs(centre(fighter) - centre(opponent)) / 300,
        0.0 if opponent.control else min(opponent.remaining, 60) / 30,
        np.float64(opponent.stance == Stance.CROUCH),
        1 - _get_projectile_distance(state, side) / _MAX_PROJECTILE_DISTANCE,
        1 - _get_projectile_distance(state, 1 - side) / _MAX_PROJECTILE_DISTANCE,
    )
    for index, input_value in enumerate(fighter_values + situation_values):
        inputs[index] = input_value
    # The remaining inputs are one-hot encodings.
    for phase in range(1, 4):
        inputs[16 + phase] = _get_phase(opponent) == phase
    for distance_bin in range(DISTANCE_BIN_COUNT):
        inputs[20 + distance_bin] = get_distance_bin(fighter, opponent) == distance_bin
