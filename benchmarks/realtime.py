"""Measures late frames, search time, round duration and memory for two searching AIs in real time.

Unrecognised arguments are passed to ``kumite play``. It takes a minute, and needs an idle machine.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

TIMED_MCTS_SOURCE = """
import statistics, time
from kumite_clients.ais.mcts import Mcts

class TimedMcts(Mcts):
    def __init__(self, ms: float | None = None):
        super().__init__(ms=ms, every_frame=True)
        self.search_ms, self.iteration_counts = [], []

    def act(self, observation):
        started_at = time.perf_counter()
        action = super().act(observation)
        self.search_ms.append(1000 * (time.perf_counter() - started_at))
        self.iteration_counts.append(self.tree.iteration_count)
        return action

    def game_end(self, result):
        short_search_count = sum(duration_ms < 14 for duration_ms in self.search_ms)
        print(
            f"search time: median {statistics.median(self.search_ms):.2f} ms, "
            f"min {min(self.search_ms):.2f} ms, "
            f"{short_search_count} of {len(self.search_ms)} under 14 ms; "
            f"iterations: median {statistics.median(self.iteration_counts):.0f}, "
            f"min {min(self.iteration_counts)}"
        )
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ms", type=float, help="Use this fixed time for each search.")
    arguments, play_options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as directory:
        ai_path = Path(directory) / "timed.py"
        ai_path.write_text(TIMED_MCTS_SOURCE)
        ai_name = f"{ai_path}:ms={arguments.ms}" if arguments.ms else str(ai_path)
        options = ["--clock", "realtime", "--timed", "--rounds", "1", "--json", *play_options]
        server = psutil.Popen(
            [sys.executable, "-m", "kumite", "play", ai_name, ai_name, *options],
            stdout=subprocess.PIPE,
        )
        time.sleep(30)
        for client in server.children():
            cpu_seconds = [thread.user_time + thread.system_time for thread in client.threads()]
            print(
                f"client: {client.memory_info().rss / 2**20:.0f} MB resident, "
                f"{max(cpu_seconds) / sum(cpu_seconds):.1%} of its CPU time on one thread"
            )
        result = json.loads(server.communicate()[0])
    game, timing = result["games"][0], result["timing"][0]
    for round_result, duration_seconds in zip(game["rounds"], timing["round_seconds"], strict=True):
        print(
            f"{round_result['frames']} frames in {duration_seconds} s, "
            f"late frames by player: {round_result['late']}"
        )
    print("response times in ms:", timing["answer_ms"])


if __name__ == "__main__":
    main()
