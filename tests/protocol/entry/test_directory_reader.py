"""Selecting the files of an entry's directory."""

import os

import pytest

from entrants import write_entry
from harness import expect_refusal
from kumite_protocol.entry.model import Entry
from zip_archives import PRIVATE_KEY, create_unsupported_zip


def list_selected_files(directory, files):
    """Write an entry that also has `files`, and return those of them that are selected."""
    return set(Entry.open(write_entry(directory, files=files)).files) - {"kumite.toml", "ai.py"}


def test_unreadable_zip_is_included_as_data(tmp_path):
    (write_entry(tmp_path / "x") / "data.zip").write_bytes(create_unsupported_zip())
    assert Entry.open(tmp_path / "x").files["data.zip"].contents == create_unsupported_zip()


def test_ignore_file_that_is_a_named_pipe_is_not_opened(tmp_path):
    os.mkfifo(write_entry(tmp_path / "x") / ".gitignore")
    assert set(Entry.open(tmp_path / "x").files) == {"kumite.toml", "ai.py"}


def test_pattern_with_catastrophic_backtracking_is_refused(tmp_path):
    write_entry(tmp_path / "x", files={".gitignore": "*a" * 30 + "b", "a" * 200: ""})
    with expect_refusal("limit_exceeded", ".gitignore, line 1"):
        Entry.open(tmp_path / "x")


def test_ai_file_with_a_private_key_is_refused(tmp_path):
    write_entry(tmp_path / "x", preamble=f'KEY = """{PRIVATE_KEY}"""')
    with expect_refusal("invalid_entry", "!ai.py"):
        Entry.open(tmp_path / "x")


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("", set()),
        ("!*.pt", {"model.pt"}),
        ("!saved/", {"saved/table.pt"}),
        ("!runs/7/best.pt", {"runs/7/best.pt"}),
        ("!*.pem", set()),
        ("!test.pem", {"test.pem"}),
    ],
)
def test_negated_kumiteignore_pattern_includes_paths(tmp_path, pattern, expected):
    names = ["model.pt", "saved/table.pt", "saved/id_rsa", "runs/7/best.pt", "runs/7/x", "test.pem"]
    ignore_files = {".gitignore": "*.pt\nsaved/\nruns/", ".kumiteignore": pattern}
    assert list_selected_files(tmp_path / "x", dict.fromkeys(names, "") | ignore_files) == expected


def test_kumiteignore_pattern_excludes_paths(tmp_path):
    files = {".kumiteignore": "/docs", "docs/a": "", "sub/docs": ""}
    assert list_selected_files(tmp_path / "x", files) == {"sub/docs"}


def test_allowlist_gitignore_includes_whole_directories(tmp_path):
    files = {".gitignore": "/*\n!/src", "src/a": "", "src/sub/b": "", "notes": ""}
    assert list_selected_files(tmp_path / "x", files) == {"src/a", "src/sub/b"}


def test_negating_a_directory_does_not_negate_the_patterns_for_its_files(tmp_path):
    files = {".gitignore": "*.log", "a/.gitignore": "!b/", "a/b/x.log": "", "a/b/x.txt": ""}
    assert list_selected_files(tmp_path / "x", files) == {"a/b/x.txt"}


@pytest.mark.parametrize(
    "manifest_line",
    ['ai = "ai.py:model=out/model.bin"', 'command = "run --model=./out/model.bin"'],
)
def test_path_in_the_manifest_overrides_gitignore(tmp_path, manifest_line):
    files = {"kumite.toml": f'name = "x"\n{manifest_line}', ".gitignore": "out/"}
    files |= {"out/model.bin": "", "out/other.bin": ""}
    assert list_selected_files(tmp_path / "x", files) == {"out/model.bin"}


def test_gitignore_does_not_apply_in_a_league_entries_directory(tmp_path):
    files = {".gitignore": "*.pt", "weights.pt": "1"}
    assert "weights.pt" in list_selected_files(tmp_path / "cup" / "entries" / "alice", files)


def test_empty_directory_is_kept_only_in_saved_or_with_a_placeholder(tmp_path):
    for name in ("games", "saved/runs"):
        (tmp_path / "x" / name).mkdir(parents=True)
    selected_files = list_selected_files(tmp_path / "x", {"plugins/.gitkeep": ""})
    assert selected_files == {"plugins/", "saved/runs/"}
