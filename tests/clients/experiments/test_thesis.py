"""The thesis's experiments and their report."""

import json
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from harness import BEAR, expect_refusal
from kumite_clients.experiments.thesis import RoundCounts, ThesisExperiments
from kumite_clients.experiments.thesis_report import format_report
from kumite_engine.match import Match

MATCH, ROUND_COUNTS = Match((BEAR, BEAR), hp=10, rounds=1, seed=0), RoundCounts(2, 2, 2, 2, 1)


def run_experiments(output_directory, map_function):
    """Return the finished experiments and their progress counts."""
    # A real pool would leave multiprocessing's resource tracker as a child of the test process.
    executor, progress_counts = SimpleNamespace(map=map_function, worker_count=1), []
    experiments = ThesisExperiments(output_directory, MATCH, ROUND_COUNTS)
    experiments.train_players(executor)
    experiments.play_pairings(executor, lambda count, _: progress_counts.append(count))
    return experiments, progress_counts


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("experiments")
    experiments, progress_counts = run_experiments(directory, map)
    assert progress_counts == list(range(1, len(experiments.pairings) + 1))
    return directory


def test_resuming_finished_experiments_plays_no_game(output_directory):
    _, progress_counts = run_experiments(output_directory, lambda *_: pytest.fail("played a game"))
    assert not progress_counts


def test_report_has_the_settings_and_the_round_robin_of_the_thesis(output_directory):
    report = format_report(ThesisExperiments(output_directory, MATCH, ROUND_COUNTS).results)
    assert "on BEAR, at 10 HP" in report
    thesis_wins = re.findall(r"± \d+ \| (\d+) \| (\d+) \|$", report, re.MULTILINE)
    assert len(thesis_wins) == 15 and thesis_wins[0] == ("76", "44")
    assert (output_directory / "thesis.png").exists()


def test_results_file_has_the_version_1_keys(output_directory):
    results = json.loads((output_directory / "results.json").read_text())
    assert list(results) == ["version", "terms", "curves", "series"]
    assert list(results["terms"]) == ["characters", "hp", "seed", "sizes"]


def test_resuming_with_another_seed_is_refused(output_directory):
    with expect_refusal("settings_changed", "seed was 0"):
        ThesisExperiments(output_directory, replace(MATCH, seed=1), ROUND_COUNTS)
