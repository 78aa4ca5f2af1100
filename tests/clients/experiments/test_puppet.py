"""The puppet-master's experiments and their report."""

from functools import partial
from types import SimpleNamespace

import pytest

from harness import TIGER
from kumite_clients.experiments import puppet
from kumite_clients.experiments.puppet_report import create_report
from kumite_clients.puppet.config import Method, PuppetConfig
from kumite_engine.match import Match


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    match = Match((TIGER, TIGER), None, 1, 2, 0, swaps_sides=False)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(puppet, "PuppetConfig", partial(PuppetConfig, iteration_count=50))
        output_directory = tmp_path_factory.mktemp("experiments")
        return puppet.run_experiments(SimpleNamespace(map=map), output_directory, match, print)


def test_report_has_six_arcs_and_two_plots(results, tmp_path):
    assert create_report(results, tmp_path).count("| paper |") == 6
    assert all((tmp_path / name).stat().st_size > 9999 for name in ("arcs.png", "splices.png"))


def test_default_method_recovers_from_each_splice(results):
    splice_results = [
        result
        for result in results.arc_results
        if len(result.arc_names) > 1 and result.method is Method.HILL_CLIMBING
    ]
    assert len(splice_results) == 3
    for result in splice_results:
        assert 40 <= abs(result.target_leads[30] - result.target_leads[29]) <= 60
        assert 0 < result.recovery_seconds < 15
