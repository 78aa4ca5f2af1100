"""The digests under which a league of format 1 stored its entries."""

from entrants import write_files
from kumite_protocol.entry.file_tree import File, compute_tree_digest
from kumite_protocol.entry.model import Entry
from zip_archives import IDLE_MANIFEST, create_zip, normalize_to_nfd


def test_archive_digest_covers_nfd_names_and_environments():
    members = {"kumite.toml": IDLE_MANIFEST, normalize_to_nfd("é"): b"", "venv/pyvenv.cfg": b""}
    entry = Entry.from_archive(create_zip(members | {".hidden": b""}), "x.zip")
    expected = compute_tree_digest({name: File(contents) for name, contents in members.items()})
    assert entry.version_1_digest == expected != entry.digest


def test_directory_digest_covers_ignored_files_and_replays(tmp_path):
    files = {"kumite.toml": IDLE_MANIFEST.decode(), "a.log": "", "games/1.kumite": ""}
    hidden_files = {".gitignore": "*.log", "venv/pyvenv.cfg": ""}
    entry = Entry.open(write_files(tmp_path / "x", files | hidden_files))
    expected = compute_tree_digest({name: File(text.encode()) for name, text in files.items()})
    assert entry.version_1_digest == expected != entry.digest
