"""Scoring a round, and deciding a game."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kumite_engine.faults import Fault
from kumite_engine.results import Forfeit, RoundResult, compute_score, decide_game

WON_ROUND, LOST_ROUND, DRAWN_ROUND = (
    RoundResult(1, hp, (0, 0), (0, 0), "") for hp in ((9, 0), (0, 1), (5, 5))
)
CRASH_FAULT = Fault("crashed", "crashed")


def test_score_is_the_share_of_the_damage():
    assert compute_score((400, 265)) == (602, 398)
    assert compute_score((0, 0)) == (500, 500)


@given(st.integers(0, 2000), st.integers(0, 2000))
@settings(max_examples=300)
def test_score_is_symmetric(first_damage, second_damage):
    damage = (first_damage, second_damage)
    assert compute_score(damage) == compute_score(damage[::-1])[::-1]


@pytest.mark.parametrize(
    ("rounds", "expected"),
    [
        ([WON_ROUND, LOST_ROUND, LOST_ROUND], 2),
        ([WON_ROUND, LOST_ROUND, DRAWN_ROUND], None),
        ([WON_ROUND, DRAWN_ROUND, DRAWN_ROUND], 1),
    ],
)
def test_player_with_more_round_wins_wins_the_game(rounds, expected):
    assert decide_game(rounds).winner == expected


def test_forfeit_overrides_round_wins():
    result = decide_game([WON_ROUND, WON_ROUND], (CRASH_FAULT, None))
    assert (result.winner, result.forfeit) == (2, Forfeit(1, "crashed", "crashed"))


def test_double_forfeit_has_no_winner():
    assert (
        decide_game([WON_ROUND], (CRASH_FAULT, Fault("answer_timeout", "no answer"))).winner is None
    )
