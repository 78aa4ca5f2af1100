"""`kumite.competition` works in a plain script and in a thread, and prints nothing."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from entrants import write_command_entry
from harness import TIMEOUT_SECONDS, expect_refusal
from kumite.competition import check_entry, compare_ais
from kumite_clients.loader.trust_policy import get_untrusted_loader_factory

#: It has no ``if __name__ == "__main__"`` guard, which worker processes must not need.
COMPARISON_SCRIPT = """
from kumite.competition import compare_ais

snapshots = []
comparison = compare_ais(
    "machete", "idle", max_games=4, hp=1, rounds=1, seed=7, clock="lockstep", jobs=1, trusted=True,
    on_progress=snapshots.append,
)
game_counts = [snapshot.games for snapshot in snapshots]
print(game_counts, comparison.rounds_won, comparison.seed, comparison.verdict)
"""
LEAGUE_SCRIPT = """
from kumite.competition import load_standings, run_league, submit_entry

submission = submit_entry("exiting", "cup", trusted=True)
print(submission.report.passed, submission.message)
standings = run_league(
    "cup", "machete", "idle", character="TIGER", games=1, hp=1, rounds=1, clock="lockstep",
    trusted=True,
)
print(standings.played, load_standings("cup") == standings)
"""


def test_compare_ais_runs_silently_in_plain_script(cli):
    (cli.directory / "script.py").write_text(COMPARISON_SCRIPT)
    process = cli.spawn_process([sys.executable, "script.py"])
    assert process.communicate(timeout=TIMEOUT_SECONDS) == ("[2, 4] (4, 0) 7 None\n", "")


def test_check_entry_returns_failure_in_non_main_thread(tmp_path, capfd):
    entry_directory = write_command_entry(tmp_path / "exiting", "sys.exit(1)")
    with ThreadPoolExecutor() as executor:
        report = executor.submit(check_entry, entry_directory, trusted=True).result()
    assert (report.passed, report.confined, report.failure.code) == (False, False, "process_exited")
    assert capfd.readouterr().out == ""


def test_keyword_arguments_leave_process_state_unchanged(tmp_path, monkeypatch):
    monkeypatch.setenv("FIGHTINGICE_HOME", "original")
    loader_factory = get_untrusted_loader_factory()
    with expect_refusal("invalid_argument"):
        compare_ais("idle", "idle", jobs=0, trusted=True, fightingice=tmp_path)
    assert os.environ["FIGHTINGICE_HOME"] == "original"
    assert get_untrusted_loader_factory() is loader_factory


@pytest.mark.parametrize(
    ("parameter", "invalid_value"),
    [("max_games", 1), ("clock", "slow"), ("jobs", 0), ("margin", 0.5)],
)
def test_compare_ais_error_names_invalid_argument(parameter, invalid_value):
    with expect_refusal("invalid_argument", parameter):
        compare_ais("idle", "idle", trusted=True, **{parameter: invalid_value})


def test_league_functions_run_silently_in_plain_script(cli):
    write_command_entry(cli.directory / "exiting", "sys.exit(1)")
    (cli.directory / "script.py").write_text(LEAGUE_SCRIPT)
    process = cli.spawn_process([sys.executable, "script.py"])
    assert process.communicate(timeout=TIMEOUT_SECONDS) == ("False None\n1 True\n", "")
