"""The conversion of an action to keys."""

from kumite_clients.sdk.action_keys import IS_FACING_DEPENDENT, encode_action, unpack_key_queue
from kumite_engine.actions import KEY_SEQUENCES, Action, Keys


def get_keys(action, facing_right=1, held_keys=Keys.NONE):
    return tuple(unpack_key_queue(encode_action(int(action), facing_right, int(held_keys))))


def test_each_action_is_encoded_as_its_command_for_both_facings():
    for action in Action:
        assert (get_keys(action, 0), get_keys(action, 1)) == KEY_SEQUENCES[action]
        assert IS_FACING_DEPENDENT[action] == (get_keys(action, 0) != get_keys(action, 1))


def test_held_button_is_released_before_it_is_pressed_again():
    assert get_keys(Action.CROUCH_A, held_keys=Keys.A) == (Keys.DOWN, Keys.DOWN | Keys.A)


def test_other_held_keys_add_no_frame():
    assert get_keys(Action.CROUCH_A, held_keys=Keys.DOWN | Keys.B) == (Keys.DOWN | Keys.A,)
