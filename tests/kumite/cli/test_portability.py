"""Commands with unusual paths, and on a system other than Linux."""

import pytest

from harness import get_refusal_code, read_json_result

GAME_OPTIONS = ["--hp=9", "--rounds=1", "--seed=0"]
#: Libraries select their code for the system as they are imported, so they are imported first.
NON_LINUX_SOURCE = """
import os, sys
import multiprocessing.util, numba, platformdirs, psutil, shutil, subprocess, zmq, zoneinfo
sys.platform = "freebsd14"
for name in list(vars(os)):
    if name.lower().startswith(("sched_", "pidfd_", "memfd_")):
        delattr(os, name)
os.process_cpu_count = os.cpu_count
"""


@pytest.fixture
def non_linux_cli(cli, monkeypatch):
    (cli.directory / "sitecustomize.py").write_text(NON_LINUX_SOURCE)
    monkeypatch.setenv("PYTHONPATH", str(cli.directory))
    return cli


def test_concurrent_matches_record_to_a_directory_with_spaces_and_accents(cli):
    directory = cli.directory / "Mes combats, été 空手"
    directory.mkdir()
    body = "def act(self, observation): return Action.DASH"
    ai_file = cli.write_ai(body, f"{directory.name}/mon idée.py")
    options = ["--json", "--clock=lockstep", f"--record={directory}", *GAME_OPTIONS]
    processes = [cli.start("play", ai_file, "machete", *options) for _ in range(2)]
    first_games, second_games = (read_json_result(process)["games"] for process in processes)
    assert first_games == second_games and first_games[0]["forfeit"] is None
    replay_paths = list(directory.glob("*.kumite"))
    assert len(replay_paths) == 2 and cli.run("replay", "verify", *replay_paths).returncode == 0


def test_play_works_without_linux(non_linux_cli):
    (game,) = non_linux_cli.play_match("machete", "random", *GAME_OPTIONS)["games"]
    assert game["forfeit"] is None


def test_train_works_without_linux(non_linux_cli):
    options = ["--total=2", "--against=idle", "--iterations=9", "--jobs=1", *GAME_OPTIONS]
    result = non_linux_cli.run("train", *options)
    assert result.returncode == 0, result.stderr


def test_league_is_refused_without_linux(non_linux_cli):
    result = non_linux_cli.run("league", "cup", "idle", "random")
    assert get_refusal_code(result) == "sandbox_unavailable" and "--trusted" in result.stderr
