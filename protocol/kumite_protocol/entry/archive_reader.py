"""Selects the members of a zip archive that make up its entry."""

import io
import posixpath
import stat

from kumite_protocol.constants import MANIFEST_FILENAME, SAVED_DIRECTORY_NAME
from kumite_protocol.entry.exclusions import (
    CONDA_MARKER,
    INTERPRETER_LINK,
    VENV_MARKER,
    Exclusion,
    is_hidden_member,
)
from kumite_protocol.entry.file_tree import FileTree, decode_name, open_archive, read_archive

#: The comment of an archive whose members were selected when it was packed.
PACKED_COMMENT = b"kumite entry"


def is_packed(archive_bytes: bytes, source_name: object) -> bool:
    """Return whether `archive_bytes` has `PACKED_COMMENT`, and so must be read verbatim."""
    with open_archive(io.BytesIO(archive_bytes), source_name) as archive:
        return archive.comment == PACKED_COMMENT


def read_entry_archive(
    archive_bytes: bytes, source_name: object
) -> tuple[FileTree, list[Exclusion]]:
    """Return the files and the exclusions of the entry in an archive that any tool created.

    Args:
        archive_bytes: The contents of the archive.
        source_name: Identifies the archive in error messages.
    """
    with open_archive(io.BytesIO(archive_bytes), source_name) as archive:
        modes = {decode_name(member): member.external_attr >> 16 for member in archive.infolist()}
    visible_modes = {name: mode for name, mode in modes.items() if not is_hidden_member(name)}
    environments = _find_environments(visible_modes)

    def find_environment(name: str) -> str | None:
        # Only the outer levels are tried, which bounds the work for a path of any depth.
        parts = name.split("/", 8)
        prefixes = ("/".join(parts[:depth]) + "/" for depth in range(1, len(parts)))
        return next((prefix for prefix in prefixes if prefix in environments), None)

    root_prefix = _find_root_prefix([name for name in visible_modes if not find_environment(name)])
    exclusions: set[Exclusion] = set()

    def exclude_member(name: str) -> bool:
        if name not in visible_modes:
            exclusions.add(Exclusion(name, "hidden"))
        elif not name.startswith(f"{root_prefix}{SAVED_DIRECTORY_NAME}/") and (
            environment := find_environment(name)
        ):
            exclusions.add(Exclusion(environment, "environment"))
        elif name.startswith(root_prefix):
            return False
        elif not root_prefix.startswith(name):
            exclusions.add(Exclusion(name, "outside"))
        return True

    files = read_archive(archive_bytes, source_name, exclude_member)
    return {name.removeprefix(root_prefix): file for name, file in files.items()}, sorted(
        exclusions
    )


def _find_environments(modes: dict[str, int]) -> set[str]:
    """Return the directories, with a trailing slash, that are virtual or conda environments."""
    environments, conda_directories = set(), set()
    for name, mode in modes.items():
        if name.endswith(f"/{VENV_MARKER}"):
            environments.add(name.removesuffix(VENV_MARKER))
        elif f"/{CONDA_MARKER}/" in name:
            conda_directories.add(name.partition(f"/{CONDA_MARKER}/")[0] + "/")
        if stat.S_ISLNK(mode) and name.endswith(f"/{INTERPRETER_LINK}"):
            environments.add(name.removesuffix(INTERPRETER_LINK))
    # An archive that a league has stored may hold a conda environment without links. Excluding
    # that environment would change the entry's digest.
    if any(map(stat.S_ISLNK, modes.values())):
        environments |= conda_directories
    return environments - set(_list_manifest_directories(list(modes)))


def _list_manifest_directories(names: list[str]) -> list[str]:
    """Return the directory prefix of each manifest among the paths `names`."""
    return [
        name[: -len(MANIFEST_FILENAME)]
        for name in names
        if posixpath.basename(name).lower() == MANIFEST_FILENAME
    ]


def _find_root_prefix(names: list[str]) -> str:
    """Return the prefix of the directory whose manifest is above all others, or else ""."""
    directories = _list_manifest_directories(names)
    root_prefix = min(directories, key=len, default="")
    return (
        root_prefix if all(directory.startswith(root_prefix) for directory in directories) else ""
    )
