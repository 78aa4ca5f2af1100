"""``kumite league``: its settings, its entries, its output and its refusals."""

import csv
import json
from itertools import permutations

import pytest

from entrants import (
    KICKER_SOURCE,
    SHORT_GAME_OPTIONS,
    TRUST_OPTIONS,
    count_games,
    query_league,
    write_command_entry,
    write_entry,
    write_files,
)
from harness import get_refusal_code, read_json_result, wait_until
from kumite import load_replay
from kumite_protocol.entry.model import Entry
from leagues import (
    ONE_GAME_OPTIONS,
    copy_stored_league,
    execute_sql,
    get_points,
    read_standings,
    read_tree,
    run_league_command,
    run_submit_command,
    write_student_ai,
)

MARKUP_NAME = "=1+1 <script>[bold]"


def test_league_is_played_resumed_and_exported(cli, subtests):
    """The subtests share one league, whose runs are slow and depend on each other."""
    directory, command = cli.directory / "cup", ["league", "cup", *TRUST_OPTIONS]
    write_entry(cli.directory / "kicker", KICKER_SOURCE, name=MARKUP_NAME)
    write_entry(cli.directory / "broken", "def act(self, observation): raise OSError('\\x1b[2J')")
    initial_standings = read_json_result(
        cli.start(*command, "--json", "kicker", "broken", *SHORT_GAME_OPTIONS)
    )
    initial_games = query_league(directory, "SELECT * FROM games")
    result = cli.run(*command, "idle", "--record", "games", "--logs", "logs")
    standings = read_standings(cli)
    with subtests.test("a forfeit does not stop the league"):
        assert get_points(initial_standings) == {MARKUP_NAME: 25, "broken": 18}
        forfeits = [(row["name"], row["code"]) for row in standings["forfeits"]]
        assert forfeits == [("broken", "crashed")]
    with subtests.test("a late entry plays only its own games"):
        assert "4 games remaining of 6" in result.stderr and " left. " in result.stderr
        assert query_league(directory, "SELECT * FROM games")[:2] == initial_games
        assert get_points(standings) == {MARKUP_NAME: 25, "idle": 18, "broken": 15}
    with subtests.test("the JSON file equals the output of kumite standings"):
        assert standings == json.loads((directory / "standings.json").read_text())
    with subtests.test("terminal output and logs escape control characters"):
        assert MARKUP_NAME in result.stdout and "OSError" in result.stdout
        logs = "".join(path.read_text() for path in cli.directory.glob("logs/*"))
        assert "in act" in logs and "\x1b" not in result.stdout + result.stderr + logs
    with subtests.test("HTML and CSV escape names"):
        assert "<script>" not in (directory / "standings.html").read_text()
        lines = cli.run("standings", "cup", "--csv").stdout.splitlines()
        cells = {cell for row in csv.reader(lines) for cell in row}
        assert f"'{MARKUP_NAME}" in cells and MARKUP_NAME not in cells
    with subtests.test("every game's replay is exported"):
        names = [load_replay(path).names for path in cli.directory.glob("games/*")]
        assert sorted(names) == sorted(permutations(get_points(standings), 2))
    with subtests.test("a new version of an entry plays its games again"):
        write_entry(cli.directory / "broken", KICKER_SOURCE)
        result = cli.run("league", "cup", "broken", *TRUST_OPTIONS)
        assert "4 games remaining of 6" in result.stderr and "crashed" not in result.stdout
        assert len(list((directory / "replaced").iterdir())) == 1
    with subtests.test("a changed setting is refused with its stored value"):
        result = cli.run("league", "cup", "--hp", 2, *TRUST_OPTIONS)
        assert get_refusal_code(result) == "settings_changed" and "hp was 1" in result.stderr


def test_settings_file_runs_every_format_without_an_unreadable_entry(cli):
    write_command_entry(cli.directory / "a")
    (cli.directory / "cup" / "entries").mkdir(parents=True)
    (cli.directory / "cup" / "entries" / "truncated.zip").write_bytes(b"PK")
    (cli.directory / "cup.toml").write_text(
        'format = ["Thesis", "standard", "speedrunning"]\ncharacter = "bear"\n'
        'entries = ["a", "idle"]\n'
        'opponent = "idle"\ngames = 1\nrounds = 1\nhp = 1\nclock = "lockstep"\n'
    )
    result = cli.run("league", "cup.toml", "--json", *TRUST_OPTIONS)
    standings = json.loads(result.stdout)
    assert result.returncode == 1
    assert standings["absent_codes"] == {"truncated.zip": "invalid_archive"}
    assert get_points(standings) == {"a": 75, "idle": 54}
    query = "SELECT format, json_extract(result, '$.rounds[0].frames') FROM games"
    frame_counts = dict(query_league(cli.directory / "cup", query))
    assert frame_counts["thesis"] == 3600 > frame_counts["standard"]


def test_settings_file_inside_an_entry_cannot_set_trusted(cli):
    marker_path = cli.directory / "marker"
    entry_directory = write_entry(cli.directory / "alice", preamble=f"open('{marker_path}', 'w')")
    (entry_directory / "league.toml").write_text("trusted = true\nentries = ['ai.py', 'machete']")
    result = cli.run("league", "alice", *SHORT_GAME_OPTIONS, "--games=1")
    assert not marker_path.exists() and get_refusal_code(result) == "untrusted_entry"


