"""Iteration limits and time limits of a search."""

import pytest

from kumite_clients.search import budget as budget_module
from kumite_clients.search.budget import SearchBudget


@pytest.mark.parametrize(
    ("budget", "time_left", "expected_count"),
    [
        (SearchBudget(iterations=1234), -1, 1234),
        (SearchBudget(ms=50), 0.016, 50_000),
        (SearchBudget(iterations=10**6, ms=5), 0.016, 5000),
        (SearchBudget(), 0.0166, 14_000),
        (SearchBudget(), 0.012, 10_000),
        (SearchBudget(), -1, 32),
    ],
)
def test_search_stops_at_the_first_limit(monkeypatch, budget, time_left, expected_count):
    batch_sizes = []
    # On this fake clock, each iteration takes 1 µs.
    monkeypatch.setattr(budget_module, "perf_counter", lambda: sum(batch_sizes) / 1e6)
    budget.run_search(batch_sizes.append, time_left)
    tolerance = 0 if budget.ms is None and time_left < 0 else 2
    assert expected_count <= sum(batch_sizes) <= expected_count + tolerance
