"""Ratings by the Bradley-Terry model.

A player of strength s_i wins a round against one of strength s_j with probability
1 / (1 + exp(s_j - s_i)). The strengths are the maximum a posteriori estimate under a normal prior.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kumite_server.standings.model import Rating

type FloatArray = NDArray[np.float64]

MEAN_ELO = 1500
ELO_PER_LOGIT = 400 / math.log(10)
#: The precision of a normal prior with a standard deviation of 500 Elo. The prior keeps an unbeaten
#: entry's rating finite, and keeps the intervals wide between groups that have not played.
_PRIOR_PRECISION = (ELO_PER_LOGIT / 500) ** 2
#: The dispersion estimate adds this many pseudo-games whose rounds all have the same winner,
#: because a small league has too few games to show that its rounds are independent.
_PSEUDO_GAME_COUNT = 4
_Z_SCORE_95 = 1.96
_STEP_TOLERANCE = 1e-6


def fit_bradley_terry(
    games: Sequence[tuple[int, int, float]], rounds_per_game: int
) -> dict[int, Rating]:
    """Return the rating of each player that appears in `games`, by the player's index.

    Args:
        games: For each game, the indices of its two players and the first player's share of its
            rounds, from 0 to 1.
        rounds_per_game: The upper bound on the number of independent rounds that a game counts as.
    """
    if not games:
        return {}
    game_array = np.array(games)
    player_indices, matrix_indices = np.unique(game_array[:, :2].astype(int), return_inverse=True)
    p1_indices, p2_indices = matrix_indices.reshape(-1, 2).T
    p1_shares = game_array[:, 2]
    win_matrix = np.zeros((len(player_indices), len(player_indices)))
    np.add.at(win_matrix, (p1_indices, p2_indices), p1_shares)
    np.add.at(win_matrix, (p2_indices, p1_indices), 1 - p1_shares)

    # The first fit counts each game as one round. Its residuals give the weight for the second.
    strengths, covariance = _fit_strengths(win_matrix, np.zeros(len(player_indices)))
    difference_variances = (
        covariance[p1_indices, p1_indices]
        + covariance[p2_indices, p2_indices]
        - 2 * covariance[p1_indices, p2_indices]
    )
    probabilities = _compute_logistic(strengths[p1_indices] - strengths[p2_indices])
    game_weight = _estimate_effective_rounds(p1_shares, probabilities, difference_variances)
    strengths, covariance = _fit_strengths(
        win_matrix * np.clip(game_weight, 1, rounds_per_game), strengths
    )

    # Ratings are relative to their mean, so the prior's uncertainty about the mean is subtracted.
    variances = covariance.diagonal() - covariance.mean()
    elos = MEAN_ELO + ELO_PER_LOGIT * strengths
    margins = _Z_SCORE_95 * ELO_PER_LOGIT * np.sqrt(variances)
    return {
        player_index: Rating(
            elo=round(elo, 1), low=round(elo - margin, 1), high=round(elo + margin, 1)
        )
        for player_index, elo, margin in zip(
            player_indices.tolist(), elos.tolist(), margins.tolist(), strict=True
        )
    }


def _estimate_effective_rounds(
    shares: FloatArray, probabilities: FloatArray, difference_variances: FloatArray
) -> float:
    """Return how many independent rounds one game is equivalent to (quasi-binomial dispersion).

    Args:
        shares: For each game, the first player's observed share of the rounds.
        probabilities: For each game, the fitted probability that the first player wins a round.
        difference_variances: For each game, the variance of the fitted difference in strength,
            which determines the game's leverage on the fit.
    """
    round_variances = probabilities * (1 - probabilities)
    leverages = round_variances * difference_variances
    pseudo_variance = _PSEUDO_GAME_COUNT / 4  # A round with probability 1/2 has variance 1/4.
    single_round_error = np.sum(round_variances * (1 - leverages)) + pseudo_variance
    observed_error = np.sum((shares - probabilities) ** 2) + pseudo_variance
    return float(single_round_error / observed_error)


def _fit_strengths(win_matrix: FloatArray, strengths: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the most probable strengths, and their covariance by the Laplace approximation.

    Args:
        win_matrix: Element (i, j) is the number of rounds that player i won against player j.
        strengths: The starting point for Newton's method.
    """
    round_counts = win_matrix + win_matrix.T
    while True:
        probabilities = _compute_logistic(strengths[:, None] - strengths)
        residuals = win_matrix - round_counts * probabilities
        gradient = residuals.sum(axis=1) - _PRIOR_PRECISION * strengths
        weights = round_counts * probabilities * probabilities.T
        precision = np.diag(weights.sum(axis=1) + _PRIOR_PRECISION) - weights
        step = np.linalg.solve(precision, gradient)
        # Backtracking line search: a full Newton step can overshoot if results are one-sided.
        log_posterior = _compute_log_posterior(win_matrix, strengths)
        while (
            np.abs(step).max() > _STEP_TOLERANCE
            and _compute_log_posterior(win_matrix, strengths + step) <= log_posterior
        ):
            step /= 2
        if np.abs(step).max() <= _STEP_TOLERANCE:
            return strengths, np.linalg.inv(precision).astype(np.float64)
        strengths = strengths + step


def _compute_log_posterior(win_matrix: FloatArray, strengths: FloatArray) -> float:
    log_losses = np.logaddexp(0, strengths - strengths[:, None])
    return -float(np.sum(win_matrix * log_losses) + _PRIOR_PRECISION / 2 * np.sum(strengths**2))


def _compute_logistic(logits: FloatArray) -> FloatArray:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)
