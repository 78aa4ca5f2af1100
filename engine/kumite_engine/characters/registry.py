"""Finds characters by name among the built-in ones, the imported ones and a user's directory."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from kumite_engine.characters.model import Character
from kumite_engine.characters.parser import MOTION_FILE, SETTING_FILE, find_file, load_character
from kumite_engine.errors import KumiteError

BUILT_IN_DIRECTORY = Path(__file__).parent / "built_in"
BUILT_IN_NAMES = ("TIGER", "CRANE", "BEAR")
#: FightingICE's default character and then kumite's, in order of preference.
_DEFAULT_NAMES = ("ZEN", "TIGER")


def get_import_directory() -> Path:
    """Return the directory that holds the user's imported characters. It may not exist."""
    return platformdirs.user_data_path("kumite") / "characters"


def _list_child_characters(directory: Path) -> dict[str, Path]:
    """Return the character directories that are directly inside `directory`, by upper-case name."""
    children = sorted(directory.iterdir()) if directory.is_dir() else []
    return {
        child.name.upper(): child
        for child in children
        if not child.name.startswith(".") and child.is_dir() and find_file(child, MOTION_FILE)
    }


def scan_directory(directory: Path) -> dict[str, Path]:
    """Return the directory of each character in `directory`, by upper-case name.

    `directory` is a FightingICE installation, a directory of characters, or one character's own.

    Raises:
        KumiteError: `directory` does not exist, or contains no character.
    """
    if not directory.is_dir():
        raise KumiteError(f"{directory} is not a directory", "not_found")
    if find_file(directory, MOTION_FILE):
        return {directory.resolve().name.upper(): directory}
    for parent in (directory / "data" / "characters", directory / "characters", directory):
        if character_directories := _list_child_characters(parent):
            return character_directories
    raise KumiteError(
        f"{directory} contains no character. A character is a directory with a {MOTION_FILE}",
        "not_found",
    )


def list_character_directories(directory: Path | None = None) -> dict[str, Path]:
    """Return the directory of every known character, by upper-case name.

    The characters in `directory` take precedence over built-in and imported ones of the same name.
    """
    return (
        _list_child_characters(BUILT_IN_DIRECTORY)
        | _list_child_characters(get_import_directory())
        | (scan_directory(directory) if directory else {})
    )


def describe_characters(directory: Path | None = None) -> dict[str, str]:
    """Return the fighting style of each built-in character and the path of each other, by name.

    Raises:
        KumiteError: A character in `directory`, or an imported one, is invalid.
    """
    descriptions = {}
    for name, path in list_character_directories(directory).items():
        load_character(path)
        descriptions[name] = (
            (path / "style.txt").read_text(encoding="utf-8").strip()
            if path.parent == BUILT_IN_DIRECTORY
            else str(path)
        )
    return descriptions


def find_character(name: str, directory: Path | str | None = None) -> Character:
    """Load and return the character `name`, in any letter case.

    Args:
        name: The name of a built-in or imported character, or of one in `directory`.
        directory: A FightingICE installation, a directory of characters, or one character's own.

    Raises:
        KumiteError: No character has that name, or its files are invalid.
    """
    directories = list_character_directories(None if directory is None else Path(directory))
    if (path := directories.get(name.strip().upper())) is None:
        raise KumiteError(
            f'unknown character "{name}"; the known characters are {", ".join(directories)}',
            "unknown_character",
        )
    return load_character(path)


def choose_characters(
    names: str | Sequence[str] | None, directory: Path | str | None
) -> tuple[Character, Character]:
    """Return the characters of players 1 and 2.

    Args:
        names: ``NAME`` for both players, ``NAME,NAME``, or a sequence of one or two names. None
            selects the default character of `directory`, or TIGER if `directory` is None too.
        directory: A directory with more characters, as in `find_character`.
    """
    if names is None:
        candidates = BUILT_IN_NAMES if directory is None else scan_directory(Path(directory))
        names = [next((name for name in _DEFAULT_NAMES if name in candidates), min(candidates))]
    elif isinstance(names, str):
        names = names.split(",")
    if not 1 <= len(names) <= 2:
        raise KumiteError(
            f"expected one or two character names, got {len(names)}", "invalid_argument"
        )
    characters = [find_character(name, directory) for name in names]
    return characters[0], characters[-1]


def _read_files(directory: Path) -> dict[str, bytes]:
    """Return the contents of the character files in `directory`, by canonical file name."""
    paths = {name: find_file(directory, name) for name in (MOTION_FILE, SETTING_FILE)}
    return {name: path.read_bytes() for name, path in paths.items() if path}


def import_characters(directory: Path, *, should_replace: bool = False) -> list[str]:
    """Copy the characters in `directory` to `get_import_directory()`, and return their names.

    Raises:
        KumiteError: A character is invalid, has a built-in character's name, or differs from an
            imported one of the same name while `should_replace` is false. Nothing is copied then.
    """
    source_paths, import_directory = scan_directory(directory), get_import_directory()
    imported_paths = _list_child_characters(import_directory)
    for name, source_path in source_paths.items():
        load_character(source_path)
        if name in BUILT_IN_NAMES:
            raise KumiteError(
                f"{name} is the name of a built-in character; rename {source_path}", "name_conflict"
            )
        if (
            name in imported_paths
            and not should_replace
            and _read_files(imported_paths[name]) != _read_files(source_path)
        ):
            raise KumiteError(
                f"a different {name} is already imported; pass --replace to overwrite it",
                "already_exists",
            )
    import_directory.mkdir(parents=True, exist_ok=True)
    for name, source_path in source_paths.items():
        # The copy is renamed into position, so that a failure leaves no incomplete character.
        with tempfile.TemporaryDirectory(prefix=".", dir=import_directory) as temporary_directory:
            staging_directory = Path(temporary_directory, "new")
            staging_directory.mkdir()
            for file_name, contents in _read_files(source_path).items():
                (staging_directory / file_name).write_bytes(contents)
            if name in imported_paths:
                shutil.move(imported_paths[name], Path(temporary_directory, "old"))
            staging_directory.rename(import_directory / name)
    return list(source_paths)
