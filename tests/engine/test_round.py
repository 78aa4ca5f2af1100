"""The end of a round, and the information in a player's view."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import BEAR, CRANE, TIGER
from kumite_engine.actions import Keys
from kumite_engine.match import Match
from kumite_engine.round import iter_rounds


def collect_views(game_number, own_keys, opponent_keys):
    """Return player 1's view before each frame."""
    current_round = next(iter_rounds(Match((TIGER, CRANE), hp=None), game_number))
    views = []
    for keys in zip(own_keys, opponent_keys, strict=True):
        views.append(current_round.get_view(1))
        current_round.advance_frame(*keys)
    return views


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.integers(0, 380), st.sampled_from([1, 2]))
def test_view_is_independent_of_the_opponents_last_14_frames(seed, fork_frame, game_number):
    rng = random.Random(seed)
    own_keys, opponent_keys, alternative_keys = (
        [rng.randrange(128) for _ in range(400)] for _ in range(3)
    )
    forked_keys = opponent_keys[:fork_frame] + alternative_keys[fork_frame:]
    original_views = collect_views(game_number, own_keys, opponent_keys)
    forked_views = collect_views(game_number, own_keys, forked_keys)
    for frame in range(fork_frame + 15):
        # The slice leaves out the control flag, which is not delayed.
        assert original_views[frame][::2] == forked_views[frame][::2]


@pytest.mark.parametrize("game_number", [1, 2])
def test_view_masks_the_opponents_input_history(game_number):
    # For a standing fighter, both C and direction 3 request STAND, so they have no visible effect.
    forward = Keys.LEFT if game_number == 1 else Keys.RIGHT
    no_op_keys, idle_keys = [Keys.C, Keys.DOWN | forward, 0, 0] * 25, [0] * 100
    expected = collect_views(game_number, idle_keys, idle_keys)
    assert collect_views(game_number, idle_keys, no_op_keys) == expected


def test_timed_round_lasts_3600_frames_and_does_not_clamp_hp():
    current_round = next(iter_rounds(Match((TIGER, BEAR), hp=None), game_number=2))
    while not current_round.is_over:
        current_round.advance_frame(Keys.B if current_round.frame % 30 == 29 else 0, Keys.RIGHT)
    result = current_round.get_result()
    assert (result.frames, result.hp[0], result.score, result.winner) == (3600, 0, (1000, 0), 1)
    assert result.hp[1] == current_round.state.p1.hp < 0


def test_knock_out_ends_the_round_and_clamps_hp_to_zero():
    current_round = next(iter_rounds(Match((TIGER, TIGER), hp=3), game_number=1))
    while not current_round.is_over:
        current_round.advance_frame(Keys.RIGHT, Keys.B if current_round.frame % 30 == 29 else 0)
    assert current_round.state.p1.hp < 0
    assert current_round.get_result().hp == (0, 3)
    assert current_round.get_result().frames == current_round.state.p2.last_hit_frame + 1
