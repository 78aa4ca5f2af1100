"""``kumite league`` loses no game to kills, host faults, unreadable entries or closed pipes."""

import json
import os
import random
import signal
import sys
import time

import psutil
import pytest

from entrants import (
    SHORT_GAME_OPTIONS,
    TRUST_OPTIONS,
    count_games,
    get_running_pids,
    list_descendants,
    query_league,
    write_command_entry,
    write_entry,
)
from harness import TIMEOUT_SECONDS, find_free_port, read_json_result, wait_until
from kumite_protocol.entry.file_tree import read_archive
from leagues import ONE_GAME_OPTIONS, read_standings, run_league_command

#: An entry that appends one byte to its saved data in each game.
GAME_COUNTER_SOURCE = """
with open(os.path.join(os.environ["KUMITE_FOLDER"], "count"), "a") as file:
    file.write("x")
play(connect(), TOKEN)
"""


def read_saved_game_counts(league_directory):
    """Return the number of games that each `GAME_COUNTER_SOURCE` entry has counted."""
    rows = query_league(league_directory, "SELECT archive FROM folders")
    return [len(read_archive(archive, "")["count"].contents) for (archive,) in rows]


@pytest.mark.slow
def test_twenty_kills_at_random_times_lose_no_stored_game(cli):
    directory, rng = cli.directory / "cup", random.Random(1)
    for name in "abc":
        write_command_entry(directory / "entries" / name, GAME_COUNTER_SOURCE)
    stored_games = []
    for kill_index in range(20):
        process = cli.start("league", "cup", *SHORT_GAME_OPTIONS, *TRUST_OPTIONS, "--games", 100)
        if kill_index % 4:
            wait_until(lambda: count_games(directory) > len(stored_games))  # noqa: B023
        time.sleep(rng.uniform(0, 0.3 if kill_index % 4 else 1.5))
        descendants = list_descendants(process.pid)
        process.send_signal(signal.SIGINT if kill_index == 19 else signal.SIGKILL)
        assert "Traceback" not in process.communicate(timeout=TIMEOUT_SECONDS)[1]
        wait_until(lambda: not get_running_pids(descendants))  # noqa: B023
        games = query_league(directory, "SELECT * FROM games") if count_games(directory) else []
        assert games[: len(stored_games)] == stored_games
        stored_games = games
        assert not games or sum(read_saved_game_counts(directory)) == 2 * len(games)
    ((max_repeat,),) = query_league(directory, "SELECT max(repeat) FROM games")
    games_per_pair = 2 + 2 * max_repeat
    standings = read_json_result(
        cli.start("league", "cup", "--json", *TRUST_OPTIONS, "--games", games_per_pair)
    )
    ((replay_count,),) = query_league(directory, "SELECT count(replay) FROM records")
    assert standings["played"] == count_games(directory) == replay_count == 3 * games_per_pair
    assert read_saved_game_counts(directory) == [2 * games_per_pair] * 3
    assert query_league(directory, "SELECT * FROM games WHERE result LIKE '%reason%'") == []


def test_game_with_server_lag_is_played_again(cli):
    write_command_entry(cli.directory / "a", GAME_COUNTER_SOURCE)
    process = cli.start("league", "cup", "a", "idle", *ONE_GAME_OPTIONS, "--clock", "realtime")
    wait_until(lambda: "games remaining" in process.stderr.readline())
    (worker,) = wait_until(psutil.Process(process.pid).children)
    first_attempt_clients = wait_until(lambda: len(worker.children()) == 2 and worker.children())
    while set(first_attempt_clients) & set(worker.children()):
        worker.suspend()
        time.sleep(0.2)
        worker.resume()
        time.sleep(0.1)
    assert "the server fell behind" in process.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert count_games(cli.directory / "cup") == 1
    assert read_saved_game_counts(cli.directory / "cup") == [1]


def test_game_that_lags_on_every_attempt_is_played_in_the_next_run(cli):
    arguments = [write_command_entry(cli.directory / name) for name in "ab"] + ONE_GAME_OPTIONS
    patch_source = """
    from kumite_server.jobs.model import JobCompleted
    JobCompleted.has_host_lag = True
    """
    result = run_league_command(cli, *arguments, patch_source=patch_source)
    assert (result.returncode, count_games(cli.directory / "cup")) == (1, 0)
    assert [game["code"] for game in read_standings(cli)["unplayed"]] == ["host_fault"]
    standings = json.loads(run_league_command(cli, *arguments).stdout)
    assert (standings["played"], standings["unplayed"], standings["lagged"]) == (1, [], 0)


