"""Decodes a fighter's key history into the action that it requests.

A *direction* is stored in four bits: 1 for left, 2 for right, 4 for down and 8 for up. These are
screen directions, because the history is interpreted with the fighter's current facing. A *run* is
a sequence of consecutive frames with the same direction, other than neutral. `InputRecord` holds
the four latest runs, which is equivalent to FightingICE's buffer of 30 frames.
"""

import numpy as np

from kumite_engine.actions import Action, Keys, Stance
from kumite_engine.constants import INPUT_FRAMES
from kumite_engine.jit import inline, unlikely
from kumite_engine.records import FighterRecord, InputRecord

_NEUTRAL = 0
_DIRECTION_MASK = 15
#: Marks a run that began directly after the previous run, with no neutral frame between them.
_CONTIGUOUS_FLAG = 16
_BITS_PER_RUN = 5
_RUNS_MASK = (1 << 4 * _BITS_PER_RUN) - 1
#: Codes for the motions 236, 623 and 214. They follow the numpad digits, to share a table index.
_QUARTER_CIRCLE_FORWARD, _DRAGON_PUNCH, _QUARTER_CIRCLE_BACK = 10, 11, 12


def _encode_direction(keys: int) -> int:
    """Return the direction bits of `keys`. Opposite keys cancel out."""
    horizontal_bits = {Keys.LEFT: 1, Keys.RIGHT: 2}.get(Keys(keys & (Keys.LEFT | Keys.RIGHT)), 0)
    vertical_bits = {Keys.DOWN: 4, Keys.UP: 8}.get(Keys(keys & (Keys.DOWN | Keys.UP)), 0)
    return horizontal_bits | vertical_bits


def _compute_numpad_digit(direction: int, is_facing_right: bool) -> int:
    x_sign = (direction >> 1 & 1) - (direction & 1)
    y_sign = (direction >> 3) - (direction >> 2 & 1)
    return 5 + 3 * y_sign + (x_sign if is_facing_right else -x_sign)


def _build_attack_table(default_prefix: str, prefixes: dict[int, str]) -> list[list[Action]]:
    """Return a row of actions for each of A and B, indexed by numpad digit or motion code.

    An action's name is the index's item in `prefixes`, or `default_prefix`, and then the button.
    """
    return [
        [Action[prefixes.get(index, default_prefix) + button] for index in range(13)]
        for button in "AB"
    ]


#: Indexed by keys.
_DIRECTIONS = np.array([_encode_direction(keys) for keys in range(128)], np.uint8)
#: Indexed by [is facing right, direction].
_NUMPAD_DIGITS = np.array(
    [
        [_compute_numpad_digit(direction, is_facing_right) for direction in range(16)]
        for is_facing_right in (False, True)
    ],
    np.uint8,
)
#: Indexed by [is airborne, is B pressed, motion code or else numpad digit].
_ATTACK_ACTIONS = np.array(
    [
        _build_attack_table(
            "STAND_",
            {
                _QUARTER_CIRCLE_FORWARD: "STAND_D_DF_F",
                _DRAGON_PUNCH: "STAND_F_D_DF",
                _QUARTER_CIRCLE_BACK: "STAND_D_DB_B",
                2: "CROUCH_",
                3: "CROUCH_F",
                4: "THROW_",
                6: "STAND_F",
            },
        ),
        _build_attack_table(
            "AIR_",
            {
                _QUARTER_CIRCLE_FORWARD: "AIR_D_DF_F",
                _DRAGON_PUNCH: "AIR_F_D_DF",
                _QUARTER_CIRCLE_BACK: "AIR_D_DB_B",
                2: "AIR_D",
                6: "AIR_F",
                8: "AIR_U",
            },
        ),
    ],
    np.uint8,
)
#: The ground action when no button is pressed, indexed by numpad digit. 0 is unused.
_MOVEMENT_ACTIONS = np.array(
    [
        Action.STAND,
        *(Action.CROUCH_GUARD, Action.CROUCH, Action.STAND),
        *(Action.STAND_GUARD, Action.STAND, Action.FORWARD_WALK),
        *(Action.BACK_JUMP, Action.JUMP, Action.FOR_JUMP),
    ],
    np.uint8,
)

