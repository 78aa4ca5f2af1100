"""Time commands on inputs of a typical size, and on inputs at least ten times larger.

python benchmarks/scale.py [league] [replays] [arc]
"""

import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kumite import play
from kumite._league.entry_reader import EntryReader, read_submission
from kumite._league.signatures import get_signature
from kumite_engine.results import RoundResult, decide_game
from kumite_server.jobs.model import JobCompleted, PlayerReport
from kumite_server.league.database import open_database
from kumite_server.league.directory import LeagueDirectory
from kumite_server.league.metadata import LeagueMetadata
from kumite_server.league.plan import LeaguePlan
from kumite_server.league.submissions import SubmissionBatch

EXAMPLE_AI_PATH = Path(__file__).parent.parent / "examples" / "poker.py"
rng = random.Random(0)


def time_command(label, *arguments):
    """Run kumite with `arguments`, and print its elapsed time and CPU time after `label`."""
    start_time = time.perf_counter()
    command = [sys.executable, "-m", "kumite", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        stderr = process.stderr.read().decode()
        _, wait_status, usage = os.wait4(process.pid, 0)
    elapsed_seconds, cpu_seconds = time.perf_counter() - start_time, usage.ru_utime + usage.ru_stime
    error_text = f"  FAILED: {stderr[-200:]}" if wait_status else ""
    print(
        f"{label:<42}{elapsed_seconds:7.2f} s, {cpu_seconds:7.2f} s of CPU{error_text}", flush=True
    )


def generate_random_outcome(timing):
    rounds = []
    for _ in range(3):
        hp = tuple(rng.sample([rng.randrange(1, 400), 0], 2))
        rounds.append(RoundResult(rng.randrange(900, 3600), hp, (500, 500), (0, 1), "0" * 16))
    return JobCompleted(
        result=decide_game(rounds), timing=timing, replay=None, reports=(PlayerReport(),) * 2
    )


def benchmark_league(work_directory, entry_counts=(30, 300)):
    """Time finished leagues. Their results are random, because 269,100 games would take weeks."""
    timing = play("idle", "idle", rounds=1).timing[0]
    outcomes = [generate_random_outcome(timing) for _ in range(1000)]
    for entry_count in entry_counts:
        directory, metadata = (
            LeagueDirectory(work_directory / f"cup{entry_count}"),
            LeagueMetadata(),
        )
        late_ai_path, *ai_paths = (
            shutil.copy(EXAMPLE_AI_PATH, work_directory / f"ai{index}.py")
            for index in range(entry_count + 1)
        )
        submissions = [read_submission(path) for path in ai_paths]
        SubmissionBatch(directory, metadata, submissions, should_replace=False).write_archives(list)
        candidates, _ = EntryReader(directory, metadata).read_candidates()
        with open_database(directory.database_path) as database:
            database._connection.execute("PRAGMA synchronous = OFF")
            database._connection.execute("PRAGMA journal_mode = MEMORY")
            plan = LeaguePlan(directory.load_settings({"seed": 0}), candidates, None, database)
            plan.save_metadata(database, get_signature)
            for fixture in plan.fixtures:
                database.add_game(fixture, rng.choice(outcomes))
        label = f"{entry_count} entries"
        time_command(f"standings, {label}", "standings", directory.path)
        time_command(f"league, finished, {label}", "league", directory.path, "--trusted")
        time_command(f"submit, {label}", "submit", late_ai_path, directory.path, "--trusted")


def benchmark_replays(work_directory, replay_counts=(100, 10_000)):
    source_directory = work_directory / "games"
    play("random", "zoner", character="BEAR,CRANE", games=20, seed=5, record=source_directory)
    source_paths = sorted(source_directory.iterdir())
    for replay_count in replay_counts:
        (directory := work_directory / str(replay_count)).mkdir()
        paths = [
            shutil.copy(source_paths[index % 20], directory / f"{index}.kumite")
            for index in range(replay_count)
        ]
        label = f"{replay_count:,} games"
        time_command(f"replay verify, {label}", "replay", "verify", *paths)
        time_command(f"replay rank, {label}", "replay", "rank", directory, "--prefer=comeback")
    time_command("replay summary", "replay", "summary", source_paths[0])
    time_command("replay export, CSV", "replay", "export", source_paths[0])
    gif_options = ("--round=1", "--seconds=10", "-o", work_directory / "game.gif")
    time_command("replay export, 10 s of GIF", "replay", "export", source_paths[0], *gif_options)


def benchmark_arc(work_directory, point_counts=(100, 100_000)):
    for point_count in point_counts:
        timestamps = (60 * index / point_count for index in range(point_count))
        rows = (f"{seconds:.4f},{80 * math.sin(seconds / 6):.3f}\n" for seconds in timestamps)
        path = work_directory / f"{point_count}.csv"
        path.write_text("seconds,hp_lead\n" + "".join(rows))
        label = f"puppet, an arc of {point_count:,} points"
        time_command(label, "puppet", path, "--headless", "--seed=0")


BENCHMARKS = {"league": benchmark_league, "replays": benchmark_replays, "arc": benchmark_arc}

if __name__ == "__main__":
    for benchmark_name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as temporary_directory:
            os.environ["XDG_STATE_HOME"] = os.environ["XDG_DATA_HOME"] = temporary_directory
            BENCHMARKS[benchmark_name](Path(temporary_directory))
