"""Tuning and training neither change an AI's saved data nor time it out during a suspension."""

import pytest

from entrants import KICKER_SOURCE, write_entry, write_files
from harness import read_json_result
from suspension import WAIT_FOR_RESUME_SOURCE, suspend_process_tree

GAME_OPTIONS = ["--hp=1", "--rounds=1", "--jobs=1"]
TUNE_OPTIONS = ["--trials=1", "--each=1", "--against=idle", *GAME_OPTIONS]
TRAIN_OPTIONS = ["--total=1", "--iterations=5", *GAME_OPTIONS]
OVERWRITES_WEIGHTS_SOURCE = """
def __init__(self, reach: int = 100):
    assert (self.folder / "weights").read_text() == "trained"
def game_end(self, result):
    (self.folder / "weights").write_text("overwritten")
"""
WAITS_AT_ROUND_START_SOURCE = """
def __init__(self, reach: int = 100): pass
def round_start(self, number): wait_for_resume()
"""


def test_tune_leaves_saved_data_of_file_unchanged(cli):
    write_files(cli.directory, {"my_ai.data/weights": "trained"})
    ai_name = cli.write_ai(KICKER_SOURCE + OVERWRITES_WEIGHTS_SOURCE)
    process = cli.run("tune", ai_name, *TUNE_OPTIONS)
    assert (cli.directory / "my_ai.data" / "weights").read_text() == "trained"
    assert process.returncode == 0, process.stderr


def test_train_leaves_saved_data_of_opponent_unchanged(cli):
    entry_directory = write_entry(
        cli.directory / "bot",
        KICKER_SOURCE + OVERWRITES_WEIGHTS_SOURCE,
        files={"saved/weights": "trained"},
    )
    process = cli.run("train", "--against=bot", *TRAIN_OPTIONS)
    assert (entry_directory / "saved" / "weights").read_text() == "trained"
    assert process.returncode == 0, process.stderr


def test_train_leaves_table_of_built_in_opponent_unchanged(cli):
    (table_directory := cli.directory / "opponent_tables").mkdir()
    process = cli.run("train", "--against=rl-mcts:table=opponent_tables,save=true", *TRAIN_OPTIONS)
    assert process.returncode == 0, process.stderr
    assert list(table_directory.iterdir()) == []


@pytest.mark.parametrize("command", ["tune", "train"])
def test_host_suspension_causes_no_ai_timeout(cli, command):
    ai_name = cli.write_ai(
        KICKER_SOURCE + WAITS_AT_ROUND_START_SOURCE, preamble=WAIT_FOR_RESUME_SOURCE
    )
    is_tuning = command == "tune"
    arguments = [ai_name, *TUNE_OPTIONS] if is_tuning else ["--against", ai_name, *TRAIN_OPTIONS]
    process = cli.start(command, *arguments, "--json")
    suspend_process_tree(cli, process, 6)
    assert read_json_result(process)["trials" if is_tuning else "rounds"] == 1
