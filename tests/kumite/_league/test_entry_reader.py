"""Reading the files in a league's ``entries`` directory."""

from unittest import mock

import pytest

from entrants import write_entry
from harness import build_ai_source
from kumite._league import entry_reader
from kumite_protocol.entry.model import Entry
from kumite_server.league.directory import LeagueDirectory
from kumite_server.league.metadata import LeagueMetadata


@pytest.fixture
def entries_directory(tmp_path):
    (directory := tmp_path / "cup" / "entries").mkdir(parents=True)
    return directory


@pytest.fixture
def reader(entries_directory):
    return entry_reader.EntryReader(LeagueDirectory(entries_directory.parent), LeagueMetadata())


def test_single_file_entry_does_not_include_another_entry_that_it_imports(
    entries_directory, reader
):
    (entries_directory / "importer.py").write_text(build_ai_source("", preamble="import library"))
    (entries_directory / "library.py").write_text(build_ai_source(""))
    (importer, _), _ = reader.read_candidates(should_unpack=True)
    assert [path.name for path in importer.entry_ref.root.glob("*.py")] == ["importer.py"]


def test_archive_is_read_again_only_after_it_changes(entries_directory, reader, tmp_path):
    create_entry_spy = mock.patch.object(
        entry_reader, "create_entry", wraps=entry_reader.create_entry
    )
    with create_entry_spy as create_entry:
        for version, name in enumerate(["a", "longer name"], 1):
            entry = Entry.open(write_entry(tmp_path / "source", name=name))
            (entries_directory / "a.zip").write_bytes(entry.to_archive())
            for _ in range(2):
                assert [candidate.name for candidate in reader.read_candidates()[0]] == [name]
            assert create_entry.call_count == version
