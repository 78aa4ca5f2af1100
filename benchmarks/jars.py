"""Plays FightingICE's entries against `mcts`, as ZEN with the lockstep clock.

Usage, where DIR is the directory of FightingICE 4.5:

python benchmarks/jars.py DIR table [JAR...]      12 rounds each, against mcts with its full budget
python benchmarks/jars.py DIR parity [OPTION...]  MctsAi against mcts with equally many iterations
python benchmarks/jars.py DIR bridge              The time that the bridge adds to a frame
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from time import perf_counter

from kumite import play
from kumite_clients.bridges.java.jar_adapter import JarAdapter
from kumite_clients.training.evaluation import format_win_rate

FIGHTINGICE_HOME = Path(sys.argv[1]).absolute()
DEFAULT_JAR_NAMES = ["MctsAi", "Machete", "Thunder", "ReiwaThunder", "Toothless", "JayBot_GM"]


def get_jar_path(jar_name):
    return FIGHTINGICE_HOME / "data" / "ai" / f"{jar_name}.jar"


def report_match(jar_name, opponent, game_count):
    """Play `game_count` games with ``kumite play``, and print the jar's results by round."""
    command = [sys.executable, "-m", "kumite", "play", get_jar_path(jar_name), opponent, "--json"]
    command += [f"--games={game_count}", f"--characters={FIGHTINGICE_HOME}"]
    command += ["--clock=lockstep", "--seed=1"]
    games = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["games"]
    assert not any(game["forfeit"] for game in games), games
    leads = [result["hp"][0] - result["hp"][1] for game in games for result in game["rounds"]]
    win_rate = format_win_rate(sum(lead > 0 for lead in leads), len(leads))
    print(
        f"{jar_name} against {opponent}: rounds won {win_rate}, drawn {leads.count(0)}, "
        f"mean lead {statistics.fmean(leads):+.0f} HP",
        flush=True,
    )


def sample_frames(jar_name, take_sample):
    """Play one round in this process, and return a sample for each frame.

    `take_sample` receives the jar's Java object and the seconds that the frame took.
    """
    samples = []

    class TimedAdapter(JarAdapter):
        def act(self, observation):
            start_time = perf_counter()
            keys = super().act(observation)
            samples.append(take_sample(self.java_ai, perf_counter() - start_time))
            return keys

    adapter = TimedAdapter(get_jar_path(jar_name), FIGHTINGICE_HOME / "data" / "aiData")
    settings = {"character": "ZEN", "characters": FIGHTINGICE_HOME, "rounds": 1, "seed": 0}
    play(adapter, "mcts:iterations=100", **settings)
    return samples


def read_private_field(java_object, field_name):
    field = java_object.getClass().getDeclaredField(field_name)
    field.setAccessible(True)
    return field.get(java_object)


def read_iteration_count(java_ai, elapsed_seconds):
    """Return the iterations of MctsAi's latest search, or None if it did not search this frame."""
    root_node = read_private_field(java_ai, "rootNode")
    has_searched = elapsed_seconds > 0.01 and root_node is not None
    return int(read_private_field(root_node, "games")) if has_searched else None


def report_parity(mcts_options):
    iteration_counts = list(filter(None, sample_frames("MctsAi", read_iteration_count)))
    # The first half of the round is left out, because Java's JIT compiler is still warming up.
    median_iteration_count = round(
        statistics.median(iteration_counts[len(iteration_counts) // 2 :])
    )
    print(f"MctsAi runs a median of {median_iteration_count} iterations in a search", flush=True)
    report_match(
        "MctsAi",
        ",".join([f"mcts:iterations={median_iteration_count}", *mcts_options]),
        game_count=10,
    )


def report_bridge_time():
    times_ms = sorted(sample_frames("RandomAI", lambda _, elapsed_seconds: 1000 * elapsed_seconds))
    median_ms, p99_ms = times_ms[len(times_ms) // 2], times_ms[len(times_ms) * 99 // 100]
    print(f"A frame of RandomAI: median {median_ms:.3f} ms, 99th percentile {p99_ms:.3f} ms")


def main():
    os.environ["FIGHTINGICE_HOME"] = str(FIGHTINGICE_HOME)
    subcommand, *arguments = sys.argv[2:]
    if subcommand == "table":
        for jar_name in arguments or DEFAULT_JAR_NAMES:
            report_match(jar_name, "mcts", game_count=4)
    elif subcommand == "parity":
        report_parity(arguments)
    else:
        report_bridge_time()


if __name__ == "__main__":
    main()
