"""What an AI's observations contain."""

import pytest

from callback_ai import CallbackAI
from kumite import Action, play


@pytest.fixture(scope="module")
def observations():
    """The observations of a P2 that starts with 77 HP and dashes on frame 3."""
    ai = CallbackAI(lambda observation: Action.DASH if observation.frame == 3 else None)
    play("idle", ai, rounds=1, hp=77)
    return ai.observations


def test_state_is_delayed_by_15_frames(observations):
    assert observations[0].state is None
    assert observations[14].state is None
    assert observations[15].state.frame == 0


def test_fighters_are_in_the_starting_position_until_there_is_a_state(observations):
    fighter = observations[14].me
    assert (fighter.hp, fighter.facing_right, observations[14].distance) == (77, False, 400)


def test_can_act_is_false_without_control_or_during_a_sequence(observations):
    assert [observation.can_act for observation in observations[:7]] == [0, 1, 1, 1, 0, 0, 1]


def test_predict_is_exact_against_an_idle_opponent():
    ai = CallbackAI(
        lambda observation: ai.rng.choice(list(Action)) if observation.can_act else None
    )
    play(ai, "idle", rounds=1, timed=True, seed=1)
    assert ai.observations[-1].opponent.hp < 0
    for observation, later_observation in zip(
        ai.observations[1:], ai.observations[15:], strict=False
    ):
        assert observation.predict() == later_observation.state


def test_time_left_counts_down_from_one_frame(cli):
    ai_name = cli.write_ai("""
        def act(self, observation):
            initial_seconds = observation.time_left
            time.sleep(0.001)
            assert observation.time_left <= initial_seconds - 0.001
            assert initial_seconds <= 1 / 60 + 1e-6
    """)
    (game,) = cli.play_match(ai_name, "machete", "--hp=1", "--rounds=1")["games"]
    assert game["forfeit"] is None