# Numba compiles an IntEnum, but not an IntFlag.
_BUTTON_A, _BUTTON_B, _BUTTON_C = int(Keys.A), int(Keys.B), int(Keys.C)


@inline
def record_input(inputs: InputRecord, keys: int, frame: int) -> int:
    """Add the `keys` of `frame` to the history, and return those that were not held before."""
    previous_keys = inputs.keys
    if not unlikely(keys != previous_keys):
        return 0
    inputs.keys = keys
    direction, previous_direction = _DIRECTIONS[keys], _DIRECTIONS[previous_keys & 127]
    if direction != previous_direction:
        if previous_direction != _NEUTRAL:
            inputs.end1 = frame - 1
        if direction != _NEUTRAL:
            run = direction | (_CONTIGUOUS_FLAG if previous_direction != _NEUTRAL else 0)
            inputs.runs = (inputs.runs << _BITS_PER_RUN | run) & _RUNS_MASK
            inputs.end4 = inputs.end3
            inputs.end3 = inputs.end2
            inputs.end2 = inputs.end1
    return keys & ~previous_keys


@inline
def _get_digit(fighter: FighterRecord, bits: int) -> int:
    """Return the numpad digit of the direction in the lowest four `bits`."""
    return _NUMPAD_DIGITS[fighter.facing_right & 1, bits & _DIRECTION_MASK]  # type: ignore[no-any-return]


@inline
def _detect_motion(fighter: FighterRecord, oldest_frame: int) -> int:
    """Return the code of the motion that was entered since `oldest_frame`, or 0 for none."""
    inputs = fighter.inputs
    if inputs.end3 < oldest_frame:
        return 0
    runs = int(inputs.runs)
    third_run = runs >> 2 * _BITS_PER_RUN
    digits = (
        100 * _get_digit(fighter, third_run)
        + 10 * _get_digit(fighter, runs >> _BITS_PER_RUN)
        + _get_digit(fighter, runs)
    )
    if digits == 236:
        return _QUARTER_CIRCLE_FORWARD
    if digits == 214:
        return _QUARTER_CIRCLE_BACK
    if digits == 623:
        return _DRAGON_PUNCH
    # 6323 also counts as 623, if no neutral frame separates the 6 from the first 3.
    if digits == 323 and third_run & _CONTIGUOUS_FLAG and inputs.end4 >= oldest_frame:
        return _DRAGON_PUNCH if _get_digit(fighter, third_run >> _BITS_PER_RUN) == 6 else 0
    return 0


@inline
def decode_action(fighter: FighterRecord, pressed_keys: int, frame: int) -> int:
    """Return the action that the fighter's input history requests on `frame`.

    `pressed_keys` is the value that `record_input` returned for that frame.
    """
    inputs = fighter.inputs
    oldest_frame = frame - INPUT_FRAMES + 1
    digit = _get_digit(fighter, int(_DIRECTIONS[inputs.keys & 127]))
    is_airborne = fighter.stance == Stance.AIR
    if pressed_keys:
        motion = _detect_motion(fighter, oldest_frame)
        if pressed_keys & _BUTTON_C and not is_airborne:
            return (
                Action.STAND_D_DF_FC.value
                if motion == _QUARTER_CIRCLE_FORWARD
                else Action.STAND.value
            )
        if pressed_keys & (_BUTTON_A | _BUTTON_B):
            return int(
                _ATTACK_ACTIONS[
                    int(is_airborne), pressed_keys >> 1 & 1, motion if motion else digit
                ]
            )
    if is_airborne:
        return Action.AIR_GUARD.value if digit == 4 else Action.AIR.value
    # A double tap forward or back.
    if inputs.end2 >= oldest_frame and digit == _get_digit(fighter, inputs.runs >> _BITS_PER_RUN):
        if digit == 6:
            return Action.DASH.value
        if digit == 4:
            return Action.BACK_STEP.value
    return int(_MOVEMENT_ACTIONS[digit])
