"""``kumite train``."""

import json
import random
import signal
import time

import numpy as np
import pytest

from entrants import get_running_pids, list_descendants
from harness import get_refusal_code, read_json_result, wait_until
from kumite_clients.rl.checkpoint import Checkpoint

SHORT_OPTIONS = ["--hp", 30, "--rounds", 1, "--iterations", 30, "--seed", 3]


@pytest.mark.slow
def test_interrupted_run_on_one_worker_equals_an_uninterrupted_run(cli):
    command = ["train", *SHORT_OPTIONS, "--total", 300]
    result = read_json_result(cli.start(*command, "-o", "uninterrupted", "--json"))
    assert result["rounds"] == 300 and (cli.directory / result["plot"]).read_bytes()[1:4] == b"PNG"
    expected = Checkpoint.load(cli.directory / result["table"])
    lines = (cli.directory / result["csv"]).read_text().splitlines()
    assert len(lines) == 6 and lines[1] == f"60,{np.mean(expected.metadata.course.scores[:60]):.1f}"
    for signal_number in (signal.SIGKILL, signal.SIGINT):
        process = cli.start(*command, "--jobs=1")
        while "left" not in (line := process.stderr.readline()):
            assert line
        descendants = list_descendants(process.pid)
        time.sleep(random.Random(signal_number).uniform(0, 0.2))
        process.send_signal(signal_number)
        assert process.wait(60) != 0
        wait_until(lambda descendants=descendants: not get_running_pids(descendants))
    assert cli.run(*command, "--jobs=1").returncode == 0
    actual = Checkpoint.load(cli.directory / "tables" / "TIGER.npz")
    assert actual.metadata == expected.metadata
    assert all(map(np.array_equal, actual.parameters, expected.parameters, strict=True))


@pytest.fixture(scope="module")
def cli_with_table(module_cli):
    """A harness whose directory has tables/BEAR.npz, trained for two rounds."""
    assert module_cli.run("train", *SHORT_OPTIONS, "--total=2", "--character=BEAR").returncode == 0
    return module_cli


def test_resuming_with_other_settings_is_refused(cli_with_table):
    result = cli_with_table.run("train", *SHORT_OPTIONS, "--character=BEAR", "--hp=31")
    assert get_refusal_code(result) == "settings_changed" and "hp was 30" in result.stderr


def test_table_is_copied_into_the_sandbox(cli_with_table):
    player = "rl-mcts:iterations=9,table=tables/BEAR.npz"
    result = cli_with_table.run(
        "compare", player, "idle", "--character=BEAR", "--hp=9", "--max-games=2", "--json"
    )
    assert json.loads(result.stdout)["rounds_won"] == [6, 0]


@pytest.mark.parametrize(
    ("statement", "code"),
    [("1 / 0", "ai_failed"), ("time.sleep(99)", "ai_failed"), ("os._exit(3)", "host_fault")],
)
def test_opponent_failure_stops_training_and_reports_the_cause(cli, statement, code):
    opponent = cli.write_ai(f"def act(self, observation): {statement}")
    result = cli.run("train", "--against", opponent, *SHORT_OPTIONS)
    assert get_refusal_code(result) == code
    assert code == "host_fault" or "in act" in result.stderr  # The traceback.


@pytest.mark.parametrize(
    ("command_line", "code", "message_part"),
    [
        ("train mcts", "invalid_argument", "mcts:iterations=350"),
        ("train rl-mcts:save=true", "invalid_ai_option", "save="),
        ("play rl-mcts:table=none.npz idle", "not_found", "none.npz"),
        ("train -o existing.npz", "already_exists", "existing.csv"),
    ],
)
def test_invalid_arguments_are_refused_in_one_line(cli, command_line, code, message_part):
    (cli.directory / "existing.csv").touch()
    result = cli.run(*command_line.split())
    assert get_refusal_code(result) == code
    assert message_part in result.stderr and len(result.stderr.splitlines()) == 1
