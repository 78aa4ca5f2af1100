"""Files that d44ccb1 wrote still open, and its league and its study resume."""

import json

import pytest

from entrants import TRUST_OPTIONS, query_league
from harness import TIGER, expect_refusal, read_json_result
from kumite import load_replay, play
from kumite_clients.rl.checkpoint import CheckpointStore
from kumite_protocol.entry.file_tree import read_archive
from kumite_protocol.entry.model import Entry
from kumite_server.league.database import open_database
from leagues import (
    STORED_DIRECTORY,
    copy_stored_league,
    execute_sql,
    get_points,
    read_standings,
    read_tree,
)

GAME_COLUMNS = "id, format, character, p1, p2, repeat, result, timing, lagged"


def select_fields(actual, expected):
    """Return `actual` with only the keys that `expected` has, at every depth."""
    if isinstance(expected, dict):
        return {key: select_fields(actual[key], value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [select_fields(*pair) for pair in zip(actual, expected, strict=True)]
    return actual


def test_stored_replay_verifies():
    replay = load_replay(STORED_DIRECTORY / "replay.kumite")
    replay.verify()
    assert replay.names == ("machete", "zoner")
    assert [len(recorded_round.keys) for recorded_round in replay.rounds] == [349]


def test_stored_table_plays():
    assert (
        CheckpointStore(STORED_DIRECTORY / "table.npz").find_checkpoint(TIGER).metadata.rounds == 2
    )
    ai_name = f"rl-mcts:iterations=10,table={STORED_DIRECTORY / 'table.npz'}"
    assert play(ai_name, "idle", hp=20, rounds=1, seed=1).games[0].winner == 1


def test_stored_archive_keeps_its_files_and_its_digest():
    entry = Entry.open(STORED_DIRECTORY / "saver.zip")
    assert (entry.name, set(entry.files)) == ("saver", {"ai.py", "kumite.toml"})
    assert entry.digest == "005aa72c6b3e7353df5535af6b793067"


def test_stored_study_resumes(cli):
    pytest.importorskip("optuna")
    study_path = (STORED_DIRECTORY / "study.log").copy_into(cli.directory)
    options = "--vary depth=1,2,3 --against idle --each 1 --iterations 10 --hp 20 --rounds 1"
    options += " --seed 1 --jobs 1 --trials 3 --study study.log --json"
    read_json_result(cli.start("tune", "mcts", *options.split()))
    assert study_path.read_bytes().startswith((STORED_DIRECTORY / "study.log").read_bytes())
    operations = map(json.loads, study_path.read_text().splitlines())
    assert [operation["trial_id"] for operation in operations if "values" in operation] == [0, 1, 2]


def test_standings_of_a_stored_league_are_unchanged_and_write_nothing(cli):
    league_directory = copy_stored_league(cli)
    for path in (league_directory / "league.sqlite", league_directory):
        path.chmod(0o555)
    original_files = read_tree(league_directory)
    expected = json.loads((STORED_DIRECTORY / "league-standings.json").read_text()) | {
        "title": "cup"
    }
    standings = read_standings(cli)
    league_directory.chmod(0o755)
    assert select_fields(standings, expected) == expected
    assert {row["code"] for row in standings["forfeits"]} == {"unknown"}
    assert read_tree(league_directory) == original_files


def test_stored_league_resumes_with_its_games_saved_data_and_shared_points(cli):
    league_directory = copy_stored_league(cli)
    # d44ccb1 counted this file in the entry's digest.
    (league_directory / "entries" / "broken" / ".gitignore").write_text("notes.txt\n")
    stored_games = query_league(league_directory, f"SELECT {GAME_COLUMNS} FROM games")
    standings = read_json_result(
        cli.start("league", "cup", "--json", "--record", "replays", *TRUST_OPTIONS)
    )

    assert query_league(league_directory, "PRAGMA user_version") == [(2,)]
    assert query_league(league_directory, f"SELECT {GAME_COLUMNS} FROM games")[:-1] == stored_games
    assert (standings["played"], standings["planned"]) == (10, 10)
    expected_points = {"zoner": 25, "idle": 16.5, "saver": 16.5, "broken": 11, "faulty": 11}
    assert get_points(standings) == expected_points
    ((archive,),) = query_league(league_directory, "SELECT archive FROM folders")
    assert len(read_archive(archive, "saver")["count"].contents) == 4
    assert len([load_replay(path) for path in (cli.directory / "replays").iterdir()]) == 10
    assert read_standings(cli) == standings


def test_failed_migration_leaves_the_league_in_format_1(cli):
    league_directory = copy_stored_league(cli)
    # The last statement that copies rows then fails.
    execute_sql(league_directory, "ALTER TABLE folders ADD COLUMN extra")
    schema = query_league(league_directory, "SELECT sql FROM sqlite_master")
    with expect_refusal("invalid_file"), open_database(league_directory / "league.sqlite"):
        pass
    assert query_league(league_directory, "SELECT sql FROM sqlite_master") == schema
    assert query_league(league_directory, "PRAGMA user_version") == [(1,)]
