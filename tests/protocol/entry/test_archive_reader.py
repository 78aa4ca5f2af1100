"""Reading an entry from a zip archive that any tool created."""

import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entrants import write_files
from harness import expect_refusal
from kumite_engine.errors import KumiteError
from kumite_protocol.entry.file_tree import File, compute_tree_digest, create_archive
from kumite_protocol.entry.model import Entry
from zip_archives import IDLE_MANIFEST, create_entry_zip, create_zip

#: Each case has a function that returns the archive, the error's code, and part of its message.
INVALID_ARCHIVES = {
    "parent path": (lambda: create_entry_zip("a/../../x"), "invalid_entry", "a/../../x"),
    "absolute path": (lambda: create_entry_zip("/x"), "invalid_entry", "/x"),
    "backslash": (lambda: create_entry_zip("..\\x"), "invalid_entry", "../x"),
    "link": (lambda: create_entry_zip("shortcut", b"/", stat.S_IFLNK), "invalid_entry", "shortcut"),
    "zip bomb": (lambda: create_entry_zip("x", bytes(51 << 20)), "invalid_entry", "50 MB"),
    "bzip2": (
        lambda: create_entry_zip("x", compression=zipfile.ZIP_BZIP2),
        "invalid_archive",
        "bad.zip",
    ),
    "path conflict": (lambda: create_entry_zip("kumite.toml/x"), "invalid_archive", "kumite.toml"),
    "truncated": (lambda: create_entry_zip("x")[:-30], "invalid_archive", "bad.zip"),
}


@pytest.mark.parametrize("case_name", INVALID_ARCHIVES)
def test_invalid_archive_is_refused(case_name):
    build_archive, error_code, message_fragment = INVALID_ARCHIVES[case_name]
    with expect_refusal(error_code, message_fragment):
        Entry.from_archive(build_archive(), "bad.zip")


@given(st.data())
def test_corrupted_archive_is_read_or_refused(data_strategy):
    archive = bytearray(create_entry_zip("a/b", b"x" * 99))
    for index in data_strategy.draw(
        st.lists(st.integers(0, len(archive) - 1), min_size=1, max_size=4)
    ):
        archive[index] = data_strategy.draw(st.integers(0, 255))
    try:
        assert Entry.from_archive(bytes(archive), "x.zip").name == "x"
    except KumiteError as error:
        assert str(error).startswith("x.zip")


def test_implied_directories_count_toward_the_file_limit():
    files = {f"{index}/x": File(b"") for index in range(5000)}
    with expect_refusal("invalid_entry", "10,000"):
        Entry.from_archive(create_archive(files | {"kumite.toml": File(IDLE_MANIFEST)}), "x.zip")


def test_macos_metadata_and_the_top_level_directory_are_removed():
    files = {"x/Kumite.TOML": File(IDLE_MANIFEST), "__MACOSX/x/._a": File(b""), "x/a": File(b"1")}
    assert set(Entry.from_archive(create_archive(files), "x.zip").files) == {"kumite.toml", "a"}


def test_archive_without_utf8_flags_gives_the_same_files_as_its_directory(tmp_path):
    expected_files = {
        "kumite.toml": IDLE_MANIFEST.decode(),
        "données.txt": "1",
        "at 9\u202fAM.png": "",
        "saved/.x": "",
    }
    directory = write_files(tmp_path / "x", expected_files)
    all_files = expected_files | {".git/HEAD": "", "Icon\r": "", "a/.DS_Store": ""}
    # `zipfile` flags each non-ASCII name, so the bytes of "é" are inserted afterwards.
    members = {f"x/{name}".replace("é", "??"): text for name, text in all_files.items()}
    archive = create_zip(members | {"report.pdf": ""}).replace(b"??", "é".encode())
    assert Entry.from_archive(archive, "x.zip").files == Entry.open(directory).files
    assert set(Entry.open(directory).files) == set(expected_files)


@pytest.mark.parametrize("marker_path", ["pyvenv.cfg", "conda-meta/history"])
@pytest.mark.parametrize("prefix", ["", "x/"])
def test_environment_with_links_is_excluded(prefix, marker_path):
    members = {f"{prefix}kumite.toml": IDLE_MANIFEST, f"{prefix}venv/{marker_path}": b""}
    archive = create_zip(members, link_names=[f"{prefix}venv/lib64"])
    assert set(Entry.from_archive(archive, "x.zip").files) == {"kumite.toml"}


def test_archive_keeps_files_that_a_directory_would_exclude():
    names = ["id_rsa", "wandb/x", "env/conda-meta/history", "games/1.kumite", "empty/"]
    members = {"kumite.toml": IDLE_MANIFEST} | dict.fromkeys(names, b"")
    expected_digest = compute_tree_digest(
        {name: File(contents) for name, contents in members.items()}
    )
    assert Entry.from_archive(create_zip(members), "x.zip").digest == expected_digest
