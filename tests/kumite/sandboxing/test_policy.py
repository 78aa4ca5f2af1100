"""An archive, or anything in a league's entries, runs in a sandbox under every command."""

import os
import sys

import pytest

from entrants import needs_sandbox, write_command_entry
from harness import TIMEOUT_SECONDS, get_refusal_code, read_json_result
from untrusted_entries import (
    GAME_OPTIONS,
    IMPORT_MESSAGE,
    LOCKSTEP_OPTIONS,
    PLAY_ARGUMENTS,
    build_marker_source,
    write_untrusted_archive,
    write_untrusted_entry,
)

TUNE_OPTIONS = ["--trials=1", "--each=1", "--jobs=1", "--against=idle", *GAME_OPTIONS]
TRAIN_OPTIONS = ["--total=1", "--iterations=5", "--jobs=1", *GAME_OPTIONS]
ARGUMENTS_BY_CASE = {
    "play": PLAY_ARGUMENTS,
    "play_league_entry": ["play", "idle", "cup/entries/untrusted", *LOCKSTEP_OPTIONS],
    "tune": ["tune", "untrusted.zip", *TUNE_OPTIONS],
    "train": ["train", "--against=untrusted.zip", *TRAIN_OPTIONS],
}


@pytest.fixture
def hide_bubblewrap(cli, monkeypatch):
    monkeypatch.setenv("PATH", os.fspath(cli.directory))


@needs_sandbox
@pytest.mark.parametrize("case_name", ARGUMENTS_BY_CASE)
def test_command_runs_entry_in_sandbox(cli, case_name):
    marker_path = write_untrusted_entry(cli)
    process = cli.run(*ARGUMENTS_BY_CASE[case_name])
    assert process.returncode == 0, process.stderr
    assert IMPORT_MESSAGE in process.stdout + process.stderr
    assert not marker_path.exists()


@needs_sandbox
@pytest.mark.parametrize("runtime", ["python", "command"])
def test_join_runs_entry_in_sandbox(cli, runtime):
    marker_path = write_untrusted_entry(cli)
    if runtime == "command":
        script = build_marker_source(cli) + "play(connect(), TOKEN)"
        write_untrusted_archive(cli, write_command_entry(cli.directory / "raw", script))
    server = cli.start_server("--hp=1")
    client = cli.start_join("untrusted.zip", "--seat=2")
    cli.connect_to_seat(1).play_to_end()
    (game,) = read_json_result(server)["games"]
    assert (game["winner"], game["forfeit"], client.wait(TIMEOUT_SECONDS)) == (2, None, 0)
    assert not marker_path.exists()


@needs_sandbox
def test_play_function_runs_entry_in_sandbox(cli):
    marker_path = write_untrusted_entry(cli)
    script = "import kumite; print(kumite.play('untrusted.zip', 'idle', hp=1).games[0].winner)"
    process = cli.spawn_process([sys.executable, "-c", script])
    assert process.communicate(timeout=TIMEOUT_SECONDS)[0].splitlines()[-1] == "1"
    assert not marker_path.exists()


@pytest.mark.parametrize(
    "arguments",
    [
        *ARGUMENTS_BY_CASE.values(),
        ["warm", "untrusted.zip"],
        ["join", "untrusted.zip", "--wait=0"],
        ["check", "untrusted.zip"],
        ["compare", "untrusted.zip", "idle", "--max-games=2", *LOCKSTEP_OPTIONS],
    ],
    ids=lambda arguments: arguments[0],
)
def test_command_refuses_entry_without_sandbox(cli, hide_bubblewrap, arguments):
    marker_path = write_untrusted_entry(cli)
    process = cli.run(*arguments)
    assert not marker_path.exists()
    assert get_refusal_code(process) == "sandbox_unavailable"


@pytest.mark.parametrize("case_name", ["play", "train"])
def test_trusted_option_runs_entry_with_user_permissions(cli, hide_bubblewrap, case_name):
    marker_path = write_untrusted_entry(cli)
    assert cli.run(*ARGUMENTS_BY_CASE[case_name], "--trusted").returncode == 0
    assert marker_path.exists()


def test_debug_option_refuses_untrusted_entry(cli):
    marker_path = write_untrusted_entry(cli)
    process = cli.run("play", "untrusted.zip", "idle", "--debug", *GAME_OPTIONS)
    assert get_refusal_code(process) in ("untrusted_entry", "sandbox_unavailable")
    assert not marker_path.exists()
