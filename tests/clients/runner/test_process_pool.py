"""`GameProcessPool` and its worker processes."""

import os
import sys
from pathlib import Path

import pytest

from harness import TIMEOUT_SECONDS, expect_refusal
from kumite_clients.runner.process_pool import GameProcessPool


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setenv("PYTHONSAFEPATH", "1")  # The pool sets it, so it must be restored.
    with GameProcessPool(1) as pool:
        yield pool


def test_map_yields_results_in_order(pool):
    assert (pool.worker_count, list(pool.map(abs, [-2, -1, 3]))) == (1, [2, 1, 3])


def test_dead_worker_raises_host_fault(pool):
    with expect_refusal("host_fault"):
        list(pool.map(os._exit, [1]))


def test_worker_does_not_import_from_working_directory(cli):
    marker_path = cli.directory / "imported"
    (cli.directory / "signal.py").write_text(f"open({str(marker_path)!r}, 'w')")
    # Under `cli.run`, the workers would inherit the interpreter's -P option.
    executable = Path(sys.executable).with_name("kumite")
    options = ["--total=1", "--iterations=5", "--jobs=1", "--hp=1", "--rounds=1"]
    process = cli.spawn_process([executable, "train", "--against=idle", *options])
    process.communicate(timeout=TIMEOUT_SECONDS)
    assert not marker_path.exists() and process.returncode == 0