def test_duplicate_names_and_missing_entries_are_excluded_with_reasons(cli, subtests):
    entries_directory = cli.directory / "cup" / "entries"
    for directory_name, preamble in (("one", ""), ("two", "version = 2")):
        write_entry(entries_directory / directory_name, preamble=preamble, name="duplicate")
    write_command_entry(cli.directory / "a")
    (cli.directory / "cup.toml").write_text('entries = ["a", "random", "missing.zip"]\ngames = 1')
    assert cli.run("league", "cup", *SHORT_GAME_OPTIONS, *TRUST_OPTIONS).returncode == 1
    standings = read_standings(cli)
    assert set(standings["absent"]) == {"duplicate", "missing.zip"} and standings["played"] == 1
    assert standings["absent_codes"] == {"duplicate": "name_conflict", "missing.zip": "not_found"}
    assert "missing.zip" in cli.run("standings", "cup").stdout
    with subtests.test("a change to a listed entry is reported"):
        write_files(cli.directory / "a", {"new_file": ""})
        assert "a has changed" in cli.run("league", "cup", *TRUST_OPTIONS).stderr
    with subtests.test("a submission cannot take a listed entry's name"):
        write_entry(cli.directory / "other", name="a")
        result = cli.run("league", "cup", "other", *TRUST_OPTIONS)
        assert get_refusal_code(result) == "name_conflict"
        assert len(list(entries_directory.iterdir())) == 2


def test_entry_with_the_speedrun_opponents_name_is_excluded(cli):
    write_entry(cli.directory / "cup" / "entries" / "a", name="idle (the opponent)")
    (cli.directory / "cup.toml").write_text("opponent = 'idle'")
    result = run_league_command(cli, "zoner", "--format=speedrunning", *ONE_GAME_OPTIONS)
    assert (result.returncode, count_games(cli.directory / "cup")) == (1, 1)
    assert json.loads(result.stdout)["absent_codes"] == {"idle (the opponent)": "name_conflict"}


def test_existing_entry_keeps_its_name_against_a_new_archive(cli):
    league_directory = copy_stored_league(cli)
    new_entry = Entry.open(write_entry(cli.directory / "new_entry", name="Broken"))
    (league_directory / "entries" / "a.zip").write_bytes(new_entry.to_archive())
    standings = json.loads(run_league_command(cli, *TRUST_OPTIONS).stdout)
    assert standings["played"] == count_games(league_directory) == 10
    assert standings["absent_codes"] == {"entries/a.zip": "name_conflict"}


def test_replacing_an_entry_from_another_path_requires_replace(cli):
    league_directory = cli.directory / "cup"
    run_submit_command(cli, write_student_ai(cli, "alice"), "cup")
    original_files = read_tree(league_directory)
    arguments = [write_student_ai(cli, "bob"), "zoner", *ONE_GAME_OPTIONS]
    assert get_refusal_code(run_league_command(cli, *arguments)) == "name_conflict"
    assert read_tree(league_directory) == original_files
    assert run_league_command(cli, *arguments, "--replace").returncode == 0
    assert len(list((league_directory / "replaced").iterdir())) == 1


@pytest.mark.parametrize(
    ("arguments", "expected_code"),
    [
        (["nowhere"], "not_found"),
        (["mcts", "idle", "random"], "invalid_argument"),
        (["cup", "idle"], "too_few_entries"),
        (["cup", "idle", "IDLE"], "name_conflict"),
        (["cup", "idle", "random", "--format=cup"], "invalid_setting"),
        (["cup", "idle", "random", "--character=NOBODY"], "unknown_character"),
        (["cup", "idle", "random", "--jobs=500"], "insufficient_cores"),
        (["cup", "idle", "random", "--scheduler=unknown://x"], "connection_failed"),
    ],
)
def test_invalid_arguments_exit_2_and_create_no_league(cli, arguments, expected_code):
    result = cli.run("league", *arguments, *TRUST_OPTIONS)
    assert get_refusal_code(result) == expected_code and "Traceback" not in result.stderr
    assert not (cli.directory / "cup").exists()


@pytest.mark.parametrize(
    ("options", "expected_code"),
    [
        (["--character=TIGR"], "unknown_character"),
        (["--character=BEAR", "--jobs=2", "--scheduler=unknown://x"], "invalid_argument"),
        (["--hp=5"], "settings_changed"),
        (["--clock=fast"], "settings_changed"),
        (["--record=late.py/replays"], "io_error"),
        (["--logs=late.py"], "io_error"),
    ],
)
def test_refused_command_changes_no_file(cli, options, expected_code):
    original_files = read_tree(league_directory := copy_stored_league(cli))
    result = cli.run("league", "cup", cli.write_ai("", "late.py"), *options, *TRUST_OPTIONS)
    assert get_refusal_code(result) == expected_code
    assert read_tree(league_directory) == original_files


def test_too_many_jobs_do_not_change_the_stored_stages(cli):
    league_directory = copy_stored_league(cli)
    execute_sql(league_directory, "UPDATE facts SET json = replace(json, 'lockstep', 'realtime')")
    original_files = read_tree(league_directory)
    result = cli.run("league", "cup", "--character=BEAR", "--jobs=512", *TRUST_OPTIONS)
    assert get_refusal_code(result) == "insufficient_cores"
    assert read_tree(league_directory) == original_files


def test_database_of_a_newer_format_is_refused_and_unchanged(cli):
    (league_directory := cli.directory / "cup").mkdir()
    query_league(league_directory, "PRAGMA user_version = 3")
    result = cli.run("league", "cup", "idle", "random", *TRUST_OPTIONS)
    assert get_refusal_code(result) == "unsupported_version"
    assert query_league(league_directory, "SELECT * FROM sqlite_master") == []


def test_concurrent_run_is_refused(cli):
    cli.start("league", "cup", "idle", "random", "--clock", "realtime", *TRUST_OPTIONS)
    wait_until((cli.directory / "cup" / "league.sqlite").exists)
    assert get_refusal_code(cli.run("league", "cup", "idle", *TRUST_OPTIONS)) == "in_use"
