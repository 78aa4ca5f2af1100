"""Hashed tile coding of what a fighter can know when it chooses an action.

For tile coding, see Sutton and Barto, "Reinforcement Learning: An Introduction", section 9.5.4.

Each fighter in a playout sees the other 15 frames late, as in a real game. Otherwise the search
would expect its fast attacks to be blocked, and would expect to block those of the opponent.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np

from kumite_clients.sdk.geometry import create_projectile_finder, get_height
from kumite_engine.actions import Action, Stance
from kumite_engine.characters.model import Move
from kumite_engine.constants import FLOOR, STAGE_WIDTH
from kumite_engine.delay import HIDDEN_FRAMES
from kumite_engine.fighter import centre
from kumite_engine.jit import inline, kernel
from kumite_engine.playout import count_affordable_actions
from kumite_engine.records import (
    Array,
    CharacterRecord,
    FighterRecord,
    Index,
    MatchupRecord,
    ProjectileRecord,
    StateRecord,
)

#: A power of two that exceeds the longest playout plus twice the delay.
_HISTORY_FRAMES = 512
#: The number of overlapping tilings, whose weights the playout policy sums.
TILING_COUNT = 4
#: The number of levels of detail in the opponent model.
BACKOFF_LEVEL_COUNT = 3
_HASH_BITS = 15
HASH_TABLE_SIZE = 1 << _HASH_BITS

#: The bin for the frames until a fighter can act, indexed by that number plus `HIDDEN_FRAMES`.
_TIMING_BINS = (
    np.searchsorted((-8, -3, 2, 6, 10, 15, 21, 28, 38), np.arange(-HIDDEN_FRAMES, 50)) + 1
)


class _Phase(IntEnum):
    """What a fighter is doing. A recovery follows its own action, and a stun follows a hit."""

    READY, ATTACKING, SHORT_RECOVERY, LONG_RECOVERY, SHORT_STUN, LONG_STUN, RISING, DOWN = range(8)


class SnapshotRecord:
    """The part of one fighter's state on one frame that its opponent uses."""

    x: int
    vx: int
    height: int
    vy: int
    action: Index
    remaining_frames: int


class SnapshotHistoryRecord:
    """A ring buffer with both fighters on each frame. Playouts overwrite only future frames."""

    snapshots: Annotated[Array[SnapshotRecord], 2 * _HISTORY_FRAMES]


class FeatureIndexRecord:
    """The hashed features of one fighter's decision."""

    is_airborne: int
    #: Indices into the playout policy's tiles.
    tile_indices: Annotated[Array[int], TILING_COUNT]
    #: Indices into the opponent model's buckets, the most detailed first.
    bucket_indices: Annotated[Array[int], BACKOFF_LEVEL_COUNT]


@inline
def _get_snapshot(history: SnapshotHistoryRecord, frame: int, side: int) -> SnapshotRecord:
    return history.snapshots[2 * (frame & _HISTORY_FRAMES - 1) + side]


@inline
def record_snapshots(history: SnapshotHistoryRecord, state: StateRecord, frame: int) -> None:
    """Store both fighters of `state` in `history`, as the snapshots of `frame`."""
    for side in range(2):
        snapshot, fighter = _get_snapshot(history, frame, side), state.fighters[side]
        snapshot.x, snapshot.vx = centre(fighter), fighter.vx
        snapshot.height, snapshot.vy = get_height(fighter), fighter.vy
        snapshot.action, snapshot.remaining_frames = fighter.action, fighter.remaining


@inline
def is_hit_reaction(action: int) -> bool:
    """Return whether `action` is a reaction to a blocked attack, a hit or a throw."""
    return (
        Action.STAND_GUARD_RECOV.value <= action <= Action.RISE.value
        or action == Action.THROW_SUFFER
    )


@inline
def has_just_recovered(fighter: FighterRecord, character: CharacterRecord) -> bool:
    """Return whether `fighter` is on the first frame of its current action."""
    return fighter.remaining == character.moves[fighter.action].length


@inline
def _clamp_value(value: int, minimum: int, maximum: int) -> int:
    return max(minimum, min(value, maximum))


@inline
def _extrapolate_position(snapshot: SnapshotRecord, frame_count: int) -> tuple[int, int]:
    """Return the x and the height of `snapshot` after `frame_count` frames with no keys."""
    if snapshot.height > 0 or snapshot.vy < 0:
        x = snapshot.x + snapshot.vx * frame_count
        height = max(
            0, snapshot.height - snapshot.vy * frame_count - frame_count * frame_count // 2
        )
    else:
        slide_frames = min(abs(snapshot.vx), frame_count)
        slide_distance = slide_frames * abs(snapshot.vx) - slide_frames * slide_frames // 2
        x, height = snapshot.x + (slide_distance if snapshot.vx > 0 else -slide_distance), 0
    return _clamp_value(x, 0, STAGE_WIDTH), height


@inline
def _get_phase(action: int, move: Move, remaining_frames: int) -> int:
    """Return the `_Phase` of a fighter that has `remaining_frames` left of `action`."""
    if move.stance == Stance.DOWN:
        is_rising = action == Action.RISE and remaining_frames < 15
        return _Phase.RISING.value if is_rising else _Phase.DOWN.value
    if move.control or remaining_frames < 3:
        return _Phase.READY.value
    if is_hit_reaction(action):
        return _Phase.SHORT_STUN.value if remaining_frames < 12 else _Phase.LONG_STUN.value
    if move.hit_damage and move.length - remaining_frames <= move.startup + min(move.active, 20):
        return _Phase.ATTACKING.value
    return _Phase.SHORT_RECOVERY.value if remaining_frames < 14 else _Phase.LONG_RECOVERY.value


