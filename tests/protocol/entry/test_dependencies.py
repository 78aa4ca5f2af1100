"""Installing an entry's dependencies, from a local directory in place of a package index."""

import json
import os

import pytest

from entrants import KICKER_SOURCE, needs_sandbox, write_entry
from zip_archives import create_zip

WHEEL_MEMBERS = {
    "sample_package.py": "REACH = 100",
    "sample_package-1.0.dist-info/METADATA": (
        "Metadata-Version: 2.1\nName: sample_package\nVersion: 1.0\n"
    ),
    "sample_package-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
    "sample_package-1.0.dist-info/RECORD": "",
}
NUMBA_MODULE_SOURCE = """
from numba import njit

@njit
def is_in_reach(distance, reach):
    return distance < reach
"""
AI_BODY = """
def act(self, observation):
    can_hit = is_in_reach(observation.distance, REACH + int(open("data/extra.txt").read()))
    if observation.can_act:
        return Action.STAND_B if can_hit else Action.FORWARD_WALK
def game_end(self, result):
    stats = is_in_reach.stats
    print("loaded", len(stats.cache_hits), "compiled", len(stats.cache_misses))
"""


@pytest.fixture
def index_directory(tmp_path, monkeypatch):
    """The only directory in which pip looks for packages."""
    (directory := tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", os.fspath(directory))
    return directory


@needs_sandbox
def test_entry_is_installed_and_compiled_once(cli, index_directory):
    (index_directory / "sample_package-1.0-py3-none-any.whl").write_bytes(create_zip(WHEEL_MEMBERS))
    write_entry(
        cli.directory / "alice",
        AI_BODY,
        "from kernels import is_in_reach\nfrom sample_package import REACH",
        files={"kernels.py": NUMBA_MODULE_SOURCE, "data/extra.txt": "0"},
        manifest='dependencies = ["sample_package==1.0"]',
    )
    process = cli.run("check", "alice", "--json")
    assert json.loads(process.stdout)["log"] == "loaded 1 compiled 0\n"
    assert process.stderr.count("sample_package==1.0") == process.stderr.count("alice") == 1
    assert "loaded 1 compiled 0" in cli.run("play", "alice", "idle", "--rounds=1", "--hp=1").stdout


def test_source_distribution_is_refused_without_running_its_code(cli, index_directory):
    marker_path = cli.directory / "setup_was_run"
    members = {"sourceonly-1.0/setup.py": f"open({str(marker_path)!r}, 'w')"}
    (index_directory / "sourceonly-1.0.zip").write_bytes(create_zip(members))
    write_entry(cli.directory / "alice", KICKER_SOURCE, manifest='dependencies = ["sourceonly"]')
    process = cli.run("check", "alice", "--json")
    failure = json.loads(process.stdout)["failure"]
    assert (process.returncode, failure["code"]) == (1, "install_failed")
    assert "sourceonly" in failure["what"]
    assert not marker_path.exists()
