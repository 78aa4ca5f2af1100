"""``kumite submit``: when an entry may replace another of the same name."""

import pytest

from harness import get_refusal_code
from kumite_protocol.entry.model import Entry
from leagues import copy_stored_league, read_tree, run_submit_command, write_student_ai


def test_same_name_from_another_path_is_refused_unless_renamed(cli):
    league_directory = cli.directory / "cup"
    assert run_submit_command(cli, write_student_ai(cli, "alice"), "cup").returncode == 0
    original_files = read_tree(league_directory)
    result = run_submit_command(cli, write_student_ai(cli, "bob"), "cup")
    assert get_refusal_code(result) == "name_conflict"
    assert read_tree(league_directory) == original_files
    assert run_submit_command(cli, "bob/my_ai.py", "cup", "--name", "Bob").returncode == 0
    archive_paths = (league_directory / "entries").iterdir()
    assert sorted(Entry.open(path).name for path in archive_paths) == ["Bob", "my_ai"]


def test_identical_copy_does_not_grant_the_right_to_replace(cli):
    (cli.directory / "Downloads").mkdir()
    copy_path = write_student_ai(cli, "bob")
    (cli.directory / copy_path).copy_into(cli.directory / "Downloads")
    for path in ("Downloads/my_ai.py", copy_path):
        assert run_submit_command(cli, path, "cup").returncode == 0
    result = run_submit_command(cli, write_student_ai(cli, "bob", version=2), "cup")
    assert get_refusal_code(result) == "name_conflict"


def test_subdirectory_of_downloads_identifies_no_author(cli):
    (cli.directory / "Downloads").mkdir()
    path = write_student_ai(cli, "Downloads/unzipped")
    assert run_submit_command(cli, path, "cup").returncode == 0
    write_student_ai(cli, "Downloads/unzipped", version=2)
    assert get_refusal_code(run_submit_command(cli, path, "cup")) == "name_conflict"


@pytest.mark.parametrize(
    ("directory_name", "expected_code"), [("alice", None), ("Downloads", "name_conflict")]
)
def test_same_path_replaces_an_entry_unless_it_is_a_download(cli, directory_name, expected_code):
    run_submit_command(cli, write_student_ai(cli, directory_name), "cup")
    result = run_submit_command(cli, write_student_ai(cli, directory_name, version=2), "cup")
    assert get_refusal_code(result) == expected_code
    assert (cli.directory / "cup" / "replaced").exists() == (expected_code is None)


def test_entry_without_a_recorded_source_is_not_replaced(cli):
    original_files = read_tree(league_directory := copy_stored_league(cli))
    result = run_submit_command(cli, cli.write_ai("", "faulty.py"), "cup")
    assert get_refusal_code(result) == "name_conflict"
    assert read_tree(league_directory) == original_files
