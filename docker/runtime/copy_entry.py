"""Copies an AI's files into a client's container, and its saved data back to the host.

``copy_entry.py in NAME`` prints the plan that ``copy_entry.py out PLAN`` takes. The second runs
after the AI, so it must import nothing that loads Numba's cache, which the AI could write.
"""

import json
import os
import sys
from pathlib import Path

from client import HOST_DIRECTORY, WORKING_DIRECTORY

from kumite_engine.errors import KumiteError, format_error
from kumite_protocol.constants import SAVED_DIRECTORY_NAME
from kumite_protocol.entry.ai_spec import AISpec
from kumite_protocol.entry.exclusions import classify_path
from kumite_protocol.entry.file_tree import (
    FileTree,
    read_directory,
    replace_directory,
    write_directory,
)
from kumite_protocol.entry.model import Entry
from kumite_system.atomic_write import open_atomic
from kumite_system.sanitize import escape_control_characters


def _get_working_path(host_path: Path) -> Path:
    resolved = host_path.resolve()
    if not resolved.is_relative_to(HOST_DIRECTORY):
        raise KumiteError(f"{host_path} is outside the seat's directory", "invalid_argument")
    return WORKING_DIRECTORY / Path(os.path.relpath(host_path, HOST_DIRECTORY))


def _read_file(path: Path) -> FileTree:
    return read_directory(path.parent, path.name, lambda sibling: sibling != path)


def _write_files(files: FileTree, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    write_directory(files, directory)


def _copy_option_paths(spec: AISpec) -> None:
    for value in spec.options.values():
        path = HOST_DIRECTORY / value
        if not value or Path(value).is_absolute() or not os.path.exists(path):  # noqa: PTH110
            continue
        if path.is_dir():
            _write_files(read_directory(path, value), _get_working_path(path))
        else:
            _write_files(_read_file(path), _get_working_path(path.parent))


def copy_in(name: str) -> tuple[Path, Path] | None:
    """Copy what the AI `name` needs. Return its saved data's path here and on the host, if any."""
    from kumite_clients.loader.entry_resolver import get_local_root, parse_ai
    from kumite_clients.sdk.ai import get_data_directory

    spec = parse_ai(name, HOST_DIRECTORY)
    if spec.is_entry:
        # An archive is copied unpacked, as a directory of the same name.
        entry, working_root = Entry.open(spec.path), _get_working_path(spec.path)
        host_root = get_local_root(entry, spec.path)
        _write_files(entry.code_files, working_root)
        # All of it, even what `entry` ignores, since the copy replaces it after the match.
        _write_files(
            read_directory(host_root / SAVED_DIRECTORY_NAME, host_root / SAVED_DIRECTORY_NAME),
            working_root / SAVED_DIRECTORY_NAME,
        )
        return working_root / SAVED_DIRECTORY_NAME, host_root / SAVED_DIRECTORY_NAME
    if spec.is_built_in:
        _copy_option_paths(spec)
        if "save" not in spec.options or "table" not in spec.options:
            return None
        saved_path = HOST_DIRECTORY / spec.options["table"]
    else:
        saved_path, directory = get_data_directory(spec.path), spec.path.parent

        def is_excluded(path: Path) -> bool:
            if path == spec.path or path.is_relative_to(saved_path):
                return False
            return path.is_symlink() or classify_path(path, is_saved_data=False) is not None

        files = read_directory(directory, f"the directory of {spec.target}", is_excluded)
        _write_files(files, _get_working_path(directory))
        _copy_option_paths(spec)
    return _get_working_path(saved_path), saved_path


def copy_out(working_path: Path, host_path: Path) -> None:
    """Replace `host_path` with `working_path`, unless that has links or exceeds the limits."""
    source_label = f"the saved data in {working_path}"
    if working_path.resolve() != working_path:
        raise KumiteError(f"{source_label} is behind a symbolic link", "invalid_entry")
    if working_path.is_file() and not host_path.is_dir():
        with open_atomic(host_path) as file:
            file.write(_read_file(working_path)[working_path.name].contents)
    elif working_path.is_dir():
        files = read_directory(working_path, source_label)
        if files != (read_directory(host_path, host_path) if host_path.is_dir() else {}):
            replace_directory(files, host_path)


def main(direction: str, argument: str) -> None:
    """Copy in or out, as `direction` says. `argument` is the AI's name or the plan."""
    try:
        if direction == "out":
            copy_out(*map(Path, json.loads(argument)))
        elif paths := copy_in(argument):
            print(json.dumps(list(map(str, paths))))
    except (KumiteError, OSError) as error:
        action = "keep the saved data" if direction == "out" else f"copy {argument}"
        sys.exit(escape_control_characters(f"kumite: cannot {action}: {format_error(error)}"))


if __name__ == "__main__":
    main(*sys.argv[1:])
