"""``kumite standings``, and the standings files that ``kumite league`` writes."""

import json
import os

from entrants import write_entry
from kumite_protocol.entry.model import Entry
from leagues import (
    ONE_GAME_OPTIONS,
    copy_stored_league,
    execute_sql,
    read_standings,
    run_league_command,
)


def test_published_files_contain_no_absolute_path_or_exception_message(cli):
    league_directory = cli.directory / "cup"
    entries_directory = league_directory / "entries"
    write_entry(
        entries_directory / "leaker", "def act(self, observation): raise KeyError('withheld data')"
    )
    (entries_directory / "empty.zip").write_bytes(b"PK\x05\x06" + bytes(18))
    (entries_directory / os.fsdecode(b"\xff.zip")).write_bytes(b"PK")
    missing_path = cli.directory / "missing.zip"
    (league_directory / "league.toml").write_text(f"entries = ['idle', '{missing_path}']")
    assert run_league_command(cli, *ONE_GAME_OPTIONS).returncode == 1
    for suffix in ("html", "json", "csv"):
        text = (league_directory / f"standings.{suffix}").read_text()
        assert cli.directory.name not in text and "withheld data" not in text
    assert set(read_standings(cli)["absent"]) == {"empty.zip", "missing.zip", r"\udcff.zip"}


def test_paths_stored_in_format_1_are_not_published(cli):
    league_directory = copy_stored_league(cli)
    reasons = {"x.zip": "/home/Jane Doe/cup/entries/x.zip needs one kumite.toml"}
    execute_sql(league_directory, "REPLACE INTO facts VALUES ('absent', ?)", json.dumps(reasons))
    execute_sql(
        league_directory,
        "UPDATE games SET result = replace(result, 'expected', '/home/Jane Doe/a.py')",
    )
    standings = read_standings(cli)
    assert "Jane" not in json.dumps(standings)
    assert standings["absent"] == {"x.zip": "x.zip needs one kumite.toml"}


def test_games_of_a_replaced_entry_do_not_count(cli):
    (archive_path,) = copy_stored_league(cli).glob("entries/saver-*.zip")
    archive_path.write_bytes(Entry.open(write_entry(cli.directory / "saver")).to_archive())
    standings = read_standings(cli)
    assert (standings["played"], standings["planned"]) == (6, 10)
