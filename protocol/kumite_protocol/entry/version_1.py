"""Selects an entry's files as a league of format 1 did.

Such a league stores its games under digests of this selection, so the rules must never change.
"""

from functools import partial
from pathlib import Path

from kumite_protocol.constants import MANIFEST_FILENAME, SAVED_DIRECTORY_NAME
from kumite_protocol.entry.exclusions import (
    LEAGUE_MARKER,
    VENV_MARKER,
    is_hidden,
    is_hidden_member,
    is_packed_entry,
)
from kumite_protocol.entry.file_tree import FileTree, get_subtree, read_archive, read_directory


def read_version_1_files(source: Path | bytes) -> FileTree:
    """Return the files of `source`, which is a directory or the contents of an archive."""
    if isinstance(source, Path):
        return read_directory(source, source, partial(_is_excluded, source))
    files = read_archive(source, "the archive", is_hidden_member)
    manifest_paths = [
        name for name in files if name.rpartition("/")[2].lower() == MANIFEST_FILENAME
    ]
    if len(manifest_paths) == 1 and "/" in manifest_paths[0]:
        return get_subtree(files, manifest_paths[0].rpartition("/")[0])
    return files


def _is_excluded(root: Path, path: Path) -> bool:
    if path.is_relative_to(root / SAVED_DIRECTORY_NAME):
        return False
    has_marker = any((path / marker).is_file() for marker in (VENV_MARKER, LEAGUE_MARKER))
    return is_hidden(path.name) or has_marker or is_packed_entry(path)
