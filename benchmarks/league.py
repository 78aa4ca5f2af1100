"""Measure the overhead of a sandboxed game, and whether a long league leaks resources.

python benchmarks/league.py [GAMES [AI AI]]
"""

import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import psutil

ONE_HIT_OPTIONS = ["--character=TIGER", "--rounds=1", "--hp=1", "--clock=fast", "--jobs=1"]

game_count = int(sys.argv[1]) if sys.argv[1:] else 50
ai_names = sys.argv[2:] or ["machete", "random"]

with tempfile.TemporaryDirectory() as league_directory:
    command = [sys.executable, "-m", "kumite", "league", league_directory, *ai_names, "--json"]
    league_process = psutil.Popen(
        [*command, f"--games={game_count}", *ONE_HIT_OPTIONS],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    end_times, sample_lines, sampled_processes, retry_count = [], [], set(), 0
    for line in league_process.stderr:
        retry_count += "played again" in line
        if " left. " not in line:
            continue
        end_times.append(time.perf_counter())
        if len(end_times) < game_count and len(end_times) % max(game_count // 10, 1) == 0:
            host_processes = [league_process, *league_process.children()]
            time.sleep(0.2)  # Wait until the next game's processes exist.
            descendants = league_process.children(recursive=True)
            sampled_processes.update(descendants)
            memory_mb = [round(process.memory_info().rss / 2**20, 1) for process in host_processes]
            descriptor_counts = [process.num_fds() for process in host_processes]
            sample_lines.append(
                f"{len(end_times):>6} games: memory {memory_mb} MB, "
                f"descriptors {descriptor_counts}, {len(descendants)} descendant processes"
            )
    standings = json.loads(league_process.stdout.read())
    league_process.wait()
    with closing(sqlite3.connect(Path(league_directory, "league.sqlite"))) as connection:
        timing_rows = connection.execute("SELECT timing FROM games ORDER BY id").fetchall()

play_times_seconds = [sum(json.loads(timing)["round_seconds"]) for (timing,) in timing_rows]
overhead_seconds = [
    end_time - start_time - play_seconds
    for (start_time, end_time), play_seconds in zip(
        pairwise(end_times), play_times_seconds[1:], strict=True
    )
]
leaked_processes = {process for process in sampled_processes if process.is_running()} | {
    process for process in psutil.process_iter(["name"]) if process.info["name"] == "bwrap"
}
print("Resource use of the league's process and its worker:", *sample_lines, sep="\n")
print(
    f"{standings['played']} games, {len(standings['forfeits'])} kinds of forfeit, "
    f"{retry_count} retries, {len(leaked_processes)} leaked processes"
)
print(
    f"Game time outside the rounds: median {statistics.median(overhead_seconds):.2f} s, "
    f"max {max(overhead_seconds):.2f} s"
)
