"""The rule base from which dynamic scripting samples its scripts."""

from collections.abc import Callable
from typing import NamedTuple

from kumite_clients.ais.attack_ranges import is_projectile_near
from kumite_engine.actions import Action, Stance
from kumite_engine.state import State


class Rule(NamedTuple):
    """Take `action` if `condition` holds, and the action is affordable and within reach."""

    action: Action
    condition: Callable[[State], bool]


def _is_always_true(state: State) -> bool:
    return True


def _is_opponent_airborne(state: State) -> bool:
    return state.opponent.stance is Stance.AIR


def _is_opponent_grounded(state: State) -> bool:
    return state.opponent.stance in (Stance.STAND, Stance.CROUCH)


def _is_opponent_recovering(state: State) -> bool:
    return (
        _is_opponent_grounded(state)
        and not state.opponent.control
        and state.opponent.remaining > 15
    )


def _is_falling(state: State) -> bool:
    return state.me.vy >= 0


def _is_opponent_far(state: State) -> bool:
    return state.distance > 220


def _is_opponent_airborne_and_near(state: State) -> bool:
    return _is_opponent_airborne(state) and state.distance < 150


def _is_opponent_adjacent(state: State) -> bool:
    return state.distance < 100


#: In descending order of priority. Conditions are named functions, so that an AI can be pickled.
RULES = (
    Rule(Action.STAND_D_DF_FC, _is_opponent_grounded),
    Rule(Action.FOR_JUMP, is_projectile_near),
    Rule(Action.CROUCH_GUARD, is_projectile_near),
    Rule(Action.STAND_F_D_DFB, _is_opponent_recovering),
    Rule(Action.STAND_D_DB_BB, _is_opponent_grounded),
    Rule(Action.STAND_F_D_DFA, _is_opponent_airborne),
    Rule(Action.CROUCH_FA, _is_opponent_airborne),
    Rule(Action.BACK_STEP, _is_opponent_airborne_and_near),
    Rule(Action.THROW_B, _is_opponent_recovering),
    Rule(Action.THROW_A, _is_opponent_grounded),
    Rule(Action.CROUCH_FB, _is_opponent_grounded),
    Rule(Action.CROUCH_B, _is_opponent_grounded),
    Rule(Action.STAND_B, _is_always_true),
    Rule(Action.STAND_A, _is_always_true),
    Rule(Action.STAND_FB, _is_opponent_grounded),
    Rule(Action.STAND_D_DB_BA, _is_opponent_grounded),
    Rule(Action.STAND_D_DF_FB, _is_opponent_far),
    Rule(Action.STAND_D_DF_FA, _is_opponent_far),
    Rule(Action.AIR_D_DB_BB, _is_falling),
    Rule(Action.AIR_UB, _is_opponent_airborne),
    Rule(Action.AIR_DB, _is_falling),
    Rule(Action.AIR_B, _is_always_true),
    Rule(Action.AIR_D_DF_FA, _is_opponent_far),
    Rule(Action.FOR_JUMP, _is_opponent_far),
    Rule(Action.DASH, _is_opponent_far),
    Rule(Action.BACK_JUMP, _is_opponent_adjacent),
)
#: These rules follow every script.
FALLBACK_RULES = (
    Rule(Action.STAND_B, _is_always_true),
    Rule(Action.AIR_B, _is_falling),
    Rule(Action.FORWARD_WALK, _is_always_true),
)
