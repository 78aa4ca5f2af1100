"""The layout of a league's directory: its settings file, its entries and its database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from kumite_engine.errors import KumiteError
from kumite_protocol.constants import MANIFEST_FILENAME, PLAYED_DIRECTORY_SUFFIX
from kumite_protocol.entry.ai_spec import LEAGUE_ENTRIES_DIRECTORY, AIKind, AISpec
from kumite_server.league.settings import LeagueSettings, read_settings_file
from kumite_system.toml_loader import validate_model

_SETTINGS_FILENAME = "league.toml"
_IGNORED_FILENAMES = ("thumbs.db", "desktop.ini")


class LeagueDirectory:
    """The paths of one league, whose directory need not exist yet.

    Args:
        path: The league's directory, or its settings file. ``cup.toml`` has the directory ``cup``.

    Raises:
        KumiteError: If `path` cannot be a league, for example because it names an AI.
    """

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() == ".toml":
            if not path.is_file():
                raise KumiteError(f"there is no file {path}", "not_found")
            self.settings_path = path
            self.path = (
                path.parent if path.name.lower() == _SETTINGS_FILENAME else path.with_suffix("")
            )
        else:
            settings_paths = (
                child for child in path.glob("*") if child.name.lower() == _SETTINGS_FILENAME
            )
            self.settings_path, self.path = next(settings_paths, Path(f"{path}.toml")), path
        if self.path.exists() and not self.path.is_dir():
            raise KumiteError(
                f"{self.path} is not a league's directory or a .toml file", "invalid_argument"
            )
        self.database_path = self.path / "league.sqlite"
        self.entries_path = self.path / LEAGUE_ENTRIES_DIRECTORY
        if not self.is_initialized and _is_ai_name(path):
            raise KumiteError(
                f"{path} is an AI, but this argument must be a league's directory",
                "invalid_argument",
            )

    @property
    def is_initialized(self) -> bool:
        """Whether the league has a settings file or an ``entries`` directory."""
        return self.settings_path.is_file() or self.entries_path.is_dir()

    def load_settings(
        self, options: dict[str, Any] | None = None, stored_settings: dict[str, Any] | None = None
    ) -> LeagueSettings:
        """Return the settings. `options` override the file, which overrides `stored_settings`.

        Raises:
            KumiteError: If a setting is invalid, or a file that an entrant controls sets `trusted`.
        """
        file_settings = read_settings_file(self.settings_path)
        has_manifest = (self.path / MANIFEST_FILENAME).is_file()
        is_in_entry = has_manifest and self.settings_path.parent == self.path
        is_untrusted = is_in_entry or AISpec(AIKind.DIRECTORY, str(self.settings_path)).is_untrusted
        if file_settings.get("trusted") and is_untrusted:
            raise KumiteError(
                f"{self.settings_path} is in an entry or among a league's entries, so it cannot "
                "set trusted = true. Remove that line, and pass --trusted if you trust every entry",
                "untrusted_entry",
            )
        overrides = file_settings | (options or {})
        # `resolve_clock_setting` handles a stored `clock`. `trusted` and `entries` never persist.
        defaults = {
            key: value
            for key, value in (stored_settings or {}).items()
            if key not in ("clock", "trusted", "entries")
        }
        if "characters" in overrides and str(overrides["characters"]) != defaults.get("characters"):
            defaults.pop("character", None)  # A new directory has its own list of characters.
        return validate_model(LeagueSettings, defaults | overrides, "the league")

    def list_entry_paths(self) -> list[Path]:
        """Return the sorted children of ``entries``, except for hidden files and saved data."""
        return [
            path
            for path in sorted(self.entries_path.glob("*"))
            if not path.name.startswith((".", "__"))
            and path.name.lower() not in _IGNORED_FILENAMES
            and path.suffix not in (".data", PLAYED_DIRECTORY_SUFFIX)
        ]

    @contextmanager
    def acquire_run_lock(self) -> Iterator[None]:
        """Create the directory and hold its run lock. Raise `KumiteError` if the lock is held."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / ".running", blocking=False):
                yield
        except Timeout:
            raise KumiteError(f"the league in {self.path} is already running", "in_use") from None


def _is_ai_name(path: Path) -> bool:
    try:
        AISpec.parse(str(path), None)
    except KumiteError as error:
        return error.code != "unknown_ai" or (path / MANIFEST_FILENAME).is_file()
    return True
