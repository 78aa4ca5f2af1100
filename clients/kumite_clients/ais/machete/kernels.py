"""Machete's rules in compiled code, for the built-in AI and for the environments' opponent.

Machete simulates the delayed state forward with no keys pressed, and applies its rules to the
result.
"""

from enum import IntEnum

import numpy as np

from kumite_engine.actions import COMMANDS, Action, Stance, parse_command
from kumite_engine.constants import MAX_ENERGY, STAGE_WIDTH
from kumite_engine.fighter import centre
from kumite_engine.frame import play_frame
from kumite_engine.jit import inline, kernel
from kumite_engine.playout import pack_key_queue
from kumite_engine.records import Array, MatchupRecord, StateRecord

_LOOKAHEAD_FRAMES = 17


class _Rule(IntEnum):
    EVADE, JUMP, SPECIAL, SLIDE, UPPERCUT, WALK, KICK, DIVE = range(8)


_COMMAND_BY_RULE = {
    # The original intends a jump here, but FightingICE parses its command as these keys.
    _Rule.EVADE: "5 5 5B 5B",
    _Rule.JUMP: COMMANDS[Action.FOR_JUMP],
    _Rule.SPECIAL: COMMANDS[Action.STAND_D_DF_FC],
    _Rule.SLIDE: COMMANDS[Action.STAND_D_DB_BB],
    _Rule.UPPERCUT: COMMANDS[Action.STAND_F_D_DFA],
    _Rule.WALK: "6 6 6",
    _Rule.KICK: "5B",
    _Rule.DIVE: COMMANDS[Action.AIR_DB],
}
#: Indexed by rule and by whether the fighter faces right. The original presses no keys on the frame
#: on which it decides, which also releases B.
RULE_KEYS = [
    [parse_command(f"5 {_COMMAND_BY_RULE[rule]}", facing_right) for facing_right in (False, True)]
    for rule in _Rule
]
_RULE_KEY_QUEUES = np.array(
    [list(map(pack_key_queue, keys_by_facing)) for keys_by_facing in RULE_KEYS], np.int64
)


@inline
def _match_rule(state: StateRecord) -> _Rule:
    fighter, opponent = state.fighters[state.side & 1], state.fighters[1 - (state.side & 1)]
    x, opponent_x = centre(fighter), centre(opponent)
    distance = abs(x - opponent_x)
    if opponent.energy >= MAX_ENERGY and fighter.hp - opponent.hp <= 300:
        return _Rule.EVADE
    if fighter.stance == Stance.STAND or fighter.stance == Stance.CROUCH:
        if distance > 150:
            return _Rule.JUMP
        if fighter.energy >= MAX_ENERGY:
            return _Rule.SPECIAL
        if distance > 100 and fighter.energy >= 50:
            return _Rule.SLIDE
        if opponent.stance == Stance.AIR:
            return _Rule.UPPERCUT
        return _Rule.WALK if distance > 100 else _Rule.KICK
    has_space_ahead = (STAGE_WIDTH - x >= 200 or opponent_x < x) and (x >= 200 or opponent_x > x)
    return _Rule.DIVE if distance <= 150 and fighter.energy >= 5 and has_space_ahead else _Rule.KICK


@kernel
def _advance_and_match_rule(
    state: StateRecord, matchup: MatchupRecord, delayed_frame: int
) -> tuple[int, int]:
    while state.frame < delayed_frame + _LOOKAHEAD_FRAMES:
        # `play_frame` is inlined, so constant folding removes its handling of keys.
        play_frame(state, matchup, 0, 0)
    return _match_rule(state).value, state.fighters[state.side & 1].facing_right & 1


@inline
def choose_machete_keys(state: StateRecord, matchup: MatchupRecord, delayed_frame: int) -> int:
    """Advance `state` to the end of the look-ahead, and return Machete's key queue.

    `state` is the delayed state of `delayed_frame`, or that state advanced with no keys pressed.
    """
    rule, facing_right = _advance_and_match_rule(state, matchup, delayed_frame)
    return _RULE_KEY_QUEUES[rule, facing_right]  # type: ignore[no-any-return]


@kernel
def select_rule(
    state_array: Array[StateRecord], matchup_array: Array[MatchupRecord]
) -> tuple[int, int]:
    """Advance the delayed state in `state_array`, and return the two indices into `RULE_KEYS`."""
    return _advance_and_match_rule(state_array[0], matchup_array[0], int(state_array[0].frame))
