"""The confidence sequence and the verdicts of `SequentialTest`."""

from collections import Counter

import numpy as np
import pytest

from kumite_engine.errors import KumiteError
from kumite_server.comparison.sequential_test import SequentialTest, Verdict


def run_until_verdict(shares, margin=0.05):
    sequential_test = SequentialTest(margin)
    for share in shares:
        sequential_test.add_sample(share)
        if sequential_test.verdict:
            break
    return sequential_test


def test_initial_interval_is_unit_interval():
    sequential_test = SequentialTest()
    assert (sequential_test.sample_count, sequential_test.mean) == (0, 0.5)
    assert (sequential_test.interval, sequential_test.verdict) == ((0, 1), None)


@pytest.mark.parametrize(("share", "expected_verdict"), [(1, Verdict.FIRST), (0, Verdict.SECOND)])
def test_winning_every_round_is_decided_in_eight_pairs(share, expected_verdict):
    sequential_test = run_until_verdict([share] * 100)
    assert sequential_test.verdict is expected_verdict
    assert (sequential_test.sample_count, sequential_test.mean) == (8, share)


def test_draws_give_even_verdict():
    sequential_test = run_until_verdict([0.5] * 100)
    lower_bound, upper_bound = sequential_test.interval
    assert sequential_test.verdict is Verdict.EVEN
    assert 0.45 <= lower_bound < 0.5 < upper_bound <= 0.55


def test_wider_margin_gives_even_verdict_sooner():
    wide_margin_test = run_until_verdict([0.5] * 100, margin=0.2)
    assert wide_margin_test.verdict is Verdict.EVEN
    assert wide_margin_test.sample_count < run_until_verdict([0.5] * 100).sample_count


def test_verdict_is_final_and_interval_never_widens_or_empties():
    sequential_test = run_until_verdict([1] * 8)
    for _ in range(200):
        lower_bound, upper_bound = sequential_test.interval
        sequential_test.add_sample(0)
        new_lower_bound, new_upper_bound = sequential_test.interval
        assert lower_bound <= new_lower_bound < new_upper_bound <= upper_bound
    assert (sequential_test.verdict, sequential_test.sample_count) == (Verdict.FIRST, 208)


@pytest.mark.parametrize("independent_round_count", [1, 6])
def test_false_positive_rate_does_not_exceed_alpha(independent_round_count):
    win_counts = np.random.default_rng(1).binomial(independent_round_count, 0.5, (150, 100))
    verdict_counts = Counter(
        run_until_verdict(shares).verdict for shares in win_counts / independent_round_count
    )
    assert verdict_counts[Verdict.FIRST] + verdict_counts[Verdict.SECOND] <= 0.05 * 150


def test_stronger_ai_is_detected():
    trials = np.random.default_rng(2).binomial(6, 0.65, (50, 200)) / 6
    assert {run_until_verdict(shares).verdict for shares in trials} == {Verdict.FIRST}


def test_interval_covers_true_mean():
    true_mean, covered_count = 0.8123, 0
    for shares in np.random.default_rng(3).binomial(2, true_mean, (100, 100)) / 2:
        sequential_test = SequentialTest(alpha=0.1)
        for share in shares:
            sequential_test.add_sample(share)
        covered_count += sequential_test.interval[0] < true_mean < sequential_test.interval[1]
    assert covered_count >= 90


@pytest.mark.parametrize("invalid_value", [0, -1, 1, float("nan")])
@pytest.mark.parametrize("parameter", ["margin", "alpha"])
def test_error_names_out_of_range_parameter(parameter, invalid_value):
    with pytest.raises(KumiteError, match=parameter):
        SequentialTest(**{parameter: invalid_value})


@pytest.mark.parametrize("share", [-0.1, 1.1, float("nan")])
def test_out_of_range_share_raises_value_error(share):
    with pytest.raises(ValueError, match="between 0 and 1"):
        SequentialTest().add_sample(share)
