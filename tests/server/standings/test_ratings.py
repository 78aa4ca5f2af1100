"""Bradley-Terry ratings and their intervals."""

import math
from itertools import permutations

import numpy as np
import pytest

from kumite_server.standings.ratings import ELO_PER_LOGIT, fit_bradley_terry
from standings_factories import (
    create_game,
    create_standings,
    create_transitive_standings,
    get_ratings,
)


def compute_interval_width(entry_names, games):
    """Return the width of the rating interval of the entry ``a``."""
    rating = get_ratings(create_standings(entry_names, *games))["a"]
    return rating.high - rating.low


def test_win_share_of_three_quarters_is_191_elo_with_draws_as_half():
    games = [create_game("a", "b", "WWD"), create_game("a", "b", "WDD")] * 200
    ratings = get_ratings(create_standings("ab", *games))
    assert ratings["a"].elo - ratings["b"].elo == pytest.approx(400 * math.log10(3), abs=1)
    assert ratings["a"].elo + ratings["b"].elo == pytest.approx(3000)


@pytest.mark.parametrize("correlation", [0, 0.5, 1])
@pytest.mark.parametrize(("entry_count", "repeat_count"), [(4, 1), (8, 4)])
def test_intervals_cover_true_ratings(entry_count, repeat_count, correlation):
    rng = np.random.default_rng(1)
    p1_indices, p2_indices = np.array(list(permutations(range(entry_count), 2)) * repeat_count).T
    coverage_flags = []
    for _ in range(100):
        elos = rng.normal(0, 200, entry_count)
        elos += 1500 - elos.mean()
        probabilities = 1 / (1 + np.exp((elos[p2_indices] - elos[p1_indices]) / ELO_PER_LOGIT))
        is_correlated = rng.random(len(p1_indices)) < correlation
        shares = np.where(
            is_correlated, rng.binomial(1, probabilities), rng.binomial(3, probabilities) / 3
        )
        ratings = fit_bradley_terry(list(zip(p1_indices, p2_indices, shares, strict=True)), 3)
        coverage_flags += [
            rating.low <= elos[index] <= rating.high for index, rating in ratings.items()
        ]
    assert 0.93 <= np.mean(coverage_flags) <= (0.98 if repeat_count > 1 else 1)


def test_correlated_rounds_widen_intervals():
    correlated_width, independent_width = (
        compute_interval_width(
            "ab", [create_game("a", "b", outcomes), create_game("b", "a", outcomes)] * 100
        )
        for outcomes in ("WWW", "WWL")
    )
    assert correlated_width / independent_width == pytest.approx(3**0.5, abs=0.05)


def test_unbeaten_and_winless_entries_have_finite_ordered_ratings():
    ratings = get_ratings(create_transitive_standings("abcdef")).values()
    elos = [rating.elo for rating in ratings]
    assert elos == sorted(set(elos), reverse=True)
    assert all(0 < rating.low < rating.elo < rating.high < 3000 for rating in ratings)


def test_disconnected_groups_have_wide_intervals():
    disconnected_games = [create_game("a", "b", "WLD"), create_game("c", "d", "WLD")] * 100
    connected_games = disconnected_games + [create_game("b", "c", "WLD")] * 100
    assert "e" not in get_ratings(create_standings("abcde", *disconnected_games))
    assert compute_interval_width("abcde", disconnected_games) > 900
    assert compute_interval_width("abcde", connected_games) < 150
