"""How the values that `AI.act` returns become keys."""

from callback_ai import CallbackAI
from kumite import Action, Keys, play


def record_keys(choices_by_frame, frame_count, side=0):
    """Return the names of the keys that the game used on the first `frame_count` frames."""
    ai = CallbackAI(lambda observation: choices_by_frame.get(observation.frame))
    play(*(("idle", ai) if side else (ai, "idle")), rounds=1)
    return [str(observation.keys[-1]) for observation in ai.observations[1 : frame_count + 1]]


def test_action_keys_follow_the_facing_direction():
    choices = {1: Action.STAND_D_DF_FA}
    assert record_keys(choices, 5) == ["NONE", "DOWN", "DOWN|RIGHT", "A|RIGHT", "NONE"]
    assert record_keys(choices, 5, side=1) == ["NONE", "DOWN", "DOWN|LEFT", "A|LEFT", "NONE"]


def test_repeated_action_continues_its_sequence():
    choices = dict.fromkeys(range(3), Action.DASH)
    assert record_keys(choices, 4) == ["RIGHT", "NONE", "RIGHT", "NONE"]


def test_different_choice_replaces_the_sequence():
    assert record_keys({0: Action.DASH, 1: Keys.UP}, 3) == ["RIGHT", "UP", "NONE"]


def test_list_of_keys_is_sent_one_item_per_frame():
    assert record_keys({0: [Keys.A, Keys.NONE, Keys.B]}, 4) == ["A", "NONE", "B", "NONE"]


def test_action_releases_a_held_button_before_pressing_it():
    assert record_keys(dict.fromkeys(range(4), Action.STAND_B), 4) == ["B", "NONE", "B", "NONE"]


def test_raw_keys_keep_a_button_held():
    assert record_keys(dict.fromkeys(range(3), Keys.B), 3) == ["B", "B", "B"]


def test_action_uses_the_predicted_facing_after_a_turn():
    def jump_over_opponent(observation):
        if not observation.predict().me.facing_right:
            return Action.FORWARD_WALK
        return Action.FOR_JUMP if observation.predict().distance < 90 else Keys.RIGHT

    ai = CallbackAI(jump_over_opponent)
    play(ai, "idle", rounds=1)
    turn_observation = next(
        observation for observation in ai.observations if not observation.predict().me.facing_right
    )
    assert turn_observation.me.facing_right
    assert ai.observations[turn_observation.frame + 1].keys[-1] == Keys.LEFT
