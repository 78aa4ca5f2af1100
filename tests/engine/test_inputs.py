"""The engine's run-length input history is equivalent to a plain buffer of 30 frames."""

from itertools import groupby

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from harness import TIGER, override_moves
from kumite_engine.actions import (
    AIR_ACTIONS,
    GROUND_ACTIONS,
    KEY_SEQUENCES,
    Action,
    Keys,
    Stance,
    parse_command,
)
from kumite_engine.simulator import Simulator


def create_permissive_simulator(stance):
    """Return a simulator in which every action is free, has no effect, and can be interrupted."""
    fields = {"control": True, "stance": stance, "start_energy": 0, "speed_x": 0, "speed_y": 0}
    fields |= {"startup": -1, "length": 3000, "ends_on_landing": False}
    character = override_moves(TIGER, **dict.fromkeys(Action.__members__, fields))
    return Simulator(character, character)


SIMULATORS = {stance: create_permissive_simulator(stance) for stance in (Stance.STAND, Stance.AIR)}


def decode_reference_action(history, is_facing_right, is_airborne):
    """Return the name of the action that `history`, with the keys of every frame, requests."""

    def get_numpad_digit(keys):
        x_sign = bool(keys & Keys.RIGHT) - bool(keys & Keys.LEFT)
        y_sign = bool(keys & Keys.UP) - bool(keys & Keys.DOWN)
        return 5 + 3 * y_sign + (x_sign if is_facing_right else -x_sign)

    digits = [digit for digit, _ in groupby(map(get_numpad_digit, reversed(history[-30:])))]
    run_indices = [index for index, digit in enumerate(digits) if digit != 5]
    runs = ([digits[index] for index in run_indices] + [5] * 3)[:3]
    digit_before_runs = [*digits, 5][run_indices[2] + 1] if len(run_indices) > 2 else 5
    motion = {(6, 3, 2): "D_DF_F", (3, 2, 6): "F_D_DF", (4, 1, 2): "D_DB_B"}.get(tuple(runs))
    if [*runs, digit_before_runs] == [3, 2, 3, 6]:
        motion = "F_D_DF"
    digit, pressed_keys = digits[0], history[-1] & ~[0, *history][-2]
    if pressed_keys & Keys.C and not is_airborne:
        return "STAND_D_DF_FC" if motion == "D_DF_F" else "STAND"
    if button := "B" if pressed_keys & Keys.B else "A" if pressed_keys & Keys.A else "":
        if is_airborne:
            return "AIR_" + (motion or {2: "D", 6: "F", 8: "U"}.get(digit, "")) + button
        prefix = {2: "CROUCH_", 3: "CROUCH_F", 4: "THROW_", 6: "STAND_F"}.get(digit, "STAND_")
        return (f"STAND_{motion}" if motion else prefix) + button
    if is_airborne:
        return "AIR_GUARD" if digit == 4 else "AIR"
    if digit in (4, 6) and runs[1] == digit:
        return "DASH" if digit == 6 else "BACK_STEP"
    names = "CROUCH_GUARD CROUCH STAND STAND_GUARD STAND FORWARD_WALK BACK_JUMP JUMP FOR_JUMP"
    return names.split()[digit - 1]


def build_key_runs(command, *frame_counts):
    """Return a (keys, frame count) pair for each word of `command`."""
    return list(zip(map(int, parse_command(command, True)), frame_counts, strict=True))


DIRECTION_STRATEGY = st.sampled_from([0, 8, 16, 24, 32, 40]) | st.integers(0, 127)
BUTTON_STRATEGY = st.sampled_from([0, 0, 1, 2, 4])
KEY_RUN_STRATEGY = st.tuples(
    st.builds(int.__or__, DIRECTION_STRATEGY, BUTTON_STRATEGY),
    st.sampled_from([1, 1, 2, 13, 14, 27, 28]),
)


@settings(max_examples=400)
@given(
    st.lists(KEY_RUN_STRATEGY, max_size=25),
    st.sampled_from(list(SIMULATORS)),
    st.sampled_from([0, 1]),
)
@example(build_key_runs("2 3 6A", 1, 28, 1), Stance.STAND, 0)
@example(build_key_runs("2 3 6A", 1, 29, 1), Stance.STAND, 0)
@example(build_key_runs("6 3 2 3A", 1, 14, 14, 1), Stance.STAND, 0)
@example(build_key_runs("6 3 2 3A", 1, 15, 14, 1), Stance.STAND, 0)
@example(build_key_runs("6 5 3 2 3A", 1, 1, 1, 1, 1), Stance.STAND, 0)
@example(build_key_runs("6 5 6", 1, 28, 3), Stance.STAND, 0)
def test_decoded_action_matches_the_reference_decoder(key_runs, stance, side):
    simulator = SIMULATORS[stance]
    state = simulator.press(simulator.start(side=side), frames=2)
    history = []
    for keys, frame_count in key_runs:
        for _ in range(frame_count):
            history.append(keys)
            is_airborne = state.me.stance is Stance.AIR
            expected = decode_reference_action(history, state.me.facing_right, is_airborne)
            state = simulator.step(state, keys)
            assert state.me.action.name == expected


@pytest.mark.parametrize("side", [0, 1])
def test_every_key_sequence_decodes_to_its_action(side):
    assert (len(GROUND_ACTIONS), len(AIR_ACTIONS)) == (25, 15)
    for stance, actions in ((Stance.STAND, GROUND_ACTIONS), (Stance.AIR, AIR_ACTIONS)):
        simulator = SIMULATORS[stance]
        state = simulator.press(simulator.start(side=side), frames=2)
        for action in actions:
            assert simulator.press(state, KEY_SEQUENCES[action][side == 0]).me.action is action
