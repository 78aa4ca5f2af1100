"""``kumite tune``."""

import json
import re

import pytest

from entrants import KICKER_SOURCE
from harness import get_refusal_code, read_json_result

SHORT_OPTIONS = ["--hp", 30, "--rounds", 1, "--iterations", 30, "--seed", 3]
TUNABLE_AI_SOURCE = """
def __init__(self, reach: int = 600, is_defensive: bool = False):
    self.reach = reach
def act(self, observation):
    print(end="")
    if observation.can_act:
        return Action.STAND_B if observation.distance < self.reach else Action.FORWARD_WALK
"""


@pytest.mark.slow
def test_resumed_study_finds_a_better_option(cli):
    command = ["tune", cli.write_ai(TUNABLE_AI_SOURCE), "--against=idle", "--each=2", "--json"]
    command += [*SHORT_OPTIONS, "--vary", "reach=50..400", "--study", "study.log"]
    cli.run(*command, "--trials", 4)
    process_result = cli.run(*command, "--trials", 12)
    result = json.loads(process_result.stdout)
    assert result["trials"] == 12 and process_result.stderr.count("Score") == 8
    assert (result["as_given"]["idle"]["won"], result["tuned"]["idle"]["won"]) == (0, 8)
    assert cli.play_match(result["best"], "idle", "--hp", 1)["games"][0]["winner"] == 1
    refusal = cli.run(*command, "--vary", "is_defensive")
    assert get_refusal_code(refusal) == "settings_changed" and "--vary was" in refusal.stderr


def test_study_continues_after_crashing_trials_and_a_truncated_journal(cli):
    ai_name = cli.write_ai("def __init__(self, divisor: int = 1): 1 / divisor" + KICKER_SOURCE)
    command = ["tune", ai_name, "--vary=divisor=0,1", "--against=idle", "--each=1", "--study=log"]
    command += SHORT_OPTIONS
    assert "Score 0: my_ai.py:divisor=0" in cli.run(*command, "--trials=8").stderr
    study_path = cli.directory / "log"
    study_path.write_bytes(study_path.read_bytes()[:-20])
    output = cli.run(*command, "--trials=9").stdout
    assert "Best of 9 trials: my_ai.py:divisor=1" in output
    assert re.search(r"^Options +Won +Drawn +Lost ", output, re.MULTILINE)


def test_default_search_space_skips_set_and_untuned_options(cli):
    options = ["--trials", 3, "--each", 1, "--against", "idle", "--json", *SHORT_OPTIONS]
    best_name = read_json_result(cli.start("tune", "rl-mcts:depth=1", *options))["best"]
    assert "adapt=" in best_name and "depth=1," in best_name and "save" not in best_name


@pytest.mark.parametrize(
    ("command_line", "code", "message_part"),
    [
        ("tune machete", "invalid_ai_option", "--vary"),
        ("tune mcts --vary speed", "invalid_ai_option", '"speed"'),
        ("tune mcts --vary depth=1..99", "invalid_ai_option", "16"),
        ("tune mcts --vary depth=3..1", "invalid_ai_option", "3..1"),
        ("tune mcts --study my_ai.py", "invalid_file", "my_ai.py"),
    ],
)
def test_invalid_arguments_are_refused_in_one_line(cli, command_line, code, message_part):
    cli.write_ai(KICKER_SOURCE)
    result = cli.run(*command_line.split())
    assert get_refusal_code(result) == code
    assert message_part in result.stderr and len(result.stderr.splitlines()) == 1
