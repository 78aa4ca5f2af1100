"""`rl-mcts:table=PATH`, where the directory or the file has no table for the character."""

import shutil

import pytest

from harness import expect_refusal, get_refusal_code
from kumite import play
from kumite_clients.rl.checkpoint import BUNDLED_TABLE_DIRECTORY


@pytest.fixture
def table_directory(tmp_path):
    """A directory with a table for TIGER only."""
    (directory := tmp_path / "tables").mkdir()
    shutil.copy(BUNDLED_TABLE_DIRECTORY / "TIGER.npz", directory)
    return directory


def play_as_bear(options):
    play(f"rl-mcts:iterations=10,{options}", "machete", character="BEAR", hp=1, rounds=1, seed=0)


def test_missing_table_raises_not_found(table_directory):
    with expect_refusal("not_found", "BEAR"):
        play_as_bear(f"table={table_directory}")


@pytest.mark.parametrize("command", ["play", "compare"])
def test_command_reports_the_missing_table_before_any_game(cli, table_directory, command):
    process = cli.run(command, "rl-mcts:table=tables", "machete", "--character=BEAR", "--hp=1")
    assert get_refusal_code(process) == "not_found"


def test_table_file_of_another_character_names_both_characters(cli, table_directory):
    process = cli.run("play", "rl-mcts:table=tables/TIGER.npz", "machete", "--character=BEAR")
    assert get_refusal_code(process) == "settings_changed"
    assert "TIGER.npz is a table for TIGER" in process.stderr
    assert "this game's BEAR" in process.stderr
    assert "resume" not in process.stderr


def test_save_option_creates_the_missing_table(table_directory):
    play_as_bear(f"table={table_directory},save=true")
    assert (table_directory / "BEAR.npz").is_file()
