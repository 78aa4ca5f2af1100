"""`run_comparison` on an executor that plays no games."""

from harness import expect_refusal
from job_stubs import STUB_JOB, StubExecutor, create_outcome
from kumite_server.comparison.runner import run_comparison
from kumite_server.comparison.sequential_test import SequentialTest


def compare_with_outcomes(*outcomes, max_game_count=2):
    with StubExecutor(*outcomes) as executor:
        return run_comparison(executor, repr, STUB_JOB, SequentialTest(), max_game_count)


def test_lag_on_every_attempt_raises_host_fault():
    with expect_refusal("host_fault"):
        compare_with_outcomes(create_outcome(server_lag=9))


def test_odd_maximum_is_rounded_down():
    assert compare_with_outcomes(create_outcome(), max_game_count=5).games == 4


def test_forfeits_are_counted_for_players_across_swapped_sides():
    comparison = compare_with_outcomes(create_outcome("crashed"), max_game_count=4)
    assert comparison.forfeit_codes == ({"crashed": 2}, {"crashed": 2})
    assert comparison.forfeits == ({"message": 2}, {"message": 2})