@inline
def _measure_binned_proximity(projectile: ProjectileRecord, x: int) -> float:
    """Return 15 down to 1 for each 32 px from the leading edge to `x`, or 0 once it has passed."""
    box = projectile.attack.box
    distance = x - box.right if projectile.vx >= 0 else box.left - x
    return 15 - _clamp_value(distance >> 5, 0, 14) if distance > box.left - box.right - 30 else 0


_find_nearest_projectile = create_projectile_finder(_measure_binned_proximity)


@inline
def _get_projectile_features(state: StateRecord, owner: int, x: int) -> tuple[int, int]:
    """Return a distance bin from 1 and a type for `owner`'s projectile nearest to `x`, or 0s."""
    index, proximity = _find_nearest_projectile(state, owner, x)
    if not proximity:
        return 0, 0
    attack = state.projectiles[index].attack
    return 16 - int(proximity), attack.action * 8 + _clamp_value(
        FLOOR - attack.box.bottom >> 6, 0, 7
    )


@inline
def _hash_features(
    salt: int, context_id: int, feature_values: tuple[int, int, int, int, int, int]
) -> int:
    """Return an index below `HASH_TABLE_SIZE`. Each tiling and level has its own `salt`."""
    hash_value = (
        salt
        + 7 * context_id
        + 0x9E37 * feature_values[0]
        + 0x85EBCB * feature_values[1]
        + 0xC2B2AE35 * feature_values[2]
    )
    hash_value += (
        0x27D4EB2F165 * feature_values[3]
        + 0x165667B19E377 * feature_values[4]
        + 0x2545F4914F6CDD1 * feature_values[5]
    )
    return (
        hash_value ^ hash_value >> 29
    ) * 0x2545F4914F6CDD1D >> 64 - _HASH_BITS & HASH_TABLE_SIZE - 1


@kernel
def extract_features(
    state: StateRecord,
    matchup: MatchupRecord,
    history: SnapshotHistoryRecord,
    side: int,
    features: FeatureIndexRecord,
) -> None:
    """Write to `features` what the fighter on `side`, which can act, knows of `state`."""
    fighter, opponent = state.fighters[side], state.fighters[1 - side]
    # A fighter can predict the hits of its own attacks, so it sees their reactions without delay.
    age_frames = 0 if is_hit_reaction(opponent.action) else HIDDEN_FRAMES
    snapshot = _get_snapshot(history, state.frame - age_frames, 1 - side)
    move = matchup.characters[1 - side].moves[snapshot.action]
    opponent_x, opponent_height = _extrapolate_position(snapshot, age_frames)
    remaining_frames = snapshot.remaining_frames - age_frames
    timing_bin = (
        0
        if move.control
        else _TIMING_BINS[_clamp_value(remaining_frames + HIDDEN_FRAMES, 0, len(_TIMING_BINS) - 1)]
    )
    phase = _get_phase(snapshot.action, move, remaining_frames)

    x, height, direction = centre(fighter), get_height(fighter), 1 if fighter.facing_right else -1
    distance = _clamp_value((opponent_x - x) * direction, -60, STAGE_WIDTH) + 60
    # Long distances are compressed, so that their bins are four times as wide.
    distance = min(distance, 400 + (distance - 400 >> 2))
    height_gap_bin = _clamp_value(opponent_height - height + 24 >> 6, -4, 4)
    features.is_airborne = fighter.stance == Stance.AIR
    jump_bin = (
        (height >> 6) * 64 + (fighter.vy >> 3) * 4 + (fighter.vx * direction > 1)
        if features.is_airborne
        else 0
    )
    wall_gap, opponent_wall_gap = (
        (x, STAGE_WIDTH - opponent_x) if direction > 0 else (STAGE_WIDTH - x, opponent_x)
    )
    wall_bin = (
        3 * ((wall_gap < 90) + (wall_gap < 240))
        + (opponent_wall_gap < 90)
        + (opponent_wall_gap < 240)
    )
    incoming_bin, incoming_type = _get_projectile_features(state, 1 - side, x)
    outgoing_bin, _ = _get_projectile_features(state, side, opponent_x)
    character = matchup.characters[side]
    energy_bin = count_affordable_actions(character.action_lists[0], fighter.energy)
    # The mode separates the stances, and each action that can be cancelled.
    context_id = features.is_airborne + (0 if fighter.control else 2 + 2 * fighter.action)

    features.tile_indices[0] = _hash_features(
        0, context_id, (distance // 20, phase, height_gap_bin, jump_bin, 0, 0)
    )
    features.tile_indices[1] = _hash_features(
        1, context_id, (distance // 45, snapshot.action, timing_bin, height_gap_bin, height >> 7, 0)
    )
    features.tile_indices[2] = _hash_features(
        2,
        context_id,
        (
            distance // 110,
            incoming_bin,
            incoming_type,
            outgoing_bin + 2 >> 2,
            height >> 7,
            phase > 0,
        ),
    )
    features.tile_indices[3] = _hash_features(
        3, context_id, (distance // 80, wall_bin, energy_bin, opponent.energy // 50, phase >> 1, 0)
    )

    own_action = -1 if has_just_recovered(fighter, character) else int(fighter.action)
    threat_bin = incoming_bin + 3 >> 2
    features.bucket_indices[0] = _hash_features(
        4,
        context_id,
        (distance // 30, phase + 8 * threat_bin, height_gap_bin, jump_bin, energy_bin, own_action),
    )
    features.bucket_indices[1] = _hash_features(
        5,
        context_id,
        (distance // 55, phase >> 1, opponent_height > 0, height >> 7, threat_bin > 0, own_action),
    )
    features.bucket_indices[2] = _hash_features(
        6, context_id, (distance // 130, phase >= _Phase.RISING, 0, 0, 0, 0)
    )