def test_worker_failure_in_one_entrys_games_does_not_stop_other_games(cli):
    patch_source = """
    from concurrent.futures import BrokenExecutor
    from kumite_server.jobs.local_executor import WorkerProcess
    original_run = WorkerProcess.run
    def run_unless_zoner(self, request):
        if b"zoner" in request:
            raise BrokenExecutor("a worker died")
        return original_run(self, request)
    WorkerProcess.run = run_unless_zoner
    """
    arguments = ["idle", "machete", "zoner", *ONE_GAME_OPTIONS]
    result = run_league_command(cli, *arguments, patch_source=patch_source)
    assert (result.returncode, count_games(cli.directory / "cup")) == (1, 1)
    unplayed_games = json.loads(result.stdout)["unplayed"]
    assert [game["code"] for game in unplayed_games] == ["host_fault"] * 2
    assert all("zoner" in game["players"] for game in unplayed_games)


def test_unexpected_exception_in_reading_one_entry_does_not_stop_other_games(cli):
    write_entry(cli.directory / "cup" / "entries" / "unreadable")
    patch_source = """
    from kumite_protocol.entry.model import Entry
    open_entry = Entry.open
    Entry.open = lambda path: 1 / 0 if path.name == "unreadable" else open_entry(path)
    """
    result = run_league_command(cli, "idle", "zoner", *ONE_GAME_OPTIONS, patch_source=patch_source)
    assert count_games(cli.directory / "cup") == 1
    assert json.loads(result.stdout)["absent_codes"] == {"unreadable": "invalid_entry"}


def test_progress_total_omits_the_games_of_an_entry_that_fails_to_install(cli, monkeypatch):
    monkeypatch.delenv("FIGHTINGICE_HOME", raising=False)
    (cli.directory / "X.jar").write_bytes(b"")
    arguments = ["X.jar", "idle", "machete", *ONE_GAME_OPTIONS, "--games=3", "--jobs=1"]
    stderr = run_league_command(cli, *arguments).stderr
    assert "9 games remaining of 9" in stderr and "3/3 games, 0:00:00 left" in stderr


@pytest.mark.parametrize("closed_streams", [["stdout"], ["stdout", "stderr"]], ids="+".join)
def test_closed_pipe_does_not_prevent_writing_files(cli, closed_streams):
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    entry_directories = [write_command_entry(cli.directory / name) for name in "ab"]
    arguments = ["league", "cup", *entry_directories, "--record=replays", *ONE_GAME_OPTIONS]
    process = cli.start(*arguments, **dict.fromkeys(closed_streams, write_fd))
    os.close(write_fd)
    process.communicate(timeout=TIMEOUT_SECONDS)
    assert len(list(cli.directory.glob("cup/standings.*"))) == 3
    assert len(list(cli.directory.glob("replays/*.kumite"))) == 1


@pytest.mark.slow
def test_cluster_without_a_shared_disk_tolerates_the_loss_of_a_worker(cli):
    pytest.importorskip("distributed")
    directory, address = cli.directory / "cup", f"tcp://127.0.0.1:{find_free_port()}"
    dask_command = [sys.executable, "-m", "dask"]
    scheduler_options = ["--host", address, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    cli.spawn_process([*dask_command, "scheduler", *scheduler_options])
    worker_options = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
    cache_directories = [cli.directory / f"machine{index}" for index in range(2)]
    workers = [
        cli.spawn_process(
            [*dask_command, "worker", address, *worker_options],
            env=os.environ | {"XDG_CACHE_HOME": str(cache_directory)},
        )
        for cache_directory in cache_directories
    ]
    for worker in workers:
        assert any("Registered to" in line for line in worker.stderr)
    for name in "abcd":
        write_command_entry(directory / "entries" / name, GAME_COUNTER_SOURCE)
    process = cli.start("league", "cup", "--json", "--scheduler", address, *ONE_GAME_OPTIONS)
    wait_until(lambda: all(any(path.rglob("main.py")) for path in cache_directories))
    descendants = wait_until(
        lambda: len(processes := list_descendants(workers[0].pid)) > 2 and processes
    )
    workers[0].kill()
    assert count_games(directory) < 6
    assert read_json_result(process)["played"] == 6
    assert read_saved_game_counts(directory) == [3] * 4
    assert get_running_pids(descendants) == list_descendants(workers[1].pid) == []
