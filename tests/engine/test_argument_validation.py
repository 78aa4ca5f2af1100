"""The simulator refuses arguments of the wrong type or range."""

import pytest

from harness import TIGER, expect_refusal
from kumite_engine.actions import Action, Keys
from kumite_engine.simulator import Simulator

SIMULATOR = Simulator(TIGER, TIGER, seed=1)
STATE = SIMULATOR.start()


@pytest.mark.parametrize("method_name", ["play", "gain", "playouts"])
@pytest.mark.parametrize("action", [Keys.A, True, 1.5, 56, -2], ids=repr)
def test_invalid_action_is_refused(method_name, action):
    arguments = (STATE, 1) if method_name == "playouts" else (STATE,)
    for parameter in ("mine", "theirs"):
        with expect_refusal("invalid_argument", repr(action)):
            getattr(SIMULATOR, method_name)(*arguments, **{parameter: [action]})


@pytest.mark.parametrize("keys", [Action.STAND_B, True, 1.5, 128, -1], ids=repr)
def test_invalid_keys_are_refused(keys):
    with expect_refusal("invalid_argument", repr(keys)):
        SIMULATOR.step(STATE, keys)
    with expect_refusal("invalid_argument", repr(keys)):
        SIMULATOR.press(STATE, theirs=[keys])


def test_keys_value_instead_of_a_sequence_is_refused():
    with expect_refusal("invalid_argument", "mine"):
        SIMULATOR.press(STATE, Keys.DOWN | Keys.A)


@pytest.mark.parametrize("method_name", ["press", "play", "gain"])
@pytest.mark.parametrize("frame_count", [-1, 1.5, Action.STAND_B], ids=repr)
def test_invalid_frame_count_is_refused(method_name, frame_count):
    with expect_refusal("invalid_argument", "frames"):
        getattr(SIMULATOR, method_name)(STATE, frames=frame_count)
