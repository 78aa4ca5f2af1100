"""The statistics of a series."""

from types import SimpleNamespace

from kumite_clients.training.evaluation import SeriesStatistics, compute_wilson_interval

ROUND_RESULTS = [
    SimpleNamespace(winner=winner, score=(score, 1000 - score))
    for winner, score in ((1, 900), (1, 700), (None, 500), (2, 300))
]


def test_wilson_interval_matches_published_values():
    assert compute_wilson_interval(81, 263) == (0.2553, 0.3662)  # Newcombe (1998), table II.
    assert compute_wilson_interval(0, 20) == (0, 0.1611)


def test_text_counts_draws():
    assert str(SeriesStatistics.from_rounds(ROUND_RESULTS)).startswith("won 2, drawn 1, lost 1, ")


def test_json_keys_are_stable_and_round_trip():
    statistics = SeriesStatistics.from_rounds(ROUND_RESULTS)
    expected_keys = ["rounds", "won", "lost", "score", "score_error", "interval"]
    assert list(statistics.model_dump()) == expected_keys
    assert SeriesStatistics.model_validate_json(statistics.model_dump_json()) == statistics
