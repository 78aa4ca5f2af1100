import os
import subprocess
import sys
from pathlib import Path

import pytest

format_skipped_test = "@pytest.mark.skip(reason={!r})\ndef test_skipped(): pass".format
COLLECTION_SKIP_SOURCE = "pytest.importorskip('absent_module')"


def run_pytest(tmp_path, path, source, *options):
    """Return the exit status of a run with one passing test and the test file `path`."""
    root = tmp_path / "clone"
    (root / path).parent.mkdir(parents=True)
    (root / path).write_text(f"import pytest\n{source}\n")
    (root / "test_passing.py").write_text("def test_passing(): pass\n")
    (root / "pytest.ini").touch()
    variables = {
        "PYTHONPATH": str(Path(__file__).parent),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "FIGHTINGICE_HOME": "",
    }
    command = [sys.executable, "-m", "pytest", "-p", "skip_policy", "-p", "xdist.plugin", *options]
    return subprocess.run(command, cwd=root, env=os.environ | variables, timeout=60).returncode


@pytest.mark.parametrize("worker_count", [0, 1])
@pytest.mark.parametrize(
    "source", [format_skipped_test("no bwrap"), COLLECTION_SKIP_SOURCE], ids=["marked", "import"]
)
def test_unexpected_skip_fails_the_run(tmp_path, source, worker_count):
    assert run_pytest(tmp_path, "tests/test_a.py", source, f"-n{worker_count}") == 1


@pytest.mark.parametrize(
    ("path", "reason", "exit_status"),
    [
        ("tests/java/test_a.py", "FIGHTINGICE_HOME", 0),
        ("tests/java/test_a.py", "no bwrap", 1),
        ("tests/server/test_a.py", "FIGHTINGICE_HOME", 1),
        ("tests/engine/test_a.py", "../shared", 0),
        ("tests/docker/test_a.py", "../shared", 1),
    ],
)
def test_allow_list_needs_both_the_path_and_the_reason(tmp_path, path, reason, exit_status):
    assert run_pytest(tmp_path, path, format_skipped_test(reason)) == exit_status


def test_skip_for_shared_files_fails_if_the_directory_exists(tmp_path):
    (tmp_path / "shared").mkdir()
    assert run_pytest(tmp_path, "tests/test_a.py", format_skipped_test("../shared")) == 1
