"""A sequential test of which AI is stronger, whose result is valid after every pair of games.

The interval is the hedged capital confidence sequence of Waudby-Smith and Ramdas, "Estimating
means of bounded random variables by betting" (arXiv:2010.09686). For each candidate mean of the
shares, one capital process bets that the next share is above that mean, and another that it is
below. At the true mean both are nonnegative martingales, so by Ville's inequality each has a
probability of at most alpha / 2 of ever reaching 2 / alpha. A candidate at which either does so is
rejected.
"""

import math
from enum import StrEnum

import numpy as np

from kumite_engine.errors import KumiteError

#: Capital is monotonic in the mean, so this grid also covers the values between its points.
_CANDIDATE_MEANS = np.arange(1, 2000) / 2000
#: The largest fraction of its capital that a process bets. A larger one decides a one-sided match
#: sooner and a close match later. With this one, winning every round takes 8 pairs at alpha = 0.05.
_MAX_BET_FRACTION = 0.6


class Verdict(StrEnum):
    """Which AI is stronger."""

    FIRST = "first"
    SECOND = "second"
    #: The first AI's mean share is within the margin of 0.5.
    EVEN = "even"


class SequentialTest:
    """Maintains a confidence interval for the first AI's mean share of the rounds.

    Args:
        margin: The AIs are even if the whole interval is within this distance of 0.5.
        alpha: The maximum probability that the interval ever excludes the true mean.
    """

    def __init__(self, margin: float = 0.05, alpha: float = 0.05) -> None:
        for name, parameter_value, upper_bound in (("margin", margin, 0.5), ("alpha", alpha, 1)):
            if not 0 < parameter_value < upper_bound:
                raise KumiteError(
                    f"{name} must be above 0 and below {upper_bound}, got {parameter_value}",
                    "invalid_argument",
                )
        self.sample_count = 0
        #: With probability 1 - alpha, it contains the true mean at all times. It never widens.
        self.interval = (0.0, 1.0)
        #: The first verdict is final, so the shares of games in progress may still be added.
        self.verdict: Verdict | None = None
        self._margin = margin
        self._log_threshold = math.log(2 / alpha)
        self._sample_sum = self._squared_error_sum = 0.0
        self._log_capital_above = np.zeros_like(_CANDIDATE_MEANS)
        self._log_capital_below = np.zeros_like(_CANDIDATE_MEANS)

    @property
    def mean(self) -> float:
        """The mean of the shares so far, or 0.5 if there are none."""
        return self._sample_sum / self.sample_count if self.sample_count else 0.5

    def add_sample(self, share: float) -> None:
        """Add the first AI's `share` of the rounds of one pair of games. A draw counts half."""
        if not 0 <= share <= 1:
            raise ValueError(f"share must be between 0 and 1, got {share}")
        bet_size, deviations = self._compute_bet_size(), share - _CANDIDATE_MEANS
        self._log_capital_above += np.log1p(
            np.minimum(bet_size, _MAX_BET_FRACTION / _CANDIDATE_MEANS) * deviations
        )
        self._log_capital_below += np.log1p(
            np.minimum(bet_size, _MAX_BET_FRACTION / (1 - _CANDIDATE_MEANS)) * -deviations
        )
        self.sample_count += 1
        self._sample_sum += share
        regularized_mean = (0.5 + self._sample_sum) / (self.sample_count + 1)
        self._squared_error_sum += (share - regularized_mean) ** 2
        self._narrow_interval()
        self.verdict = self.verdict or self._find_verdict()

    def _compute_bet_size(self) -> float:
        """Return the predictable plug-in bet. Validity requires that it use only past shares."""
        step_number = self.sample_count + 1
        variance = (0.25 + self._squared_error_sum) / step_number
        return math.sqrt(
            2 * self._log_threshold / (variance * step_number * math.log1p(step_number))
        )

    def _narrow_interval(self) -> None:
        is_too_low = self._log_capital_above >= self._log_threshold
        is_too_high = self._log_capital_below >= self._log_threshold
        lower_bound = float(_CANDIDATE_MEANS[is_too_low].max(initial=self.interval[0]))
        upper_bound = float(_CANDIDATE_MEANS[is_too_high].min(initial=self.interval[1]))
        # The bounds cross only if the interval already excludes the true mean, or an AI changed.
        if lower_bound < upper_bound:
            self.interval = (lower_bound, upper_bound)

    def _find_verdict(self) -> Verdict | None:
        lower_bound, upper_bound = self.interval  # The interval is open.
        if lower_bound >= 0.5:
            return Verdict.FIRST
        if upper_bound <= 0.5:
            return Verdict.SECOND
        is_even = 0.5 - self._margin <= lower_bound and upper_bound <= 0.5 + self._margin
        return Verdict.EVEN if is_even else None
