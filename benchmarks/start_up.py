"""Times a match's first frame, with an empty and a warm cache, and each command's smallest job."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KUMITE_COMMAND = [sys.executable, "-m", "kumite"]
TIMESTAMP_AI_SOURCE = """
import time
from kumite import AI

class TimestampAI(AI):
    def act(self, observation):
        if observation.frame == 0:
            print(time.time())
"""
SMALLEST_JOBS = [
    "--help",
    "characters",
    "arc comeback",
    "new output",
    "pack machete",
    "play machete random --hp=1 --rounds=1",
    "play sensei random --hp=1 --rounds=1",
    "train -o output --total=1 --hp=1 --rounds=1",
    "league output machete random --hp=1 --rounds=1 --games=1 --character=TIGER",
]


def time_first_frame(ai_path, cache_directory):
    """Return the seconds from starting ``kumite play`` until the AI at `ai_path` first acts."""
    command = [*KUMITE_COMMAND, "play", ai_path, "mcts", "--rounds", "1", "--hp", "1", "--json"]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache_directory}
    start_time = time.time()
    process = subprocess.run(command, capture_output=True, env=environment, check=True)
    return float(process.stderr.split()[-1]) - start_time


def time_command(command, directory):
    """Return the median seconds of three runs of `command` in `directory`."""
    durations = []
    for _ in range(3):
        shutil.rmtree(Path(directory, "output"), ignore_errors=True)
        start_time = time.time()
        subprocess.run(command, capture_output=True, check=True, cwd=directory)
        durations.append(time.time() - start_time)
    return statistics.median(durations)


def main():
    with tempfile.TemporaryDirectory() as directory:
        ai_path = Path(directory) / "timestamp_ai.py"
        ai_path.write_text(TIMESTAMP_AI_SOURCE)
        print(f"first frame, first run: {time_first_frame(ai_path, directory):.2f} s")
        warm_seconds = statistics.median(time_first_frame(ai_path, directory) for _ in range(5))
        print(f"first frame, later runs: {warm_seconds:.2f} s")
        for arguments in SMALLEST_JOBS:
            median_seconds = time_command([*KUMITE_COMMAND, *arguments.split()], directory)
            print(f"{median_seconds:5.2f} s  kumite {arguments}")
        for source_code in ("pass", "import numba"):
            median_seconds = time_command([sys.executable, "-c", source_code], directory)
            print(f"{median_seconds:5.2f} s  python -c '{source_code}'")


if __name__ == "__main__":
    main()
