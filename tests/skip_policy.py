"""A pytest plugin, loaded with ``-p skip_policy``, that fails the run on an unexpected skip."""

import os

import pytest


def is_expected_skip(node_id, reason, root):
    """Return whether a skip is allowed: its `reason` must name something that is absent."""
    if node_id.startswith("tests/java/") and "FIGHTINGICE_HOME" in reason:
        return not os.environ.get("FIGHTINGICE_HOME")
    if not node_id.startswith("tests/docker/") and "../shared" in reason:
        return not (root.parent / "shared").exists()
    return False


def pytest_terminal_summary(terminalreporter):
    for node_id, reason in _find_unexpected_skips(terminalreporter.config):
        terminalreporter.write_line(f"unexpected skip: {node_id}: {reason}", red=True)


def pytest_sessionfinish(session):
    if session.exitstatus == pytest.ExitCode.OK and _find_unexpected_skips(session.config):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _find_unexpected_skips(config):
    """The terminal reporter has the skips of collection and of every xdist worker."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    reports = reporter.stats.get("skipped", []) if reporter else []
    skips = [(report.nodeid, report.longrepr[2]) for report in reports]
    return [skip for skip in skips if not is_expected_skip(*skip, config.rootpath)]
