"""Measures `sensei` at 400 HP, over sockets, with deadlines and with alternating sides.

python benchmarks/sensei.py ours                       Against machete, mcts and rl-mcts
python benchmarks/sensei.py champions FIGHTINGICE OLD  OLD is a directory of the 2019 characters
python benchmarks/sensei.py {mctsai,speedrun,unseen} FIGHTINGICE
python benchmarks/sensei.py levels                     Each level against machete, in-process
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from kumite import find_character, play
from kumite_clients.training.evaluation import format_win_rate
from kumite_engine.characters.parser import MOTION_FILE, SETTING_FILE, format_character
from kumite_engine.characters.registry import BUILT_IN_NAMES
from kumite_server.standings.stage_scoring import NON_WIN_PENALTY_SECONDS

FIGHTINGICE_CHARACTERS = ("ZEN", "GARNET", "LUD")
MUTATED_FIELD_NAMES = (
    *("speed_x", "startup", "hit_damage"),
    *("start_energy", "impact_x", "projectile_speed_x"),
)


class RoundSample(NamedTuple):
    """The result of one round, from `sensei`'s side."""

    opponent: str
    character: str
    character_set: str
    hp_lead: int
    frame_count: int
    late_frame_counts: list[int]

    @property
    def is_valid(self):
        """Whether the opponent was late on fewer than 10% of the frames."""
        return self.late_frame_counts[1] < self.frame_count / 10


def play_rounds(player, opponent, character, character_directory, game_count, *options):
    """Run ``kumite play``, and yield a `RoundSample` for each round."""
    command = [
        *(sys.executable, "-m", "kumite", "play", player, opponent, "--json", *options),
        *(f"--games={game_count}", f"--character={character}"),
        f"--characters={character_directory}",
    ]
    process = subprocess.run(command, capture_output=True, check=True)
    labels = Path(opponent).stem, character, Path(character_directory).name
    for game in json.loads(process.stdout)["games"]:
        assert game["forfeit"] is None, game
        for round_result in game["rounds"]:
            hp_lead = round_result["hp"][0] - round_result["hp"][1]
            sample = RoundSample(*labels, hp_lead, round_result["frames"], round_result["late"])
            print(sample, file=sys.stderr, flush=True)
            yield sample


def play_java_opponents(
    jar_names, directories, game_count, player="sensei", characters=FIGHTINGICE_CHARACTERS
):
    """Yield the rounds against each jar. The first of `directories` is FightingICE's."""
    fightingice_option = f"--fightingice={directories[0]}"
    for jar_name, directory, character in product(jar_names, directories, characters):
        jar_path = str(Path(directories[0], "data", "ai", f"{jar_name}.jar"))
        arguments = (player, jar_path, character, directory)
        samples = list(play_rounds(*arguments, game_count, fightingice_option))
        for _ in range(3):  # Extra games replace invalid rounds.
            if sum(sample.is_valid for sample in samples) < 3 * game_count:
                samples += play_rounds(*arguments, 2, fightingice_option)
        yield from samples


def write_mutated_character(name, directory, seed):
    """Write a copy of a character with each attack changed by up to 40%, and return its name."""
    rng, character = random.Random(seed), find_character(name)
    moves = []
    for move in character.moves:
        mutated_fields = {
            field: round(getattr(move, field) * rng.uniform(0.6, 1.4))
            for field in MUTATED_FIELD_NAMES
        }
        moves.append(replace(move, **mutated_fields) if move.hit_damage else move)
    output_directory = directory / f"MUTATED_{name}"
    output_directory.mkdir()
    file_contents = format_character(replace(character, moves=tuple(moves)))
    for file_name, file_text in zip((MOTION_FILE, SETTING_FILE), file_contents, strict=True):
        (output_directory / file_name).write_text(file_text)
    return output_directory.name


def play_built_in_opponents():
    """Yield the rounds against built-in AIs, on the built-in characters and two mutated ones."""
    with tempfile.TemporaryDirectory() as directory:
        mutated_names = [
            write_mutated_character(name, Path(directory), seed=1) for name in ("TIGER", "BEAR")
        ]
        for opponent in ("machete", "mcts", "rl-mcts"):
            for character in (*BUILT_IN_NAMES, *mutated_names):
                yield from play_rounds("sensei", opponent, character, directory, 2)


def print_summary(label, samples):
    win_count = sum(sample.hp_lead > 0 for sample in samples)
    mean_lead = statistics.fmean(sample.hp_lead for sample in samples)
    durations = [
        sample.frame_count / 60 if sample.hp_lead > 0 else NON_WIN_PENALTY_SECONDS
        for sample in samples
    ]
    margin_seconds = 1.96 * statistics.stdev(durations) / len(durations) ** 0.5
    frame_count = sum(sample.frame_count for sample in samples)
    late_frame_count = sum(sample.late_frame_counts[0] for sample in samples)
    print(
        f"{label:<14}won {format_win_rate(win_count, len(samples))}, "
        f"mean lead {mean_lead:+.0f} HP, "
        f"mean duration {statistics.fmean(durations):.1f} ± {margin_seconds:.1f} s, "
        f"late on {late_frame_count} of {frame_count:,} frames"
    )


def print_level_results():
    for level in range(1, 11):
        result = play(f"sensei:level={level},iterations=500", "machete", games=10, seed=0)
        win_count = sum(game.rounds_won[0] for game in result.games)
        print(f"level {level:>2}: won {format_win_rate(win_count, 30)}")


def print_task_results(task, directories):
    sample_generators = {
        "ours": play_built_in_opponents(),
        "champions": play_java_opponents(["Thunder", "ReiwaThunder", "Toothless"], directories, 2),
        "mctsai": play_java_opponents(["MctsAi"], directories, 4),
        "speedrun": play_java_opponents(
            ["MctsAi"], directories, 8, "sensei:objective=speedrun", ["ZEN"]
        ),
        "unseen": play_java_opponents(["JayBot_GM", "FalzAI"], directories, 2),
    }
    samples = list(sample_generators[task])
    valid_samples = [sample for sample in samples if sample.is_valid]
    excluded_win_count = sum(sample.hp_lead > 0 for sample in samples if not sample.is_valid)
    print(
        f"Excluded {len(samples) - len(valid_samples)} rounds ({excluded_win_count} won) "
        "in which the opponent was late on 10% of the frames or more"
    )
    print_summary("all", valid_samples)
    for field in ("opponent", "character", *(["character_set"] if len(directories) > 1 else [])):
        samples_by_label = {}
        for sample in valid_samples:
            samples_by_label.setdefault(getattr(sample, field), []).append(sample)
        for label, group_samples in samples_by_label.items():
            print_summary(label, group_samples)


if __name__ == "__main__":
    if sys.argv[1] == "levels":
        print_level_results()
    else:
        print_task_results(sys.argv[1], sys.argv[2:])
