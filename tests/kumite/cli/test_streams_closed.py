"""Commands work when their standard streams are closed."""

import json

from harness import KUMITE_COMMAND, PROJECT_ROOT, TIMEOUT_SECONDS

REPLAY_PATH = PROJECT_ROOT / "tests" / "stored" / "replay.kumite"


def run_with_redirection(cli, redirection, *arguments):
    """Return the exit status, standard output and standard error under a shell `redirection`."""
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *KUMITE_COMMAND, *arguments]
    process = cli.spawn_process(command)
    stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    return process.returncode, stdout, stderr


def test_standings_succeeds_with_closed_stdout(cli):
    options = ("--character=TIGER", "--hp=1", "--rounds=1", "--clock=lockstep", "--trusted")
    league_process = cli.run("league", "cup", "idle", "machete", *options)
    assert league_process.returncode == 0, league_process.stderr
    assert run_with_redirection(cli, ">&-", "standings", "cup", "--csv") == (0, "", "")


def test_replay_export_succeeds_with_closed_stdout(cli):
    assert run_with_redirection(cli, ">&-", "replay", "export", REPLAY_PATH) == (0, "", "")


def test_error_is_not_written_to_stdout_when_stderr_is_closed(cli):
    assert run_with_redirection(cli, "2>&-", "replay", "summary", "missing") == (2, "", "")


def test_play_records_replay_with_all_streams_closed(cli):
    arguments = ("play", "machete", "idle", "--hp=1", "--rounds=1", "--record=games")
    assert run_with_redirection(cli, "<&- >&- 2>&-", *arguments)[0] == 0
    (replay_path,) = (cli.directory / "games").iterdir()
    summary = json.loads(cli.run("replay", "summary", replay_path, "--json").stdout)
    assert summary["forfeit"] is None and summary["rounds"][0]["hp"] == [1, 0]
