"""How ``kumite check`` and ``submit`` report a faulty entry, and work without a sandbox."""

import json
import os

import pytest

from entrants import TRUST_OPTIONS, write_command_entry, write_entry
from harness import get_refusal_code


@pytest.fixture
def hide_bubblewrap(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.fspath(tmp_path))


def test_undeclared_dependency_is_explained_and_prevents_submission(cli):
    write_entry(cli.directory / "bob", preamble="import matplotlib")
    process = cli.run("submit", "bob", "cup", *TRUST_OPTIONS)
    assert process.returncode == 1
    assert not (cli.directory / "cup").exists()
    assert all(fragment in process.stdout for fragment in ("matplotlib", "kumite.toml", "line 3"))


def test_check_names_an_ignored_file_that_the_entry_needs(cli):
    files = {".gitignore": "*.pt", "weights.pt": "1"}
    write_entry(cli.directory / "alice", preamble="open('weights.pt')", files=files)
    process = cli.run("check", "alice")
    assert process.returncode == 1
    assert "weights.pt" in process.stderr
    assert ".kumiteignore" in process.stderr


def test_crash_in_game_end_fails_the_check(cli):
    class_body = "def game_end(self, result): (self.folder / 'partial').touch(), 1 / 0"
    write_entry(cli.directory / "x", class_body)
    process = cli.run("check", "x", "--json")
    failure = json.loads(process.stdout)["failure"]
    assert (process.returncode, failure["code"]) == (1, "crashed")
    assert "game_end" in failure["what"]
    assert "ZeroDivisionError" in failure["what"]


@pytest.mark.usefixtures("hide_bubblewrap")
def test_check_without_a_sandbox_warns_and_still_measures(cli):
    write_command_entry(cli.directory / "raw")
    process = cli.run("check", "raw", "--json")
    report = json.loads(process.stdout)
    assert (process.returncode, report["passed"], report["confined"]) == (0, True, False)
    assert "bwrap" in process.stderr
    assert min(report["frames"], report["peaks"]["memory"], report["prepare_seconds"]) > 0


@pytest.mark.usefixtures("hide_bubblewrap")
def test_check_without_a_sandbox_enforces_the_saved_data_limit(cli):
    class_body = """
    def act(self, observation):
        (self.folder / "x").write_bytes(bytes(60 << 20))
        os._exit(0)
    """
    write_entry(cli.directory / "alice", class_body)
    failure = json.loads(cli.run("check", "alice", "--json").stdout)["failure"]
    assert failure["code"] == "saved_data_limit"


@pytest.mark.usefixtures("hide_bubblewrap")
@pytest.mark.parametrize("arguments", [("league", "cup", "raw", "idle"), ("submit", "raw", "cup")])
def test_league_and_submit_without_a_sandbox_require_trusted(cli, arguments):
    write_command_entry(cli.directory / "raw")
    process = cli.run(*arguments)
    assert get_refusal_code(process) == "sandbox_unavailable"
    assert "--trusted" in process.stderr


@pytest.mark.usefixtures("hide_bubblewrap")
def test_trusted_option_runs_a_league_and_is_not_remembered(cli):
    write_command_entry(cli.directory / "raw")
    options = ["--rounds=1", "--hp=1", "--games=1", "--character=BEAR"]
    assert cli.run("league", "cup", "raw", "idle", "--trusted", *options).returncode == 0
    assert "--trusted" in cli.run("league", "cup").stderr
