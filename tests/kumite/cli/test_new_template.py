"""The entry that ``kumite new`` creates can be tested, packed and submitted."""

import sys

import pytest

from entrants import TRUST_OPTIONS, write_files
from harness import TIMEOUT_SECONDS, get_refusal_code
from kumite_protocol.entry.model import Entry


@pytest.fixture(scope="module")
def entry_directory(module_cli):
    assert module_cli.run("new", "my entry").returncode == 0
    return module_cli.directory / "my entry"


@pytest.fixture(scope="module")
def packed_entry(module_cli, entry_directory):
    write_files(entry_directory, {".git/config": "", "env/pyvenv.cfg": ""})
    assert module_cli.run("pack", "my entry").returncode == 0
    return Entry.open(module_cli.directory / "my entry.zip")


def test_template_passes_its_own_test(module_cli, entry_directory):
    process = module_cli.spawn_process([sys.executable, entry_directory / "test_ai.py"])
    assert process.communicate(timeout=TIMEOUT_SECONDS)[0] == "passed\n"


def test_existing_entry_is_not_overwritten(module_cli, entry_directory):
    assert get_refusal_code(module_cli.run("new", entry_directory.name)) == "already_exists"


def test_archive_has_only_the_template_files(packed_entry):
    assert set(packed_entry.files) == {"kumite.toml", "ai.py", "test_ai.py"}


def test_archive_passes_the_check_and_is_stored_unchanged(module_cli, packed_entry):
    assert module_cli.run("submit", "my entry.zip", "cup", *TRUST_OPTIONS).returncode == 0
    (stored_path,) = (module_cli.directory / "cup" / "entries").glob("*.zip")
    assert Entry.open(stored_path).digest == packed_entry.digest
