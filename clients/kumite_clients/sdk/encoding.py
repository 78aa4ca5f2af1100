"""The observation vector and the action mask of a policy, for training and for matches alike."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from kumite_clients.sdk.geometry import find_incoming_projectile, get_height
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import AIR_ACTIONS, GROUND_ACTIONS, Action, Stance
from kumite_engine.constants import DEFAULT_HP, MAX_ENERGY, ROUND_FRAMES, STAGE_WIDTH
from kumite_engine.fighter import centre
from kumite_engine.jit import inline, kernel
from kumite_engine.pickling import RecordOwner
from kumite_engine.playout import list_actions, press
from kumite_engine.records import Array, IntArray, MatchupRecord, StateRecord, create_int_array
from kumite_engine.simulator import Simulator
from kumite_engine.state import StateBuffer

#: The action for each index of the action space. Index 0 presses no keys.
ACTIONS = (Action.STAND, *GROUND_ACTIONS, *AIR_ACTIONS)
ACTION_COUNT = len(ACTIONS)
_INDEX_BY_ACTION = np.array(
    [ACTIONS.index(action) if action in ACTIONS else 0 for action in Action]
)

_FIGHTER_FEATURES = (
    *("hp", "energy", "room_behind", "height", "speed_forward", "speed_down", "crouching"),
    *("airborne", "down", "free", "frames_left", "frames_to_attack", "attack_damage"),
    *("attack_reach", "shot_near", "shot_damage"),
)
#: The name of each element of the observation vector.
FEATURES = (
    *(f"my_{name}" for name in _FIGHTER_FEATURES),
    *(f"their_{name}" for name in _FIGHTER_FEATURES),
    *("distance", "facing_them", "time_left", "can_act"),
)
_FIGHTER_FEATURE_COUNT, FEATURE_COUNT = len(_FIGHTER_FEATURES), len(FEATURES)
#: Every feature is clipped to this absolute value.
FEATURE_LIMIT = 5.0

FloatArray = Array[np.float32]


@inline
def _set_feature(features: FloatArray, index: int, feature_value: float) -> None:
    features[index] = np.float32(max(-FEATURE_LIMIT, min(feature_value, FEATURE_LIMIT)))


@inline
def _write_fighter_features(
    state: StateRecord,
    matchup: MatchupRecord,
    side: int,
    direction: int,
    features: FloatArray,
    offset: int,
) -> None:
    """Write the `_FIGHTER_FEATURES` of `side` from `offset`. `direction` is ±1, to its opponent."""
    fighter, moves = state.fighters[side], matchup.characters[side].moves
    move, x = moves[fighter.action], centre(fighter)
    is_attacking = move.hit_damage > 0 and fighter.remaining + move.active > fighter.attack_due
    wall_distance = x if direction > 0 else STAGE_WIDTH - x
    index, proximity = find_incoming_projectile(state, side, centre(state.fighters[1 - side]))
    projectile_damage = moves[state.projectiles[index].attack.action].hit_damage if proximity else 0
    _set_feature(features, offset, fighter.hp * (1 / DEFAULT_HP))
    _set_feature(features, offset + 1, fighter.energy * (1 / MAX_ENERGY))
    _set_feature(features, offset + 2, wall_distance * (1 / STAGE_WIDTH))
    _set_feature(features, offset + 3, get_height(fighter) * (1 / 200))
    _set_feature(features, offset + 4, fighter.vx * direction * (1 / 10))
    _set_feature(features, offset + 5, fighter.vy * (1 / 20))
    _set_feature(features, offset + 6, fighter.stance == Stance.CROUCH)
    _set_feature(features, offset + 7, fighter.stance == Stance.AIR)
    _set_feature(features, offset + 8, fighter.stance == Stance.DOWN)
    _set_feature(features, offset + 9, fighter.control != 0)
    _set_feature(features, offset + 10, 0 if fighter.control else fighter.remaining * (1 / 30))
    _set_feature(
        features, offset + 11, is_attacking * (fighter.remaining - fighter.attack_due) * (1 / 15)
    )
    _set_feature(features, offset + 12, is_attacking * move.hit_damage * (1 / 30))
    _set_feature(
        features, offset + 13, is_attacking * (move.attack_right - move.body_right) * (1 / 150)
    )
    _set_feature(features, offset + 14, proximity)
    _set_feature(features, offset + 15, projectile_damage / 30)


@kernel
def write_features(
    state: StateRecord,
    matchup: MatchupRecord,
    side: int,
    frame: int,
    can_act: bool,
    features: FloatArray,
) -> None:
    """Write the `FEATURES` of the player on `side` to `features`.

    `state` is the delayed state, whose key histories are not read. `frame` is the frame for which
    keys are chosen, and `can_act` says whether the player can start an action on it.
    """
    fighter = state.fighters[side]
    x_offset = centre(state.fighters[1 - side]) - centre(fighter)
    direction = 1 if x_offset > 0 or (x_offset == 0 and fighter.facing_right) else -1
    _write_fighter_features(state, matchup, side, direction, features, 0)
    _write_fighter_features(state, matchup, 1 - side, -direction, features, _FIGHTER_FEATURE_COUNT)
    _set_feature(features, FEATURE_COUNT - 4, abs(x_offset) * (1 / 300))
    _set_feature(features, FEATURE_COUNT - 3, (direction > 0) == (fighter.facing_right != 0))
    _set_feature(features, FEATURE_COUNT - 2, 1 - frame * (1 / ROUND_FRAMES))
    _set_feature(features, FEATURE_COUNT - 1, can_act)


@inline
def write_action_mask(
    state: StateRecord,
    matchup: MatchupRecord,
    can_act: bool,
    action_buffer: IntArray,
    mask: Array[np.int8],
) -> None:
    """Set `mask` to 1 for each of `ACTIONS` that ``state.side`` can take, and to 0 for the rest.

    `state` is the current state as the player predicts it. Only index 0 is set unless `can_act`.
    `action_buffer` is scratch space for `list_actions`.
    """
    for index in range(ACTION_COUNT):
        mask[index] = index == 0  # type: ignore[assignment]
    for index in range(list_actions(state, matchup, int(state.side), action_buffer) * can_act):
        mask[_INDEX_BY_ACTION[action_buffer[index]]] = 1  # type: ignore[assignment]


@kernel
def _encode_observation(
    state_array: Array[StateRecord],
    matchup_array: Array[MatchupRecord],
    frame: int,
    can_act: bool,
    recent_keys: IntArray,
    action_buffer: IntArray,
    features: FloatArray,
    mask: Array[np.int8],
) -> None:
    state, matchup = state_array[0], matchup_array[0]
    write_features(state, matchup, state.side & 1, frame, can_act, features)
    press(state, matchup, recent_keys, recent_keys[:0], len(recent_keys))
    write_action_mask(state, matchup, can_act, action_buffer, mask)


class Encoder(RecordOwner):
    """Encodes a match's observations as an environment would.

    Create one in ``game_start``, and pass ``self.simulator`` as `simulator`.
    """

    def __init__(self, simulator: Simulator) -> None:
        self._matchup_array, self._state_buffer = simulator.matchup_array, StateBuffer()
        self._action_buffer = create_int_array(GROUND_ACTIONS)

    def __call__(self, observation: Observation) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Return the feature vector and the action mask for `observation`."""
        features, mask = np.empty(FEATURE_COUNT, np.float32), np.empty(ACTION_COUNT, np.int8)
        state, recent_keys = observation.basis
        self._state_buffer.load_state(state)
        _encode_observation(
            self._state_buffer.array,
            self._matchup_array,
            observation.frame,
            observation.can_act,
            create_int_array(recent_keys),
            self._action_buffer,
            cast(Any, features),
            cast(Any, mask),
        )
        return features, mask.view(np.bool_)
