"""A fighter's softmax policy and value function, which are linear in tile-coded features.

The playouts themselves train both. They start each game untrained, so they suit any character, and
they are always most accurate near the states that are being searched.
"""

from typing import Annotated

import numpy as np

from kumite_clients.ais.sensei.action_encoding import (
    ACTION_BY_INDEX,
    ACTION_COUNTS,
    MAX_ACTION_COUNT,
    WAIT_INDEX,
)
from kumite_clients.ais.sensei.tile_coding import HASH_TABLE_SIZE, TILING_COUNT, FeatureIndexRecord
from kumite_engine.fighter import is_action_allowed
from kumite_engine.jit import inline
from kumite_engine.records import Array, CharacterRecord, FighterRecord
from kumite_engine.rng import RngRecord, roll

_NOISE_OFFSET_COUNT = 4096
#: For the Gumbel-max trick: the argmax of values plus this noise is a sample of their softmax.
_GUMBEL_NOISE = (
    np.random.default_rng(0).gumbel(size=_NOISE_OFFSET_COUNT + MAX_ACTION_COUNT).astype(np.float32)
)


class TileRecord:
    """The weights of one tile. Both arrays are indexed by action index."""

    value: np.float32
    advantages: Annotated[Array[np.float32], MAX_ACTION_COUNT]
    #: These counts saturate at 255.
    update_counts: Annotated[Array[np.uint8], MAX_ACTION_COUNT]


class PolicyRecord:
    """One fighter's policy and value function."""

    tiles: Annotated[Array[TileRecord], HASH_TABLE_SIZE]


@inline
def estimate_state_value(policy: PolicyRecord, features: FeatureIndexRecord) -> float:
    """Return the value, in HP, of a state with `features`."""
    state_value = 0.0
    for tiling_index in range(TILING_COUNT):
        state_value += float(policy.tiles[features.tile_indices[tiling_index]].value)
    return state_value


@inline
def _estimate_advantage(
    policy: PolicyRecord, features: FeatureIndexRecord, action_index: int
) -> np.float32:
    advantage = np.float32(0)
    for tiling_index in range(TILING_COUNT):
        advantage += policy.tiles[features.tile_indices[tiling_index]].advantages[action_index]
    return advantage


@inline
def sample_action_index(
    policy: PolicyRecord,
    features: FeatureIndexRecord,
    fighter: FighterRecord,
    character: CharacterRecord,
    temperature: float,
    rng: RngRecord,
) -> int:
    """Return the index of an action that `fighter` may take, by softmax at `temperature`."""
    noise_offset, noise_scale = roll(rng, _NOISE_OFFSET_COUNT), np.float32(temperature)
    best_index, max_score = (
        WAIT_INDEX,
        _estimate_advantage(policy, features, WAIT_INDEX)
        + noise_scale * _GUMBEL_NOISE[noise_offset],
    )
    for index in range(1, ACTION_COUNTS[features.is_airborne]):
        score = (
            _estimate_advantage(policy, features, index)
            + noise_scale * _GUMBEL_NOISE[noise_offset + index]
        )
        if score > max_score and is_action_allowed(
            fighter, character, ACTION_BY_INDEX[features.is_airborne, index]
        ):
            best_index, max_score = index, score
    return best_index


@inline
def update_policy(
    policy: PolicyRecord,
    features: FeatureIndexRecord,
    action_index: int,
    target_return: float,
    learning_rate: float,
) -> None:
    """Move the value of `features` and the advantage of `action_index` towards `target_return`.

    The step size starts at 1/6, and decays to `learning_rate` as the action's updates accumulate.
    """
    value_error = target_return - estimate_state_value(policy, features)
    advantage_error = value_error - _estimate_advantage(policy, features, action_index)
    for tiling_index in range(TILING_COUNT):
        tile = policy.tiles[features.tile_indices[tiling_index]]
        update_count = int(tile.update_counts[action_index])
        step_size = max(learning_rate, 1 / (update_count + 6)) / TILING_COUNT
        tile.update_counts[action_index] = np.uint8(min(update_count + 1, 255))
        tile.value += np.float32(step_size * value_error / 2)
        tile.advantages[action_index] += np.float32(step_size * advantage_error)
