"""What every command shares: refusals, help and the logging options."""

import re
import sys

import pytest
import typer

from harness import TIMEOUT_SECONDS, get_refusal_code
from kumite.cli import add_logging_options, app

#: For each command line, the refusal's code and the invalid value that its message names.
INVALID_COMMANDS = {
    "play machete": ("invalid_argument", "p2"),
    "play mcst idle": ("unknown_ai", "mcst"),
    "play absent.py idle": ("not_found", "absent.py"),
    "play empty.py idle": ("invalid_ai", "empty.py"),
    "play my_ai.py:depth=3 idle": ("invalid_ai_option", "depth"),
    "play mcts:iteration=3 idle": ("invalid_ai_option", '"iteration"'),
    "play mcts:iterations=0 idle": ("invalid_ai_option", "iterations=0"),
    "play mcts:350 idle": ("invalid_ai_spec", "350"),
    "play idle idle --character RYU": ("unknown_character", "RYU"),
    "play idle idle --character a,b,c": ("invalid_argument", "3"),
    "play idle idle --characters absent": ("not_found", "absent"),
    "play idle idle --hp 0": ("invalid_argument", "hp"),
    "play idle idle --hp 5 --timed": ("invalid_argument", "hp=5"),
    "play idle idle --clock slow": ("invalid_argument", "slow"),
    "play idle idle --debug --clock fast": ("invalid_argument", "--debug"),
    "play idle idle --wait nan": ("invalid_argument", "--wait"),
    "play human mcts": ("invalid_argument", "human"),
    "play idle idle --record empty.py": ("io_error", "empty.py"),
    "replay verify absent.kumite": ("not_found", "absent.kumite"),
    "replay export absent.kumite -o a.png": ("invalid_argument", "a.png"),
    "join idle --seat 3": ("invalid_argument", "--seat"),
    "characters show \x1b[31m": ("unknown_character", r'"\x1b[31m"'),
    "dance": ("invalid_argument", "dance"),
}
TRAIN_ARGUMENTS = [
    *("train", "--total=1", "--against=idle", "--iterations=9"),
    *("--jobs=1", "--hp=9", "--rounds=1"),
]


@pytest.mark.parametrize("command_line", INVALID_COMMANDS)
def test_invalid_arguments_exit_2_with_one_line(cli, command_line):
    (cli.directory / "empty.py").touch()
    cli.write_ai("")
    result = cli.run(*command_line.split())
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    expected_code, invalid_value = INVALID_COMMANDS[command_line]
    assert get_refusal_code(result) == expected_code and invalid_value in line


def test_help_imports_no_large_library(cli):
    process = cli.spawn_process([sys.executable, "-X", "importtime", "-m", "kumite", "--help"])
    output, import_log = process.communicate(timeout=TIMEOUT_SECONDS)
    assert "play" in output and "typer" in import_log
    assert not re.search(r"\| +(numba|numpy|zmq)$", import_log, re.MULTILINE)


def test_help_names_the_supported_fightingice_versions(cli):
    help_text = " ".join(cli.run("--help").stdout.split())
    assert "FightingICE 4.5 to 7.0" in help_text and "FightingICE 7 " in help_text


def test_every_command_has_the_logging_options():
    commands = [add_logging_options(typer.main.get_command(app))]
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        assert {"verbose", "quiet"} <= {option.name for option in command.params}, command.name
    assert len(commands) > 25


def test_quiet_hides_progress(cli):
    default_result = cli.run(*TRAIN_ARGUMENTS, "-o", "default")
    quiet_result = cli.run(*TRAIN_ARGUMENTS, "-o", "quiet", "--quiet")
    assert (default_result.returncode, quiet_result.returncode) == (0, 0)
    assert "1/1" in default_result.stderr and quiet_result.stderr == ""


def test_quiet_does_not_hide_a_refusal(cli):
    assert get_refusal_code(cli.run("--quiet", "play", "mcst", "idle")) == "unknown_ai"


def test_verbose_logs_debug_messages(cli):
    arguments = ["play", "machete", "idle", "--hp=1", "--rounds=1"]
    assert cli.run(*arguments).stderr == ""
    assert cli.run(*arguments, "--verbose").stderr != ""
