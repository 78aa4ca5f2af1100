"""Writes an entry as a zip archive, without overwriting any file but an earlier pack of it."""

import os
from pathlib import Path

from kumite_clients.loader.entry_resolver import create_entry, parse_ai
from kumite_engine.errors import KumiteError
from kumite_protocol.entry.ai_spec import AISpec
from kumite_protocol.entry.exclusions import is_packed_entry
from kumite_protocol.entry.file_tree import open_archive
from kumite_protocol.entry.model import Entry
from kumite_system.atomic_write import open_atomic
from kumite_system.sanitize import make_slug

#: The timestamp of every member that kumite packs. Archives from other tools have real ones.
_PACKED_TIMESTAMP = (1980, 1, 1, 0, 0, 0)


def write_entry_archive(
    ai_name: str, output_path: Path | None, entry_name: str | None
) -> tuple[Entry, Path]:
    """Pack an AI, and return its entry and the path of the archive.

    Args:
        ai_name: The name of the AI, as on the command line.
        output_path: The archive to write. None selects a file in the working directory that is
            named after the entry's directory or the entry.
        entry_name: If set, this replaces the entry's name.

    Raises:
        KumiteError: The entry is invalid, or `output_path` must not be overwritten.
    """
    spec = parse_ai(ai_name)
    entry = create_entry(spec)
    if entry_name is not None:
        entry = entry.with_name(entry_name, "--name")
    if output_path is None:
        is_unchanged_directory = (
            spec.is_entry and spec.path.is_dir() and not spec.option_text and entry_name is None
        )
        stem = spec.path.resolve().name if is_unchanged_directory else make_slug(entry.name)
        output_path = Path(f"{stem}.zip")
    _check_output_path(output_path, spec, entry.name)
    output_path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomic(output_path) as file:
        file.write(entry.to_archive())
    return entry, output_path


def _check_output_path(output_path: Path, spec: AISpec, entry_name: str) -> None:
    """Refuse `output_path` unless it is new, or is an earlier pack of the entry `entry_name`."""
    if output_path.suffix.lower() != ".zip":
        raise KumiteError(f"--output must end with .zip, got {output_path}", "invalid_argument")
    if spec.is_entry and output_path.exists() and output_path.samefile(spec.path):
        raise KumiteError(
            f"{output_path} is the archive to be packed. Give another file with --output",
            "already_exists",
        )
    if os.path.lexists(output_path) and _read_packed_name(output_path) != entry_name:
        raise KumiteError(
            f"{output_path} exists, and is not an earlier pack of {entry_name}. "
            "Remove it, or give another file with --output",
            "already_exists",
        )


def _read_packed_name(path: Path) -> str | None:
    """Return the name of the entry in `path`, or None if ``kumite pack`` did not write the file."""
    if not is_packed_entry(path):
        return None
    try:
        with open_archive(path, path) as archive:
            is_unedited = all(
                member.date_time == _PACKED_TIMESTAMP for member in archive.infolist()
            )
        return Entry.open(path).name if is_unedited else None
    except KumiteError:
        return None
